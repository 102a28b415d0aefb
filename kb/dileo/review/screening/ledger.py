"""Decisions as triples, with a copy in memory that follows the store."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import get_args

from dileo.core.cache import Derived, replaced
from dileo.core.paper_index import select_of
from dileo.core.workspace import Workspace
from dileo.model import progress
from dileo.model.change import Change
from dileo.model.provenance import stage_record
from dileo.model.records import Qualifier
from dileo.model.terms import Term, literal, value
from dileo.model.vocabulary import DS, SCREENING_GRAPH, last_part, paper_id, paper_iri
from dileo.review.screening.outcomes import Decision, Turn

GRAPH = SCREENING_GRAPH
_SELECT = f"""SELECT ?paper ?rater ?include ?time ?reason ?stage ?qualifier ?turn {{
    %s GRAPH {GRAPH} {{
    ?decision ds:paper ?paper .
    ?decision prov:wasAttributedTo ?rater .
    ?decision ds:include ?include .
    ?decision prov:generatedAtTime ?time .
    OPTIONAL {{ ?decision ds:reason ?reason . }}
    OPTIONAL {{ ?decision ds:stage ?stage . }}
    OPTIONAL {{ ?decision ds:qualifier ?qualifier . }}
    OPTIONAL {{ ?decision ds:turn ?turn . }} }} }}"""
# As subqueries the patterns are scans, which the embedded store joins quicker than it looks up.
_SCAN = re.sub(r"\?decision \S+ \S+ \.", r"{ SELECT * { \g<0> } }", _SELECT)
_QUALIFIERS = {literal(word): word for word in get_args(Qualifier)}
_FULL_TEXT = literal("full text")  # a decision that names no stage is on the abstract

ByPaper = dict[str, list[Decision]]


class Ledger:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._papers: Derived[ByPaper] = Derived(workspace, lambda: self.of(None), self._updated)

    @progress.stage("Reading the decisions")
    def by_paper(self) -> dict[str, list[Decision]]:
        """Each screened paper's decisions, oldest first. The result is never changed afterwards."""
        return self._papers.get()

    def _updated(self, papers: ByPaper, changed: set[str]) -> ByPaper:
        return replaced(papers, changed, self.of(changed))

    def raters(self) -> list[str]:
        """Everyone who has made a decision, or has withdrawn theirs."""
        query = f"SELECT ?rater {{ GRAPH {GRAPH} {{ ?rater a prov:Agent }} }}"
        return sorted(last_part(rater) for (rater,) in self._workspace.db.select(query))

    def of(self, papers: Iterable[str] | None) -> dict[str, list[Decision]]:
        db = self._workspace.db
        query = _SCAN if papers is None and not db.backend.shared else _SELECT
        return _grouped(select_of(db, query, papers))

    def stage_removal(self, decisions: Iterable[Decision], change: Change) -> None:
        change.remove(self._workspace.db.describe(list(map(_node, decisions)), GRAPH))


def stage_addition(decision: Decision, change: Change, where: str = "") -> None:
    details = [(DS.include, literal(decision.include))]
    if decision.reason:
        details.append((DS.reason, literal(decision.reason)))
    if decision.stage == "full text":
        details.append((DS.stage, _FULL_TEXT))
    if decision.qualifier:
        details.append((DS.qualifier, literal(decision.qualifier)))
    if decision.turn:
        details.append((DS.turn, literal(f"{decision.turn.screened}/{decision.turn.papers}")))
    node, time = _node(decision), literal(datetime.fromisoformat(decision.time))
    stage_record(change, node, DS.Decision, GRAPH, decision.rater, details, time=time, where=where)


def timestamp(moment: datetime) -> str:
    """Of fixed width, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _node(decision: Decision) -> Term:
    kind = "decision" if decision.stage == "abstract" else "full-text-decision"
    return paper_iri(decision.paper, kind, decision.rater)


def _turn(term: Term) -> Turn | None:
    found = term and re.fullmatch(r"(\d{1,12})/(\d{1,12})", value(term))
    return Turn(int(found[1]), int(found[2])) if found else None


def _grouped(rows: Iterable[tuple[Term, ...]]) -> dict[str, list[Decision]]:
    name = cache(last_part)
    when = cache(lambda term: timestamp(datetime.fromisoformat(value(term))))
    papers: dict[str, list[Decision]] = {}
    for paper, rater, include, time, reason, stage, qualifier, turn in rows:
        id_, included = paper_id(paper) or "", value(include) in ("true", "1")
        decision = Decision(
            id_,
            name(rater),
            included,
            value(reason) or None,
            when(time),
            "full text" if stage == _FULL_TEXT else "abstract",
            _QUALIFIERS.get(qualifier),
            _turn(turn),
        )
        decisions = papers.setdefault(id_, [])
        if twin := next(
            (d for d in decisions if (d.rater, d.stage) == (decision.rater, decision.stage)), None
        ):
            decisions.remove(twin)
            decision = _joined(twin, decision)
        decisions.append(decision)
    for decisions in papers.values():
        decisions.sort(key=lambda decision: (decision.time, decision.rater))
    return papers


def _joined(one: Decision, other: Decision) -> Decision:
    """Two copies of the study wrote this decision. If they clash, it is as good as a "maybe"."""
    latest = max(one, other, key=lambda d: (d.time, d.reason or "", d.turn or ()))
    return latest if one.word == other.word else replace(latest, include=True, qualifier="maybe")
