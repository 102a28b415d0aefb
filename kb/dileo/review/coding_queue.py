"""`study.coding_queue`: the order in which papers are offered for coding."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import chain

from dileo.core.cache import Derived
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.review import sampling
from dileo.review.adjudication import samples
from dileo.review.codings import Codings
from dileo.review.screening import Screening


class CodingQueue:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        codings: Codings,
        screening: Screening,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._screening = screening

        self._known: dict[str | None, Derived[list[str]]] = {}

    def waiting(self) -> list[str]:
        """The papers that count and have no accepted coding: those drawn first, then by id."""
        with self._workspace.session():
            left_out = self._screening.excluded()
            waiting = [paper for paper in self._uncoded(None) if paper not in left_out]
            return list(dict.fromkeys([*self._sample(waiting), *waiting]))

    def next(self, coder: str | None = None, after: str = "") -> str | None:
        """The id of a paper that is neither coded nor excluded; None if there is none.

        Papers drawn for cross-checking come first, then the sample for estimates in the order
        drawn, then included ones and the rest by id.
        Of a study's linked reports, only the one that counts is offered.

        Args:
            coder: Whose coding; by default the accepted one.
            after: The paper just left, from which to go on. It comes last itself.
        """
        with self._workspace.session():
            waiting = self._uncoded(self._codings.spelled(coder))
            standings, sampled = self._screening.standings(), samples.members(self._workspace)
            further = self._screening.further_reports() - sampled
            at_random = self._sample(waiting, after)

        def status(paper: str) -> str:
            return standings[paper].status if paper in standings else "pending"

        first, last = bisect_left(waiting, after), bisect_right(waiting, after)
        onward = waiting[last:] + waiting[:first]
        drawn = filter(sampled.__contains__, onward) if sampled else ()
        queue = chain(
            sorted(drawn, key=lambda paper: status(paper) != "included"),
            at_random,
            (p for p in filter(standings.__contains__, onward) if status(p) == "included"),
            onward,
            waiting[first:last],
        )
        return next((p for p in queue if status(p) != "excluded" and p not in further), None)

    def _sample(self, waiting: list[str], after: str = "") -> list[str]:
        """In the order drawn, so that whoever stops early has still coded a random sample."""
        if (draw := sampling.read_draw(self._workspace.db)) is None:
            return []
        frame = sampling.population(self._papers, self._screening).intersection(waiting)
        members = draw.members(frame - {after}, self._codings.coded())
        place = bisect_left(members, draw.number(after), key=draw.number) if after else 0
        return members[place:] + members[:place]

    def _uncoded(self, coder: str | None) -> list[str]:
        """The papers that a coding lacks, by id. After a save, only that paper is read again."""

        def build() -> list[str]:
            coded = self._codings.coded(coder)
            return [paper for paper in self._papers.ids() if paper not in coded]

        def update(known: list[str], changed: set[str]) -> list[str]:
            uncoded = self._papers.existing(changed) - self._codings.coded(coder)
            waiting = known.copy()
            for paper in changed:
                place = slice(bisect_left(waiting, paper), bisect_right(waiting, paper))
                waiting[place] = [paper] if paper in uncoded else []
            return waiting

        return self._known.setdefault(coder, Derived(self._workspace, build, update)).get()
