"""`study.screening`: raters decide independently, and their decisions settle each paper."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core.cache import Derived
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import files, spreadsheets
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.identity import name_key
from dileo.model.notebook import Listing
from dileo.model.records import DecisionRow, Paper, Stage
from dileo.readers.ratings import is_consensus
from dileo.readers.votes import NOT_RETRIEVED, Vote, parse_vote
from dileo.review.codings import Codings
from dileo.review.people import People
from dileo.review.protocol import Protocol, stage_named
from dileo.review.screening import queue, sheets
from dileo.review.screening.flow import Flow
from dileo.review.screening.ledger import Ledger
from dileo.review.screening.outcomes import Decision, Standing, Status, independent
from dileo.review.screening.queue import Progress
from dileo.review.screening.recording import stage_decisions
from dileo.review.screening.selection import Selection
from dileo.review.screening.stopping import Stopping, stopping

if TYPE_CHECKING:
    from dileo.review.screening.order import Order
    from dileo_mining.agreement import Agreement

_RANKED_AT_ONCE = 2000  # papers; ranking more takes longer than a rater should wait


class Screening(Listing[Decision]):
    """At each stage, a majority settles a paper once it has the raters that the protocol asks for.

    A decision by "consensus" or "final" overrules the others. Raters' names ignore case.
    """

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        protocol: Protocol,
        codings: Codings,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._ledger = Ledger(workspace)
        self._selection = Selection(workspace, papers, self._ledger, protocol, codings)
        self._offers = queue.Offers(workspace.cache)
        self._ids: Derived[frozenset[str]] = Derived(
            workspace, lambda: frozenset(papers.ids()), self._ids_now
        )
        self._views: dict[tuple[str, Stage], Derived[queue.View]] = {}
        self._rankings: dict[str, tuple[frozenset[str], list[str]]] = {}  # of which papers
        self._learning = threading.Lock()

    @cached_property
    def _order(self) -> Order:
        from dileo.review.screening.order import Order

        return Order(self._workspace, self._papers)

    def next(
        self, rater: str, count: int = 1, stage: str = "abstract", *, wait: bool = True
    ) -> list[Paper]:
        """The papers that wait for a rater: other raters' ties, then the likeliest to be included.

        The order learns from the rater's own decisions and from settled papers only, so that it
        gives away nobody's open decision. Full texts come by id.

        Args:
            rater: Who is screening.
            count: How many papers at most.
            stage: "abstract" or "full text".
            wait: False takes a large study's order as it was last learnt; `learn` renews that.
        """
        stage, among = stage_named(stage), len(self._ids.get())
        ids = self._waiting(rater, stage, count, wait=wait)
        if stage == "abstract":
            self._offers.remember(rater, ids, among)
        return self._in_order(ids)

    def learn(self, rater: str) -> None:
        """Renew a large study's order for `next(wait=False)`, unless that is being done.

        Args:
            rater: Who is screening.
        """
        if len(self._ids.get()) > _RANKED_AT_ONCE and self._learning.acquire(blocking=False):
            try:
                self._ranking(rater)
            finally:
                self._learning.release()

    def waiting(self, rater: str, stage: str = "abstract") -> set[str]:
        """The papers that wait for a rater.

        Args:
            rater: Who is screening.
            stage: "abstract" or "full text".
        """
        with self._workspace.session():
            seen = self._view(rater, at := stage_named(stage))
            return (
                {*self._ids.get()} - seen.known.keys()
                if at == "abstract"
                else {*seen.ties, *seen.open}
            )

    def latest(self, rater: str, stage: str = "abstract") -> Decision | None:
        """A rater's newest decision at a stage, if they have made one.

        Args:
            rater: Whose decision.
            stage: "abstract" or "full text".
        """
        return next(reversed(self._view(rater, stage_named(stage)).own.values()), None)

    def conflicts(self) -> dict[str, Standing]:
        """The papers that have all their raters, and still wait: ties, and doubts."""
        outcomes = self._selection.outcomes()
        return {
            paper: standing
            for paper, standing in sorted(outcomes.standings.items())
            if standing.status in ("conflict", "pending")
            and len(standing.decisions) >= outcomes.needed(paper, standing.stage)
        }

    def lacking_raters(self) -> dict[str, Standing]:
        """The papers that have some of their raters but not all; first, those that one kept."""
        outcomes = self._selection.outcomes()
        lacking = (
            (not any(decision.include for decision in standing.decisions), paper)
            for paper, standing in outcomes.standings.items()
            if standing.status == "pending"
            and 0 < len(standing.decisions) < outcomes.needed(paper, standing.stage)
        )
        return {paper: outcomes.standings[paper] for _, paper in sorted(lacking)}

    def decide(
        self,
        paper: str,
        rater: str,
        include: bool | str,
        reason: str | None = None,
        stage: str | None = None,
    ) -> list[Problem]:
        """Record a decision in place of the rater's earlier one at that stage; return any warnings.

        Args:
            paper: Its id or DOI.
            rater: Who decides.
            include: True or False, or "include", "exclude", "maybe" or "not retrieved".
            reason: Why. The flow counts exclusions by reason.
            stage: "abstract" or "full text". By default the first, except for "not retrieved".
        """
        if not rater.strip():
            raise DileoError("a decision needs the rater's name")
        vote = parse_vote(include) if isinstance(include, str) else Vote(bool(include))
        if vote is None:
            raise DileoError(f"{include!r} is not include, exclude, maybe or not retrieved")
        at = stage_named(stage or ("full text" if vote == NOT_RETRIEVED else "abstract"))
        with self._workspace.session():
            change, outcomes = Change(), self._selection.outcomes()
            [paper] = self._papers.resolve([paper])
            row = DecisionRow(
                paper, rater, vote.include, "", reason or vote.reason, at, vote.qualifier
            )
            turn = self._offers.turn(rater, paper, outcomes) if at == "abstract" else None
            problems = stage_decisions([row], change, outcomes, self._ledger, self._people, turn)
            self._workspace.commit(change, problems)
        return problems

    def undo(self, rater: str, paper: str | None = None, stage: str | None = None) -> Decision:
        """Withdraw a rater's latest decision, and return it.

        Args:
            rater: Whose decision.
            paper: Only one on this paper.
            stage: Only one at this stage.
        """
        with self._workspace.session():
            decisions = self.decisions(paper, rater, stage)
            if not decisions:
                raise DileoError(f"{rater} has made no decision{f' on {paper}' if paper else ''}")
            change = Change()
            self._ledger.stage_removal(decisions[-1:], change)
            self._workspace.commit(change)
        if turn := decisions[-1].turn:  # deciding it again still follows the order
            self._offers.remember(rater, [decisions[-1].paper], turn.papers)
        return decisions[-1]

    def stage(self, rows: Sequence[DecisionRow], change: Change) -> list[Problem]:
        """Add imported decisions to a change.

        Args:
            rows: The decisions, which name papers by their ids in the study.
            change: What the caller will commit.
        """
        return stage_decisions(rows, change, self._selection.outcomes(), self._ledger, self._people)

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.decisions())

    def decisions(
        self, paper: str | None = None, rater: str | None = None, stage: str | None = None
    ) -> list[Decision]:
        """The decisions, oldest first.

        Args:
            paper: Only those on this paper.
            rater: Only this rater's.
            stage: Only those at this stage.
        """
        papers, at = self._ledger.by_paper(), stage and stage_named(stage)
        ids = papers if paper is None else self._papers.resolve([paper])
        found = (d for id_ in ids for d in papers.get(id_, ()) if not at or d.stage == at)
        own = (d for d in found if rater is None or name_key(d.rater) == name_key(rater))
        return sorted(own, key=lambda decision: (decision.time, decision.paper, decision.stage))

    def raters(self) -> list[str]:
        """Everyone who has made a decision."""
        names = {d.rater for found in self._ledger.by_paper().values() for d in found}
        return sorted(name for name in names if not is_consensus(name))

    def standings(self) -> dict[str, Standing]:
        """For each paper that has a decision, the stage that it has reached and its status."""
        return dict(self._selection.outcomes().standings)

    def status(self) -> dict[str, Status]:
        """The status of each paper that has a decision, over both stages."""
        return {paper: standing.status for paper, standing in self.standings().items()}

    def settled(self, stage: str) -> dict[str, bool]:
        """The papers that are settled at a stage, and whether each passed it.

        Args:
            stage: "abstract" or "full text".
        """
        stage = stage_named(stage)
        return {
            paper: standing.stage != stage or standing.status == "included"
            for paper, standing in self.standings().items()
            if (standing.stage == stage and standing.status in ("included", "excluded"))
            or (stage, standing.stage) == ("abstract", "full text")
        }

    def excluded(self) -> set[str]:
        """The papers that are neither mined nor counted.

        They are excluded, not retrieved or still undecided, or a further report of a study.
        """
        return self._selection.left_out()

    def included(self, *, every_report: bool = False) -> set[str]:
        """The papers that screening has included; with no screening, all.

        Args:
            every_report: All of a study's linked reports, and not only the one that counts.
        """
        return self._selection.included(every_report=every_report)

    def further_reports(self) -> set[str]:
        """The linked reports through which their study does not count."""
        return self._selection.further_reports()

    def flow(self) -> Flow:
        """The counts of a PRISMA 2020 diagram."""
        return self._selection.flow()

    def stopping(self, recall: float = 0.95) -> Stopping:
        """Whether the screening of abstracts may stop.

        Args:
            recall: The share of the relevant records that must have been found.
        """
        with self._workspace.session():
            return stopping(self._selection.outcomes(), len(self._ids.get()), recall)

    def progress(self, rater: str, stage: str = "abstract") -> Progress:
        """How far a rater has come.

        Args:
            rater: Who is screening.
            stage: "abstract" or "full text".
        """
        with self._workspace.session():
            seen = self._view(rater, at := stage_named(stage))
            unknown = len(self._ids.get()) - len(seen.known)
        own = [decision.include for decision in seen.own.values()]
        remaining = unknown if at == "abstract" else len(seen.ties) + len(seen.open)
        return Progress(len(own), sum(own), remaining, [*own[::-1], True].index(True))

    def agreement(self, raters: Sequence[str] | None = None, stage: str = "abstract") -> Agreement:
        """Between the firm decisions made independently: tie-breaks and consensus are left out.

        Args:
            raters: Only between these.
            stage: "abstract" or "full text".
        """
        from dileo_mining.agreement import agreement

        with self._workspace.session():
            names, outcomes, at = self.raters(), self._selection.outcomes(), stage_named(stage)
            if raters is not None:
                names = sorted(self._people.find(raters).intersection(names))
        papers = independent((outcomes.at(paper, at) for paper in outcomes.decisions), names)
        votes = ({decision.rater: decision.include for decision in found} for found in papers)
        return agreement((list(map(given.get, names)) for given in votes), names)

    def write_sheet(
        self, path: Path | str, rater: str | None = None, stage: str | None = None
    ) -> int:
        """Write every decision as a sheet that `import` reads back, and count its rows.

        Args:
            path: A new CSV or xlsx file.
            rater: Write the papers that wait for this rater instead, to be filled in.
            stage: Only this stage. For a rater it is "abstract" by default.
        """
        files.refuse_existing(path := Path(path))
        if rater:
            at = stage_named(stage or "abstract")
            header, *rows = sheets.blank_rows(self._in_order(self._waiting(rater, at)), rater, at)
            choices = sheets.choices(self._selection.outcomes().plan, at)
        else:
            choices = {}
            header, *rows = sheets.decision_rows(self.decisions(stage=stage))
        spreadsheets.write_table(path, list(map(str, header)), rows, choices)
        return len(rows)

    def _waiting(
        self, rater: str, stage: Stage, count: int | None = None, *, wait: bool = True
    ) -> list[str]:
        seen = self._view(rater, stage)
        if stage == "full text":
            return (sorted(seen.ties) + sorted(seen.open))[:count]
        papers, order = self._rankings.get(name_key(rater), (frozenset(), []))
        if wait or len(papers) <= _RANKED_AT_ONCE or papers is not self._ids.get():
            order = self._ranking(rater)
        ranked = filterfalse(seen.ties.__contains__, filterfalse(seen.known.__contains__, order))
        return list(islice(chain(sorted(seen.ties), ranked), count))

    def _ranking(self, rater: str) -> list[str]:
        papers = self._ids.get()
        order = list(self._order.ranked(self._view(rater, "abstract").known))
        self._rankings[name_key(rater)] = papers, order
        return order

    def _view(self, rater: str, stage: Stage) -> queue.View:
        def now(earlier: queue.View | None = None, changed: Collection[str] = ()) -> queue.View:
            return queue.view(self._selection.outcomes(), rater, stage, earlier, changed)

        key = name_key(rater), stage
        return self._views.setdefault(key, Derived(self._workspace, now, now)).get()

    def _ids_now(self, ids: frozenset[str], changed: set[str]) -> frozenset[str]:
        there = self._papers.existing(changed)
        return ids if there == changed & ids else (ids - changed) | there

    def _in_order(self, ids: Sequence[str]) -> list[Paper]:
        papers = self._papers.get_many(ids)
        return [papers[id_] for id_ in ids if id_ in papers]
