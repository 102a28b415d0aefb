"""What a run was given, for finding the papers behind its counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dileo.analysis.insights.paper_sets import Catalogue, Mask, PaperSet, Rows
from dileo.analysis.runs.matrix import Matrix
from dileo.model.notebook import short_repr
from dileo.review.codings.table import CodingTable
from dileo_ontology import Ontology


@dataclass(frozen=True)
class RunInput:
    ontology: Ontology
    table: CodingTable
    matrix: Matrix
    catalogue: Catalogue
    uncoded: set[str]
    excluded: set[str]

    __repr__ = short_repr

    @cached_property
    def mined(self) -> PaperSet:
        return self.catalogue.of(self.matrix.papers)

    def having(self, steps: tuple[str, ...]) -> PaperSet:
        """The mined papers with a feature, which is given by its names, or with one below it."""
        if (column := self._columns.get(steps)) is None:
            return self.catalogue.nobody
        below = [n for n, ancestors in enumerate(self.matrix.ancestors) if column in ancestors]
        return self._named(self.matrix.cells[:, [column, *below]].any(axis=1))

    def answering(self, steps: tuple[str, ...]) -> Iterator[PaperSet]:
        """Who may count as having answered a feature's question, each set within the last.

        The miner decides which: a paper with no class of a facet may have said no, or nothing.
        """
        matrix = self.matrix
        yield self.mined
        if (column := self._columns.get(steps)) is None:
            return
        if matrix.missing is not None:
            yield self._named(matrix.missing[:, column] == 0)
        facet = [n for n, own in enumerate(matrix.facets) if own == matrix.facets[column]]
        yield self._named(matrix.cells[:, facet].any(axis=1))

    @cached_property
    def _columns(self) -> dict[tuple[str, ...], int]:
        features = enumerate(self.matrix.features)
        return {tuple(map(self.ontology.name, steps)): column for column, steps in features}

    @cached_property
    def _rows(self) -> Rows:
        return self.catalogue.rows(self.matrix.papers)

    def _named(self, chosen: Mask | np.bool_) -> PaperSet:
        return self.catalogue.among(self._rows[chosen])
