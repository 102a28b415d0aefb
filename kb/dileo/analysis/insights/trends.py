"""The share of each year's papers that have something, with its uncertainty."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Literal

from dileo.analysis.insights.shift import shift
from dileo.model.notebook import short_repr

_Z = 1.959964  # for a 95% interval
_LEVEL = 0.05


@dataclass(frozen=True)
class Year:
    """`papers` of the year's `total` have it; `low` and `high` bound the share (Wilson, 95%)."""

    year: int
    papers: int
    total: int
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Trend:
    name: str
    papers: int
    years: tuple[Year, ...]
    p_value: float  # Cochran-Armitage, not adjusted
    direction: Literal["rising", "falling"] | None  # None unless it survives Holm's correction

    __repr__ = short_repr


def trends(members: Mapping[str, Collection[str]], years: Mapping[str, int]) -> list[Trend]:
    """A trend for each set of papers in `members`, among the papers that `years` dates."""
    counts = {name: Counter(map(years.get, papers, repeat(0))) for name, papers in members.items()}
    return counted_trends(counts, Counter(years.values()))


def counted_trends(having: Mapping[str, Mapping[int, int]], of: Mapping[int, int]) -> list[Trend]:
    """Both count papers by year."""
    if not (totals := {year: of[year] for year in sorted(of) if of[year]}):
        return []
    found = []
    for name, counts in having.items():
        shares = tuple(_year(year, counts[year], total) for year, total in totals.items())
        rising, p_value = shift({year: counts[year] for year in totals}, totals)
        dated = sum(share.papers for share in shares)
        found.append(Trend(name, dated, shares, p_value, "rising" if rising else "falling"))
    clear = _surviving_holm([trend for trend in found if trend.papers])
    return [trend if trend.name in clear else replace(trend, direction=None) for trend in found]


def _year(year: int, papers: int, total: int) -> Year:
    return Year(year, papers, total, papers / total, *wilson(papers, total))


def wilson(papers: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    if not total:
        return 0.0, 1.0
    share = papers / total
    shrink = 1 + _Z**2 / total
    centre = (share + _Z**2 / (2 * total)) / shrink
    margin = _Z * math.sqrt(share * (1 - share) / total + _Z**2 / (4 * total**2)) / shrink
    low = centre - margin if papers else 0.0
    high = centre + margin if papers < total else 1.0
    return low, high


def _surviving_holm(found: list[Trend]) -> set[str]:
    """Among twenty classes, one would otherwise seem to rise or fall by chance."""
    names = set()
    for rank, trend in enumerate(sorted(found, key=lambda trend: trend.p_value)):
        if trend.p_value > _LEVEL / (len(found) - rank):
            break
        names.add(trend.name)
    return names
