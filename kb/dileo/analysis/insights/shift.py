"""Whether the papers that have something are older or newer than chance would make them.

This is the Cochran-Armitage test, given how many papers have it. Its usual normal tail is far too
thin for a rare class among uneven years, so the tail is Skovgaard's saddlepoint approximation.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

_MOST_STEPS = 200


class Shift(NamedTuple):
    rising: bool
    p_value: float  # twice the smaller tail


def shift(having: Mapping[int, int], totals: Mapping[int, int]) -> Shift:
    """Both count papers by year."""
    count, everyone = sum(having[year] for year in totals), sum(totals.values())
    middle = sum(year * total for year, total in totals.items()) / everyone
    excess = sum(having[year] * (year - middle) for year in totals)
    unit = math.gcd(*(year - min(totals) for year in totals)) * (1 if excess > 0 else -1)
    # Half a step back, since the sum of years moves in whole steps.
    if not unit or (score := excess / unit - 0.5) < 1e-3:
        return Shift(excess > 0, 1.0)
    years = [((year - middle) / unit, total) for year, total in totals.items()]
    null = _fit(years, count, score, math.log(count / (everyone - count)), 0.0)
    best = _climb(years, count, score, null)
    root = math.sqrt(max(2 * (best.likelihood - null.likelihood), 0.0))
    wald = 2 * math.sinh(best.slope / 2) * math.sqrt(best.determinant / null.weight)
    deviate = root + math.log(wald / root) / root if root > 0.01 else 0.0
    return Shift(excess > 0, min(math.erfc(deviate / math.sqrt(2)), 1.0))


class _Fit(NamedTuple):
    """A logistic curve through the years' shares, and Newton's step to a better one."""

    level: float
    slope: float
    likelihood: float
    weight: float
    determinant: float
    step: tuple[float, float]


def _fit(
    years: list[tuple[float, int]], count: int, score: float, level: float, slope: float
) -> _Fit:
    likelihood = level * count + slope * score
    by_level, by_slope, w, wx, wxx = float(count), score, 0.0, 0.0, 0.0
    for x, total in years:
        odds = level + slope * x
        small = math.exp(-abs(odds))
        share, spread = (1 if odds > 0 else small) / (1 + small), total * small / (1 + small) ** 2
        likelihood -= total * (max(odds, 0.0) + math.log1p(small))
        by_level, by_slope = by_level - total * share, by_slope - total * share * x
        w, wx, wxx = w + spread, wx + spread * x, wxx + spread * x * x
    determinant = max(w * wxx - wx * wx, 1e-300)
    step = wxx * by_level - wx * by_slope, w * by_slope - wx * by_level
    return _Fit(
        level, slope, likelihood, w, determinant, (step[0] / determinant, step[1] / determinant)
    )


def _climb(years: list[tuple[float, int]], count: int, score: float, fit: _Fit) -> _Fit:
    reach = max(abs(x) for x, _ in years)
    stride = 4.0  # the most that a step may change any year's log odds
    for _ in range(_MOST_STEPS):
        size = abs(fit.step[0]) + abs(fit.step[1]) * reach
        if min(size, stride) < 1e-6:
            break
        part = min(1.0, stride / size)
        level, slope = fit.level + part * fit.step[0], fit.slope + part * fit.step[1]
        tried = _fit(years, count, score, level, slope)
        better = tried.likelihood > fit.likelihood
        fit, stride = (tried, stride * 2) if better else (fit, part * size / 4)
    return fit
