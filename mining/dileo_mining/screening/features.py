"""Titles and abstracts as numbers: their words, their phrases, and the records that they resemble.

The last included records to be found use other words than the first. Describing each record by
its neighbours as well lets a decision reach records with which it shares little vocabulary.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_TAG = re.compile(r"</?[a-z][^<>]{0,20}>")
_WORD = re.compile(r"[\u3040-\u9fff]|\w\w+")  # Chinese and Japanese go character by character
_STEM_LETTERS = 7  # cutting words short needs no knowledge of their language
_SHARES = {"words": 0.32, "phrases": 0.32, "title": 0.16, "neighbours": 0.2}
_NEIGHBOURS = 30
_LANDMARKS = 2500  # neighbours are sought among this many records, so the cost stays linear
_ROWS_AT_ONCE = 2000


class Features(NamedTuple):
    """One row a record. Its full vector is `text` beside `neighbours @ landmarks`."""

    text: sparse.csr_array
    neighbours: sparse.csr_array
    landmarks: sparse.csr_array
    brevity: Floats  # 1 for a record without text, 0 from half the usual length on


class _Tokens(NamedTuple):
    record: Integers
    term: Integers

    def phrases(self) -> "_Tokens":
        inside = self.record[1:] == self.record[:-1]
        return _Tokens(
            self.record[1:][inside], ((self.term[:-1] + 1) << 32 | self.term[1:])[inside]
        )


def describe(titles: Sequence[str], abstracts: Sequence[str]) -> Features:
    size = len(titles)
    title, abstract = _tokenise(titles, abstracts)
    heading = title.phrases()
    words = _counts(size, title, title, abstract)
    views = {
        "words": _weighted(words, rarity=0.5),
        "phrases": _weighted(_counts(size, heading, heading, abstract.phrases()), rarity=0.5),
        "title": _weighted(_counts(size, title, heading), rarity=1),
    }
    text = sparse.hstack([view * _SHARES[name] ** 0.5 for name, view in views.items()], "csr")
    neighbours, landmarks = _neighbourhoods(_weighted(words, rarity=1))
    length = np.bincount(np.concatenate([title.record, abstract.record]), minlength=size)
    brevity = np.clip(1 - 2 * length / max(float(np.median(length)), 1), 0, 1).astype(np.float32)
    return Features(text, neighbours * _SHARES["neighbours"] ** 0.5, landmarks, brevity)


def _tokenise(*columns: Sequence[str]) -> list[_Tokens]:
    spellings: defaultdict[str, int] = defaultdict(count().__next__)
    found = []
    for texts in columns:
        rows = [
            np.array(list(map(spellings.__getitem__, _words(text))), np.int32) for text in texts
        ]
        found.append((np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows)))
    stems: defaultdict[str, int] = defaultdict(count().__next__)
    stem = np.array([stems[word.removesuffix("s")[:_STEM_LETTERS]] for word in spellings], np.int64)
    return [_Tokens(record, stem[spelling]) for record, spelling in found]


def _words(text: str) -> list[str]:
    return _WORD.findall(_TAG.sub(" ", text.lower()))


def _counts(size: int, *parts: _Tokens) -> sparse.csr_array:
    """Records by terms, without the terms that only one record has."""
    terms, column = np.unique(np.concatenate([part.term for part in parts]), return_inverse=True)
    row = np.concatenate([part.record for part in parts])
    places = (row.astype(np.int32), column.astype(np.int32))
    counts = sparse.csr_array((np.ones(len(row), np.float32), places), shape=(size, len(terms)))
    return counts[:, np.bincount(counts.indices, minlength=len(terms)) > 1]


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
