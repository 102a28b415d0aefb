"""The screened papers by status, kept between commands so that the decisions need not be read."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from dileo.core.cache import Derived
from dileo.core.paper_index import paper_index
from dileo.core.workspace import Workspace
from dileo.model import progress
from dileo.model.records import Stage
from dileo.review.protocol import Plan, Protocol, Raters
from dileo.review.screening.ledger import Ledger
from dileo.review.screening.outcomes import Outcomes, Status

# One paper can open the second stage for all, so each has its status either way: whether it opens
# that stage, its status if no other paper does, and its status if one does.
_Key = tuple[bool, Status, Status]


class Statuses:
    def __init__(self, workspace: Workspace, ledger: Ledger, protocol: Protocol) -> None:
        self._workspace, self._ledger, self._protocol = workspace, ledger, protocol
        self._index = cache(self._new_index)

    @progress.stage("Finding which papers count")
    def papers(self) -> tuple[set[str], set[str]]:
        """Of the papers with a decision: the included ones, and the others."""
        with self._workspace.session():
            index = self._index(*sorted(self._protocol.get().raters.items())).get()
        two_stages = any(opens for opens, _, _ in index)
        included, others = set[str](), set[str]()
        for (_, alone, with_others), papers in index.items():
            status = with_others if two_stages else alone
            (included if status == "included" else others).update(papers)
        return included, others

    def _new_index(self, *raters: tuple[Stage, Raters]) -> Derived[dict[_Key, list[str]]]:
        name = hashlib.sha256(repr(raters).encode()).hexdigest()[:16]
        read = partial(self._read, Plan(raters=dict(raters)))
        return paper_index(self._workspace, f"statuses-{name}", read)

    def _read(self, plan: Plan, papers: set[str] | None) -> Iterator[tuple[_Key, str]]:
        decisions = self._ledger.by_paper() if papers is None else self._ledger.of(papers)
        opened = Outcomes(decisions, replace(plan, raters={"full text": Raters(), **plan.raters}))
        for paper, standing in opened.standings.items():
            alone = Outcomes({paper: decisions[paper]}, plan)
            yield (alone.full_texts_needed, alone.standings[paper].status, standing.status), paper
