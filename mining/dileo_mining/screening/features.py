"""Titles and abstracts as tf-idf vectors of words, word bigrams and character n-grams.

The n-grams join inflections, compounds and families of names such as "-olol", in any language.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from dileo_mining.text.words import split_words

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_TAG = re.compile(r"</?[a-z][^<>]{0,20}>")
_UNSPACED = re.compile("[\u3040-\u9fff]")  # Chinese and Japanese go character by character
_PLACEHOLDER = "--"  # a first word, since scikit-learn refuses to find none
_STEM_LETTERS = 7  # cutting words short needs no knowledge of their language
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)
_LANDMARKS, _NEIGHBOURS = 2500, 30  # neighbours are sought among so many, so the cost is linear
_COMMON = 300  # a stem of more landmarks says little, and would take most of the time
_BLOCK = 5000  # records that are held in full at once, and that tell how rare an n-gram is


class Features(NamedTuple):
    """One row a record. Its n-grams are kept by word, which takes a fifth of the memory."""

    words: sparse.csr_array
    bigrams: sparse.csr_array
    word_ngrams: sparse.csr_array  # one row a word
    ngram_scale: Floats  # gives a row of `words @ word_ngrams` the length 1
    stems: sparse.csr_array  # in which a stem of one record, or of nearly all, counts for nothing
    stem_shares: Floats  # of the records that have each stem
    neighbours: sparse.csr_array  # the cosines with its nearest landmarks, scaled to length 1
    brevity: Floats  # 1 for a record without text, 0 from half the usual length on


class _Tokens(NamedTuple):
    """Every word of some texts in turn, by its number."""

    rows: NDArray[np.int32]
    words: NDArray[np.int32]


def vectorise(titles: Sequence[str], abstracts: Sequence[str]) -> Features:
    """A title counts twice."""
    numbers = defaultdict(itertools.count(1).__next__, {_PLACEHOLDER: 0})
    starts = range(0, len(titles), _BLOCK)
    blocks = [
        [_tokens(texts[start : start + _BLOCK], numbers) for texts in (titles, abstracts)]
        for start in starts
    ]
    pairs = _bigrams(blocks, len(titles))
    counts = _counted(([t, t, a] for t, a in blocks), len(titles), len(numbers))
    lengths = counts.sum(axis=1)
    stems, shares = _stems(counts, numbers)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(counts)
    words = sparse.csr_array(tfidf.transform(counts, copy=False))
    word_ngrams = _word_ngrams(numbers, tfidf.idf_, words)
    products = (words[start : start + _BLOCK] @ word_ngrams for start in starts)
    squares = np.concatenate([block.power(2).sum(axis=1) for block in products])
    return Features(
        words,
        pairs,
        word_ngrams,
        1 / np.sqrt(squares.clip(min=1e-9)),
        stems,
        shares,
        _neighbours(stems),
        np.clip(1 - 2 * lengths / max(float(np.median(lengths)), 1), 0, 1).astype(np.float32),
    )


def _tokens(texts: Sequence[str], numbers: Mapping[str, int]) -> _Tokens:
    split = list(map(_words, texts))
    rows = np.repeat(np.arange(len(split), dtype=np.int32), list(map(len, split)))
    words = map(numbers.__getitem__, itertools.chain.from_iterable(split))
    return _Tokens(rows, np.fromiter(words, np.int32))


def _words(text: str) -> list[str]:
    spaced = _UNSPACED.sub(r" \g<0> ", _TAG.sub(" ", text.lower()))
    return [word for word in split_words(spaced) if word[1:] or not word.isascii()]


def _counted(blocks: Iterable[Sequence[_Tokens]], size: int, width: int) -> sparse.csr_array:
    counted: list[sparse.csr_array] = []
    for block in blocks:
        rows, columns = map(np.concatenate, zip(*block, strict=True))
        ones = np.ones(len(rows), np.float32)
        height = min(_BLOCK, size - _BLOCK * len(counted))
        counted.append(sparse.csr_array((ones, (rows, columns)), shape=(height, width)))
    return sparse.vstack(counted, "csr")


def _bigrams(blocks: Sequence[Sequence[_Tokens]], size: int) -> sparse.csr_array:
    """Hashed, since a large search has millions. One record's own add only to its length."""
    buckets = min(8 * sum(len(part.words) for block in blocks for part in block) + 1, 2**24)

    def hashed(tokens: _Tokens) -> _Tokens:
        inside, words = tokens.rows[1:] == tokens.rows[:-1], tokens.words.astype(np.uint64)
        mixed = (words[:-1] * _SCRAMBLER + words[1:]) * _SCRAMBLER >> 32
        return _Tokens(tokens.rows[1:][inside], (mixed % buckets).astype(np.int32)[inside])

    counts = _counted(([*[hashed(t)] * 2, hashed(a)] for t, a in blocks), size, buckets)
    shared = np.bincount(counts.indices, minlength=buckets) > 1
    vectors = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    return sparse.csr_array(vectors)[:, shared]


def _stems(counts: sparse.csr_array, words: Iterable[str]) -> tuple[sparse.csr_array, Floats]:
    numbers = defaultdict[str, int](itertools.count().__next__)
    stem_of = np.array([numbers[w.removesuffix("s")[:_STEM_LETTERS]] for w in words], np.int32)
    entries = counts.data.copy(), stem_of[counts.indices], counts.indptr.copy()
    stems = sparse.csr_array(entries, shape=(counts.shape[0], len(numbers)))
    stems.sum_duplicates()
    records = np.bincount(stems.indices, minlength=len(numbers))
    tfidf = TfidfTransformer(sublinear_tf=True).fit(stems)
    tfidf.idf_ = (tfidf.idf_ - 1) * (records > 1)
    shares = (records / counts.shape[0]).astype(np.float32)
    return sparse.csr_array(tfidf.transform(stems, copy=False)), shares


def _neighbours(stems: sparse.csr_array) -> sparse.csr_array:
    """Two records with the same neighbours are alike, though they may share no word."""
    chosen = np.random.default_rng(0).permutation(stems.shape[0])[:_LANDMARKS]
    landmarks = stems[chosen]
    landmarks.data *= np.bincount(landmarks.indices)[landmarks.indices] <= _COMMON
    landmarks.eliminate_zeros()
    postings, count, blocks = landmarks.T.tocsr(), min(_NEIGHBOURS, len(chosen)), []
    for start in range(0, stems.shape[0], _BLOCK):
        cosines = (stems[start : start + _BLOCK] @ postings).toarray()
        own = np.flatnonzero((chosen >= start) & (chosen < start + _BLOCK))
        cosines[chosen[own] - start, own] = 0
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
        weights = normalize(np.take_along_axis(cosines, nearest, axis=1))
        entries = weights.ravel(), nearest.ravel(), np.arange(len(cosines) + 1) * count
        blocks.append(sparse.csr_array(entries, shape=cosines.shape))
    return sparse.vstack(blocks, "csr")


def _word_ngrams(
    vocabulary: Iterable[str], idf: Floats, words: sparse.csr_array
) -> sparse.csr_array:
    """The map that trades each word's idf for its n-grams with theirs."""
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4), dtype=np.float32)
    ngrams = sparse.csr_array(counter.fit_transform(vocabulary))
    sample = words[:: 1 + words.shape[0] // _BLOCK] @ ngrams
    rarity = TfidfTransformer().fit(sample).idf_
    return (ngrams * rarity / idf[:, None]).tocsr().astype(np.float32)
