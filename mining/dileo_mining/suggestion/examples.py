"""What the coded texts say about another text.

Kernel ridge regression learns every class from one matrix inverse, and the same inverse gives the
exact estimate for each coded text had it been left out. Cross-validation then costs nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from dileo_mining.suggestion.corpus import Corpus, Terms, joined
from dileo_mining.suggestion.model import Floats, Indices
from dileo_mining.suggestion.vectors import Vocabulary, largest, picked

_VIEW_WEIGHTS = (0.55, 0.25, 0.2)  # in the order of `_views`
_PENALTY = 1.0
_NEIGHBOURS = 50
_CUE_THRESHOLD = 2.0  # standard deviations above chance
_ROWS_AT_ONCE = 500


class Recall(NamedTuple):
    """One row a text and one column a class."""

    estimate: Floats  # by ridge regression
    vote: Floats  # the weighted share of the nearest coded texts that have the class
    own: Floats  # the classes of a text that is itself an example; counts must leave them out


class Examples:
    def __init__(self, corpus: Corpus, labels: sparse.csr_array) -> None:
        self.size = corpus.size
        self.labels = labels
        self.counts: Floats = labels.sum(axis=0)
        self.pair_counts = (labels.T @ labels).tocsr()
        self._used = np.flatnonzero(self.counts)
        self._vocabularies = [Vocabulary(view) for view in _views(corpus)]
        vectors = self._vectors(corpus)
        self._postings = vectors.T.tocsr()
        self._coefficients, self._leverage = self._solve(vectors)
        self._cues = self._find_cues(corpus)

    def recall(self, corpus: Corpus, rows: Indices) -> Recall:
        """`rows` gives each text's position among the examples, or -1 for a new text."""
        similarity = (self._vectors(corpus) @ self._postings).toarray()
        known = np.flatnonzero(rows >= 0)
        own, estimate = np.zeros((2, corpus.size, self.labels.shape[1]), np.float32)
        own[known] = self.labels[rows[known]].toarray()
        estimate[:, self._used] = (similarity + 1) @ self._coefficients
        errors = self._coefficients[rows[known]] / self._leverage[rows[known], None]
        estimate[np.ix_(known, self._used)] = own[np.ix_(known, self._used)] - errors
        similarity[known, rows[known]] = 0
        return Recall(estimate, self._vote(similarity), own)

    def cues(self, corpus: Corpus) -> sparse.csr_array:
        """How strongly each sentence's words go with each class."""
        return self._vocabularies[0].vectors(corpus.words.runs(1)) @ self._cues

    def _vectors(self, corpus: Corpus) -> sparse.csr_array:
        views = zip(self._vocabularies, _views(corpus), _VIEW_WEIGHTS, strict=True)
        blocks = [vocabulary.vectors(view) * weight**0.5 for vocabulary, view, weight in views]
        return sparse.hstack(blocks, format="csr")

    def _solve(self, vectors: sparse.csr_array) -> tuple[Floats, Floats]:
        # The added 1 stands for an intercept.
        kernel = np.ones((self.size, self.size), np.float32)
        for start in range(0, self.size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            kernel[rows] += (vectors[rows] @ self._postings).toarray()
        kernel[np.diag_indices(self.size)] += _PENALTY
        # The kernel is symmetric, and LAPACK inverts its transpose in place.
        inverse = linalg.inv(kernel.T, overwrite_a=True, check_finite=False)
        return (self.labels[:, self._used].T @ inverse.T).T, inverse.diagonal().copy()

    def _vote(self, similarity: Floats) -> Floats:
        nearest = largest(similarity, _NEIGHBOURS)
        weights = picked(similarity, nearest) ** 3
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        starts = np.arange(len(nearest) + 1) * nearest.shape[1]
        voters = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), similarity.shape)
        vote: Floats = (voters @ self.labels).toarray()
        return vote

    def _find_cues(self, corpus: Corpus) -> sparse.csr_array:
        """The words that at least two texts of a class have, and more than chance would give."""
        present = self._vocabularies[0].presence(corpus.by_text(corpus.words.runs(1)))
        both = (present.T @ self.labels).tocoo()
        texts, share = present.sum(axis=0)[both.row], self.counts[both.col] / max(self.size, 1)
        surplus = (both.data - texts * share) / np.sqrt((texts + 1) * (share * (1 - share) + 0.01))
        kept = (surplus > _CUE_THRESHOLD) & (both.data > 1)
        return sparse.csr_array(
            (surplus[kept] - _CUE_THRESHOLD, (both.row[kept], both.col[kept])), both.shape
        )


def _views(corpus: Corpus) -> list[Terms]:
    """Stems and pairs of stems, in which the title counts twice, and the title alone."""
    stems, pairs = corpus.words.runs(1), corpus.words.runs(2)
    whole = [joined(corpus.by_text(t), corpus.by_title(t)) for t in (stems, pairs)]
    return [*whole, corpus.by_title(joined(stems, pairs))]
