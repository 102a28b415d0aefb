"""Gathering from the store what can be searched of each paper."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dileo.assistance.glossary import Glossary
from dileo.assistance.keywords import Keywords
from dileo.assistance.search.index import Entry
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model import progress
from dileo.review.codings import Codings
from dileo_mining.text.matching import matching_language

_PAPERS_AT_ONCE = 2000


class EntryReader:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        documents: Documents,
        codings: Codings,
        keywords: Keywords,
        glossary: Glossary,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._codings = codings
        self._keywords = keywords
        self._glossary = glossary

    def read(self, ids: Sequence[str]) -> Iterator[Entry]:
        """The entries of those papers that exist. Only what a person accepted is in them."""
        few = len(ids) <= _PAPERS_AT_ONCE
        with self._workspace.session():
            classes = self._classes(ids if few else None)
            keywords, definitions = self._accepted_keywords(), self._definitions()
            extracts = self._extracts(ids if few else None)
        for start in progress.track(range(0, len(ids), _PAPERS_AT_ONCE), "Indexing"):
            with self._workspace.session():
                papers = self._papers.get_many(ids[start : start + _PAPERS_AT_ONCE])
                documents = self._documents.attached(papers)
                supplements = self._documents.supplements(papers)
            for id, paper in papers.items():
                document = documents.get(id)
                attached = (document, *supplements.get(id, ()))
                title = paper.title or paper.label or ""
                text = "\n\n".join(
                    filter(None, (paper.abstract, *(each.text for each in attached if each)))
                )
                # A short citation says nothing of the paper's language.
                lang = matching_language(
                    f"{paper.title or ''}\n{text}", document.lang if document else None
                )
                yield Entry(
                    id,
                    paper.year,
                    lang,
                    sorted(classes.get(id, ())),
                    title,
                    text,
                    "; ".join(dict.fromkeys((*paper.keywords, *keywords[id]))),
                    "\n\n".join((*definitions[id], *extracts[id])),
                    "; ".join(filter(None, (*paper.authors, paper.doi))),
                )

    def _classes(self, papers: Sequence[str] | None) -> dict[str, list[str]]:
        """The IRIs of each paper's accepted classes."""
        from dileo.review.codings import accepted, table  # an index that is current needs no NumPy

        workspace, found = self._workspace, defaultdict(list)
        if papers is None:
            coding = accepted.accepted_table(workspace, inferred=False)
        else:
            coding = table.read_papers(workspace.db, workspace.ontology, papers)
        for kind, rows in coding.papers_by_class().items():
            for row in (
                set(rows.tolist()) if coding.iris[kind] in workspace.ontology.classes else ()
            ):
                found[coding.papers[row]].append(coding.iris[kind])
        return found

    def _accepted_keywords(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for keyword in self._keywords.accepted():
            found[keyword.paper].append(keyword.text)
        return found

    def _extracts(self, papers: Sequence[str] | None) -> dict[str, list[str]]:
        """The accepted coding's quotes, notes and free text."""
        found: dict[str, list[str]] = defaultdict(list)
        for quote in self._codings.quotes(papers=papers and self._papers.existing(papers)):
            found[quote.paper] += filter(None, (quote.text, quote.note))
        for value in self._codings.values(papers=papers):
            if isinstance(value.value, str):
                found[value.paper].append(value.value)
        return found

    def _definitions(self) -> dict[str | None, list[str]]:
        found = defaultdict(list)
        for name in self._glossary.names():
            for entry in self._glossary.entries(name):
                found[entry.paper].append(f"{entry.term}: {entry.text}")
        return found
