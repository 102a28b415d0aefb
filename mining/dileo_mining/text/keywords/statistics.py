"""LT4eL's three statistics: TF-IDF, residual IDF, and residual IDF adjusted for frequency."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dileo_mining.text.keywords.batches import Batch
from dileo_mining.text.keywords.candidates import Candidates, find_candidates
from dileo_mining.text.keywords.stream import Array

_TYPICAL_DOCUMENT_WORDS = 1000
_LEAST_NOUN_PHRASE_ODDS = 0.4


@dataclass(frozen=True, eq=False)
class Corpus:
    """How often each phrase occurs in some documents of one language."""

    size: int
    fingerprints: Array  # sorted
    document_counts: Array
    counts: Array

    @classmethod
    def of(cls, batch: Batch, max_words: int) -> "Corpus":
        found = find_candidates(batch.stream(), max_words)
        return cls._summed(
            len(batch.documents), found.fingerprint, np.ones(len(found)), found.count
        )

    @classmethod
    def merged(cls, parts: Sequence["Corpus"]) -> "Corpus":
        columns = zip(*((p.fingerprints, p.document_counts, p.counts) for p in parts), strict=True)
        return cls._summed(sum(part.size for part in parts), *map(np.concatenate, columns))

    @classmethod
    def _summed(cls, size: int, fingerprints: Array, *counts: Array) -> "Corpus":
        distinct, number = np.unique(fingerprints, return_inverse=True)
        return cls(size, distinct, *(np.bincount(number, c).astype(np.int32) for c in counts))

    def rates(self, found: Candidates) -> tuple[Array, Array]:
        """df / N and cf / N. The candidates' own documents must be part of the corpus."""
        rows = np.searchsorted(self.fingerprints, found.fingerprint)
        return self.document_counts[rows] / self.size, self.counts[rows] / self.size


def _general_rates(found: Candidates) -> tuple[Array, Array]:
    """df / N and cf / N from general word frequencies, if the phrase clusters as it does here."""
    zipf = found.stream.vocabulary.zipf[found.stream.word].astype(np.float64)
    rarest = np.minimum(zipf[found.first], zipf[found.last])
    rate = _TYPICAL_DOCUMENT_WORDS * 10 ** (rarest - 9 - (found.words > 1))
    return -np.expm1(-rate / found.count), rate


def statistic(method: str, tf: Array, document_rate: Array, corpus_rate: Array) -> Array:
    idf = -np.log2(document_rate)
    ridf = idf + np.log2(-np.expm1(-corpus_rate))
    scores: dict[str, Array] = {"tfidf": tf * idf, "ridf": ridf, "adridf": ridf * np.sqrt(tf)}
    return scores[method]


def rank(batch: Batch, method: str, max_words: int, corpus: Corpus) -> tuple[Candidates, Array]:
    found = find_candidates(batch.stream(), max_words)
    found = found.only(found.noun_phrase_odds() > _LEAST_NOUN_PHRASE_ODDS)
    rates = corpus.rates(found) if corpus.size > 1 else _general_rates(found)
    return found, statistic(method, found.count, *rates)
