"""What the coded texts say about another text.

Kernel ridge regression is linear in its targets, so one fit serves every class, and gives the
exact estimate for each coded text had it been left out. Cross-validation then costs nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.meaning import Meaning
from dileo_mining.suggestion.model import Floats, Indices, Terms
from dileo_mining.suggestion.vectors import Tfidf, largest, picked

_VIEW_WEIGHTS = (0.55, 0.25, 0.2)  # in the order of `_views`
_PENALTY, _PENALTY_OF_EMBEDDINGS = 1.0, 1.5
_NEIGHBOURS = 50
_ROWS_AT_ONCE = 500


class Estimates(NamedTuple):
    """One row a text and one column a class."""

    estimate: Floats  # by ridge regression
    by_meaning: Floats  # the same on embeddings; without them, the classes' shares
    vote: Floats  # the weighted share of the nearest coded texts that have the class
    own: Floats  # the classes of a text that is itself an example; counts must leave them out


class Examples:
    def __init__(
        self, corpus: Corpus, labels: sparse.csr_array, meaning: Meaning | None = None
    ) -> None:
        self.size = corpus.size
        self.labels = labels
        self.counts: Floats = labels.sum(axis=0)
        self._used = np.flatnonzero(self.counts)
        constant = np.ones((self.size, 1), np.float32)
        self._targets = sparse.hstack([labels[:, self._used], constant], format="csr")
        self._tfidfs = [Tfidf(view) for view in _views(corpus)]
        vectors = self._vectors(corpus)
        self._postings = vectors.T.tocsr()
        kernel = np.empty((self.size, self.size), np.float32)
        for start in range(0, self.size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            kernel[rows] = (vectors[rows] @ self._postings).toarray()
        self._by_words = Ridge(kernel, self._targets, _PENALTY)
        self._meaning = meaning
        if meaning:
            self._directions = meaning.directions(corpus)
            np.matmul(self._directions, self._directions.T, out=kernel)
            self._by_meaning = Ridge(kernel, self._targets, _PENALTY_OF_EMBEDDINGS)

    def predict(self, corpus: Corpus, rows: Indices) -> Estimates:
        """`rows` gives each text's position among the examples, or -1 for a new text."""
        similarity = (self._vectors(corpus) @ self._postings).toarray()
        known = np.flatnonzero(rows >= 0)
        own = np.zeros((corpus.size, self.labels.shape[1]), np.float32)
        own[known] = self.labels[rows[known]].toarray()
        shares = (self.counts - own) / (np.float32(self.size) - (rows[:, None] >= 0)).clip(min=1)
        estimate = self._completed(self._by_words.predict(similarity, rows), shares)
        by_meaning = shares
        if self._meaning:
            cosines = self._meaning.directions(corpus) @ self._directions.T
            by_meaning = self._completed(self._by_meaning.predict(cosines, rows), shares)
        similarity[known, rows[known]] = 0
        vote = (_voters(similarity) @ self._targets).toarray()
        return Estimates(estimate, by_meaning, self._completed(vote, shares), own)

    def _completed(self, fitted: Floats, shares: Floats) -> Floats:
        """What the fitted constant lacks of 1 goes to the classes' shares.

        So a text that is like no example gets those, and not a low estimate for every class.
        """
        estimate = (1 - fitted[:, -1:]) * shares
        estimate[:, self._used] += fitted[:, :-1]
        return estimate

    def _vectors(self, corpus: Corpus) -> sparse.csr_array:
        views = zip(self._tfidfs, _views(corpus), _VIEW_WEIGHTS, strict=True)
        blocks = [tfidf.vectors(view) * weight**0.5 for tfidf, view, weight in views]
        return sparse.hstack(blocks, format="csr")


class Ridge:
    """The 1 that is added to each similarity stands for an intercept."""

    def __init__(self, kernel: Floats, targets: sparse.csr_array, penalty: float) -> None:
        """This overwrites `kernel`."""
        from sklearn.kernel_ridge import KernelRidge  # a kept fit does without

        # With each example as its own target, the coefficients of any class are sums of columns.
        dual = np.eye(len(kernel), dtype=np.float32)
        if len(kernel):
            kernel += 1
            dual = KernelRidge(penalty, kernel="precomputed").fit(kernel, dual).dual_coef_
        self._targets = targets
        self._coefficients, self._leverage = dual @ targets, dual.diagonal().copy()

    def predict(self, similarity: Floats, rows: Indices) -> Floats:
        """An example gets what it would have got had it been left out."""
        fitted: Floats = (similarity + 1) @ self._coefficients
        own = rows[rows >= 0]
        errors = self._coefficients[own] / self._leverage[own, None]
        fitted[rows >= 0] = self._targets[own].toarray() - errors
        return fitted


def _voters(similarity: Floats) -> sparse.csr_array:
    """The weights of each text's nearest examples. They add up to 1 unless none is near."""
    nearest = largest(similarity, _NEIGHBOURS)
    weights = picked(similarity, nearest) ** 3
    weights /= weights.sum(axis=1, keepdims=True) + 1e-6
    starts = np.arange(len(nearest) + 1) * nearest.shape[1]
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), similarity.shape)


def _views(corpus: Corpus) -> list[Terms]:
    """Stems and pairs of stems, in which the title counts twice, and the title alone."""
    whole = [corpus.by_text(terms, title=2) for terms in (corpus.stems(), corpus.bigrams())]
    return [*whole, corpus.by_text(corpus.stems_and_bigrams(), body=0)]
