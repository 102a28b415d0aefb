"""Finding the cells that share a problem, and naming them in one warning."""

from collections.abc import Callable, Sequence
from itertools import groupby

from dileo.model.errors import Problem
from dileo.readers.tables import Table

_PLACES_LISTED = 8


def rows_with(table: Table, column: int, test: Callable[[str], object]) -> list[int]:
    cells = table.column(column)
    wanted = set(filter(test, set(cells)))
    return [row for row, cell in enumerate(cells) if cell in wanted] if wanted else []


def warning_at(table: Table, rows: Sequence[int], column: int, message: str) -> list[Problem]:
    return [Problem(places(table, rows, column), message, "warning")] if rows else []


def places(table: Table, rows: Sequence[int], column: int) -> str:
    """The cells of one column that share a problem, with runs written as ranges."""
    if len(rows) == 1:
        return table.where(rows[0], column)
    runs = [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda p: p[1] - p[0])]
    ranges = [
        ":".join(dict.fromkeys((table.cell(run[0], column), table.cell(run[-1], column))))
        for run in runs[:_PLACES_LISTED]
    ]
    more = sum(map(len, runs[_PLACES_LISTED:]))
    return f"{table.name}, cells {', '.join(ranges)}" + (f" and {more} more" if more else "")
