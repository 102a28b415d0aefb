"""A glossary as SKOS, Markdown or HTML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyoxigraph as ox

from dileo.assistance.glossary import entries as rdf
from dileo.assistance.glossary.entries import Entry
from dileo.model import files, terms
from dileo.model.errors import DileoError
from dileo.model.records import Paper
from dileo.model.terms import Triple
from dileo.model.vocabulary import DCTERMS, PREFIXES, PRISM, SKOS, paper_iri
from dileo.report.narrative import citation
from dileo.report.templating import environment, style_sheet

_SKOS = (".ttl", ".rdf", ".jsonld", ".nt")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&$!]|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")


def write_glossary(
    path: Path, name: str, entries: Sequence[Entry], papers: Mapping[str, Paper]
) -> None:
    suffix = path.suffix.lower()
    if suffix in _SKOS:
        content = _skos(name, entries, papers, suffix)
    elif suffix == ".md":
        content = "\n\n".join(_markdown(name, entries, papers)) + "\n"
    elif suffix in (".html", ".htm"):
        template = environment().get_template("glossary_page.html")
        content = template.render(
            title=_title(name), entries=entries, papers=papers, source=_source, style=style_sheet()
        )
    else:
        raise DileoError(f"{path}: the extension must be one of {' '.join(_SKOS)} .md .html")
    files.write_text(path, content)


def _title(name: str) -> str:
    return "Glossary" if name == "main" else f"Glossary: {name}"


def _source(paper: Paper) -> str:
    name = citation(paper)
    if not paper.title:
        return name
    return paper.title if name == paper.id else f"{name}: {paper.title}"


def _skos(name: str, entries: Sequence[Entry], papers: Mapping[str, Paper], suffix: str) -> str:
    triples = ox.parse(terms.lines(_triples(name, entries, papers)), ox.RdfFormat.N_TRIPLES)
    syntax = ox.RdfFormat.from_extension(suffix[1:])
    return (ox.serialize(triples, format=syntax, prefixes=PREFIXES) or b"").decode()


def _triples(name: str, entries: Sequence[Entry], papers: Mapping[str, Paper]) -> Iterator[Triple]:
    scheme = rdf.scheme_iri(name)
    yield from rdf.scheme_statements(name)
    yield from ((scheme, SKOS.hasTopConcept, rdf.entry_iri(entry.id)) for entry in entries)
    for entry in entries:
        yield from sorted(rdf.statements(entry, [scheme]))
    for id, paper in sorted(papers.items()):
        details = {DCTERMS.identifier: id, DCTERMS.title: paper.title, PRISM.doi: paper.doi}
        yield from ((paper_iri(id), p, terms.text(value)) for p, value in details.items() if value)


def _markdown(name: str, entries: Sequence[Entry], papers: Mapping[str, Paper]) -> Iterator[str]:
    yield f"# {_escaped(_title(name))}"
    for entry in entries:
        yield f"## {_escaped(entry.heading)}"
        yield _escaped(entry.text)
        if entry.paper and entry.paper in papers:
            page = f", page {entry.page}" if entry.page else ""
            yield f"Source: {_escaped(_source(papers[entry.paper]))}{page}"


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split())))
