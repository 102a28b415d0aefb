"""What the raters' decisions add up to."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from dileo.core.cache import replaced
from dileo.model.records import Qualifier, Stage
from dileo.readers.ratings import is_consensus
from dileo.review.protocol import Plan, Raters

Status = Literal["pending", "conflict", "included", "excluded"]


class Turn(NamedTuple):
    """When the ranked order offered a paper. The stopping test needs both numbers."""

    screened: int  # the papers that had a decision by then
    papers: int  # all that the study had


@dataclass(frozen=True, slots=True)
class Decision:
    paper: str
    rater: str
    include: bool  # also true of "maybe"
    reason: str | None
    time: str  # ISO 8601, in UTC
    stage: Stage = "abstract"
    qualifier: Qualifier | None = None
    turn: Turn | None = None

    @property
    def word(self) -> str:
        """One of "include", "exclude", "maybe" and "not retrieved"."""
        return self.qualifier or ("include" if self.include else "exclude")


class Standing(NamedTuple):
    """The stage that a paper has reached, its status there, and the decisions that give it."""

    stage: Stage
    status: Status
    decisions: Sequence[Decision] = ()

    @property
    def not_retrieved(self) -> bool:
        return self.status == "excluded" and self.decisions[0].qualifier == "not retrieved"


class Outcomes:
    """The standing of every paper that has a decision."""

    def __init__(
        self,
        decisions: Mapping[str, Sequence[Decision]],
        plan: Plan,
        earlier: "Outcomes | None" = None,
        changed: Collection[str] = (),
    ) -> None:
        """`earlier` spares working out again any but the papers that have `changed` since."""
        self.decisions: Mapping[str, Sequence[Decision]] = decisions
        self.plan: Plan = plan
        papers = [paper for paper in changed if paper in decisions] if earlier else decisions
        self._read_and_included: dict[str, None] = replaced(
            earlier._read_and_included if earlier else {},
            changed,
            {p: None for p in papers if any(d.include for d in self.at(p, "full text"))},
        )
        # Some reviews note only the exclusions at full text; their other papers must not wait.
        self.full_texts_needed: bool = "full text" in plan.raters or bool(self._read_and_included)
        if earlier and earlier.rules != self.rules:
            earlier, papers = None, decisions
        self.standings: dict[str, Standing] = replaced(
            earlier.standings if earlier else {}, changed, {p: self._standing(p) for p in papers}
        )

    @property
    def rules(self) -> object:
        """While this is the same, a paper's standing changes only with its own decisions."""
        return self.plan.raters, self.full_texts_needed

    def at(self, paper: str, stage: Stage) -> list[Decision]:
        return [decision for decision in self.decisions.get(paper, ()) if decision.stage == stage]

    def needed(self, paper: str, stage: Stage) -> int:
        return self.plan.raters.get(stage, _ONE).needed(paper)

    def _standing(self, paper: str) -> Standing:
        first, second = self.at(paper, "abstract"), self.at(paper, "full text")
        goes_on = self.full_texts_needed or bool(second)
        status = settle(first, self.needed(paper, "abstract"), doubt_passes=goes_on)
        if status == "excluded" or not (second or (goes_on and status == "included")):
            return Standing("abstract", status, first)
        status = settle(second, self.needed(paper, "full text"))
        return Standing("full text", status, deciding(second))


_ONE = Raters()


def deciding(decisions: Sequence[Decision]) -> Sequence[Decision]:
    """A full text is not retrieved only if nobody has read it, or by the raters' joint word."""
    rulings = [decision for decision in decisions if is_consensus(decision.rater)]
    if rulings and rulings[-1].qualifier == "not retrieved":
        return rulings[-1:]
    return [d for d in decisions if d.qualifier != "not retrieved"] or decisions


def settle(decisions: Sequence[Decision], needed: int, *, doubt_passes: bool = False) -> Status:
    """One paper's status at one stage. `doubt_passes`: a later stage will settle a "maybe"."""
    if len(decisions) > 1:
        decisions = deciding(decisions)
    if decisions and decisions[0].qualifier == "not retrieved":
        return "excluded"
    rulings = [decision for decision in decisions if is_consensus(decision.rater)]
    if not rulings and len(decisions) < needed:
        return "pending"
    votes = rulings[-1:] or decisions
    lead = sum(1 if vote.include else -1 for vote in votes)
    if lead <= 0:
        return "excluded" if lead else "conflict"
    sure = sum(1 if vote.include else -1 for vote in votes if not vote.qualifier)
    return "included" if doubt_passes or sure > 0 else "pending"


def reasons(
    excluded: Iterable[Sequence[Decision]], listed: Iterable[str] = ()
) -> dict[str, set[str]]:
    """Each paper once: under the consensus's reason, the commonest, or else the latest."""
    spellings = {reason.casefold(): reason for reason in listed}
    papers: dict[str, set[str]] = {}
    for decisions in excluded:
        explained = [d for d in reversed(decisions) if d.reason and not d.include]
        given = [
            spellings.setdefault(decision.reason.casefold(), decision.reason)
            for decision in [d for d in explained if is_consensus(d.rater)] or explained
            if decision.reason
        ]
        if given:
            papers.setdefault(max(given, key=given.count), set()).add(decisions[0].paper)
    return dict(sorted(papers.items(), key=lambda reason: -len(reason[1])))


def independent(
    papers: Iterable[Sequence[Decision]], raters: Collection[str]
) -> list[list[Decision]]:
    """The decisions on each paper that two of `raters` screened, without the tie-breaks."""
    own = [[d for d in found if d.rater in raters and not d.qualifier] for found in papers]
    load = Counter(decision.rater for decisions in own for decision in decisions)
    own = [decisions for decisions in own if len(decisions) > 1]
    for decisions in own:
        decisions.sort(key=lambda decision: (decision.time, -load[decision.rater]))
    third_after_agreement = any(len(d) > 2 and d[0].include == d[1].include for d in own)
    return own if third_after_agreement else [decisions[:2] for decisions in own]
