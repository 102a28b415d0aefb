"""Titles and abstracts as numbers: their words, their phrases, and the records that they resemble.

The last included records to be found use other words than the first. Describing each record by
its neighbours as well lets a decision reach records with which it shares little vocabulary.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dileo_mining.screening.tokens import Tokens, tokenise

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_SHARES = {"words": 0.32, "phrases": 0.32, "title": 0.16, "neighbours": 0.2}
_NEIGHBOURS = 30
_LANDMARKS = 2500  # neighbours are sought among this many records, so the cost stays linear
_ROWS_AT_ONCE = 2000


class Features(NamedTuple):
    """One row a record. Its full vector is `text` beside `neighbours @ landmarks`."""

    text: sparse.csr_array
    neighbours: sparse.csr_array
    landmarks: sparse.csr_array
    words: sparse.csr_array  # tf-idf
    commonness: Floats  # the share of records that have each word
    brevity: Floats  # 1 for a record without text, 0 from half the usual length on


def describe(titles: Sequence[str], abstracts: Sequence[str]) -> Features:
    size = len(titles)
    title, abstract = tokenise(titles), tokenise(abstracts)
    heading = title.phrases()
    counts = _counts(size, title, title, abstract)
    views = {
        "words": _weighted(counts, rarity=0.5),
        "phrases": _weighted(_counts(size, heading, heading, abstract.phrases()), rarity=0.5),
        "title": _weighted(_counts(size, title, heading), rarity=1),
    }
    text = sparse.hstack([view * _SHARES[name] ** 0.5 for name, view in views.items()], "csr")
    words = _weighted(counts, rarity=1)
    neighbours, landmarks = _neighbourhoods(words)
    length = np.bincount(np.concatenate([title.record, abstract.record]), minlength=size)
    return Features(
        text,
        neighbours * _SHARES["neighbours"] ** 0.5,
        landmarks,
        words,
        (np.bincount(words.indices) / size).astype(np.float32),
        np.clip(1 - 2 * length / max(float(np.median(length)), 1), 0, 1).astype(np.float32),
    )


def _counts(size: int, *parts: Tokens) -> sparse.csr_array:
    """Records by terms, without the terms that only one record has."""
    bits = size.bit_length()  # the record takes the place of a hash's last bits: one sort is enough
    cells = np.concatenate([part.term >> bits << bits | part.record for part in parts])
    cells.sort()
    cells, counts = _runs(cells)
    _, records = _runs(cells >> bits)
    shared = np.repeat(records > 1, records)
    rows = (cells[shared] & (2**bits - 1)).astype(np.int32)
    starts = np.append(0, np.cumsum(records[records > 1])).astype(np.int32)
    entries = (counts[shared].astype(np.float32), rows, starts)
    return sparse.csc_array(entries, shape=(size, len(starts) - 1)).tocsr()


def _runs(ordered: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """The distinct values of a sorted array, and how often each occurs."""
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first], np.diff(np.flatnonzero(first), append=len(ordered))


def _weighted(counts: sparse.csr_array, rarity: float) -> sparse.csr_array:
    """Tf-idf rows of length 1, with the idf raised to the power `rarity`."""
    idf = np.log((1 + counts.shape[0]) / np.bincount(counts.indices)) ** rarity
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * idf.astype(np.float32)[counts.indices]
    return _divided(weights, np.sqrt(weights.power(2).sum(axis=1)))


def _divided(rows: sparse.csr_array, lengths: Floats) -> sparse.csr_array:
    rows.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(rows.indptr))
    return rows


def _neighbourhoods(words: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Weights on each record's nearest landmarks, which mix their words to a vector of length 1."""
    size = words.shape[0]
    chosen = np.sort(np.random.default_rng(0).permutation(size)[:_LANDMARKS])
    landmarks = words[chosen]
    similarity = _Similarity(landmarks)
    among_landmarks = similarity.to(landmarks)
    blocks = []
    for start in range(0, size, _ROWS_AT_ONCE):
        near = similarity.to(words[start : start + _ROWS_AT_ONCE])
        own = np.flatnonzero((chosen >= start) & (chosen < start + _ROWS_AT_ONCE))
        near[chosen[own] - start, own] = 0
        nearest = np.argpartition(near, -min(_NEIGHBOURS, len(chosen)))[:, -_NEIGHBOURS:]
        weights = np.take_along_axis(near, nearest, axis=1)
        overlap = among_landmarks[nearest[:, :, None], nearest[:, None, :]]
        lengths = np.sqrt(np.einsum("ni,nij,nj->n", weights, overlap, weights))
        starts = np.arange(len(near) + 1) * nearest.shape[1]
        block = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=near.shape)
        blocks.append(_divided(block, lengths))
    return sparse.vstack(blocks, "csr"), landmarks


class _Similarity:
    """Cosines to the landmarks. Common words fill the product, so they are multiplied densely."""

    def __init__(self, landmarks: sparse.csr_array) -> None:
        records = np.bincount(landmarks.indices, minlength=landmarks.shape[1])
        self._common = records > landmarks.shape[0] / 20
        self._dense = landmarks[:, self._common].T.toarray()
        self._sparse = landmarks[:, ~self._common].T.tocsr()

    def to(self, rows: sparse.csr_array) -> Floats:
        cosines: Floats = rows[:, self._common].toarray() @ self._dense
        cosines += (rows[:, ~self._common] @ self._sparse).toarray()
        return cosines
