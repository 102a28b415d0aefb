"""Tf-idf vectors, and small helpers for matrices."""

from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from dileo_mining.suggestion.model import Floats, Indices, Terms

_PLACEHOLDER = [""]  # a last row, since scikit-learn refuses no rows and no terms


class Tfidf:
    def __init__(self, rows: Terms) -> None:
        self._vectoriser = TfidfVectorizer(
            analyzer=list, sublinear_tf=True, norm=None, dtype=np.float32
        ).fit([*rows, _PLACEHOLDER])

    def presence(self, rows: Terms) -> sparse.csr_array:
        """1 where a row has a term."""
        return self._weights(rows)[:-1].sign()

    def vectors(self, rows: Terms, norm: Literal["l1", "l2"] = "l2") -> sparse.csr_array:
        """Rows of unit length. Unknown terms add to the length, as a known row's rare terms do."""
        weights = self._weights(rows)
        unknown = [len(set(row)) for row in (*rows, _PLACEHOLDER)] - np.diff(weights.indptr)
        rest = np.sqrt(unknown[:, None], dtype=np.float32) * self._vectoriser.idf_.max()
        return normalize(sparse.hstack([weights, sparse.csr_array(rest)], "csr"), norm)[:-1, :-1]

    def _weights(self, rows: Terms) -> sparse.csr_array:
        return sparse.csr_array(self._vectoriser.transform([*rows, _PLACEHOLDER]))


def ones_at(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix that counts how often each place is named."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def picked(matrix: sparse.csr_array | Floats, columns: Indices) -> Floats:
    """From each row of the matrix, the columns that the same row of `columns` names."""
    dense: Floats = matrix.toarray() if sparse.issparse(matrix) else matrix  # type: ignore[union-attr]
    return np.take_along_axis(dense, columns, axis=1)


def largest(values: Floats, count: int) -> Indices:
    """The columns of each row's largest values, in ascending order of column."""
    if count >= values.shape[1]:
        return np.tile(np.arange(values.shape[1]), (len(values), 1))
    return np.sort(np.argpartition(-values, count, axis=1)[:, :count], axis=1)
