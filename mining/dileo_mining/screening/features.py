"""Titles and abstracts as tf-idf vectors of words, word bigrams and character n-grams.

The n-grams join inflections, compounds and families of names such as "-olol", in any language.
"""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer

from dileo_mining.text.words import bigrams, split_words

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Record = tuple[list[str], list[str]]  # the words of the title and of the abstract

_TAG = re.compile(r"</?[a-z][^<>]{0,20}>")
_UNSPACED = re.compile("[\u3040-\u9fff]")  # Chinese and Japanese go character by character
_PLACEHOLDER: Record = (["--"], [])  # a last record, since scikit-learn refuses to find no words
_SAMPLE = 5000  # records that tell how rare an n-gram is, and that are held in full at once


class Features(NamedTuple):
    """One row a record. Its n-grams are kept by word, which takes a fifth of the memory."""

    words: sparse.csr_array
    bigrams: sparse.csr_array
    word_ngrams: sparse.csr_array  # one row a word
    ngram_scale: Floats  # gives a row of `words @ word_ngrams` the length 1
    word_shares: Floats  # of the records that have each word
    brevity: Floats  # 1 for a record without text, 0 from half the usual length on


def vectorise(titles: Sequence[str], abstracts: Sequence[str]) -> Features:
    """A title counts twice."""
    records = [(_words(t), _words(a)) for t, a in zip(titles, abstracts, strict=True)]
    lengths = np.array([len(title) + len(abstract) for title, abstract in records])
    tfidf = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32)
    words = tfidf.fit_transform(2 * t + a for t, a in (*records, _PLACEHOLDER))
    words = sparse.csr_array(words)[:-1]
    pairs = _bigrams(records, int(lengths.sum()))
    word_ngrams = _word_ngrams(tfidf, words)
    blocks = (words[row : row + _SAMPLE] @ word_ngrams for row in range(0, len(records), _SAMPLE))
    squares = np.concatenate([block.power(2).sum(axis=1) for block in blocks])
    return Features(
        words,
        pairs,
        word_ngrams,
        1 / np.sqrt(squares.clip(min=1e-9)),
        (np.bincount(words.indices, minlength=words.shape[1]) / len(records)).astype(np.float32),
        np.clip(1 - 2 * lengths / max(float(np.median(lengths)), 1), 0, 1).astype(np.float32),
    )


def _words(text: str) -> list[str]:
    spaced = _UNSPACED.sub(r" \g<0> ", _TAG.sub(" ", text.lower()))
    return [sys.intern(word) for word in split_words(spaced) if word[1:] or not word.isascii()]


def _bigrams(records: list[Record], number: int) -> sparse.csr_array:
    """Hashed, since a large search has millions. One record's own add only to its length."""
    buckets = min(8 * number + 1, 2**24)
    hasher = FeatureHasher(buckets, input_type="string", alternate_sign=False, dtype=np.float32)
    counts = hasher.transform(2 * bigrams(title) + bigrams(abstract) for title, abstract in records)
    vectors = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    return sparse.csr_array(vectors)[:, np.bincount(counts.indices, minlength=buckets) > 1]


def _word_ngrams(tfidf: TfidfVectorizer, words: sparse.csr_array) -> sparse.csr_array:
    """The map that trades each word's idf for its n-grams with theirs."""
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4), dtype=np.float32)
    ngrams = sparse.csr_array(counter.fit_transform(tfidf.get_feature_names_out()))
    sample = words[:: 1 + words.shape[0] // _SAMPLE] @ ngrams
    rarity = TfidfTransformer().fit(sample).idf_
    return (ngrams * rarity / tfidf.idf_[:, None]).tocsr().astype(np.float32)
