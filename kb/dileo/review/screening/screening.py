"""`study.screening`: raters decide independently, and their decisions settle each paper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import files, spreadsheets
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.model.identity import name_key
from dileo.model.records import DecisionRow, Paper
from dileo.readers.ratings import is_consensus
from dileo.review.people import People
from dileo.review.screening import outcomes
from dileo.review.screening.ledger import Ledger, stage_addition, timestamp
from dileo.review.screening.outcomes import Decision, Flow, Progress, Status

if TYPE_CHECKING:
    from dileo.review.screening.order import Order
    from dileo_mining.agreement import Agreement

_WORDS = {True: "include", False: "exclude"}


class Screening:
    """A majority of two or more raters settles a paper; so does a study's only rater.

    A decision by "consensus" or "final" overrules the others. Raters' names ignore case.
    """

    def __init__(self, workspace: Workspace, papers: Papers, people: People) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._ledger = Ledger(workspace)

    @cached_property
    def _order(self) -> Order:
        from dileo.review.screening.order import Order

        return Order(self._workspace, self._papers)

    def next(self, rater: str, count: int = 1) -> list[Paper]:
        """The papers that wait for `rater`: other raters' ties, then the likeliest to be included.

        The order learns from the rater's own decisions and from settled papers only, so that it
        gives away nobody's open decision.
        """
        known, ties = self._view(rater)
        ranked = (id_ for id_ in self._order.ranked(known) if id_ not in known and id_ not in ties)
        ids = list(islice(chain(sorted(ties), ranked), count))
        papers = self._papers.get_many(ids)
        return [papers[id_] for id_ in ids if id_ in papers]

    def decide(self, paper: str, rater: str, include: bool, reason: str | None = None) -> None:
        """Record a decision, in place of the rater's earlier one on that paper."""
        if not rater.strip():
            raise DileoError("a decision needs the rater's name")
        with self._workspace.session():
            change = Change()
            [paper] = self._papers.resolve([paper])
            row = DecisionRow(paper, rater, bool(include), "", reason)
            self.stage([row], change)
            self._workspace.commit(change)

    def undo(self, rater: str, paper: str | None = None) -> Decision:
        """Withdraw the rater's decision on `paper`, or their latest one, and return it."""
        with self._workspace.session():
            decisions = self.decisions(paper, rater)
            if not decisions:
                raise DileoError(f"{rater} has made no decision{f' on {paper}' if paper else ''}")
            change = Change()
            self._ledger.stage_removal(decisions[-1:], change)
            self._workspace.commit(change)
        return decisions[-1]

    def stage(self, rows: Sequence[DecisionRow], change: Change) -> list[Problem]:
        """Add decisions to a change. One that is already stored keeps its time."""
        if not rows:
            return []
        stored = {(d.paper, d.rater): d for d in self._all()}
        spelled = self._people.speller({rater for _, rater in stored})
        time = timestamp(datetime.now(UTC))
        seen: dict[tuple[str, str], DecisionRow] = {}
        replaced, problems = [], []
        for row in rows:
            rater = spelled(row.rater)
            first, old = seen.setdefault((row.paper, rater), row), stored.get((row.paper, rater))
            reason = " ".join((row.reason or "").split()) or None
            if first.include != row.include:
                message = f"{rater} decides otherwise on this paper in {first.where}"
                problems.append(Problem(row.where, message, paper=row.paper))
            if first is not row or (
                old and old.include == row.include and reason in (None, old.reason)
            ):
                continue
            if old:
                replaced.append(old)
                if old.include != row.include:
                    message = f"{rater}'s decision changes to {_WORDS[row.include]}"
                    problems.append(Problem(row.where, message, "warning", row.paper))
            stage_addition(Decision(row.paper, rater, row.include, reason, time), change, row.where)
        self._ledger.stage_removal(replaced, change)
        return problems

    def decisions(self, paper: str | None = None, rater: str | None = None) -> list[Decision]:
        """Oldest first."""
        if paper is None:
            found = self._all()
        else:
            found = self._ledger.by_paper().get(self._papers.resolve([paper])[0], [])
        own = (d for d in found if rater is None or name_key(d.rater) == name_key(rater))
        return sorted(own, key=lambda decision: (decision.time, decision.paper))

    def raters(self) -> list[str]:
        return sorted(name for name in {d.rater for d in self._all()} if not is_consensus(name))

    def status(self) -> dict[str, Status]:
        """The standing of each paper that has a decision."""
        with self._workspace.session():
            alone, papers = len(self.raters()) == 1, self._ledger.by_paper()
        return {id_: outcomes.status(found, alone=alone) for id_, found in papers.items()}

    def excluded(self) -> set[str]:
        """The papers that are not mined: the excluded, and those whose only decision is to be."""
        papers = self._ledger.by_paper().items()
        return {id_ for id_, found in papers if outcomes.status(found, alone=True) == "excluded"}

    def progress(self, rater: str) -> Progress:
        with self._workspace.session():
            own = [decision.include for decision in self.decisions(rater=rater)]
            remaining = self._papers.count() - len(self._view(rater)[0])
        return Progress(len(own), sum(own), remaining, [*own[::-1], True].index(True))

    def flow(self) -> Flow:
        with self._workspace.session():
            status, decisions = self.status(), self._ledger.by_paper()
            papers = self._papers.count()
            duplicates, sources = self._papers.origins.count()
        counts = Counter(status.values())
        return Flow(
            identified=papers + duplicates,
            duplicates=duplicates,
            papers=papers,
            unscreened=papers - len(status),
            pending=counts["pending"],
            conflicts=counts["conflict"],
            excluded=counts["excluded"],
            included=counts["included"],
            reasons=outcomes.reasons(
                decisions[p] for p in sorted(status) if status[p] == "excluded"
            ),
            sources=sources,
        )

    def agreement(self, raters: Sequence[str] | None = None) -> Agreement:
        """Between the decisions made independently: tie-breaks and consensus are left out."""
        from dileo_mining.agreement import agreement

        with self._workspace.session():
            names = self.raters()
            if raters is not None:
                names = sorted(self._people.find(raters).intersection(names))
            papers = outcomes.independent(self._ledger.by_paper().values(), names)
        votes = ({decision.rater: decision.include for decision in found} for found in papers)
        return agreement((list(map(given.get, names)) for given in votes), names)

    def write_sheet(self, path: Path, rater: str | None = None) -> int:
        """Write every decision, or the papers that wait for `rater`; `import` reads either back."""
        files.refuse_existing(path)
        rows: list[tuple[object, ...]]
        if rater:
            papers = self.next(rater, self._papers.count())
            header = ["paper", "title", "abstract", "rater", "decision", "reason"]
            rows = [(paper.id, paper.title, paper.abstract, rater, None, None) for paper in papers]
        else:
            header = ["paper", "rater", "decision", "reason", "decided at"]
            rows = [
                (d.paper, d.rater, _WORDS[d.include], d.reason, d.time) for d in self.decisions()
            ]
        spreadsheets.write_table(path, header, rows)
        return len(rows)

    def _all(self) -> Iterable[Decision]:
        return chain.from_iterable(self._ledger.by_paper().values())

    def _view(self, rater: str) -> tuple[dict[str, bool], set[str]]:
        """The outcomes that `rater` may know, and the ties that they could break."""
        known, ties, key = {}, set(), name_key(rater)
        for paper, decisions in self._ledger.by_paper().items():
            own = [decision for decision in decisions if name_key(decision.rater) == key]
            status = outcomes.status(decisions, alone=False)
            if status in ("included", "excluded"):
                known[paper] = status == "included"
            elif own:
                known[paper] = own[0].include
            elif status == "conflict":
                ties.add(paper)
        return known, ties
