"""A matrix as k-means reads it: its distinct rows, sparse, each weighted by its copies."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dileo_mining.patterns.kernels.layouts import Rows
from dileo_mining.patterns.result import Binary, Floats, Integers, Weighting


class Vectors(NamedTuple):
    """The distinct rows in full precision, and the row of each paper."""

    lengths: Integers
    columns: Integers
    values: Floats
    width: int
    row_of: Integers

    @property
    def distinct(self) -> int:
        return len(self.lengths)

    @classmethod
    def of_entries(
        cls, papers: Integers, columns: Integers, values: Floats, shape: tuple[int, ...]
    ) -> Self:
        """Merge equal rows. The non-zero entries must come row by row.

        Rows are sorted by length, which lets the processor predict the kernel's loops, and then by
        a hash of their content, so the order of the papers does not matter.
        """
        lengths = np.bincount(papers, minlength=shape[0])
        ends = np.cumsum(lengths)
        hashes = np.zeros(len(values) + 1, np.uint64)
        np.cumsum(_mix(_mix(values.view(np.uint64)) + columns.view(np.uint64)), out=hashes[1:])
        keys, row_of = np.unique(hashes[ends] - hashes[ends - lengths], return_inverse=True)
        example = np.empty(len(keys), np.int64)
        example[row_of] = np.arange(shape[0])
        order = np.argsort(lengths[example], kind="stable")
        lengths, ends = lengths[example[order]], ends[example[order]]
        entries = _ranges(ends, lengths)
        return cls(lengths, columns[entries], values[entries], shape[1], np.argsort(order)[row_of])

    @classmethod
    def of_features(cls, X: Binary, weighting: Weighting = "binary") -> Self:
        papers, columns = np.divmod(np.flatnonzero(X.view(bool)), X.shape[1])
        binary = cls.of_entries(papers, columns, np.ones(len(papers)), X.shape)
        if weighting == "binary":
            return binary
        idf = np.log(len(X) / (1.0 + X.sum(axis=0)))
        values = idf[binary.columns] / np.repeat(binary.lengths, binary.lengths)
        return binary._replace(values=values)

    def rows(self, copies: Integers | None = None) -> Rows:
        """The rows for the kernel; `copies` reweights them, and leaves out those with none."""
        lengths, columns = self.lengths, self.columns
        values = (self.values / (np.abs(self.values).max(initial=0) or 1)).astype(np.float32)
        if copies is None:
            copies = np.bincount(self.row_of)
        else:
            entries = np.repeat(copies > 0, lengths)
            columns, values = columns[entries], values[entries]
            lengths, copies = lengths[copies > 0], copies[copies > 0]
        numbers = np.arange(len(lengths))
        norms = np.bincount(np.repeat(numbers, lengths), values * values, len(lengths))
        return Rows(
            np.append(0, np.cumsum(lengths)).astype(np.uint64),
            columns.astype(np.uint32),
            values,
            copies.astype(np.float32),
            norms.astype(np.float32),
            np.repeat(numbers, copies),
            float((norms * copies).sum()),
            self.width,
        )

    def cost(self, labels: Integers) -> float:
        """The k-means cost of a grouping of the papers."""
        sizes = np.bincount(labels)
        pairs, copies = np.unique(self.row_of * len(sizes) + labels, return_counts=True)
        rows, clusters = np.divmod(pairs, len(sizes))
        lengths = self.lengths[rows]
        entries = _ranges(np.cumsum(self.lengths)[rows], lengths)
        values = self.values[entries]
        weighted = values * np.repeat(copies, lengths)
        cells = np.repeat(clusters * self.width, lengths) + self.columns[entries]
        sums = np.bincount(cells, weighted, len(sizes) * self.width).reshape(len(sizes), -1)
        return max(float((weighted * values).sum() - (sums**2 / sizes[:, None]).sum()), 0.0)


def _ranges(ends: Integers, lengths: Integers) -> Integers:
    """The ranges of these lengths that stop at these ends, one after another."""
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's scrambler. Among 100,000 rows, two hashes collide once in 3 billion times."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> 31
    return bits
