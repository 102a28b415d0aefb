"""Bringing a table into the usual shape: a row per paper, and no other rows."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import fmean

from dileo.model.errors import Problem
from dileo.readers.headers import QUALTRICS
from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cell_ranges import rows_with
from dileo.sheets.cells import NUMBER, carried_down
from dileo.sheets.ontology_matching import Matcher

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totaal|sum|summe|suma|gesamt|count|n|%|percent(age)?|mean|average)"
    r"( \(.*\)| of \w+| papers| studies)?:?",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\[?\d+\]?|(p|s|ps|sp|paper|study|ref)[ ._-]?\d+|.*\D(19|20)\d\d\D*", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_DITTO = frozenset(('"', "''", "〃", "”", "„", "ditto", "Ditto", "idem", "same as above"))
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


def has_a_column_per_paper(table: Table, matcher: Matcher | None) -> bool | None:
    """None if either the headings or the first column could be the papers."""
    corner, first = table.header[0], table.column(0)
    cited = [name for name in table.header if _CITATION.fullmatch(name)]
    if len(cited) < max(4, len(table.header) - 3) or corner in cited:
        return False
    if headings.role(corner) in ("title", "authors") or all(map(_YEAR.fullmatch, cited)):
        return False
    if sum(bool(re.search(r"\d\D?$", cell)) for cell in first) * 2 >= len(first):
        return False
    if matcher and any(map(matcher.knows, (*cited, *first))):
        return sum(map(matcher.knows, first)) > sum(map(matcher.knows, cited))
    if headings.role(corner) != "id" or any(map(headings.role, first)):
        return True
    if any(map(_YEAR.search, cited)):
        return True
    # A facet's values keep to its own row or column.
    cells = [row[1:] for row in table.rows]
    in_rows, in_columns = (
        fmean(len(set(line) - {""}) for line in lines)
        for lines in (cells, zip(*cells, strict=True))
    )
    distinct = len({cell for row in cells for cell in row} - {""})
    return None if distinct < 4 else in_rows / len(cells[0]) < in_columns / len(cells)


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
    groups = carried_down(above)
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


def paper_list_column(table: Table) -> int | None:
    """The column that lists papers, in a table that has a row for each class."""
    column = table.find("papers", "studies", "primary studies", "references", "refs", "articles")
    if (
        column is None
        or column == 0
        or headings.role(table.header[0]) in ("id", "title", "authors")
    ):
        return None
    lists = [_papers(cell) for cell in table.column(column)]
    papers = [paper for papers in lists for paper in papers]
    cited = sum(bool(_CITATION.fullmatch(paper)) for paper in papers)
    return column if cited >= 0.8 * len(papers) and len(papers) >= 2 * len(lists) > 0 else None


def with_a_paper_a_row(table: Table, column: int) -> Table:
    """Repeat each row for every paper in its list."""
    rows = [
        ((*row[:column], paper, *row[column + 1 :]), number)
        for row, number in zip(table.rows, table.numbers, strict=True)
        for paper in _papers(row[column]) or [""]
    ]
    return replace(table, rows=[row for row, _ in rows], numbers=[number for _, number in rows])


def _papers(cell: str) -> list[str]:
    """The papers in "S1, S4-S6", "[1][4]" or "Lee, 2004; Kim, 2010"."""
    papers = []
    for paper in map(str.strip, re.split(r"[;\n\[\]]|,(?! ?(?:19|20)\d\d)", cell)):
        run = re.fullmatch(r"(\D*)(\d{1,3}) ?[-–] ?\1(\d{1,3})", paper)
        if run and int(run[2]) < int(run[3]):
            papers += [f"{run[1]}{n:0{len(run[2])}}" for n in range(int(run[2]), int(run[3]) + 1)]
        elif paper:
            papers.append(paper)
    return list(dict.fromkeys(papers))


def filled_down(table: Table) -> Table:
    """Spell out ditto marks, and a first column that names each category once, above its rows."""
    rows: list[tuple[str, ...]] = table.rows[:1]
    for row in table.rows[1:]:
        if not _DITTO.isdisjoint(row):
            row = tuple(
                a if cell in _DITTO else cell for a, cell in zip(rows[-1], row, strict=True)
            )
        rows.append(row)
    named = [row[0] for row in rows if row[0]]
    once = 1 < len(set(named)) == len(named) <= len(rows) / 3
    if once and rows[0][0] and headings.names_facets(table.header[0]):
        firsts = carried_down([row[0] for row in rows])
        rows = [(first, *row[1:]) for first, row in zip(firsts, rows, strict=True)]
    return replace(table, rows=rows)


def without_asides(table: Table) -> tuple[Table, list[Problem]]:
    """Leave out rows of totals, and a first row that explains the columns."""
    rows = table.rows
    head = takewhile(lambda index: _is_total(rows[index]), range(len(rows)))
    foot = range(len(rows))[-_ROWS_AT_THE_FOOT:]
    asides = {
        index: "these look like totals, and are left out"
        for index in (*head, *rows_with(table, 0, _TOTAL.fullmatch), *foot)
        if _is_total(rows[index])
    }
    if rows and (rows[0][0].startswith(QUALTRICS) or _explains_the_columns(rows[:1000])):
        asides[0] = "this looks like a description of the columns, and is left out"
    if not asides:
        return table, []
    rest = table.only(index for index in range(len(rows)) if index not in asides)
    return rest, [Problem(table.where(index), asides[index], "warning") for index in sorted(asides)]


def _explains_the_columns(rows: list[tuple[str, ...]]) -> bool:
    if len(rows) < 10 or re.search(r"\d", rows[0][0]):
        return False
    first, columns = rows[0], list(zip(*rows[1:], strict=True))
    numbered = all(re.search(r"\d", cell) for cell in columns[0] if cell)
    said = [
        (cell, column)
        for cell, column in zip(first, columns, strict=True)
        # Many words say nothing in a column of titles.
        if cell and 2 * sum(len(other.split()) > 2 for other in column) <= sum(map(bool, column))
    ]
    wordy = sum(len(cell.split()) > 2 or cell[0] in "([" for cell, _ in said)
    unique = not any(cell in column for cell, column in said)
    return numbered and unique and len(said) > 1 and wordy * 2 > len(said)


def _is_total(row: tuple[str, ...]) -> bool:
    first, *rest = [cell for cell in row if cell] or [""]
    if not all(map(NUMBER.fullmatch, rest)):
        return False
    if _TOTAL.fullmatch(first):
        return bool(rest) or len(first) > 2
    unlabelled = not row[0] and bool(NUMBER.fullmatch(first)) and len(rest) > 1
    return unlabelled and len({first, *rest} - {"0", "1"}) > 1
