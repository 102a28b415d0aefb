"""All the coefficients for one set of ratings, with each pair of raters and remarks."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isfinite
from numbers import Real
from statistics import fmean
from typing import Any

import numpy as np

from dileo_mining.agreement.coefficients import (
    Codes,
    Estimate,
    Pooled,
    cohen_kappa,
    kappa_max,
    weighted_kappa,
)
from dileo_mining.agreement.distances import Absolute, Overlap, Squared, ordinal
from dileo_mining.errors import MiningError

COEFFICIENTS = {
    "observed": "Observed agreement",
    "cohen_kappa": "Cohen's kappa",
    "kappa_max": "Kappa max",
    "ac1": "Gwet's AC1",
    "fleiss_kappa": "Fleiss' kappa",
    "alpha": "Krippendorff's alpha",
}
# Those that give credit for a near miss. An `Agreement` has them where the ratings allow it.
WEIGHTED_COEFFICIENTS = {
    "weighted_kappa_linear": "Weighted kappa, linear",
    "weighted_kappa_quadratic": "Weighted kappa, quadratic",
    "alpha_ordinal": "Krippendorff's alpha, ordinal",
    "alpha_interval": "Krippendorff's alpha, interval",
    "alpha_jaccard": "Krippendorff's alpha, Jaccard",
    "alpha_masi": "Krippendorff's alpha, MASI",
}
MOST_RATERS = 300  # every pair of them is compared
_NOTABLE_GAP = 0.1


@dataclass(frozen=True, slots=True)
class Pair:
    """Two raters, on the items that both rated."""

    raters: tuple[str, str]
    items: int
    observed: float | None
    cohen_kappa: float | None
    ac1: float | None


@dataclass(frozen=True, slots=True)
class RaterMean:
    """A rater's mean over the pairs that they are in; `items` is how many they rated."""

    rater: str
    items: int
    observed: float | None
    cohen_kappa: float | None
    ac1: float | None


@dataclass(frozen=True, slots=True)
class Agreement:
    items: int  # those with two ratings or more
    observed: Estimate
    cohen_kappa: Estimate
    kappa_max: Estimate
    ac1: Estimate
    fleiss_kappa: Estimate
    alpha: Estimate
    raters: tuple[RaterMean, ...] = ()
    pairs: tuple[Pair, ...] = ()
    remarks: tuple[str, ...] = ()
    weighted_kappa_linear: Estimate | None = None
    weighted_kappa_quadratic: Estimate | None = None
    alpha_ordinal: Estimate | None = None
    alpha_interval: Estimate | None = None
    alpha_jaccard: Estimate | None = None
    alpha_masi: Estimate | None = None

    def estimates(self) -> dict[str, Estimate]:
        """The coefficients that apply, by their names in words."""
        names = (COEFFICIENTS | WEIGHTED_COEFFICIENTS).items()
        return {name: found for field, name in names if (found := getattr(self, field))}


def agreement(
    ratings: Iterable[Sequence[Hashable | None]],
    raters: Sequence[str] | None = None,
    order: Sequence[Hashable] = (),
) -> Agreement:
    """Measure agreement on one row of ratings for each item; None is a missing rating.

    Numbers, or ratings in an `order`, also get weighted coefficients. So do sets of labels.

    >>> agreement([("a", "a"), ("b", "b"), ("a", "b"), ("b", "b")]).cohen_kappa.value
    0.5
    """
    numbers: dict[Hashable, int] = {None: -1}
    rows = [[numbers.setdefault(_hashable(r), len(numbers) - 1) for r in row] for row in ratings]
    widths = {len(row) for row in rows} | ({len(raters)} if raters is not None else set())
    if len(widths) > 1:
        raise MiningError("every item needs one rating, or None, for each rater")
    codes = np.array(rows, dtype=np.intp).reshape(len(rows), max(widths, default=0))
    result, categories = agreement_of_codes(codes, raters), list(numbers)[1:]
    if not result.items:
        return result
    if any(isinstance(category, frozenset) for category in categories):
        sets = [c if isinstance(c, frozenset) else frozenset({c}) for c in categories]
        jaccard, masi = (
            Pooled(codes).alpha(Overlap(sets, masi=m), len(sets)) for m in (False, True)
        )
        result = replace(result, alpha_jaccard=jaccard, alpha_masi=masi)
    places: dict[Hashable, float] = {rating: place for place, rating in enumerate(order)}
    numeric: list[Any] = [c for c in categories if isinstance(c, Real)]
    places = places or {c: float(c) for c in numeric if isfinite(c)}
    if order or len(places) > max(2, len(categories) / 2):
        return _on_a_scale(result, codes, [places.get(category) for category in categories])
    return result


def _hashable(rating: Hashable | None) -> Hashable | None:
    """A set of one label is that label."""
    if not isinstance(rating, set | frozenset):
        return rating
    return next(iter(rating)) if len(rating) == 1 else frozenset(rating)


def _on_a_scale(result: Agreement, codes: Codes, places: list[float | None]) -> Agreement:
    """Add the weighted coefficients, for which a rating that is off the scale is missing."""
    points = np.unique([place for place in places if place is not None]).astype(float)
    recoded = [-1 if place is None else np.searchsorted(points, place) for place in places]
    codes = np.array([*recoded, -1], np.intp)[codes]
    if ((codes >= 0).sum(axis=1) < 2).all():
        return result
    pooled, size = Pooled(codes), len(points)
    linear = quadratic = result.cohen_kappa
    if (both := _shared(codes, *_busiest(codes))).size and result.cohen_kappa.value is not None:
        linear = weighted_kappa(both[:, 0], both[:, 1], Absolute(points), size)
        quadratic = weighted_kappa(both[:, 0], both[:, 1], Squared(points), size)
    elif result.cohen_kappa.value is not None:
        linear = quadratic = Estimate(None, undefined="no item has two ratings on the scale")
    off = "Ratings that are not on the scale count as missing in the weighted coefficients."
    return replace(
        result,
        weighted_kappa_linear=linear,
        weighted_kappa_quadratic=quadratic,
        alpha_ordinal=pooled.alpha(ordinal(pooled.pairable_counts(size)), size),
        alpha_interval=pooled.alpha(Squared(points), size),
        remarks=(*result.remarks, off) if None in places else result.remarks,
    )


def agreement_of_codes(
    codes: Codes, raters: Sequence[str] | None = None, units: Codes | None = None
) -> Agreement:
    """The same for an array of items by raters: categories count from 0, and -1 is missing.

    Items with the same number in `units` count as one draw in the standard errors.
    """
    codes = np.asarray(codes, dtype=np.intp)
    names = list(raters) if raters is not None else [str(n + 1) for n in range(codes.shape[1])]
    active = np.flatnonzero((codes >= 0).any(axis=0))
    codes, names = codes[:, active], [names[column] for column in active]
    if len(names) > MOST_RATERS:
        raise MiningError(f"{len(names)} raters are over the limit of {MOST_RATERS}")
    items = int(((codes >= 0).sum(axis=1) >= 2).sum())
    if not items:
        nothing = Estimate(None, undefined="no item has two ratings")
        return Agreement(0, nothing, nothing, nothing, nothing, nothing, nothing)

    pooled, pairs = Pooled(codes, units), _pairs(codes, names)
    kappa, ceiling, remarks = _two_raters(codes, names, units)
    ac1, fleiss = pooled.ac1(), pooled.fleiss_kappa()
    remarks += _skew(codes, fleiss if kappa.value is None else kappa, ac1)
    remarks += _lone_ratings(codes, items)
    means = tuple(_mean(name, codes[:, column], pairs) for column, name in enumerate(names))
    return Agreement(
        items, pooled.observed(), kappa, ceiling, ac1, fleiss, pooled.alpha(), means, pairs, remarks
    )


def _shared(codes: Codes, first: int, second: int) -> Codes:
    both = codes[:, [first, second]]
    return both[(both[:, 0] >= 0) & (both[:, 1] >= 0)]


def _pairs(codes: Codes, names: list[str]) -> tuple[Pair, ...]:
    pairs = []
    for first, second in combinations(range(len(names)), 2):
        both = _shared(codes, first, second)
        if len(both):
            pooled = Pooled(both)
            values = (pooled.observed(), cohen_kappa(*both.T), pooled.ac1())
            pairs.append(Pair((names[first], names[second]), len(both), *(e.value for e in values)))
    return tuple(pairs)


def _mean(name: str, ratings: Codes, pairs: Sequence[Pair]) -> RaterMean:
    own = [pair for pair in pairs if name in pair.raters]

    def mean(values: Iterable[float | None]) -> float | None:
        defined = [value for value in values if value is not None]
        return fmean(defined) if defined else None

    return RaterMean(
        name,
        int((ratings >= 0).sum()),
        mean(pair.observed for pair in own),
        mean(pair.cohen_kappa for pair in own),
        mean(pair.ac1 for pair in own),
    )


def _busiest(codes: Codes) -> list[int]:
    return sorted(np.argsort(-(codes >= 0).sum(axis=0), kind="stable")[:2])


def _two_raters(
    codes: Codes, names: list[str], units: Codes | None
) -> tuple[Estimate, Estimate, tuple[str, ...]]:
    """Kappa and kappa max, if there are just two raters besides any who only break their ties."""
    first, second = _busiest(codes)
    tied = (codes[:, first] != codes[:, second]) & (codes[:, [first, second]] >= 0).all(axis=1)
    others = (np.delete(codes, [first, second], axis=1) >= 0).any(axis=1)
    if others.any() and ((others & ~tied).any() or tied.all()):
        why = f"it compares two raters, and there are {len(names)}; see each pair"
        return Estimate(None, undefined=why), Estimate(None, undefined=why), ()
    remark = (
        f"Cohen's kappa compares {names[first]} and {names[second]}, since anyone else only broke "
        "their ties. The other coefficients count every rating, which can flatter them: for a "
        "report, compare those two alone."
    )
    shared = (codes[:, [first, second]] >= 0).all(axis=1)
    both = codes[shared, first], codes[shared, second], None if units is None else units[shared]
    return cohen_kappa(*both), kappa_max(*both), (remark,) if others.any() else ()


def _skew(codes: Codes, kappa: Estimate, ac1: Estimate) -> tuple[str, ...]:
    if kappa.value is None or ac1.value is None or ac1.value - kappa.value < _NOTABLE_GAP:
        return ()
    counts = np.bincount(codes[codes >= 0])
    return (
        f"Kappa ({kappa.value:.2f}) is below AC1 ({ac1.value:.2f}) because the ratings are skewed: "
        f"{counts.max() / counts.sum():.1%} fall in one category, which makes kappa, but not AC1, "
        "expect much agreement by chance.",
    )


def _lone_ratings(codes: Codes, items: int) -> tuple[str, ...]:
    lone = int((codes >= 0).any(axis=1).sum()) - items
    if lone <= items / 10:
        return ()
    return (
        f"Items with a single rating ({lone}) enter the chance agreement of Fleiss' kappa and AC1, "
        "and widen their intervals; the other coefficients ignore them.",
    )
