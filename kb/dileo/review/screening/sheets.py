"""Screening as tables, which `import` reads back."""

from collections.abc import Iterable, Iterator

from dileo.model.records import Paper, Stage
from dileo.review.protocol import Plan
from dileo.review.screening.outcomes import Decision

Row = tuple[object, ...]


def decision_rows(decisions: Iterable[Decision]) -> Iterator[Row]:
    """The header, then a row for each decision."""
    yield "paper", "rater", "decision", "reason", "decided at", "stage"
    yield from ((d.paper, d.rater, d.word, d.reason, d.time, d.stage) for d in decisions)


def blank_rows(papers: Iterable[Paper], rater: str, stage: Stage) -> Iterator[Row]:
    """The header, then a row for the rater to fill in for each paper."""
    later = () if stage == "abstract" else (stage,)
    yield "paper", "title", "abstract", "rater", "decision", "reason", *["stage"] * len(later)
    yield from ((p.id, p.title, p.abstract, rater, None, None, *later) for p in papers)


def choices(plan: Plan, stage: Stage) -> dict[str, list[str]]:
    missing = ["not retrieved"] * (stage == "full text")
    return {"decision": ["include", "exclude", "maybe", *missing], "reason": plan.reasons}
