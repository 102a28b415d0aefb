"""What the raters' decisions add up to."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from dileo.readers.ratings import is_consensus

Status = Literal["pending", "conflict", "included", "excluded"]


@dataclass(frozen=True, slots=True)
class Decision:
    paper: str
    rater: str
    include: bool
    reason: str | None
    time: str  # ISO 8601, in UTC


@dataclass(frozen=True, slots=True)
class Progress:
    decided: int
    included: int
    remaining: int
    since_last_include: int


@dataclass(frozen=True, slots=True)
class Flow:
    """The counts of a PRISMA diagram: `identified` less `duplicates` is `papers`."""

    identified: int
    duplicates: int
    papers: int
    unscreened: int
    pending: int
    conflicts: int
    excluded: int
    included: int
    reasons: dict[str, int]  # one for each excluded paper that has any
    sources: dict[str, int]  # records by file


def status(decisions: Sequence[Decision], *, alone: bool) -> Status:
    """One paper's standing. `alone`: the study has a single rater, who waits for nobody."""
    rulings = [decision for decision in decisions if is_consensus(decision.rater)]
    if not (rulings or alone or len(decisions) > 1):
        return "pending"
    lead = sum(1 if decision.include else -1 for decision in rulings[-1:] or decisions)
    return "conflict" if lead == 0 else "included" if lead > 0 else "excluded"


def reasons(excluded: Iterable[Sequence[Decision]]) -> dict[str, int]:
    """Count each paper once, under the reason most often given for it, or else the latest."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for decisions in excluded:
        given = [
            spellings.setdefault(decision.reason.casefold(), decision.reason)
            for decision in reversed(decisions)
            if decision.reason and not decision.include
        ]
        if given:
            counts[max(given, key=given.count)] += 1
    return dict(counts.most_common())


def independent(
    papers: Iterable[Sequence[Decision]], raters: Collection[str]
) -> list[list[Decision]]:
    """The decisions on each paper that two of `raters` screened, without the tie-breaks."""
    own = [[d for d in decisions if d.rater in raters] for decisions in papers]
    load = Counter(decision.rater for decisions in own for decision in decisions)
    own = [decisions for decisions in own if len(decisions) > 1]
    for decisions in own:
        decisions.sort(key=lambda decision: (decision.time, -load[decision.rater]))
    third_after_agreement = any(len(d) > 2 and d[0].include == d[1].include for d in own)
    return own if third_after_agreement else [decisions[:2] for decisions in own]
