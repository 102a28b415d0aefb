"""When to stop screening: the hypergeometric test of Callaghan and Müller-Hansen (2020).

The test takes the latest records for a random draw from those that were left. That errs on the
safe side only if the likeliest records came first, so it does not hold for another order.
"""

from bisect import bisect_left
from collections.abc import Sequence
from math import floor

import numpy as np
from scipy.stats import hypergeom

from dileo_mining.errors import MiningError

RECALL_TARGET = 0.95
SIGNIFICANCE = 0.05


def p_value(included: Sequence[bool], records: int, recall: float = RECALL_TARGET) -> float:
    """The chance of so few recent inclusions, had fewer than `recall` of all been found.

    Screening may stop once it is below `SIGNIFICANCE`.

    Args:
        included: The decisions so far, in the order in which they were made.
        records: The number of all records, screened or not.
        recall: The share of the relevant records that must be found.
    """
    return _smallest_chance(_places(included, records, recall), len(included), records, recall)


def stopping_point(
    included: Sequence[bool], records: int, recall: float = RECALL_TARGET
) -> int | None:
    """After how many of the decisions the rule first fired; None if it has not.

    The arguments are those of `p_value`.
    """
    places = _places(included, records, recall)

    def fires(read: int) -> bool:
        found = places[: bisect_left(places, read)]
        return _smallest_chance(found, read, records, recall, below_half=True) < SIGNIFICANCE

    # From one inclusion to the next the chance only falls.
    for first, last in zip([0, *places], [*places, len(included)], strict=True):
        if fires(last):
            return first + 1 + bisect_left(range(first + 1, last), True, key=fires)
    return None


def _places(included: Sequence[bool], records: int, recall: float) -> list[int]:
    if len(included) > records:
        raise MiningError(f"there are {len(included)} decisions but only {records} records")
    if not 0 < recall <= 1:
        raise MiningError(f"the recall target is {recall}, and must be above 0 and at most 1")
    return [place for place, label in enumerate(included) if label]


def _smallest_chance(
    places: list[int], read: int, records: int, recall: float, *, below_half: bool = False
) -> float:
    """Over all tails of the decisions. `below_half` skips those that cannot be significant."""
    missed = floor(len(places) / recall + 1e-9) + 1 - len(places)  # the fewest that fail the target
    if missed > records - read:
        return 0.0 if read else 1.0
    # Of the tails with one number of inclusions, the longest has the smallest chance.
    starts = np.array([-1, *places]) + 1
    found = np.arange(len(places), -1, -1)
    urn, relevant, drawn = records - starts, found + missed, read - starts
    tails = (drawn > 0) & (found * urn < drawn * relevant if below_half else True)
    if not tails.any():
        return 1.0
    return float(hypergeom.cdf(found[tails], urn[tails], relevant[tails], drawn[tails]).min())
