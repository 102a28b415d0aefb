"""Two facets or fields as a cross-table."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from dileo.analysis.description.counts import Count, Distribution
from dileo.model.errors import LimitError

MOST_CELLS = 250_000
LEGIBLE_ROWS, LEGIBLE_COLUMNS = 24, 12


@dataclass(frozen=True)
class CrossTable:
    """`cells[r][c]` holds the papers with the row's class or value and the column's."""

    row_axis: Distribution
    column_axis: Distribution
    rows: Sequence[Count] = field(repr=False)
    columns: Sequence[Count] = field(repr=False)
    cells: Sequence[Sequence[Set[str]]] = field(repr=False)
    grouped: bool  # whether some paper has both of a pair only in different groups

    @property
    def title(self) -> str:
        return f"{self.row_axis.title} by {self.column_axis.title}"

    def commonest(self, most_rows: int, most_columns: int) -> "CrossTable":
        """The same table, of the commonest rows and columns."""
        rows, columns = self.row_axis.commonest(most_rows), self.column_axis.commonest(most_columns)
        down = {count.name: at for at, count in enumerate(self.rows)}
        across = {count.name: at for at, count in enumerate(self.columns)}
        cells = [[self.cells[down[r.name]][across[c.name]] for c in columns] for r in rows]
        return CrossTable(self.row_axis, self.column_axis, rows, columns, cells, self.grouped)


def cross_table(row_axis: Distribution, column_axis: Distribution) -> CrossTable:
    """Of the classes and values in use. In a paper with groups, two meet only inside one group."""
    rows, columns = row_axis.used, column_axis.used
    if len(rows) * len(columns) > MOST_CELLS:
        raise LimitError(
            f"{row_axis.label} by {column_axis.label} would have {len(rows):,} rows and "
            f"{len(columns):,} columns; the limit is {MOST_CELLS:,} cells"
        )
    apart: set[str] = set()
    as_set = row_axis.answered.catalogue.of
    rows, columns = (
        [replace(c, papers=as_set(c.papers)) for c in each] for each in (rows, columns)
    )

    def cell(row: Count, column: Count) -> Set[str]:
        confined = row.groups.keys() & column.groups.keys()
        separate = {p for p in confined if row.groups[p].isdisjoint(column.groups[p])}
        apart.update(separate)
        return (row.papers & column.papers) - separate

    cells = [[cell(row, column) for column in columns] for row in rows]
    return CrossTable(row_axis, column_axis, rows, columns, cells, bool(apart))


def most_varied(facets: Sequence[Distribution], legible: int) -> Distribution | None:
    """The facet that makes the best axis: evenly used classes, and no more than are `legible`."""

    def merit(facet: Distribution) -> tuple[bool, float]:
        sizes = [len(count) for count in facet.used if not count.depth]
        shares = [size / sum(sizes) for size in sizes]
        entropy = -sum(share * math.log(share) for share in shares)
        fits = len(facet.used) <= legible
        return fits, entropy * len(facet.answered) if fits else -len(facet.used)

    return max((facet for facet in facets if facet.used[1:]), key=merit, default=None)
