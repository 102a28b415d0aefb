"""Pattern mining as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from dileo_mining.patterns import inputs
from dileo_mining.patterns.mining import mine
from dileo_mining.patterns.result import Binary, Method, Weighting
from dileo_mining.patterns.rows import Vectors


class PatternMiner(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Group papers by their features, and test whether the result is better than chance.

    `method` is "stable" or "paper". `n_clusters` and `weighting` ("binary" or "tfidf") are chosen
    by the method unless given; equal rows are never split to reach `n_clusters`. Fitting sets
    `labels_`, `n_clusters_`, `p_value_` and `clusters_`, which holds each cluster's status,
    stability and features.
    """

    def __init__(
        self,
        method: Method = "stable",
        *,
        n_clusters: int | None = None,
        weighting: Weighting | None = None,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.n_clusters = n_clusters
        self.weighting = weighting
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, *, facets: Sequence[Hashable] | None = None) -> Self:
        """Mine a matrix of papers by features; a value above 0 means that the paper has it.

        `facets` labels the columns. Without it, each one-hot block of adjacent columns is a facet,
        and the other columns form one more. `y` is ignored.
        """
        X = inputs.binary(validate_data(self, X, accept_sparse="csr") > 0)
        result = mine(
            X,
            facets=_one_hot_blocks(X) if facets is None else facets,
            method=self.method,
            k=None
            if self.n_clusters is None
            else min(self.n_clusters, Vectors.of_features(X).distinct),
            weighting=self.weighting,
            seed=self.random_state,
        )
        self.labels_ = result.labels
        self.n_clusters_ = result.k
        self.p_value_ = result.p_value
        self.clusters_ = result.clusters
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _one_hot_blocks(X: Binary) -> list[int]:
    """Left in one facet, the columns of a block would look like structure to the chance test."""
    facets: list[int] = []
    while (start := len(facets)) < X.shape[1]:
        held, stop = np.zeros(len(X), np.uint8), start
        while stop < X.shape[1] and not (held & X[:, stop]).any():
            held, stop = held | X[:, stop], stop + 1
        facets += [start] * (stop - start) if held.all() else [-1]
    return facets
