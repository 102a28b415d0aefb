"""What mining returns, as plain values. Papers are row numbers and features are column numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dileo_mining.details import Details, Fit, NoteKind, Status, Structure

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


@dataclass(frozen=True)
class Association:
    """Two columns that go together, or with an odds ratio below 1 avoid each other."""

    columns: tuple[int, int]
    p_value: float  # of Fisher's exact test, adjusted for all pairs
    answered: int  # papers that answered both
    counts: tuple[int, int]  # those of them that have each column
    both: int
    odds_ratio: float
    low: float  # its 95% interval
    high: float


@dataclass(frozen=True, eq=False)
class Trait:
    """A gradient: each row's place on it, and the third of the rows at each end."""

    positions: Floats  # in standard deviations of the trait
    ends: tuple[Cluster, Cluster]  # low, high


@dataclass(frozen=True)
class Note:
    """Something in the layout of the data that was allowed for, and is no finding."""

    kind: NoteKind
    columns: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()  # the columns that they restate, or depend on
    rows: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Result:
    structure: Structure
    fits: tuple[Fit, ...]  # of the structures that were compared, simplest first
    associations: tuple[Association, ...]  # strongest first
    labels: Integers  # for each row, the place in `clusters` of its likeliest
    clusters: tuple[Cluster, ...]  # only practices overlap
    gradient: Trait | None
    notes: tuple[Note, ...]
    weighting: Weighting
    alpha: float
    coverage: float
    dissimilarity: float
    fi_measure: float
    p_value: float
    significant: bool  # whether the clusters are more than chance
    feature_count: int  # columns that some paper has
    details: Details

    @property
    def k(self) -> int:
        return len(self.clusters)
