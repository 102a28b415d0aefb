"""The coefficients, with Gwet's linearised standard errors.

Ratings are category numbers from 0, in an array of items by raters; -1 is a missing rating.
`units` number the items that were sampled together, such as the classes of one paper.
"""

from dataclasses import dataclass

import numpy as np

from dileo_mining.agreement.distances import Codes as Codes
from dileo_mining.agreement.distances import Distance, Floats

_Z = 1.959964
ONE_CATEGORY = "every rating is the same, so chance alone predicts full agreement"


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its standard error and 95% interval, or the reason why it has none."""

    value: float | None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    undefined: str | None = None


def cohen_kappa(first: Codes, second: Codes, units: Codes | None = None) -> Estimate:
    """Kappa of two raters who both rated every item."""
    return _against_own_totals(first, second, (first == second).astype(float), units)


def weighted_kappa(first: Codes, second: Codes, distance: Distance, categories: int) -> Estimate:
    mine, theirs = (np.bincount(c, minlength=categories) / len(c) for c in (first, second))
    chance = 1 - (distance.expected(theirs)[first] + distance.expected(mine)[second]) / 2
    observed = 1 - distance.between(first, second)
    return _beyond_chance(observed, chance, np.ones(len(first)), 0, None, graded=True)


def kappa_max(first: Codes, second: Codes, units: Codes | None = None) -> Estimate:
    """The largest kappa that the two raters' totals allow."""
    mine, theirs = _shares(first, second)
    scarcer = (1 + np.sign(theirs - mine)) / 2  # a category's limit is set by who uses it less
    return _against_own_totals(first, second, scarcer[first] + 1 - scarcer[second], units)


def _shares(first: Codes, second: Codes) -> tuple[Floats, Floats]:
    categories = int(max(first.max(), second.max())) + 1
    return (
        np.bincount(first, minlength=categories) / len(first),
        np.bincount(second, minlength=categories) / len(second),
    )


def _against_own_totals(
    first: Codes, second: Codes, observed: Floats, units: Codes | None
) -> Estimate:
    mine, theirs = _shares(first, second)
    chance = (theirs[first] + mine[second]) / 2
    return _beyond_chance(observed, chance, np.ones(len(first)), 0, units)


class Pooled:
    """The coefficients that pool any number of raters. Some item must have two ratings."""

    def __init__(self, codes: Codes, units: Codes | None = None) -> None:
        rated = (codes >= 0).any(axis=1)
        codes, self._units = (
            codes[rated],
            (np.arange(len(codes)) if units is None else units)[rated],
        )
        self._item, rater = np.nonzero(codes >= 0)
        self._code = codes[self._item, rater]
        self._ratings = np.bincount(self._item).astype(float)
        self._paired = self._ratings >= 2
        width = int(self._code.max()) + 1
        cells, votes = np.unique(self._item * width + self._code, return_counts=True)
        agreeing = np.bincount(cells // width, votes * (votes - 1.0))
        self._agreement = agreeing / np.maximum(self._ratings * (self._ratings - 1), 1)
        # Two raters without gaps make a contingency table, whose variance is customarily over n.
        self._ddof = 0 if codes.shape[1] == 2 and self._paired.all() else 1

    def observed(self) -> Estimate:
        agreement = self._agreement[self._paired]
        value, units = float(agreement.mean()), self._units[self._paired]
        return _estimate(value, agreement, _reach(value, 0), self._ddof, units, 0)

    def fleiss_kappa(self) -> Estimate:
        return self._corrected(self._commonness())

    def ac1(self) -> Estimate:
        categories = max(len(np.unique(self._code)), 2)
        return self._corrected((1 - self._commonness()) / (categories - 1))

    def pairable_counts(self, categories: int = 0) -> Floats:
        """How often each category is given to an item that has another rating."""
        return np.bincount(self._code, self._paired[self._item], categories).astype(float)

    def alpha(self, distance: Distance | None = None, categories: int = 0) -> Estimate:
        """Krippendorff's alpha, which weighs an item by its ratings and ignores lone ones."""
        counts = self.pairable_counts(categories)
        total = int(counts.sum())
        shares = counts / total
        if np.count_nonzero(shares) == 1:
            return Estimate(None, undefined=ONE_CATEGORY)
        nearness = shares if distance is None else 1 - distance.expected(shares)
        chance = float(shares @ nearness)
        agreement = self._agreement if distance is None else self._nearness(distance)
        ratings, agreement = self._ratings[self._paired], agreement[self._paired]
        weight = ratings / ratings.mean()
        observed = float((agreement * weight).mean())
        commonness = np.bincount(self._item, nearness[self._code])[self._paired] / ratings
        plain = (observed - chance) / (1 - chance)
        influence = weight * (agreement - observed - 2 * (1 - plain) * (commonness - chance))
        value, units = plain + (1 - plain) / total, self._units[self._paired]
        reach = _reach(value, chance, graded=distance is not None)
        return _estimate(value, influence / (1 - chance), reach, self._ddof, units)

    def _nearness(self, distance: Distance) -> Floats:
        """For each item, one less the mean distance between its ratings."""
        apart = np.zeros(len(self._ratings))
        for gap in range(1, int(self._ratings.max())):  # an item's ratings are adjacent
            at = np.flatnonzero(self._item[gap:] == self._item[:-gap])
            between = distance.between(self._code[at], self._code[at + gap])
            apart += np.bincount(self._item[at], between, len(apart))
        pairs: Floats = np.maximum(self._ratings * (self._ratings - 1), 1)
        return 1 - 2 * apart / pairs

    def _commonness(self) -> Floats:
        """For each item, the mean overall share of the categories that it was given."""
        weight = 1 / self._ratings[self._item]
        shares = np.bincount(self._code, weight) / len(self._ratings)
        return np.asarray(np.bincount(self._item, shares[self._code] * weight), dtype=float)

    def _corrected(self, chance: Floats) -> Estimate:
        return _beyond_chance(
            self._agreement, chance, self._paired / self._paired.mean(), self._ddof, self._units
        )


def _beyond_chance(
    observed: Floats,
    chance: Floats,
    weight: Floats,
    ddof: int,
    units: Codes | None,
    *,
    graded: bool = False,
) -> Estimate:
    """(observed - chance) / (1 - chance), from each item's part in the two."""
    expected = float(chance.mean())
    if expected > 1 - 1e-12:
        return Estimate(None, undefined=ONE_CATEGORY)
    parts = weight * (observed - expected) / (1 - expected)
    value = float(parts.mean())
    influence = parts - 2 * (1 - value) * (chance - expected) / (1 - expected)
    return _estimate(value, influence, _reach(value, expected, graded=graded), ddof, units)


def _reach(value: float, chance: float, *, graded: bool = False) -> tuple[float, float]:
    """The influence, down and up, of a disagreement and of an agreement on a rare category.

    On a scale, they are a wide miss and an agreement at one end, as for normal ratings.
    """
    if graded:
        down, up = min(1 / (1 - chance), 3), min((1 + chance) / (1 - chance), 4)
        return down - (1 - value), up * (1 - value)
    down = value + (chance + 2 * (1 - value) * min(0.5 - chance, 0)) / (1 - chance)
    return down, (1 - value) * (1 + chance) / (1 - chance)


def _estimate(
    value: float,
    influence: Floats,
    reach: tuple[float, float],
    ddof: int,
    units: Codes | None,
    floor: float = -1,
) -> Estimate:
    value, items = round(float(value), 12) + 0.0, influence - influence.mean()
    totals = items if units is None else np.bincount(units, items)[np.bincount(units) > 0]
    if (count := len(totals)) < 2:
        return Estimate(value)
    se = round(float(np.sqrt(totals @ totals * count / (count - ddof)) / len(items)), 12)
    # As many independent items would give this standard error.
    size = float(np.clip(items.var() / se**2, count, len(items))) if se else count
    down = _margin(se, size, max(reach[0], -items.min()))
    up = _margin(se, size, max(reach[1], items.max()))
    return Estimate(value, se, max(value - down, min(floor, value)), min(value + up, 1.0))


def _margin(se: float, size: float, reach: float) -> float:
    """Wilson's, for any mean: the variance is as it would be with more items of influence `reach`.

    The usual multiple of `se` is far too small where the sample has few such items, or none.
    """
    if reach < 1e-9:
        return 0
    variance = size * se**2
    lean = _Z**2 * (reach - variance / reach) / (2 * (size + _Z**2))
    return float(lean + np.sqrt(lean**2 + _Z**2 * variance / (size + _Z**2)))
