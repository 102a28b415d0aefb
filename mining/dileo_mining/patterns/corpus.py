"""The papers to mine: what was asserted of them, and what the class hierarchy adds."""

from collections.abc import Hashable, Iterable, Sequence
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
    rules: Sequence[tuple[int, int]] = ()  # pairs of columns that exclude one another by design

    @cached_property
    def features(self) -> Binary:
        """The asserted features with all that they imply."""
        return self.asserted | self.hierarchy.implied(self.asserted)

    @cached_property
    def link_ends(self) -> Integers:
        """The two classes of each link, by number."""
        return inputs.codes(end for link in self.links or () for end in link[::2]).reshape(-1, 2)

    @cached_property
    def link_kinds(self) -> Integers:
        properties = (link[1] for link in self.links or ())
        return inputs.codes(zip(self.facets.tolist(), properties, strict=True))

    @cached_property
    def ends(self) -> "Corpus":
        """The same papers, by the classes that they link.

        Classes that can stand at the same end of the same kind of link form a facet. A class shows
        only beside one to link it to, so a paper that links none of a facet says nothing of it.
        """
        X = np.zeros((len(self.asserted), self.link_ends.max() + 1), np.uint8)
        facets, missing = np.arange(X.shape[1]), np.ones(X.shape, bool)
        first_at: dict[Hashable, int] = {}
        for (column, side), end in np.ndenumerate(self.link_ends):
            X[:, end] |= self.asserted[:, column]
            missing[:, end] &= self.missing[:, column]
            first = first_at.setdefault((int(self.link_kinds[column]), side), int(end))
            facets[facets == facets[end]] = facets[first]
        facets = inputs.codes(facets.tolist())
        for facet in range(facets.max() + 1):
            missing[:, facets == facet] |= ~X[:, facets == facet].any(axis=1, keepdims=True)
        return Corpus(X, facets, Hierarchy({}), missing, {})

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
