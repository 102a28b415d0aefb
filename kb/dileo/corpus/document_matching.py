"""Which of a study's papers a document is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz import fuzz

from dileo.corpus.attachments import is_supplement
from dileo.corpus.clues import OPENING, dois_in, is_telling, letters
from dileo.model.identity import doi_key, folded
from dileo.model.numbering import numbered
from dileo.model.records import Paper
from dileo_mining.text.document import Document

if TYPE_CHECKING:
    from dileo.corpus.papers import Papers

_HEAD = 6  # paragraphs, among which a title stands on up to three of its own
_TITLE_PAGE = 600  # characters
_ALIKE = 85  # of 100, for a title that is misread or misspelt


class Match(NamedTuple):
    paper: Paper
    by: str
    doubt: str = ""


class Matcher:
    def __init__(self, papers: Papers, named_after_files: Collection[str]) -> None:
        self._papers = papers
        self._named_after_files = named_after_files
        self._new: set[str] = set()

    def match(self, document: Document, file: Path, *, by_id: bool) -> Match:
        """What a document says of itself counts for more than what its file is called.

        `by_id` says that the document states its id, as each one in a collection does.
        """
        if by_id and self._papers.existing([document.id]):
            return Match(Paper(document.id), "id")
        name = document.id if by_id else file.stem
        named = self._only((kind, folded(name)) for kind in ("id", "doi", "title"))
        if self._papers.existing([name]):
            named = Match(self._papers.get(name), "id")
        own = None if by_id and named else self._by_content(document)
        if named and own and not own.paper.title:  # a DOI alone may be of a work that it cites
            own = None
        if named and (own is None or own.paper.id == named.paper.id):
            if own or by_id or not _contradicts(document, named.paper):
                return named
            if not (name.isdecimal() or named.paper.id in self._named_after_files):
                return named._replace(doubt="it has the paper's name, but not its title")
        elif own:
            doubt = named and f"its name is that of {named.paper.id}, but its text is this paper's"
            return own._replace(doubt=doubt or "")
        return self._new_paper(name.strip() or "untitled", document, by_id=by_id)

    def _by_content(self, document: Document) -> Match | None:
        if found := self._only([("title", folded(_title(document) or ""))]):
            return found
        opening = document.text[:OPENING]
        for doi in dois_in(opening):
            for paper in self._index.get(("doi", folded(doi)), []):
                # The DOI may be of a work that the document cites; then the title is another.
                if letters(paper.title)[:40] in letters(opening):
                    return Match(paper, "doi")
        head = [line for line in opening.splitlines() if line.strip()][:_HEAD]
        runs = (head[start : start + n] for start in range(len(head)) for n in (3, 2, 1))
        return self._only(("title", folded(" ".join(run))) for run in runs)

    def _only(self, clues: Iterable[tuple[str, str]]) -> Match | None:
        """The first of the clues that points to exactly one paper decides."""
        for kind, key in clues:
            if len(found := self._index.get((kind, key), [])) == 1:
                return Match(found[0], "new" if found[0].id in self._new else kind)
        return None

    def _new_paper(self, name: str, document: Document, *, by_id: bool) -> Match:
        if by_id:
            return Match(Paper(name, _title(document)), "new")
        free = (id for id in numbered(name) if id not in self._new and id not in self._papers)
        paper = Paper(next(free), _title(document))
        self._new.add(paper.id)
        if is_telling(paper.title):  # so that its supplement, or a second copy, joins it
            self._index["title", folded(paper.title or "")].append(paper)
        return Match(paper, "new")

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Paper]]:
        """Keys are folded, as a file name cannot hold a DOI's slash or a title's colon."""
        index = defaultdict(list)
        for paper in self._papers.list(["title", "doi"]):
            title = paper.title if is_telling(paper.title) else ""
            for kind, key in {"id": paper.id, "doi": doi_key(paper), "title": title}.items():
                if key := folded(key or ""):
                    index[kind, key].append(paper)
        return index


def likely_papers(papers: Papers, document: Document, count: int) -> list[str]:
    """The ids of the papers with most of their title's words in the document's first lines."""
    words, shares = set(folded(document.text[:_TITLE_PAGE]).split()), Counter[str]()
    for paper in papers.list(["title"]):
        title = set(folded(paper.title or "").split())
        shares[paper.id] = 100 * sum(map(len, title & words)) // (sum(map(len, title)) + 10)
    return [id for id, share in shares.most_common(count) if share]


def _contradicts(document: Document, paper: Paper) -> bool:
    """Whether it gives a title or a DOI, and neither the paper's title nor the paper's DOI."""
    opening, doi = document.text[:OPENING], doi_key(paper)
    dois = dois_in(opening)
    if doi in dois or is_supplement("", document):
        return False
    if not paper.title:
        return bool(doi and dois)
    unlike = fuzz.partial_ratio(letters(paper.title), letters(opening)) < _ALIKE
    return unlike and bool(dois or is_telling(_title(document)))


def _title(document: Document) -> str | None:
    """What is marked as the title, or before that a first paragraph that is all in bold."""
    first = len(document.text[:OPENING].partition("\n")[0])
    for start, end, kind in document.layout:
        text = document.text[start:end]
        if kind == "title" or ((start, end, kind) == (0, first, "emphasis") and is_telling(text)):
            return text
    return None
