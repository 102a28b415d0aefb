"""Which of a study's papers a document is."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from dileo.corpus.awaited_records import OPENING, SHORTEST_TITLE
from dileo.model.identity import doi_key, find_doi, folded
from dileo.model.records import Paper
from dileo_mining.text.document import Document

if TYPE_CHECKING:
    from dileo.corpus.papers import Papers


class Match(NamedTuple):
    paper: Paper
    by: str


class Matcher:
    def __init__(self, papers: Papers) -> None:
        self._papers = papers

    def match(self, document: Document) -> Match:
        """The first of the clues that points to exactly one paper decides."""
        if document.id in self._papers.existing([document.id]):
            return Match(Paper(document.id), "id")
        title, opening = _title(document), document.text[:OPENING]
        name = folded(PurePath(document.id).stem if "/" in document.id else document.id)
        clues = [("id", name), ("doi", name), ("title", name), ("title", folded(title or ""))]
        for kind, key in clues:
            if len(found := self._index.get((kind, key), [])) == 1:
                return Match(found[0], kind)
        dois = dict.fromkeys(filter(None, map(find_doi, opening.split())))
        for doi in dois:
            for paper in self._index.get(("doi", folded(doi)), []):
                # The DOI may be of a work that the document cites; then the title is another.
                if folded(paper.title or "").replace(" ", "")[:40] in folded(opening).replace(
                    " ", ""
                ):
                    return Match(paper, "doi")
        return Match(Paper(document.id.strip() or "untitled", title), "new")

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Paper]]:
        """Keys are folded, as a file name cannot hold a DOI's slash or a title's colon."""
        index = defaultdict(list)
        for paper in self._papers.list(["title", "doi"]):
            title = folded(paper.title or "")
            long_title = title if len(title.split()) >= SHORTEST_TITLE else ""
            keys = {
                "id": folded(paper.id),
                "doi": folded(doi_key(paper) or ""),
                "title": long_title,
            }
            for kind, key in keys.items():
                if key:
                    index[kind, key].append(paper)
        return index


def _title(document: Document) -> str | None:
    titles = (document.text[s.start : s.end] for s in document.layout if s.kind == "title")
    return next(titles, None)
