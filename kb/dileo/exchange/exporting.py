"""Writing a study to a file, in the format that its extension names."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from dileo import files, nodes, terms
from dileo.errors import DileoError
from dileo.exchange import study_files
from dileo.prose import fit_for_xml
from dileo.store.database import Database
from dileo.terms import DEFAULT, Term, Triple
from dileo.vocabulary import PREFIXES, PRIVATE_GRAPHS
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.study import Study

_RDF = {
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
}
_WHOLE = (ox.RdfFormat.N_QUADS, ox.RdfFormat.TRIG)
_LINES = (ox.RdfFormat.N_QUADS, ox.RdfFormat.N_TRIPLES)
_BIBLIOGRAPHIES = (".bib", ".ris", ".csv")
_SHEETS = (".tsv", ".xlsx")
SUFFIXES = (*_RDF, *_BIBLIOGRAPHIES, *_SHEETS)


def export(study: Study, path: Path, *, annotations: bool = False) -> None:
    suffix = path.suffix.lower()
    check_not_own_file(study, path)
    if suffix in _SHEETS or (annotations and suffix == ".csv"):
        _write_annotations(study, path)
    elif annotations and suffix in _BIBLIOGRAPHIES:
        raise DileoError(f"{path}: a bibliography holds no annotations; write a .csv or .xlsx")
    elif suffix in _RDF:
        _write_rdf(study, path, _RDF[suffix])
    elif suffix in _BIBLIOGRAPHIES:
        from dileo.exchange.bibliographies import write_bibliography

        write_bibliography(study.papers.list(), path)
    else:
        raise DileoError(f"{path}: the extension must be one of {' '.join(SUFFIXES)}")


def check_not_own_file(study: Study, path: Path) -> None:
    own = (
        study.settings.path,
        study.settings.ontology,
        *study.ontology.files,
        *study.settings.shapes,
    )
    in_store = path.resolve().is_relative_to((study.folder / "store").resolve())
    if in_store or (path.exists() and any(path.samefile(file) for file in own)):
        raise DileoError(f"{path} is one of the study's own files; write to another")


def _write_annotations(study: Study, path: Path) -> None:
    from dileo import spreadsheets

    rows = [row for coding in study.codings.all().values() for row in coding]
    ends = {(a.paper, end, a.group) for a in rows if a.object for end in (a.subject, a.object)}
    rows = [a for a in rows if a.object or (a.paper, a.subject, a.group) not in ends]
    header = ("paper", "subject", "property", "object", "group")
    spreadsheets.write_table(path, header, sorted(tuple(cell or "" for cell in a) for a in rows))


def _write_rdf(study: Study, path: Path, syntax: ox.RdfFormat) -> None:
    with study.session(), files.replacing(path) as scratch, scratch.open("wb") as file:
        texts = _nquads(study, whole=syntax in _WHOLE, by_subject=syntax not in _LINES)
        if syntax == ox.RdfFormat.RDF_XML:
            texts = (fit_for_xml(text) for text in texts)
        chunks = (text.encode() for text in texts)
        if syntax in _LINES:
            file.writelines(chunks)
        else:
            parsed = (quad for chunk in chunks for quad in ox.parse(chunk, ox.RdfFormat.N_QUADS))
            ox.serialize(parsed, file, syntax, prefixes=study.ontology.prefixes | PREFIXES)


def _nquads(study: Study, *, whole: bool, by_subject: bool) -> Iterator[str]:
    yield _declarations(study.ontology)
    stored = study.db.ontology_triples()
    named = [graph for graph in study.db.graphs() if graph not in PRIVATE_GRAPHS] if whole else []
    for graph in (DEFAULT, *named):
        for triples in _sorted_parts(study.db, graph, by_subject=by_subject):
            quads = [(*triple, graph) for triple in triples if graph or triple not in stored]
            for start in range(0, len(quads), 100_000):
                yield terms.lines(quads[start : start + 100_000])
    if whole:
        yield terms.lines(study_files.quads(study))


def _sorted_parts(db: Database, graph: Term, *, by_subject: bool) -> Iterator[list[Triple]]:
    """A property at a time takes little memory; a subject at a time is for people to read."""
    predicates = sorted(db.predicates(graph))
    queries = (terms.scan(p, graph) for p in predicates)
    results = zip(predicates, db.select_all(queries), strict=True)
    parts = ([(s, p, o) for s, o in sorted(rows)] for p, rows in results)
    return iter([sorted(itertools.chain.from_iterable(parts))]) if by_subject else parts


def _declarations(ontology: Ontology) -> str:
    """The ontology, with blank nodes numbered in order so that two exports can be compared."""
    numbers: dict[object, int] = {}

    def term(node: object) -> Term:
        if isinstance(node, ox.BlankNode):
            return f"_:b{numbers.setdefault(node, len(numbers))}"
        return nodes.term(node)

    return terms.lines(tuple(map(term, triple)) for triple in ontology.triples)
