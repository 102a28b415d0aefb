"""The papers to mine: what was asserted of them, and what the class hierarchy adds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dileo_mining.errors import MiningError
from dileo_mining.patterns.result import Binary, Integers

Link = tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    descendants: dict[int, Integers]  # for each column that has any

    @classmethod
    def of(cls, ancestors: Sequence[Iterable[int]]) -> Self:
        parents = [set(map(int, columns)) for columns in ancestors]
        above = [_reached(column, parents) for column in range(len(parents))]
        below: dict[int, list[int]] = {}
        for column, found in enumerate(above):
            for ancestor in found:
                # Of equivalent columns, which imply each other, the first counts as the child.
                if column not in above[ancestor] or column < ancestor:
                    below.setdefault(ancestor, []).append(column)
        return cls({parent: np.array(columns) for parent, columns in below.items()})

    def implied(self, X: NDArray[np.generic]) -> NDArray[np.bool_]:
        """Where a row has some descendant of the column."""
        implied = np.zeros(X.shape, bool)
        for parent, columns in self.descendants.items():
            implied[:, parent] = X[:, columns].any(axis=1)
        return implied

    def related(self, width: int) -> Binary:
        """Whether one of two columns implies the other; empty if there is no hierarchy."""
        related = np.zeros((width, width) if self.descendants else (0, 0), np.uint8)
        for parent, columns in self.descendants.items():
            related[parent, columns] = related[columns, parent] = 1
        return related


@dataclass(frozen=True, eq=False)
class Corpus:
    asserted: Binary  # the most specific features only
    facets: Integers
    hierarchy: Hierarchy
    links: Sequence[Link] | None = None

    @cached_property
    def features(self) -> Binary:
        """The asserted features with all that they imply."""
        return self.asserted | self.hierarchy.implied(self.asserted)

    def sample(self, size: int, random: np.random.Generator) -> Self:
        if len(self.asserted) <= size:
            return self
        return replace(self, asserted=self.asserted[random.choice(len(self.asserted), size, False)])


def _reached(column: int, parents: list[set[int]]) -> set[int]:
    found: set[int] = set()
    waiting = set(parents[column])
    while waiting:
        ancestor = waiting.pop()
        if not 0 <= ancestor < len(parents):
            raise MiningError(f"Column {column} has the ancestor {ancestor}, which is no column.")
        found.add(ancestor)
        waiting |= parents[ancestor] - found
    return found
