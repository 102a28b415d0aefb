"""Where the codings of one paper differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dileo.model.records import Annotation

ByCoder = Mapping[str, set[Annotation]]  # one paper's codings


@dataclass(frozen=True, slots=True)
class Difference:
    """An annotation that not every coder of its paper made."""

    annotation: Annotation
    coded_by: tuple[str, ...]  # empty if only the accepted coding has it
    missed_by: tuple[str, ...]
    accepted: bool


def differences(codings: ByCoder, accepted: set[Annotation]) -> list[Difference]:
    """Classes first, then links."""
    disputed = accepted.union(*codings.values()) - set.intersection(*codings.values())
    return [
        Difference(
            annotation,
            tuple(coder for coder, coding in codings.items() if annotation in coding),
            tuple(coder for coder, coding in codings.items() if annotation not in coding),
            annotation in accepted,
        )
        for annotation in sorted(disputed, key=lambda a: (bool(a.object), *map(str, a)))
    ]


def preferring(
    coder: str, waiting: Mapping[str, Sequence[Difference]]
) -> dict[str, list[Annotation]]:
    """What to keep, to settle as `coder` did those of the waiting papers that they coded."""
    return {
        paper: [found.annotation for found in disputed if coder in found.coded_by]
        for paper, disputed in waiting.items()
        if any(coder in found.coded_by + found.missed_by for found in disputed)
    }
