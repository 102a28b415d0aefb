"""Sets of paper ids that are intersected and counted as arrays."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dileo.model.records import Paper

Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_SPARSE = 32  # a set of under one paper in so many is held as rows, and a larger one as a mask


class Catalogue:
    """Gives each paper of a study a row: the newest first, then by id."""

    def __init__(self, by_year: Mapping[int | None, list[str]]) -> None:
        """Each year's ids are sorted."""
        years = sorted(by_year, key=lambda year: -(year or 0))
        self.ids = list(chain.from_iterable(map(by_year.__getitem__, years)))
        self.row = dict(zip(self.ids, range(len(self.ids)), strict=True))
        ends = np.cumsum([0, *(len(by_year[year]) for year in years)]).tolist()
        self.years = {year: slice(*ends[n : n + 2]) for n, year in enumerate(years) if year}
        self.nobody = self.at(np.zeros(0, int))

    def rows(self, ids: Collection[str]) -> Rows:
        """-1 for an id that is no paper's."""
        return np.fromiter(map(self.row.get, ids, repeat(-1)), np.int32, len(ids))

    def at(self, rows: Rows) -> PaperSet:
        """The rows are sorted, and distinct."""
        return PaperSet(self, rows, None, len(rows))

    def where(self, mask: Mask) -> PaperSet:
        if (size := int(np.count_nonzero(mask))) * _SPARSE < len(mask):
            return self.at(np.flatnonzero(mask))
        return PaperSet(self, None, mask, size)

    def of(self, papers: Collection[str]) -> PaperSet:
        """Those that are papers of the study."""
        if isinstance(papers, PaperSet) and papers.catalogue is self:
            return papers
        return self.among(self.rows(papers))

    def among(self, rows: Rows) -> PaperSet:
        """The rows are in any order, and -1 is passed over."""
        mask = np.zeros(len(self.ids) + 1, bool)
        mask[rows] = True
        return self.where(mask[:-1])

    def published(self, year: int | None) -> PaperSet:
        """In this year, or with None in any."""
        mask = np.zeros(len(self.ids), bool)
        for each, rows in self.years.items():
            mask[rows] = year in (None, each)
        return self.where(mask)

    def union(self, sets: Iterable[Collection[str]]) -> PaperSet:
        mask = np.zeros(len(self.ids), bool)
        others: list[str] = []
        for papers in sets:
            if isinstance(papers, PaperSet) and papers.catalogue is self:
                papers.mark(mask)
            else:
                others += papers
        return self.where(self.of(others).mark(mask) if others else mask)


class PaperSet(Set[str]):
    """It never changes, and goes through its papers in the catalogue's order."""

    def __init__(
        self, catalogue: Catalogue, rows: Rows | None, mask: Mask | None, size: int
    ) -> None:
        self.catalogue, self._rows, self._mask, self._size = catalogue, rows, mask, size

    @property
    def rows(self) -> Rows:
        return np.flatnonzero(self.mask) if self._rows is None else self._rows

    @property
    def mask(self) -> Mask:
        if self._mask is not None:
            return self._mask
        mask = self.mark(np.zeros(len(self.catalogue.ids), bool))
        if self._size * _SPARSE >= len(mask):
            self._mask = mask
        return mask

    def mark(self, mask: Mask) -> Mask:
        if self._mask is None:
            mask[self._rows] = True
        else:
            mask |= self._mask
        return mask

    def newest(self, count: int | None = None) -> list[str]:
        return list(map(self.catalogue.ids.__getitem__, self.rows[:count].tolist()))

    def by_year(self) -> dict[int, int]:
        """How many are of each of the catalogue's years."""
        mask = self.mask
        return {year: int(np.count_nonzero(mask[at])) for year, at in self.catalogue.years.items()}

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self.newest())

    def __contains__(self, paper: object) -> bool:
        row = self.catalogue.row.get(paper) if isinstance(paper, str) else None
        if row is None or not self._size:
            return False
        if self._mask is not None:
            return bool(self._mask[row])
        return bool(self.rows[self.rows.searchsorted(row) % self._size] == row)

    def __and__(self, other: Set[Any]) -> PaperSet:
        small, large = sorted((self, self.catalogue.of(other)), key=len)
        return small._among(large.mask) if small else small

    __rand__ = __and__

    def __sub__(self, other: Set[Any]) -> PaperSet:
        return self._among(~self.catalogue.of(other).mask) if self and other else self

    def intersection(self, *others: Iterable[str]) -> set[str]:
        return set(self).intersection(*others)

    def union(self, *others: Iterable[str]) -> set[str]:
        return set(self).union(*others)

    def difference(self, *others: Iterable[str]) -> set[str]:
        return set(self).difference(*others)

    def _among(self, mask: Mask) -> PaperSet:
        if self._mask is None:
            return self.catalogue.at(self.rows[mask[self.rows]])
        return self.catalogue.where(self._mask & mask)

    @classmethod
    def _from_iterable(cls, papers: Iterable[str]) -> set[str]:  # type: ignore[override]
        return set(papers)

    def __repr__(self) -> str:
        return repr(set(self))

    def __reduce__(self) -> tuple[type[set[str]], tuple[list[str]]]:
        return set, (list(self),)


class CitedPapers(Mapping[str, Paper]):
    """The records of some papers, read only when one is asked for."""

    def __init__(self, ids: PaperSet, read: Callable[[], Mapping[str, Paper]]) -> None:
        self.ids, self._read = ids, read

    @cached_property
    def _papers(self) -> Mapping[str, Paper]:
        return self._read()

    def __getitem__(self, id: str) -> Paper:
        if id not in self.ids:
            raise KeyError(id)
        return self._papers.get(id) or Paper(id)  # it may have been removed since

    def __contains__(self, id: object) -> bool:
        return id in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.ids))

    def __len__(self) -> int:
        return len(self.ids)
