"""Pattern mining as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from dileo_mining.patterns import inputs
from dileo_mining.patterns.mining import mine
from dileo_mining.patterns.result import Method, Weighting
from dileo_mining.patterns.rows import Vectors


class PatternMiner(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Find which structure papers have, and test each finding against chance.

    `method` is "stable" or "paper". `n_clusters` and `weighting` ("binary" or "tfidf") are chosen
    by the method unless given; equal rows are never split to reach `n_clusters`.

    Attributes:
        structure_: "none", "associations", "gradient", "types" or "practices".
        associations_: The pairs of column numbers that are associated, strongest first.
        clusters_: Each cluster's status, stability, members and features. Practices overlap.
        labels_: For each row, its likeliest cluster.
        n_clusters_: The number of clusters, with any leftover.
        p_value_: How often chance gives a pair as strong as the strongest.
        result_: All that a run records, such as effect sizes and the places on a gradient.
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

        `facets` labels the columns. Without it, columns that exclude one another are recognised
        as one choice, and the others are taken as one facet. `y` is ignored.
        """
        X = inputs.binary(validate_data(self, X, accept_sparse="csr") > 0)
        result = mine(
            X,
            facets=facets,
            method=self.method,
            k=None
            if self.n_clusters is None
            else min(self.n_clusters, Vectors.of_features(X).distinct),
            weighting=self.weighting,
            seed=self.random_state,
        )
        self.result_ = result
        self.structure_ = result.structure
        self.associations_ = [association.columns for association in result.associations]
        self.labels_ = result.labels
        self.n_clusters_ = result.k
        self.p_value_ = result.p_value
        self.clusters_ = result.clusters
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
