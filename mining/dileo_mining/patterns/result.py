"""What mining returns, as plain values. Papers are row numbers and features are column numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dileo_mining.details import Details, Status

Method = Literal["stable", "paper"]
Weighting = Literal["binary", "tfidf"]
Progress = Callable[[str, int, int], object]  # stage, done, total

Binary = NDArray[np.uint8]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Feature:
    """A column that represents a cluster."""

    column: int
    fi: float
    inside: int  # papers of the cluster that have it, asserted or implied
    outside: int  # other papers that have it
    stability: float  # share of resamples in which it represents the matching cluster


@dataclass(frozen=True)
class Cluster:
    members: tuple[int, ...]
    status: Status
    stability: float  # mean best Jaccard overlap across resamples
    features: tuple[Feature, ...]  # highest FI first


@dataclass(frozen=True, eq=False)
class Result:
    labels: Integers  # for each row, its place in `clusters`
    clusters: tuple[Cluster, ...]
    weighting: Weighting
    alpha: float
    coverage: float
    dissimilarity: float
    fi_measure: float
    p_value: float
    significant: bool
    feature_count: int  # columns that some paper has
    details: Details

    @property
    def k(self) -> int:
        return len(self.clusters)
