"""Single words and pairs of words that go with a class, or against it.

Ridge regression spreads its weight over all of a text's words. Often one word decides.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.model import Flags, Floats, Indices
from dileo_mining.suggestion.vectors import Tfidf

_FEWEST_TEXTS = 2  # that must have a term
_MOST_COUNTS = 25_000_000  # terms times classes; past that the rarer terms are dropped
_DOUBT = 3  # the number of texts' worth with which a term is assumed to say nothing
_THRESHOLD = 2.0  # standard deviations above chance, for a word to support a quote


class Odds(NamedTuple):
    """How a text's terms change the log-odds of a class."""

    strongest_for: Floats
    strongest_against: Floats
    naive_bayes: Floats


class Cues:
    def __init__(self, corpus: Corpus, labels: sparse.csr_array) -> None:
        terms = corpus.by_text(corpus.stems_and_bigrams())
        self._tfidf = Tfidf(terms)
        present = self._tfidf.presence(terms)
        texts, both = present.sum(axis=0), (present.T @ labels).tocsr()
        self._support = _beyond_chance(both, texts, labels.sum(axis=0) / max(corpus.size, 1))
        room = min(_MOST_COUNTS // labels.shape[1], np.count_nonzero(texts >= _FEWEST_TEXTS))
        self._kept = np.argsort(-texts, kind="stable")[:room]
        self._texts = texts[self._kept]
        self._both = both[self._kept].astype(np.uint16).toarray()

    def by_sentence(self, corpus: Corpus) -> sparse.csr_array:
        """How strongly each sentence's words go with each class."""
        return self._tfidf.vectors(corpus.stems()) @ self._support

    def odds(
        self, corpus: Corpus, concepts: Indices, usual: Floats, own: Floats, is_example: Flags
    ) -> Odds:
        """For each text's `concepts`, whose shares are `usual`. No example counts itself."""
        present = self._tfidf.presence(corpus.by_text(corpus.stems_and_bigrams()))[:, self._kept]
        for_class, for_all = _DOUBT * usual - own, np.float32(_DOUBT) - is_example
        prior, width = logit(usual), self._both.shape[1]
        odds = np.zeros((len(Odds._fields), *concepts.shape), np.float32)
        for row, (start, end) in enumerate(pairwise(present.indptr)):
            terms = present.indices[start:end]
            terms = terms[self._texts[terms] - is_example[row] >= _FEWEST_TEXTS, None]
            if len(terms):
                coded = self._both.take(terms * width + concepts[row]) + for_class[row]
                shifts = np.log(coded / (self._texts[terms] + for_all[row] - coded)) - prior[row]
                total = shifts.sum(axis=0) / len(terms) ** 0.5 / 3
                odds[:, row] = shifts.max(axis=0), shifts.min(axis=0), total
        return Odds(*odds)


def _beyond_chance(counts: sparse.csr_array, texts: Floats, shares: Floats) -> sparse.csr_array:
    """The terms that at least two texts of a class have, and more than chance would give."""
    both = counts.tocoo()
    texts, share = texts[both.row], shares[both.col]
    surplus = (both.data - texts * share) / np.sqrt((texts + 1) * (share * (1 - share) + 0.01))
    kept = (surplus > _THRESHOLD) & (both.data >= _FEWEST_TEXTS)
    places = both.row[kept], both.col[kept]
    return sparse.csr_array((surplus[kept] - _THRESHOLD, places), both.shape)
