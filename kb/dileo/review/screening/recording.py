"""Putting decisions into a change."""

from collections.abc import Iterable
from datetime import UTC, datetime

from dileo.model.change import Change
from dileo.model.errors import Problem
from dileo.model.records import DecisionRow
from dileo.review.people import People, is_model
from dileo.review.screening.ledger import Ledger, stage_addition, timestamp
from dileo.review.screening.outcomes import Decision, Outcomes, Turn


def stage_decisions(
    rows: Iterable[DecisionRow],
    change: Change,
    outcomes: Outcomes,
    ledger: Ledger,
    people: People,
    turn: Turn | None = None,
) -> list[Problem]:
    """One that is already stored keeps its time, and a changed one its turn in the order."""
    rows = list(rows)
    named = (outcomes.decisions.get(paper, ()) for paper in {row.paper for row in rows})
    stored = {(d.paper, d.rater, d.stage): d for found in named for d in found}
    spelled = people.speller(sorted({rater for _, rater, _ in stored}) + ledger.raters())
    listed = {reason.casefold(): reason for reason in outcomes.plan.reasons}
    time = timestamp(datetime.now(UTC))
    new: dict[tuple[str, str, str], tuple[Decision, str]] = {}
    replaced: list[Decision] = []
    problems: list[Problem] = []
    unlisted: dict[str, DecisionRow] = {}
    for row in rows:
        key = row.paper, spelled(row.rater), row.stage
        old, reason = stored.get(key), " ".join((row.reason or "").split())
        if (
            reason
            and listed
            and not row.include
            and not row.qualifier
            and reason.casefold() not in listed
        ):
            unlisted.setdefault(reason, row)
        reason = listed.get(reason.casefold(), reason)
        decision = Decision(
            *key[:2],
            row.include,
            reason or None,
            time,
            row.stage,
            row.qualifier,
            old.turn if old else turn,
        )
        first, place = new.setdefault(key, (decision, row.where))
        if is_model(row.rater):
            message = "a language model's decisions cannot settle a paper"
            problems.append(Problem(row.where, message, paper=row.paper))
        elif row.qualifier == "not retrieved" and row.stage == "abstract":
            message = "only a full text can be not retrieved; set the stage to full text"
            problems.append(Problem(row.where, message, paper=row.paper))
        elif first.word != decision.word:
            message = f"{decision.rater} decides otherwise on this paper in {place}"
            problems.append(Problem(row.where, message, paper=row.paper))
        elif first is decision and not _repeats(decision, old):
            stage_addition(decision, change, row.where)
            replaced += [old] if old else []
            if old and old.word != decision.word:
                message = f"{decision.rater}'s decision changes to {decision.word}"
                problems.append(Problem(row.where, message, "warning", row.paper))
    ledger.stage_removal(replaced, change)
    return problems + [
        Problem(row.where, f"{reason!r} is none of the protocol's reasons", "warning", row.paper)
        for reason, row in unlisted.items()
    ]


def _repeats(new: Decision, old: Decision | None) -> bool:
    return old is not None and old.word == new.word and new.reason in (None, old.reason)
