"""Bringing a table into the usual shape: a row per paper, and no rows of totals."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

from dileo.errors import Problem
from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cells import NUMBER

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totaal|sum|summe|suma|gesamt|count|n|%|percent(age)?|mean|average)"
    r"( \(.*\)| of \w+| papers| studies)?:?",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\[?\d+\]?|(p|s|ps|sp|paper|study|ref)[ ._-]?\d+|.*\D(19|20)\d\d\D*", re.I)
_ROWS_AT_THE_FOOT = 10


@dataclass(frozen=True)
class _Transposed(Table):
    """A row here is a column of the sheet, and messages name it so."""

    sheet_letters: tuple[str, ...] = ()

    def cell(self, row: int, column: int) -> str:
        return f"{self.sheet_letters[self.numbers[row]]}{self.letters[column]}"

    def where(self, row: int, column: int | None = None) -> str:
        if column is None:
            return f"{self.name}, column {self.sheet_letters[self.numbers[row]]}"
        return f"{self.name}, row {self.letters[column]}, cell {self.cell(row, column)}"

    def where_column(self, column: int) -> str:
        return f"{self.name}, row {self.letters[column]}"


def has_a_column_per_paper(table: Table) -> bool:
    cited = sum(bool(_CITATION.fullmatch(name)) for name in table.header)
    if cited < 4 or cited < len(table.header) - 3 or _CITATION.fullmatch(table.header[0]):
        return False
    if headings.role(table.header[0]) in ("title", "authors"):
        return False
    return sum(bool(re.search(r"\d\D?$", row[0])) for row in table.rows) * 2 < len(table.rows)


def transposed(table: Table) -> Table:
    """Turn a table about. Of two columns before the papers, the first holds the facets."""
    grouped = len(table.header) > 2 and (
        not _CITATION.fullmatch(table.header[1]) and bool(_CITATION.fullmatch(table.header[2]))
    )
    names = table.column(int(grouped))
    if grouped:
        above = table.column(0)
    else:  # a name with nothing beside it heads the rows below
        above = [row[0] if not any(row[1:]) else "" for row in table.rows]
    groups = accumulate(above, lambda earlier, name: name or earlier)
    columns = range(int(grouped) + 1, len(table.header))
    return _Transposed(
        table.path,
        ("Paper", *names),
        [(table.header[column], *table.column(column)) for column in columns],
        columns,
        tuple(map(str, (table.header_number, *table.numbers))),
        ("", *groups),
        worksheet=table.worksheet,
        sheet_letters=table.letters,
    )


def without_totals(table: Table) -> tuple[Table, list[Problem]]:
    foot = len(table.rows) - _ROWS_AT_THE_FOOT
    labels = {cell for cell in set(table.column(0)) if _TOTAL.fullmatch(cell)}
    totals = {
        index
        for index, row in enumerate(table.rows)
        if (index >= foot or row[0] in labels) and _is_total(row)
    }
    if not totals:
        return table, []
    kept = [index for index in range(len(table.rows)) if index not in totals]
    rest = replace(
        table, rows=[table.rows[i] for i in kept], numbers=[table.numbers[i] for i in kept]
    )
    message = "these look like totals, and are left out"
    return rest, [Problem(table.where(index), message, "warning") for index in sorted(totals)]


def _is_total(row: tuple[str, ...]) -> bool:
    first, *rest = [cell for cell in row if cell] or [""]
    if not all(map(NUMBER.fullmatch, rest)):
        return False
    if _TOTAL.fullmatch(first):
        return bool(rest) or len(first) > 2
    unlabelled = not row[0] and bool(NUMBER.fullmatch(first)) and len(rest) > 1
    return unlabelled and len({first, *rest} - {"0", "1"}) > 1
