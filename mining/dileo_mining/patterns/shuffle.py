"""Shuffles that keep each class's frequency, and each paper's number of classes in each facet."""

from typing import NamedTuple, Self

import numpy as np

from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.kernels.curveball import curveball
from dileo_mining.patterns.kernels.layouts import Columns, Trade
from dileo_mining.patterns.result import Binary, Integers

ROUNDS = 10  # trades that a paper takes part in, on average, in each facet


class Curveball(NamedTuple):
    """The asserted classes, in hands: a hand is one paper's classes in one facet."""

    papers: Integers
    columns: Columns
    starts: Integers  # of each hand
    bounds: Integers  # the first hand of each facet
    related: Binary
    shape: tuple[int, ...]

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        shape = corpus.asserted.shape
        papers, columns = np.nonzero(corpus.asserted)
        hands = corpus.facets[columns] * shape[0] + papers
        order = np.argsort(hands, kind="stable")
        hands, starts = np.unique(hands[order], return_index=True)
        _, bounds = np.unique(hands // shape[0], return_index=True)
        return cls(
            papers[order],
            columns[order].astype(np.uint32),
            np.append(starts, len(papers)),
            np.append(bounds, len(hands)),
            corpus.hierarchy.related(shape[1]),
            shape,
        )

    def shuffled(self, random: np.random.Generator) -> Self:
        columns, width = self.columns.copy(), self.shape[1]
        work = Trade(
            np.zeros(width, np.uint8),
            np.empty(width + 1, np.int64),
            np.empty(width, np.uint32),
            random.integers(2**64, size=1, dtype=np.uint64),
        )
        curveball(self.starts, columns, self.bounds, self.related, ROUNDS, work)
        return self._replace(columns=columns)

    def sample(self, random: np.random.Generator) -> Binary:
        """The matrix of one more shuffle."""
        X = np.zeros(self.shape, np.uint8)
        X[self.papers, self.shuffled(random).columns] = 1
        return X
