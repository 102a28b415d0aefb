"""Gathering from the store what can be searched of each paper."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dileo.search.index import Entry
from dileo_mining.text.matching import matching_language

if TYPE_CHECKING:
    from dileo.study import Study

_PAPERS_AT_ONCE = 2000


def read_entries(study: Study, ids: Sequence[str]) -> Iterator[Entry]:
    """The entries of those papers that exist. Only what a person accepted is in them."""
    iris = {term.name: iri for iri, term in study.ontology.classes.items()}
    few = len(ids) <= _PAPERS_AT_ONCE
    with study.session():
        codings = study.codings.all(papers=ids if few else None)
        keywords, definitions = _keywords(study), _definitions(study)
    for start in range(0, len(ids), _PAPERS_AT_ONCE):
        with study.session():
            papers = study.papers.get_many(ids[start : start + _PAPERS_AT_ONCE])
            documents = study.documents.attached(papers)
        for id, paper in papers.items():
            document = documents.get(id)
            title = paper.title or paper.label or ""
            text = "\n\n".join(filter(None, (paper.abstract, document.text if document else "")))
            # A short citation says nothing of the paper's language.
            lang = matching_language(
                f"{paper.title or ''}\n{text}", document.lang if document else None
            )
            names = {annotation.subject for annotation in codings.get(id, ())}
            yield Entry(
                id,
                paper.year,
                lang,
                sorted(iris[name] for name in names & iris.keys()),
                title,
                text,
                "; ".join(dict.fromkeys((*paper.keywords, *keywords[id]))),
                " ".join(definitions[id]),
                "; ".join(filter(None, (*paper.authors, paper.doi))),
            )


def _keywords(study: Study) -> dict[str, list[str]]:
    found = defaultdict(list)
    for keyword in study.keywords.accepted():
        found[keyword.paper].append(keyword.text)
    return found


def _definitions(study: Study) -> dict[str | None, list[str]]:
    found = defaultdict(list)
    for name in study.glossary.names():
        for entry in study.glossary.entries(name):
            found[entry.paper].append(f"{entry.term}: {entry.text}")
    return found
