"""Tf-idf vectors over hashed terms."""

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.corpus import Hashes, Terms
from dileo_mining.suggestion.model import Floats, Indices


class Vocabulary:
    """The terms of some rows, with the rarity of each."""

    def __init__(self, terms: Terms) -> None:
        self._hashes, counts = _counts(terms)
        self.size = len(self._hashes)
        rows_with_term = np.bincount(counts.indices, minlength=self.size)
        self._rarity = (1 + np.log((1 + terms.height) / (1 + rows_with_term))).astype(np.float32)
        self._unknown_rarity = np.float32(1 + np.log((1 + terms.height) / 2 + 0.5))

    def presence(self, terms: Terms) -> sparse.csr_array:
        """1 where a row has a term."""
        hashes, counts = _counts(terms)
        return self._known(counts.sign(), positions(self._hashes, hashes))

    def vectors(self, terms: Terms, *, norm: int = 2) -> sparse.csr_array:
        """Rows of unit length. Unknown terms add to the length, as a known row's rare terms do."""
        hashes, weights = _counts(terms)
        columns = positions(self._hashes, hashes)
        rarity = np.append(self._rarity, self._unknown_rarity)[columns]
        weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
        lengths = weights.power(norm).sum(axis=1) ** (1 / norm)
        weights.data /= np.repeat(lengths, np.diff(weights.indptr))
        return self._known(weights, columns)

    def _known(self, matrix: sparse.csr_array, columns: Indices) -> sparse.csr_array:
        known = np.flatnonzero(columns >= 0)
        return matrix @ ones_at(known, columns[known], (len(columns), self.size))


def positions(ordered: Hashes, wanted: Hashes) -> Indices:
    """Where each wanted hash stands in the sorted ones, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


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


def _counts(terms: Terms) -> tuple[Hashes, sparse.csr_array]:
    hashes, columns = np.unique(terms.hashes, return_inverse=True)
    return hashes, ones_at(terms.rows, columns, (terms.height, len(hashes)))
