"""Recognising "If so, was it validated?", whose empty cells are no noes."""

from collections import Counter

from dileo.readers.tables import Table
from dileo.sheets.cells import mark
from dileo.sheets.proposal.column import Column

_FEWEST = 8  # rows that were asked, and rows that were not
_MOST_ANSWERS = 8  # of the question before
_SLIPS = 0.02


def follow_ups(table: Table, columns: list[Column]) -> list[Column]:
    """The lone columns of yes and no that are filled in just after certain answers in another.

    Several with the same rows are the marks of one question, whose gate the miner finds.
    """
    asked = {
        column.index: tuple(cell in column.cells for cell in table.column(column.index))
        for column in columns
        if _FEWEST <= column.cells.total() <= len(table.rows) - _FEWEST
        and column.is_marks
        and {True, False} <= set(map(mark, column.cells))
    }
    alike = Counter(asked.values())
    gates = [column for column in columns if 0 < len(column.cells) <= _MOST_ANSWERS]
    return [
        column
        for column in columns
        if alike[rows := asked.get(column.index, ())] == 1
        and any(_decides(table, gate, rows) for gate in gates if gate is not column)
    ]


def _decides(table: Table, gate: Column, asked: tuple[bool, ...]) -> bool:
    counts = Counter(zip(table.column(gate.index), asked, strict=True))
    slips = sum(min(counts[cell, True], counts[cell, False]) for cell in {c for c, _ in counts})
    # Rows that are empty in both columns may just not be coded yet.
    skipped = sum(counts[cell, False] for cell in gate.cells if not counts[cell, True] > slips)
    return slips <= _SLIPS * len(asked) and skipped >= _FEWEST
