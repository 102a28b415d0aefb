"""Where the codings of one paper differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dileo.model.records import Annotation, NoAnswer, Quote, Statement
from dileo.model.statements import reading_order

ByCoder = Mapping[str, set[Statement]]  # one paper's codings


@dataclass(frozen=True, slots=True)
class Difference:
    """A class, link, value or no-answer that not every coder of its paper made."""

    annotation: Statement
    coded_by: tuple[str, ...]  # empty if only the accepted coding has it
    missed_by: tuple[str, ...]
    accepted: bool
    quotes: tuple[Quote, ...] = ()  # each side's evidence for it


def differences(
    codings: ByCoder, accepted: set[Statement], quotes: Sequence[Quote] = ()
) -> list[Difference]:
    disputed = accepted.union(*codings.values()) - set.intersection(*codings.values())
    disputed -= unasked(codings, accepted)
    return [
        Difference(
            annotation,
            tuple(coder for coder, coding in codings.items() if annotation in coding),
            tuple(coder for coder, coding in codings.items() if annotation not in coding),
            annotation in accepted,
            tuple(quote for quote in quotes if quote.about == annotation),
        )
        for annotation in sorted(disputed, key=reading_order)
    ]


def preferring(
    coder: str, waiting: Mapping[str, Sequence[Difference]]
) -> dict[str, list[Statement]]:
    """What to keep, to settle as `coder` did those of the waiting papers that they coded."""
    return {
        paper: [found.annotation for found in disputed if coder in found.coded_by]
        for paper, disputed in waiting.items()
        if any(coder in found.coded_by + found.missed_by for found in disputed)
    }


def unasked(codings: ByCoder, accepted: set[Statement]) -> set[Statement]:
    """The accepted values and no-answers of the fields that no coder has filled in.

    Someone entered them apart from the coding, so they are no dispute, and they stay.
    """

    def question(each: Statement) -> str | None:
        return each.question if isinstance(each, NoAnswer) else each.property

    answered = {question(each) for coding in codings.values() for each in coding}
    return {
        each
        for each in accepted
        if not isinstance(each, Annotation) and question(each) not in answered
    }
