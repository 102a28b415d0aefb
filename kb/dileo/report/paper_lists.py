"""The papers behind each number of a page, which its script lists when the number is chosen."""

from collections.abc import Collection, Mapping

from markupsafe import Markup

from dileo.model.records import Paper
from dileo.report.narrative import citation
from dileo.report.templating import address

_WHOLE_STUDY = 2_000  # up to so many papers, every list is whole
_NEWEST = 30


class PaperLists:
    """The page holds each paper and each list once."""

    def __init__(self, papers: Mapping[str, Paper]) -> None:
        self._papers = papers
        newest = sorted(sorted(papers), key=lambda id: -(papers[id].year or 0))
        self._rank = {id: rank for rank, id in enumerate(newest)}
        self._most = None if len(papers) <= _WHOLE_STUDY else _NEWEST
        self._numbers: dict[str, int] = {}
        self._lists: dict[tuple[str, int, tuple[int, ...]], int] = {}

    def link(
        self, papers: Collection[str], heading: str, content: str | None = None, total: int = 0
    ) -> Markup:
        """A link, in HTML or SVG, around `content`, which by default is the number of papers.

        `total` is how many there are, if `papers` is only some of them.
        """
        content = f"{len(papers):,}" if content is None else content
        if not papers:
            return Markup.escape(content)
        known = sorted(self._rank.keys() & papers, key=self._rank.__getitem__)[: self._most]
        numbers = tuple(self._numbers.setdefault(id, len(self._numbers)) for id in known)
        place = self._lists.setdefault((heading, total or len(papers), numbers), len(self._lists))
        return Markup('<a href="#paper-list" data-list="{}">{}</a>').format(place, content)

    def data(self) -> dict[str, object]:
        papers = (self._papers[id] for id in self._numbers)
        cited = [(citation(paper), paper.title, address(paper)) for paper in papers]
        return {"papers": cited, "lists": list(self._lists)}
