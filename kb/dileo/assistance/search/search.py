"""`study.search`: ranked search, by words or by meaning."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from dileo.analysis.runs.runs import Runs
from dileo.assistance.search import snippets
from dileo.assistance.search.entries import EntryReader
from dileo.assistance.search.index import Entry, Index, Selection
from dileo.assistance.search.index_file import IndexFile
from dileo.assistance.search.query import Query, any_class
from dileo.assistance.search.thesaurus import thesaurus_of
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.arguments import several
from dileo.model.errors import DileoError

if TYPE_CHECKING:
    from dileo.assistance.embeddings import Embeddings, Match

_LARGEST = 2**63 - 1  # of SQLite's integers
_Found = TypeVar("_Found")


@dataclass(frozen=True, slots=True)
class Hit:
    paper: str
    title: str
    year: int | None
    score: float  # from 1 to 2 with the words as typed, else below 1; by meaning, a cosine
    snippet: str
    marks: snippets.Marks  # the ranges of the snippet that match


class Search:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        runs: Runs,
        entries: EntryReader,
        embeddings: Callable[[], Embeddings],
    ) -> None:
        self._embeddings = embeddings
        self._workspace = workspace
        self._papers = papers
        self._runs = runs
        self._file = IndexFile(workspace, papers, entries)

    def find(
        self,
        text: str = "",
        *,
        meaning: bool = False,
        like: str | None = None,
        classes: Iterable[str] = (),
        years: tuple[int | None, int | None] = (None, None),
        pattern: int | None = None,
        papers: Iterable[str] | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> list[Hit]:
        """The papers that match, best first; without text, newest first.

        Args:
            text: Words, or phrases in double quotes, that a paper's text or annotations must have.
            meaning: Rank all papers by how near they are to the text in meaning, in any language.
            like: Rank all other papers by how near they are to this one, in place of a text.
            classes: Only papers that have each of these, or a subclass of it.
            years: The first and the last year; None leaves that end open.
            pattern: Only the papers of the pattern with this number in the latest run.
            papers: Only the papers with these ids.
            limit: How many papers at most.
            offset: How many of the best to skip, for paging.
        """
        if not (0 <= limit <= _LARGEST and 0 <= offset <= _LARGEST):
            raise DileoError("the limit and the offset must be counts of papers")
        among = self._members(pattern)
        if papers is not None:
            named = set(several(papers))
            among = tuple(named if among is None else named.intersection(among))
        selection = self._selection(classes, years)._replace(
            papers=among, limit=limit, offset=offset
        )
        if meaning or like is not None:
            return self._near_hits(self._nearest(text, like, selection)[offset:][:limit])
        query, found = self._search(text, selection, Index.select)
        return [self._hit(entry, score, query) for entry, score in found]

    def ids(
        self,
        text: str = "",
        *,
        meaning: bool = False,
        like: str | None = None,
        classes: Iterable[str] = (),
        years: tuple[int | None, int | None] = (None, None),
    ) -> list[str]:
        """The id of every paper that matches, in the order of `find`.

        Args:
            text: Words, or phrases in double quotes, that a paper's text or annotations must have.
            meaning: Rank all papers by how near they are to the text in meaning, in any language.
            like: Rank all other papers by how near they are to this one, in place of a text.
            classes: Only papers that have each of these, or a subclass of it.
            years: The first and the last year; None leaves that end open.
        """
        selection = self._selection(classes, years)
        if meaning or like is not None:
            return [match.paper for match in self._nearest(text, like, selection)]
        return self._search(text, selection, Index.ids)[1]

    def rebuild(self) -> None:
        """Index the whole study again. Searches and writes can go on meanwhile."""
        self._file.rebuild()

    def _selection(self, classes: Iterable[str], years: tuple[int | None, int | None]) -> Selection:
        first, last = (year and max(-_LARGEST, min(year, _LARGEST)) for year in years)
        wanted = self._class_filter(several(classes))
        return Selection(None, None, wanted, first, last, None, _LARGEST, 0)

    def _search(
        self, text: str, selection: Selection, read: Callable[[Index, Selection], list[_Found]]
    ) -> tuple[Query, list[_Found]]:
        def attempt() -> tuple[Query, list[_Found]]:
            with Index.open(self._file.get()) as index:
                thesaurus = thesaurus_of(self._workspace.ontology)
                query = Query(text, thesaurus, index.languages() or ["en"])
                if text.strip() and not query.conditions:
                    return query, []
                asked = selection._replace(wide=query.wide, literal=query.literal)
                return query, read(index, asked)

        try:
            return attempt()
        except sqlite3.DatabaseError:  # the file is damaged, or of an earlier form
            self.rebuild()
            return attempt()

    def _nearest(self, text: str, like: str | None, selection: Selection) -> list[Match]:
        if bool(text.strip()) == (like is not None):
            raise DileoError("a search by meaning needs either words, or a paper to be like")
        embeddings = self._embeddings()
        matches = embeddings.near_text(text) if like is None else embeddings.near_paper(like)
        kept = set(self._search("", selection._replace(limit=_LARGEST, offset=0), Index.ids)[1])
        return [match for match in matches if match.paper in kept]

    def _near_hits(self, matches: list[Match]) -> list[Hit]:
        papers, hits = self._papers.get_many(match.paper for match in matches), []
        for match, sentence in zip(matches, self._embeddings().sentences(matches), strict=True):
            if paper := papers.get(match.paper):
                title = paper.title or paper.label or ""
                shown = (paper.abstract or "") if sentence == title else sentence
                score = round(match.score, 4)
                hits.append(Hit(paper.id, title, paper.year, score, snippets.opening(shown), ()))
        return hits

    def _class_filter(self, names: Iterable[str]) -> str | None:
        ontology = self._workspace.ontology
        iris = [ontology.find_class(name).iri for name in names]
        return " AND ".join(any_class([iri, *ontology.descendants(iri)]) for iri in iris) or None

    def _members(self, pattern: int | None) -> tuple[str, ...] | None:
        if pattern is None:
            return None
        members = {found.number: found.papers for found in self._runs.get().patterns}
        if pattern not in members:
            numbers = ", ".join(map(str, members))
            raise DileoError(f"the latest run has no pattern {pattern}; it has {numbers}")
        return members[pattern]

    def _hit(self, entry: Entry, score: float, query: Query) -> Hit:
        shown = snippets.snippet(entry, query.typed, query.related)
        coded = [
            self._workspace.ontology.classes[iri] for iri in entry.classes if iri in query.classes
        ]
        if not shown and coded:
            shown = f"Annotated with {', '.join(term.label for term in coded)}", ()
        text, marks = shown or (snippets.opening(entry.text), ())
        return Hit(entry.paper, entry.title, entry.year, round(score, 4), text, marks)
