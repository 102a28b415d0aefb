"""Whether the abstracts that are left may go unread."""

from dataclasses import dataclass, field

from dileo.model.prose import counted
from dileo.review.screening.outcomes import Outcomes

_TEST = "the stopping test of Callaghan and Müller-Hansen (2020)"


@dataclass(frozen=True, slots=True)
class Stopping:
    applies: bool
    may_stop: bool
    p_value: float | None  # for the hypothesis that recall is still below the target
    recall_target: float
    papers: int
    screened: int
    in_order: int  # those that the ranked order offered, since papers were last added
    found: list[int] = field(repr=False)  # the recall curve: records read at each inclusion
    advice: str = ""
    methods: str | None = None  # a sentence for a paper, once screening may stop

    @property
    def has_curve(self) -> bool:
        """Whether the ranked order offered most of what was read."""
        return 2 * self.in_order > self.screened


def stopping(outcomes: Outcomes, papers: int, recall: float) -> Stopping:
    """Papers screened out of order were no draws from what is left, so they are no evidence.

    The included ones among them count as found beforehand, and the others leave the pool.
    """
    outside: list[bool] = []
    drawn: list[tuple[int, str, bool]] = []
    for paper, standing in outcomes.standings.items():
        relevant = (standing.stage, standing.status) != ("abstract", "excluded")
        if standing.stage == "abstract" and standing.status == "pending":
            relevant = any(decision.include for decision in standing.decisions)
        turns = [d.turn for d in outcomes.decisions[paper] if d.turn and d.turn.papers >= papers]
        if turns:
            drawn.append((min(turns).screened, paper, relevant))
        else:
            outside.append(relevant)
    ranked = [relevant for _, _, relevant in sorted(drawn)]
    screened, left = len(outcomes.standings), papers - len(outcomes.standings)
    # The others came in no known order, so they were found by the time that all had been read.
    curve = [len(outside)] * (known := sum(outside))
    curve += (read for read, found in enumerate(ranked, len(outside) + 1) if found)
    counts = (recall, papers, screened, len(ranked), curve)
    if not left or not ranked:
        return Stopping(False, bool(papers and not left), None, *counts, _why_not(outcomes, left))

    from dileo_mining.screening.stopping import SIGNIFICANCE, p_value

    chance = p_value([True] * known + ranked, papers - len(outside) + known, recall)
    target = f"{recall * 100:g}%"
    shown = "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"
    rest = f" It counts the {len(ranked):,} screened in ranked order." if outside else ""
    if chance >= SIGNIFICANCE:
        advice = (
            f"Go on: fewer than {target} of the relevant records may have been found ({shown})."
        )
        return Stopping(True, False, chance, *counts, advice + rest)
    advice = (
        f"You may stop, leaving {counted(left, 'record')} unread: the test rejects a recall "
        f"below {target} ({shown})."
    )
    ordered = f"Of the titles and abstracts, {len(ranked):,}" if outside else "Titles and abstracts"
    methods = (
        f"{ordered} came in an order ranked by active learning. Screening "
        f"stopped after {screened:,} of {papers:,} records, when {_TEST} rejected the hypothesis "
        f"that fewer than {target} of the relevant records had been found ({shown})."
    )
    return Stopping(True, True, chance, *counts, advice + rest, methods)


def _why_not(outcomes: Outcomes, left: int) -> str:
    if not outcomes.standings:
        return "The stopping rule does not apply yet: nothing has been screened."
    if not left:
        return "Every record has been screened, so no stopping rule is needed."
    if any(d.turn for found in outcomes.decisions.values() for d in found):
        return "The stopping rule does not apply: papers were added since the last was screened."
    return (
        "The stopping rule does not apply: it holds only for records screened in dileo's ranked "
        "order, and these decisions were imported or made on papers of the raters' choice."
    )
