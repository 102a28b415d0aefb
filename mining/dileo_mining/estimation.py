"""Shares and trends in a finite population, from a random sample and predictions for everyone.

This is prediction-powered inference (Angelopoulos and others, 2023) in the form of survey
sampling's regression estimator. A prediction must not depend on whether its row was sampled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from dileo_mining.errors import MiningError

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

FEWEST = 10  # sampled rows
_TAIL = 0.025
# A small sample may hold none of the rows on which the predictions fail. So the errors count as
# if this many more had been seen.
_UNSEEN_ERRORS = 1.5
_PRIOR = 0.3  # at 0 the interval is Clopper and Pearson's, and at 0.5 it is Jeffreys'


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float


class Intervals(NamedTuple):
    """Estimates with their 95% bounds, one for each class."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Sample:
    """`labels` says which classes the sampled `rows` of `predictions` really have.

    Args:
        predictions: Scores on any scale, of shape (population, classes).
        rows: A simple random sample of its row numbers.
        labels: 0 or 1, of shape (len(rows), classes).
    """

    predictions: Floats
    rows: Rows
    labels: Floats

    def __post_init__(self) -> None:
        if self.labels.shape != (len(self.rows), self.predictions.shape[1]):
            raise MiningError("the labels need a row for each sampled row, and a column a class")
        if len(self.rows) < min(FEWEST, len(self.predictions)):
            raise MiningError(f"an estimate needs a sample of {FEWEST} or more")

    def shares(self, size: int | Rows | None = None) -> Intervals:
        """Each class's share of the population; with `size`, as a sample that large would see it.

        The interval is a binomial one, at the sample size that the predictions are worth (Korn
        and Graubard, 1998), so it holds for rare classes too.
        """
        population, sampled = len(self.predictions), len(self.rows)
        size = sampled if size is None else size
        found = self.labels.sum(axis=0)
        least, most = found / population, (found + population - sampled) / population
        if sampled == population:
            return Intervals(least, least, most)
        share, errors = _regress(self.labels, self.predictions, self.rows)
        share = share.clip(least, most)
        alone = sampled * self.labels.var(axis=0)
        left = (errors + _UNSEEN_ERRORS) / (alone + _UNSEEN_ERRORS)
        worth = size / (left * np.maximum(1 - size / population, 1e-9))
        have, lack = worth * share, worth * (1 - share)
        low = betaincinv(have + _PRIOR, lack + 1 - _PRIOR, _TAIL)
        high = betaincinv(have + 1 - _PRIOR, lack + _PRIOR, 1 - _TAIL)
        return Intervals(share, low.clip(least, share), high.clip(share, most))

    def size_for(self, width: float) -> Rows:
        """For each class, the sample size at which its interval should be at most this wide."""
        low = np.full(self.labels.shape[1], len(self.rows))
        high = np.full_like(low, len(self.predictions))
        while (low < high).any():
            middle = (low + high) // 2
            shares = self.shares(middle)
            enough = shares.high - shares.low <= width
            low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
        return high

    def weighted_sums(self, weights: Floats) -> Intervals:
        """The sum of the weights of the rows that have each class, as a trend needs it."""
        population, sampled = len(self.predictions), len(self.rows)
        own = weights[self.rows, None]
        if sampled == population:
            exact = (own * self.labels).sum(axis=0)
            return Intervals(exact, exact, exact)
        # Centring keeps the error in a class's level out of the error in its trend.
        share, mean = self.shares(), weights.mean()
        spread = weights[:, None] - mean
        predicted = spread * (self.predictions - self.predictions.mean(axis=0))
        tilt, errors = _regress((own - mean) * (self.labels - share.value), predicted, self.rows)
        variance = (errors + _UNSEEN_ERRORS * weights.var()) / sampled / (sampled - 1)
        margin = stdtrit(sampled - 2, 1 - _TAIL) * np.sqrt(variance * (1 - sampled / population))
        value, low, high = (mean * each for each in share)
        below = np.hypot(margin, value - np.minimum(low, high))
        above = np.hypot(margin, np.maximum(low, high) - value)
        value = value + tilt
        return Intervals(*(population * each for each in (value, value - below, value + above)))


@dataclass(frozen=True)
class Population:
    """Rows whose classes are `known`, and then those for which a sample stands."""

    known: Floats
    rest: Sample | None

    def shares(self) -> Iterator[Interval]:
        others = len(self.rest.predictions) if self.rest else 0
        estimated = self.rest.shares() if self.rest else (0, 0, 0)
        total = len(self.known) + others
        return _intervals([(self.known.sum(axis=0) + others * each) / total for each in estimated])

    def trends(self, years: Sequence[int | None]) -> Sequence[Interval | None]:
        """The change in each share a year, among the rows that have one."""
        if (weights := _slope_weights(years)) is None:
            return [None] * self.known.shape[1]
        own, others = np.split(weights, [len(self.known)])
        estimated = self.rest.weighted_sums(others) if self.rest else (0, 0, 0)
        return list(_intervals([own @ self.known + each for each in estimated]))

    def more(self, precision: float) -> list[int]:
        """How many more rows each class needs in the sample, for this half-width."""
        if not self.rest:
            return [0] * self.known.shape[1]
        width = 2 * precision * (1 + len(self.known) / len(self.rest.predictions))
        return list(map(int, self.rest.size_for(width) - len(self.rest.rows)))


def _intervals(bounds: Sequence[Floats]) -> Iterator[Interval]:
    return starmap(Interval, np.column_stack(bounds).tolist())


def _slope_weights(years: Sequence[int | None]) -> Floats | None:
    """The least-squares slope of a share over the years is the sum of these for its papers."""
    dated = np.array([year or np.nan for year in years], float)
    if len(set(filter(None, years))) < 2:
        return None
    apart: Floats = np.nan_to_num(dated - np.nanmean(dated))
    return apart / float(apart @ apart)


def _regress(values: Floats, predictions: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """The population's mean of `values`, and the sample's sum of squared errors."""
    sampled, own = len(rows), predictions[rows]
    x, y = own - own.mean(axis=0), values - values.mean(axis=0)
    # A sample that missed the high predictions would otherwise give them a wild weight.
    spread = np.maximum((x * x).sum(axis=0), sampled * predictions.var(axis=0)) + 1e-12
    weight = ((x * y).sum(axis=0) / spread).clip(min=0)
    leverage = np.where(weight > 0, x * x / spread, 0)
    errors = (y - weight * x) ** 2 / (1 - leverage).clip(min=0.1)
    shift = predictions.mean(axis=0) - own.mean(axis=0)
    return values.mean(axis=0) + weight * shift, errors.sum(axis=0)
