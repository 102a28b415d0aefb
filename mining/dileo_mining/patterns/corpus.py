"""The papers to mine: what was asserted of them, and what the class hierarchy adds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dileo_mining.errors import MiningError
from dileo_mining.patterns import inputs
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


@dataclass(frozen=True, eq=False)
class Corpus:
    asserted: Binary  # the most specific features only
    facets: Integers
    hierarchy: Hierarchy
    missing: NDArray[np.bool_]  # papers × columns: where the paper gave no answer
    inferred: dict[int, Integers]  # for each column that follows from others, those others
    links: Sequence[Link] | None = None

    @cached_property
    def features(self) -> Binary:
        """The asserted features with all that they imply."""
        return self.asserted | self.hierarchy.implied(self.asserted)

    @cached_property
    def link_ends(self) -> Integers:
        """The two classes of each link, by number."""
        return inputs.codes(end for link in self.links or () for end in link[::2]).reshape(-1, 2)

    def take(self, papers: Integers) -> Self:
        return replace(self, asserted=self.asserted[papers], missing=self.missing[papers])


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
