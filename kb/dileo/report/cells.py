"""A table, and how its cells read in print. A CSV file keeps their full precision."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float | None


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Share(float):
    """Printed as a percentage."""


class Measure(float):
    """Of any size, so printed with significant digits and not with two decimals."""


def printed(cell: Cell) -> str:
    if isinstance(cell, Share):
        return f"{cell:.1%}"
    if isinstance(cell, Measure):
        return f"{cell:,.0f}" if 10_000 <= abs(cell) < 1e15 else f"{cell:.4g}"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else str(cell)
