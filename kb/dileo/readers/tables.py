"""A CSV file, TSV file or worksheet as a table of text, however it was saved."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from operator import itemgetter
from pathlib import Path
from typing import Self

from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.readers.grids import WORKBOOK_SUFFIXES, Grid, Row, read_grids
from dileo.readers.headers import column_key, find_header, usual_names

SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES)
# What R, pandas and databases write for an empty cell.
MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "NULL", "null"))
FORMULA_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_ROWS_SEARCHED_FOR_A_HEADER = 60
_ASIDE = re.compile(
    r"(?<![^\W\d_])(exclu|(read.?me|about|instructions?|notes|cover|legend|code.?book|definitions"
    r"|lists|summary)(?![^\W\d_]))"
    r"|^(duplicates|removed|rejected|discarded)( (papers|studies|records))?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    """Rows of trimmed text, each as long as the header. Empty rows and columns are left out.

    Methods take a row and a column by their index in `rows` and `header`.
    """

    path: Path
    header: Row  # "" over a column that has values and no name
    rows: list[Row]
    numbers: Sequence[int]  # each row's number, as a spreadsheet shows it
    letters: Row  # each column's letter
    groups: Row  # for each column, the heading above its name in a two-row header, or ""
    header_number: int = 1
    worksheet: str | None = None  # set when the workbook has several
    aside: bool = False  # a worksheet that is hidden, or named like a cover page or a list

    @cached_property
    def name(self) -> str:
        return f"{self.path.name} [{self.worksheet}]" if self.worksheet else self.path.name

    @cached_property
    def _keys(self) -> dict[str, int]:
        return {column_key(name): column for column, name in reversed([*enumerate(self.header)])}

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that is present, whatever its case and spacing."""
        return next((self._keys[key] for key in map(column_key, names) if key in self._keys), None)

    def require(self, name: str) -> int:
        column = self.find(name)
        if column is None:
            present = ", ".join(filter(None, self.header))
            raise DileoError(f"{self.name}: no column is named {name!r}; the columns are {present}")
        return column

    def column(self, column: int) -> list[str]:
        return list(map(itemgetter(column), self.rows))

    def only(self, rows: Iterable[int]) -> Self:
        kept = list(rows)
        numbers = [self.numbers[row] for row in kept]
        return replace(self, rows=[self.rows[row] for row in kept], numbers=numbers)

    def unread(self, column: int) -> Problem:
        message = f"the column {self.header[column]!r} is not read"
        return Problem(self.where_column(column), message, "warning")

    def refuse_failed_formulas(self, columns: Iterable[int]) -> None:
        """Keep "#REF!" from being read as an id, a class or a rating."""
        problems = [
            Problem(self.where(self.column(column).index(cell), column), f"a formula gives {cell}")
            for column in columns
            for cell in sorted(filter(FORMULA_ERROR.fullmatch, set(self.column(column))))
        ]
        if problems:
            raise InvalidDataError(problems)

    def where(self, row: int, column: int | None = None) -> str:
        """A place for a message: "codes.csv, row 7" or "codes.csv, row 7, cell C7"."""
        place = f"{self.name}, row {self.numbers[row]}"
        return place if column is None else f"{place}, cell {self.cell(row, column)}"

    def cell(self, row: int, column: int) -> str:
        return f"{self.letters[column]}{self.numbers[row]}"

    def where_column(self, column: int) -> str:
        return f"{self.name}, column {self.letters[column]}"


def read_table(path: Path, worksheet: str | None = None) -> Table:
    """Read a file's table: of a workbook, that worksheet or the first that holds records."""
    tables = read_tables(path)
    if worksheet is None or tables[0].worksheet is None:
        return tables[0]
    for table in tables:
        if str(table.worksheet).casefold().strip() == worksheet.casefold().strip():
            return table
    present = ", ".join(str(table.worksheet) for table in tables)
    raise DileoError(f"{path}: no worksheet is named {worksheet!r}; there are {present}")


def read_tables(path: Path) -> list[Table]:
    """Every table in a file; cover pages, lists and hidden worksheets come last."""
    grids = [grid for grid in read_grids(path) if any(map(any, grid.rows))]
    if not grids:
        raise DileoError(f"{path}: the file is empty")
    if len(grids) == 1:
        return [_table(path, grids[0])]
    tables = [
        replace(
            _table(path, grid),
            worksheet=grid.worksheet,
            aside=grid.hidden or bool(_ASIDE.search(str(grid.worksheet))),
        )
        for grid in grids
    ]
    return sorted(
        tables, key=lambda t: (len(t.header) < 2, t.aside, not t.rows, not usual_names(t.header))
    )


def python_list(cell: str) -> list[str] | None:
    """The items of "['a', 'b']", as pandas saves a list; None for any other cell."""
    if not cell.startswith("[") or _QUOTED.sub("", cell).strip("[, ]"):
        return None
    return [item[1:-1] for item in _QUOTED.findall(cell)]


def lacks_a_header(table: Table) -> bool:
    """Whether the first row is a record: it has an id, and values that recur below it."""
    recurring = [
        column
        for column, name in enumerate(table.header)
        if name and name in (cells := set(table.column(column))) and len(cells - {""}) > 1
    ]
    numbered = bool(re.search(r"\d", table.header[0]))
    return numbered and bool(recurring) and len(recurring) * 2 >= len(table.header) - 1


def _table(path: Path, grid: Grid) -> Table:
    width = max(map(len, grid.rows))
    filled = list(map(any, grid.rows))
    top = filled.index(True)
    head = [_padded(row, width) for row in grid.rows[top : top + _ROWS_SEARCHED_FOR_A_HEADER]]
    upper, lower = find_header(head)
    header, groups = _joined(head[upper] if upper is not None else ("",) * width, head[lower])
    header_number = top + lower + 1
    _fill_merged_cells(grid, header_number)
    # Pasted exports repeat their header.
    repeated = grid.rows[header_number - 1] if len(set(header)) > 2 or usual_names(header) else ()
    kept = [some and row != repeated for some, row in zip(filled, grid.rows, strict=True)]
    kept[:header_number] = [False] * header_number
    rows, numbers = list(compress(grid.rows, kept)), array("l", compress(count(1), kept))
    lengths = set(map(len, rows))
    width = max([*lengths, max(index for index, name in enumerate(header) if name) + 1])
    if lengths != {width}:
        rows = [_padded(row, width) for row in rows]
    used = [bool(header[i]) or any(map(itemgetter(i), rows)) for i in range(width)]
    if not all(used):
        rows = [tuple(compress(row, used)) for row in rows]
    return Table(
        path,
        tuple(compress(header, used)),
        rows,
        numbers,
        tuple(map(_letter, compress(range(width), used))),
        tuple(compress(groups, used)),
        header_number,
    )


def _padded(row: Row, width: int) -> Row:
    return row + ("",) * (width - len(row))


def _joined(upper: Row, lower: Row) -> tuple[Row, Row]:
    """The name of each column, and the heading that stretches over it."""
    names, groups, group = [], [], ""
    for above, below in zip(upper, lower, strict=True):
        if below in ("", above):
            group = ""
        elif above:
            group = above
        names.append(" ".join((below or above).split()))
        groups.append(" ".join(group.split()))
    return tuple(names), tuple(groups)


def _fill_merged_cells(grid: Grid, first_row: int) -> None:
    """A cell merged over several rows holds its value in each of them."""
    rows = grid.rows
    for (top, left), (bottom, _) in grid.merged:
        if first_row <= top < len(rows) and left < len(rows[top]) and rows[top][left]:
            for index in range(top + 1, min(bottom + 1, len(rows))):
                row = _padded(rows[index], left + 1)
                if row[left] == rows[top][left]:  # ranges that overlap are filled once
                    break
                rows[index] = (*row[:left], rows[top][left], *row[left + 1 :])


def _letter(index: int) -> str:
    above, last = divmod(index, 26)
    return (_letter(above - 1) if above else "") + chr(ord("A") + last)
