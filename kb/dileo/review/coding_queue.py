"""`study.coding_queue`: the order in which papers are offered for coding."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import chain

from dileo.core.cache import Derived
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.records import Annotation, NoAnswer
from dileo.review.adjudication import Adjudication
from dileo.review.codings import Codings
from dileo.review.screening import Screening


class CodingQueue:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        codings: Codings,
        screening: Screening,
        adjudication: Adjudication,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._screening = screening
        self._adjudication = adjudication
        self._uncoded: dict[str | None, Derived[list[str]]] = {}

    def next(self, coder: str | None = None, after: str = "") -> str | None:
        """The id of a paper that is neither coded nor excluded; None if there is none.

        Papers drawn for cross-checking come first, then included ones, then the rest, each by id.

        Args:
            coder: Whose coding; by default the accepted one.
            after: The paper just left, from which to go on. It comes last itself.
        """
        with self._workspace.session():
            waiting = self._waiting(self._codings.spelled(coder))
            standings, sampled = self._screening.standings(), self._adjudication.sampled()

        def status(paper: str) -> str:
            return standings[paper].status if paper in standings else "pending"

        first, last = bisect_left(waiting, after), bisect_right(waiting, after)
        onward = waiting[last:] + waiting[:first]
        drawn = filter(sampled.__contains__, onward) if sampled else ()
        queue = chain(
            sorted(drawn, key=lambda paper: status(paper) != "included"),
            (p for p in filter(standings.__contains__, onward) if status(p) == "included"),
            onward,
            waiting[first:last],
        )
        return next((paper for paper in queue if status(paper) != "excluded"), None)

    def _waiting(self, coder: str | None) -> list[str]:
        """The papers that a coding lacks, by id. After a save, only that paper is read again."""

        def build() -> list[str]:
            coded = self._codings.coded(coder)
            return [paper for paper in self._papers.ids() if paper not in coded]

        def update(known: list[str], changed: set[str]) -> list[str]:
            uncoded, classes = self._papers.existing(changed), self._workspace.ontology.class_named
            for paper, held in self._codings.statements(uncoded, coder).items():
                questions = (each.question for each in held if isinstance(each, NoAnswer))
                if any(isinstance(each, Annotation) for each in held) or classes.keys() & questions:
                    uncoded.discard(paper)
            waiting = known.copy()
            for paper in changed:
                place = slice(bisect_left(waiting, paper), bisect_right(waiting, paper))
                waiting[place] = [paper] if paper in uncoded else []
            return waiting

        return self._uncoded.setdefault(coder, Derived(self._workspace, build, update)).get()
