"""How far apart two categories are, for coefficients that give credit for a near miss."""

from collections.abc import Hashable, Sequence, Set
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


class Distance(Protocol):
    def between(self, first: Codes, second: Codes) -> Floats:
        """The distance of each pair of categories."""

    def expected(self, shares: Floats) -> Floats:
        """Each category's mean distance to ratings with these shares."""


class Squared:
    """Between points on a line: the interval metric, and kappa's quadratic weights."""

    def __init__(self, points: Floats) -> None:
        self._points = (points - points.min()) / (np.ptp(points) or 1)

    def between(self, first: Codes, second: Codes) -> Floats:
        return np.asarray((self._points[first] - self._points[second]) ** 2, dtype=float)

    def expected(self, shares: Floats) -> Floats:
        deviations: Floats = (self._points - shares @ self._points) ** 2
        return deviations + float(shares @ deviations)


class Absolute(Squared):
    """Kappa's linear weights. The points must ascend."""

    def between(self, first: Codes, second: Codes) -> Floats:
        return np.asarray(np.abs(self._points[first] - self._points[second]), dtype=float)

    def expected(self, shares: Floats) -> Floats:
        below, moment = np.cumsum(shares), np.cumsum(shares * self._points)
        return np.asarray(self._points * (2 * below - 1) + moment[-1] - 2 * moment, dtype=float)


def ordinal(counts: Floats) -> Squared:
    """Krippendorff's ordinal metric is the interval one on the ratings' mid-ranks."""
    return Squared(np.cumsum(counts) - counts / 2)


class Overlap:
    """Between sets of labels: Jaccard's distance or, with `masi`, Passonneau's."""

    def __init__(self, sets: Sequence[Set[Hashable]], *, masi: bool) -> None:
        labels: dict[Hashable, int] = {}
        columns = [labels.setdefault(label, len(labels)) for each in sets for label in each]
        self._sizes = np.array([len(each) for each in sets])
        rows = np.repeat(np.arange(len(sets)), self._sizes)
        shape = len(sets), len(labels) + 1
        self._has = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
        self._masi = masi

    def between(self, first: Codes, second: Codes) -> Floats:
        shared = self._has[first].multiply(self._has[second]).sum(axis=1)
        return self._distance(shared, self._sizes[first], self._sizes[second])

    def expected(self, shares: Floats) -> Floats:
        step = max(1, 2**20 // len(shares))
        parts = (slice(start, start + step) for start in range(0, len(shares), step))
        return np.concatenate(
            [
                self._distance(
                    (self._has[p] @ self._has.T).toarray(), self._sizes[p, None], self._sizes
                )
                @ shares
                for p in parts
            ]
        )

    def _distance(self, shared: Floats, mine: Codes, theirs: Codes) -> Floats:
        either = mine + theirs - shared
        similarity = np.where(either > 0, shared / np.maximum(either, 1), 1)
        if self._masi:
            nested = shared == np.minimum(mine, theirs)
            similarity *= np.where(shared == either, 1, np.where(nested, 2 / 3, 1 / 3))
        return 1 - similarity
