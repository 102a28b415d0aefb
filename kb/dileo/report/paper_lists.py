"""Every count of papers on a page is a link to those papers, and `PaperLists.link` makes it."""

import re
from collections.abc import Collection, Set

from markupsafe import Markup

from dileo.analysis.insights.paper_sets import CitedPapers, PaperSet
from dileo.model.prose import counted
from dileo.report.narrative import citation
from dileo.report.templating import address

_WHOLE_STUDY = 2_000  # up to so many papers, every list is whole
_NEWEST = 30


class PaperLists:
    """A link is made from the papers themselves, so its number and its list cannot differ.

    A subclass says where the lists are kept. This one keeps none, and so makes no links.
    """

    def link(
        self, papers: Collection[str], heading: str, content: str | None = None, total: int = 0
    ) -> Markup:
        """A link, in HTML or SVG, around `content`, which by default is the number of papers.

        `total` is how many there are, if `papers` is only some of them. Zero is no link.
        """
        ids = _distinct(papers)
        total = total or len(ids)
        content = f"{total:,}" if content is None else content
        if not ids or not (target := self._target(ids, str(heading), total)):
            return Markup.escape(content)
        return Markup('<a {} data-count="{}">{}</a>').format(target, total, content)

    def papers(self, papers: Collection[str], heading: str) -> Markup:
        """A link that reads "12 papers"."""
        return self.link(papers, heading, counted(len(_distinct(papers)), "paper"))

    def within(self, sentence: str, papers: Collection[str], heading: str) -> Markup:
        """A sentence in which the words that count these papers are a link."""
        words = counted(len(_distinct(papers)), "paper")
        before, *after = re.split(rf"(?<![\d,]){words}\b", sentence, maxsplit=1)
        return Markup().join([before, self.papers(papers, heading), *after] if after else [before])

    def _target(self, ids: Set[str], heading: str, total: int) -> Markup:
        """Keep the list, and return the attributes of a link that leads to it."""
        return Markup()


class EmbeddedLists(PaperLists):
    """For a page that is one file. It holds each paper and each list once, for its script."""

    def __init__(self, papers: CitedPapers) -> None:
        self._papers = papers
        self._most = None if len(papers) <= _WHOLE_STUDY else _NEWEST
        self._numbers: dict[str, int] = {}
        self._lists: dict[tuple[str, int, tuple[int, ...]], int] = {}

    def _target(self, ids: Set[str], heading: str, total: int) -> Markup:
        known = (ids if isinstance(ids, PaperSet) else self._papers.ids & ids).newest(self._most)
        numbers = tuple(self._numbers.setdefault(id, len(self._numbers)) for id in known)
        place = self._lists.setdefault((heading, total, numbers), len(self._lists))
        return Markup('href="#paper-list" data-list="{}"').format(place)

    def data(self) -> dict[str, object]:
        papers = (self._papers[id] for id in self._numbers)
        cited = [(citation(paper), paper.title, address(paper)) for paper in papers]
        return {"papers": cited, "lists": list(self._lists)}


def _distinct(papers: Collection[str]) -> Set[str]:
    """A set is not copied: that would lose its order, in which it is far quicker to sort."""
    return papers if isinstance(papers, Set) else frozenset(papers)
