"""Pattern mining as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from dileo_mining.patterns.mining import mine
from dileo_mining.patterns.result import Method, Weighting


class PatternMiner(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Group papers by their features, and test whether the result is better than chance.

    `method` is "stable" or "paper". `n_clusters` and `weighting` ("binary" or "tfidf") are chosen
    by the method unless given. Fitting sets `labels_`, `n_clusters_`, `p_value_` and `clusters_`,
    which holds each cluster's status, stability and features.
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

        `facets` labels the columns; without it they form one facet. `y` is ignored.
        """
        X = validate_data(self, X, accept_sparse="csr")
        result = mine(
            X > 0,
            facets=[0] * X.shape[1] if facets is None else facets,
            method=self.method,
            k=self.n_clusters,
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
