"""The 2012 study's frequency increase (FI), and its measures of a clustering's descriptions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.result import Binary, Floats, Integers

ALPHAS = [step / 20 for step in range(21)]
ROUNDING = 1e-12

Descriptions = NDArray[np.bool_]  # clusters × features


class Quality(NamedTuple):
    alpha: float
    coverage: float
    dissimilarity: float
    fi_measure: float


def counts(X: Binary, labels: Integers) -> Integers:
    """How many papers of each cluster have each feature."""
    clusters = range(labels.max() + 1)
    return np.array([X[labels == cluster].sum(axis=0, dtype=np.int64) for cluster in clusters])


def increase(counts: Integers | Floats, sizes: Integers | Floats) -> Floats:
    """The FI of each feature in each cluster; minus infinity for one that no paper has."""
    overall = counts.sum(axis=0) / sizes.sum()
    return np.where(overall > 0, (counts / sizes[:, None]) ** 2 - overall**2, -np.inf)


def tally(X: Binary, members: NDArray[np.bool_]) -> Integers:
    """The same as `counts`, for groups × papers, which may overlap."""
    return np.array([X[papers].sum(axis=0, dtype=np.int64) for papers in members])


def increase_in(X: Binary, members: NDArray[np.bool_]) -> Floats:
    """The same as `increase`, for groups that may overlap."""
    overall, sizes = X.mean(axis=0), np.maximum(members.sum(axis=1, keepdims=True), 1)
    return np.where(overall > 0, (tally(X, members) / sizes) ** 2 - overall**2, -np.inf)


def reaches(fi: Floats, alpha: float) -> Descriptions:
    return fi >= alpha - ROUNDING


def most_specific(descriptions: Descriptions, corpus: Corpus) -> Descriptions:
    """A class says nothing beside a child that implies it, or a class that it is inferred from."""
    return descriptions & ~(
        corpus.hierarchy.implied(descriptions) | Hierarchy(corpus.inferred).implied(descriptions)
    )


def quality(descriptions: Descriptions, alpha: float, feature_count: int) -> Quality:
    coverage = float(descriptions.any(axis=0).sum() / feature_count)
    sets = descriptions.astype(np.float64)
    shared, sizes = sets @ sets.T, sets.sum(axis=1)
    either = sizes[:, None] + sizes - shared
    distances = (either - shared) / np.maximum(either, 1)
    dissimilarity = float(distances.sum() / max(len(sets) * (len(sets) - 1), 1))
    both = coverage + dissimilarity
    return Quality(alpha, coverage, dissimilarity, 2 * coverage * dissimilarity / (both or 1))


def alpha_sweep(corpus: Corpus, labels: Integers) -> list[Quality]:
    inside = counts(corpus.features, labels)
    fi, in_use = increase(inside, np.bincount(labels)), int(inside.any(axis=0).sum())
    return [quality(most_specific(reaches(fi, alpha), corpus), alpha, in_use) for alpha in ALPHAS]


def best(sweep: list[Quality]) -> Quality:
    """The highest FI-measure, and the largest α among ties."""
    return max(sweep, key=lambda step: (round(step.fi_measure, 12), step.alpha))
