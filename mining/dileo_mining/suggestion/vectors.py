"""Tf-idf vectors, and small helpers for matrices."""

from itertools import chain, repeat
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dileo_mining.suggestion.model import Floats, Indices, Terms

_PLACEHOLDER = [""]  # a last row, since scikit-learn refuses no rows and no terms


class Tfidf:
    """Only fitting loads scikit-learn, which takes longer than all else that a kept fit needs."""

    def __init__(self, rows: Terms) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        fitted = TfidfVectorizer(analyzer=list, dtype=np.float32).fit([*rows, _PLACEHOLDER])
        self._columns = {term: int(column) for term, column in fitted.vocabulary_.items()}
        self._idf: Floats = fitted.idf_.astype(np.float32)

    def presence(self, rows: Terms) -> sparse.csr_array:
        """1 where a row has a term."""
        return self._counts(rows).sign()

    def vectors(self, rows: Terms, norm: Literal["l1", "l2"] = "l2") -> sparse.csr_array:
        """Rows of unit length. Unknown terms add to the length, as a known row's rare terms do."""
        weights, power = self._counts(rows), 1 if norm == "l1" else 2
        weights.data = (1 + np.log(weights.data)) * self._idf[weights.indices]
        known = np.diff(weights.indptr)
        rest = np.sqrt([len(set(row)) for row in rows] - known) * self._idf.max()
        lengths = (weights.power(power).sum(axis=1) + rest**power) ** (1 / power)
        weights.data /= np.repeat(lengths, known)
        return weights

    def _counts(self, rows: Terms) -> sparse.csr_array:
        found = map(self._columns.get, chain.from_iterable(rows), repeat(-1))
        columns = np.fromiter(found, np.int32)
        of = np.repeat(np.arange(len(rows), dtype=np.int32), np.fromiter(map(len, rows), np.intp))
        return ones_at(of[columns >= 0], columns[columns >= 0], (len(rows), len(self._idf)))


def ones_at(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csr_array:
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
