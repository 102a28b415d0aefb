"""Shuffles that keep each class's frequency, and each paper's number of classes in each facet."""

from typing import NamedTuple, Self

import numpy as np

from dileo_mining.patterns.result import Binary, Integers
from dileo_mining.patterns.variables import Mask

# Trades that each class takes part in. With fewer, a common class may meet only rare ones, which
# hardly move it; the shuffles then keep its associations, and the test misses them.
ROUNDS = 10
FEWEST = 3  # classes among which trades can undo an association


class Curveball(NamedTuple):
    """Two classes of a block pool the papers that they do not share, and deal them anew."""

    cells: Binary  # copies × lines × papers; a line is a column, and a column may have several
    known: Mask  # lines × papers
    blocks: Integers  # of each line, ascending
    lines: Integers  # of each column

    @classmethod
    def of(cls, X: Binary, known: Mask, blocks: Integers, marks: Mask) -> Self:
        """Only `marks` move. Those of a small block trade with copies of all the other marks."""
        small = marks & (np.bincount(blocks[marks], minlength=blocks.max() + 1)[blocks] < FEWEST)
        blocks = np.where(marks, np.where(small, -1, blocks), -2 - np.arange(len(blocks)))
        copied = np.flatnonzero(marks & ~small & small.any())
        columns, blocks = np.r_[np.arange(len(marks)), copied], np.r_[blocks, [-1] * len(copied)]
        order = np.argsort(blocks, kind="stable")
        columns, lines = columns[order], np.argsort(order)[: len(marks)]
        return cls(X.T[None, columns], known.T[columns], blocks[order].astype(np.int64), lines)

    def shuffled(self, random: np.random.Generator, copies: int = 1) -> Self:
        cells = np.repeat(self.cells, copies, axis=0)
        copies, count, papers = cells.shape
        flat = cells.reshape(-1, papers)
        place = np.arange(count) - np.searchsorted(self.blocks, self.blocks)
        pairs = np.flatnonzero((place[:-1] % 2 == 0) & (self.blocks[:-1] == self.blocks[1:]))
        offsets = count * np.arange(copies)[:, None]
        for _ in range(ROUNDS):
            order = np.argsort(self.blocks + random.random((copies, count)), axis=1)
            a, b = ((order[:, pairs + side] + offsets).ravel() for side in (0, 1))
            first, second = flat[a], flat[b]
            unshared = first != second
            if not self.known.all():
                unshared &= self.known[a % count] & self.known[b % count]
            places = np.flatnonzero(unshared)
            # Sorting by trade and a random number, with the cell in the last bit, deals each anew.
            keys = (places // papers << 32) + (random.integers(2**31, size=len(places)) << 1)
            dealt = np.sort(keys + first.ravel()[places]) & 1
            first.ravel()[places], second.ravel()[places] = dealt, 1 - dealt
            flat[a], flat[b] = first, second
        return self._replace(cells=cells)

    def sample(self, random: np.random.Generator, copies: int) -> Binary:
        """Copies × columns × papers."""
        return self.shuffled(random, copies).cells[:, self.lines]
