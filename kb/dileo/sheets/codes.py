"""Applying a mapping to a table: its papers, and each code as it was typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from dileo.errors import Problem
from dileo.readers.tables import Table
from dileo.readers.tidy import PAPER_FIELDS, read_papers
from dileo.records import Batch
from dileo.sheets import headings
from dileo.sheets.cells import FORMULA_ERROR, is_blank, mark
from dileo.sheets.identity import paper_ids, places
from dileo.sheets.mapping import Coded, Mapping, column_index
from dileo.sheets.spelling import key
from dileo.sheets.splitting import Splitter, has_detail

_DOI = re.compile(r"10\.\d{4,}/\S")


class Value(NamedTuple):
    facet: str
    text: str


class Code(NamedTuple):
    value: Value
    paper: str
    group: str | None
    coder: str | None
    where: str


@dataclass
class Codes:
    """A sheet's content before its values are matched to classes."""

    batch: Batch = field(default_factory=Batch)  # papers and problems
    codes: list[Code] = field(default_factory=list)
    unused: list[Value] = field(default_factory=list)  # classes with a column, marked or not


class Reader:
    """Reads the columns of a mapping that one table has."""

    def __init__(self, table: Table, mapping: Mapping, is_known: Callable[[str], bool]) -> None:
        self._table, self._mapping = table, mapping
        self._index = column_index(table)
        self._blank = {"", *map(key, mapping.blank)}
        self._renames = {key(old): new for old, new in mapping.rename.items()}
        whole = {*self._renames, *(key(text) for new in mapping.rename.values() for text in new)}
        self._is_class = is_known
        self._is_known = lambda text: key(text) in whole or is_known(text)
        self._roles = {
            role: self._index[key(name)]
            for role, name in mapping.roles.items()
            if key(name) in self._index
        }
        self._found = Codes()

    def read_into(self, found: Codes) -> None:
        self._found = found
        table = self._table
        columns = self._values() | self._marks()
        coded = [any(cells) for cells in zip(*columns.values(), strict=True)] or [False] * len(
            table.rows
        )
        id_columns = [self._index[key(name)] for name in self._mapping.id]
        ids, problems = paper_ids(table, id_columns, self._roles.get("title"), coded)
        found.batch.problems += problems
        self._leave_out_excluded(ids)
        self._papers(ids)
        coders = self._coders(ids)
        groups = self._groups(ids, coders, columns)
        for row, paper in enumerate(ids):
            if not paper:
                continue
            for column, cells in columns.items():
                if cells[row]:
                    where = table.where(row, column)
                    found.codes += [
                        Code(v, paper, groups[row], coders[row], where) for v in cells[row]
                    ]

    def _warn(self, rows: list[int], column: int, message: str) -> None:
        if rows:
            problem = Problem(places(self._table, rows, column), message, "warning")
            self._found.batch.problems.append(problem)

    def _rows_with(self, column: int, test: Callable[[str], object]) -> list[int]:
        cells = self._table.column(column)
        wanted = set(filter(test, set(cells)))
        return [row for row, cell in enumerate(cells) if cell in wanted] if wanted else []

    def _present(self, columns: dict[str, Coded]) -> dict[int, Coded]:
        return {self._index[key(n)]: coded for n, coded in columns.items() if key(n) in self._index}

    def _values(self) -> dict[int, list[list[Value]]]:
        """For each column of values, the values in each row."""
        columns = self._present(self._mapping.values)
        typed = {column: self._facets_and_cells(column, coded) for column, coded in columns.items()}
        cells_of: dict[str, Counter[str]] = defaultdict(Counter)
        for cells in typed.values():
            for (facet, cell), count in Counter(cells).items():
                cells_of[key(facet)][cell] += count
        splitters = {facet: Splitter(cells, self._is_known) for facet, cells in cells_of.items()}
        read = {}
        for column, cells in typed.items():
            values = {
                (facet, cell): self._kept(
                    facet, splitters[key(facet)].split(cell, columns[column].split)
                )
                for facet, cell in set(cells)
            }
            read[column] = [values[cell] for cell in cells]
            broken = self._rows_with(column, FORMULA_ERROR.fullmatch)
            self._warn(broken, column, "a formula has failed here, so nothing is coded")
            detailed = self._rows_with(column, lambda c: has_detail(c) and not self._is_known(c))
            self._warn(
                detailed, column, 'the text after "other", "multiple" or "(specify)" is not read'
            )
        return read

    def _facets_and_cells(self, column: int, coded: Coded) -> list[tuple[str, str]]:
        cells = self._table.column(column)
        if coded.strip:
            cells = [re.sub(coded.strip, "", cell).strip() for cell in cells]
        if coded.facet_column is None or key(coded.facet_column) not in self._index:
            return [(coded.facet, cell) for cell in cells]
        facets = self._table.column(self._index[key(coded.facet_column)])
        return list(zip(accumulate(facets, lambda above, name: name or above), cells, strict=True))

    def _kept(self, facet: str, texts: list[str]) -> list[Value]:
        renamed = (new for text in texts for new in self._renames.get(key(text), [text]))
        return [
            self._value(facet, text)
            for text in renamed
            if (key(text) not in self._blank or self._is_class(text))
            and not FORMULA_ERROR.match(text)
        ]

    def _value(self, facet: str, text: str) -> Value:
        split = None if facet or self._is_class(text) else headings.prefixed(text)
        return Value(split[0], split[1]) if split and split[2] else Value(facet, text)

    def _marks(self) -> dict[int, list[list[Value]]]:
        read = {}
        for column, coded in self._present(self._mapping.marks).items():
            heading = self._table.header[column]
            label = coded.label or (heading if self._is_class(heading) else headings.plain(heading))
            values = [
                Value(coded.facet, new) for new in self._renames.get(key(label), [label]) if new
            ]
            self._found.unused += values
            cells = self._table.column(column)
            marks = {
                cell: key(cell) == key(label) or (key(cell) not in self._blank and mark(cell))
                for cell in set(cells)
            }
            numbers = [
                cell for cell in marks if key(cell).isdecimal() and key(cell) not in ("0", "1")
            ]
            if (
                len(numbers) == 1 and len(numbers[0]) > 1
            ):  # a slip or a code for "missing", no count
                marks[numbers[0]] = None
            read[column] = [values if marks[cell] else [] for cell in cells]
            unclear = defaultdict(list)
            for row, cell in enumerate(cells):
                if marks[cell] is None:
                    unclear[cell].append(row)
            for cell, rows in unclear.items():
                self._warn(
                    rows, column, f"{cell!r} is neither yes nor no, so {label!r} is not coded"
                )
        return read

    def _leave_out_excluded(self, ids: list[str]) -> None:
        for role, out in (("include", False), ("exclude", True)):
            if role in self._roles:
                column = self._roles[role]
                rows = self._rows_with(column, lambda cell, out=out: mark(cell) is out)  # type: ignore[misc]
                self._warn(rows, column, "the row is marked as excluded, and is left out")
                for row in rows:
                    ids[row] = ""

    def _papers(self, ids: list[str]) -> None:
        """Record each paper once, with the first thing that its rows say for each field."""
        fields = {role: column for role, column in self._roles.items() if role in PAPER_FIELDS}
        if "doi" in fields:
            rows = self._rows_with(fields["doi"], lambda c: not is_blank(c) and not _DOI.search(c))
            self._warn(
                [row for row in rows if ids[row]], fields["doi"], "this is no DOI, and is not kept"
            )
        records: dict[str, list[str]] = {}
        first_rows = []
        for index, (paper, row) in enumerate(zip(ids, self._table.rows, strict=True)):
            if paper not in records:
                records[paper] = [""] * len(row)
                first_rows.append(self._table.numbers[index])
            for role, column in fields.items():
                usable = (
                    _DOI.search(row[column])
                    if role == "doi"
                    else len(row[column]) > 20 or not is_blank(row[column])
                )
                if usable and not records[paper][column]:
                    records[paper][column] = row[column]
        once = replace(self._table, rows=list(map(tuple, records.values())), numbers=first_rows)
        batch = read_papers(once, list(records), fields)
        self._found.batch.papers += batch.papers
        # A year that cannot be read is no reason to refuse the codes.
        self._found.batch.problems += [replace(p, severity="warning") for p in batch.problems]

    def _coders(self, ids: list[str]) -> list[str | None]:
        if "coder" not in self._roles:
            return [None] * len(ids)
        coders: list[str | None] = []
        spellings: dict[str, str] = {}
        for row, name in enumerate(self._table.column(self._roles["coder"])):
            inherited = coders[-1] if row and ids[row] == ids[row - 1] else None
            coders.append(spellings.setdefault(key(name), name) if name else inherited)
        return coders

    def _groups(
        self, ids: list[str], coders: list[str | None], columns: dict[int, list[list[Value]]]
    ) -> list[str | None]:
        """Number the rows of a paper that has several, if a row can code several facets."""
        if "group" in self._roles:
            return [cell or None for cell in self._table.column(self._roles["group"])]
        rows = list(zip(*columns.values(), strict=True))
        if all(sum(map(bool, cells)) < 2 for cells in rows):
            return [None] * len(ids)
        seen: Counter[tuple[str, str | None]] = Counter()
        numbers = []
        for coding, cells in zip(zip(ids, coders, strict=True), rows, strict=True):
            seen[coding] += any(cells)
            numbers.append((coding, seen[coding]))
        return [str(number) if seen[coding] > 1 else None for coding, number in numbers]
