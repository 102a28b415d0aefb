"""Fisher's exact test for many 2 × 2 tables at once, with the error rate held over all of them."""

from typing import Any, NamedTuple, Self

import numpy as np

from dileo_mining.patterns.result import Floats, Integers

SMALLEST_LOG_P = -40.0  # below this, the adjustment no longer changes
STEP = 0.01  # of the grid of log p
CELLS = 1_000_000  # tables × counts worked out at once


def log_choose(n: Any, k: Any) -> Any:
    n, k = np.asarray(n, np.int64), np.asarray(k, np.int64)
    factorials = np.append(0, np.cumsum(np.log(np.arange(1, n.max(initial=0) + 1))))
    return factorials[n] - factorials[k] - factorials[n - k]


class Tables(NamedTuple):
    """Of `papers`, `first` have one class, `second` another, and `both` have both."""

    papers: Integers
    first: Integers
    second: Integers
    both: Integers

    def take(self, places: Any) -> Self:
        return type(self)(*(counts[places] for counts in self))

    def turned(self, where: Any = True) -> Self:
        """With the second class negated, so that avoiding it becomes going with it."""
        return self._replace(
            second=np.where(where, self.papers - self.second, self.second),
            both=np.where(where, self.first - self.both, self.both),
        )

    @property
    def positive(self) -> Any:
        return self.both * self.papers > self.first * self.second

    def log_p(self) -> Floats:
        """The log of the chance that independent classes share at least `both` papers."""
        found = np.zeros(len(self.papers))
        for places, log_mass in self._masses(self.both):
            top = log_mass.max(axis=1)
            found[places] = top + np.log(np.exp(log_mass - top[:, None]).sum(axis=1))
        return np.minimum(found, 0)

    def log_sizes(self) -> Floats:
        """For each step of the grid of log p, how many of these tests chance takes that far.

        A rare pair cannot give a small p, so it adds nothing to the correction of the others
        (the discrete Bonferroni bound).
        """
        keys = (self.papers << 40) + (self.first << 20) + self.second
        _, examples, copies = np.unique(keys, return_index=True, return_counts=True)
        tables, sizes = self.take(examples), np.zeros(round(-SMALLEST_LOG_P / STEP) + 1)
        mean = tables.first * tables.second // np.maximum(tables.papers, 1)
        for places, log_mass in tables._masses(mean):
            mass = np.exp(log_mass)
            tails = np.cumsum(mass[:, ::-1], axis=1)[:, ::-1]
            steps = _steps(np.log(np.maximum(tails, 1e-300)))
            sizes += np.bincount(steps.ravel(), (mass * copies[places, None]).ravel(), len(sizes))
        return np.log(np.maximum(np.cumsum(sizes), 1e-300))

    def _masses(self, start: Integers) -> Any:
        """In batches, the log chance of each count from `start` until it no longer matters."""
        n, a, b, _ = self
        mean = a * b / np.maximum(n, 1)
        spread = np.sqrt(mean * (n - a) * (n - b)) / np.maximum(n, 1)
        last = np.minimum(np.minimum(a, b), np.maximum(start, mean) + 10 * spread + 10)
        lengths = last.astype(np.int64) - start + 1
        order = np.argsort(-lengths, kind="stable")
        while len(order):
            width = int(lengths[order[0]])
            places, order = np.split(order, [max(1, CELLS // width)])
            n, a, b, _ = (counts[places, None] for counts in self)
            wanted = start[places, None] + np.arange(width)
            both = np.minimum(wanted, np.minimum(a, b))
            log_mass = log_choose(a, both) + log_choose(n - a, b - both) - log_choose(n, b)
            yield places, np.where(wanted == both, log_mass, -np.inf)


class Family(NamedTuple):
    """A set of two-sided tests, which turns the p of one side of one into the family's."""

    log_sizes: Floats

    @classmethod
    def of(cls, tables: Tables) -> Self:
        return cls(np.logaddexp(tables.log_sizes(), tables.turned().log_sizes()))

    def adjusted(self, log_p: Floats) -> Floats:
        beyond = np.minimum(log_p - SMALLEST_LOG_P, 0)
        adjusted = np.maximum(self.log_sizes[_steps(log_p)] + beyond, log_p)
        return np.asarray(np.exp(np.clip(adjusted, -690, 0)))


def _steps(log_p: Floats) -> Integers:
    return np.ceil((np.clip(log_p, SMALLEST_LOG_P, 0) - SMALLEST_LOG_P) / STEP).astype(np.int64)
