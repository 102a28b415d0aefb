"""Applying a mapping to a table: its papers, and each code as it was typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from dileo.model.records import Answered, Batch
from dileo.readers.tables import FORMULA_ERROR, Table
from dileo.sheets import headings
from dileo.sheets.cells import NONE, carried_down, mark
from dileo.sheets.mapping import Coded, Mapping, column_index
from dileo.sheets.matching import Matcher
from dileo.sheets.owners import read_owners
from dileo.sheets.places import rows_with, warning_at
from dileo.sheets.spelling import key
from dileo.sheets.splitting import Splitter, has_detail

_DETAIL = 'the text after "other", "multiple" or "(specify)" is not read'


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

    @cached_property
    def tidy_statements(self) -> Counter[tuple[str, str | None, str | None]]:
        """How often the tidy sheets hold each class or link."""
        return Counter(map(itemgetter(1, 2, 3), map(itemgetter(0), self.batch.annotations)))

    @property
    def tidy_terms(self) -> Counter[str]:
        return self._counted(0) + self._counted(2)

    @property
    def tidy_properties(self) -> Counter[str]:
        return self._counted(1)

    def _counted(self, place: int) -> Counter[str]:
        counts: Counter[str] = Counter()
        for statement, count in self.tidy_statements.items():
            if text := statement[place]:
                counts[text] += count
        return counts


class Reader:
    """Reads into `found` those columns of a mapping that one table has."""

    def __init__(
        self, table: Table, mapping: Mapping, matcher: Matcher | None, found: Codes
    ) -> None:
        self._table, self._mapping, self._matcher, self._found = table, mapping, matcher, found
        self._index = column_index(table)
        self._blank = {"", *map(key, mapping.blank)}
        self._renames = {key(old): new for old, new in mapping.rename.items()}
        self._whole = {*self._renames, *map(key, chain(*mapping.rename.values()))}
        self._roles = {
            role: self._index[key(name)]
            for role, name in mapping.roles.items()
            if key(name) in self._index
        }

    def read(self) -> None:
        table, batch = self._table, self._found.batch
        columns = dict(sorted((self._values() | self._marks()).items()))
        filled = [sum(map(bool, cells)) for cells in zip(*columns.values(), strict=True)]
        filled = filled or [0] * len(table.rows)
        id_columns = [self._index[key(name)] for name in self._mapping.id]
        owners = read_owners(table, id_columns, self._roles, filled, batch)
        for row, (paper, group, coder) in enumerate(owners):
            if paper and not filled[row] and self._says_no(row, columns):
                batch.answered.append(Answered(paper, coder, frozenset(), frozenset({""})))
            for column, cells in columns.items() if paper else ():
                if cells[row]:
                    where = table.where(row, column)
                    self._found.codes += [Code(v, paper, group, coder, where) for v in cells[row]]

    def _says_no(self, row: int, columns: Iterable[int]) -> bool:
        return any(mark(self._table.rows[row][column]) is False for column in columns)

    def _is_class(self, text: str) -> bool:
        return self._matcher is not None and self._matcher.knows(text)

    def _is_known(self, text: str) -> bool:
        return key(text) in self._whole or self._is_class(text)

    def _warn(self, column: int, test: Callable[[str], object], message: str) -> None:
        rows = rows_with(self._table, column, test)
        self._found.batch.problems += warning_at(self._table, rows, column, message)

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
        firsts = {key(columns[column].facet): column for column in sorted(columns, reverse=True)}
        read = {}
        for column, cells in typed.items():
            further = column not in firsts.values()
            values = {
                (facet, cell): self._kept(
                    facet, splitters[key(facet)].split(cell, columns[column].split), further
                )
                for facet, cell in set(cells)
            }
            read[column] = [values[cell] for cell in cells]
            self._warn(column, FORMULA_ERROR.fullmatch, "a formula failed here; nothing is coded")
            self._warn(column, lambda cell: has_detail(cell) and not self._is_known(cell), _DETAIL)
        return read

    def _facets_and_cells(self, column: int, coded: Coded) -> list[tuple[str, str]]:
        cells = self._table.column(column)
        if coded.strip:
            cells = [re.sub(coded.strip, "", cell).strip() for cell in cells]
        if coded.facet_column is None or key(coded.facet_column) not in self._index:
            return [(coded.facet, cell) for cell in cells]
        facets = self._table.column(self._index[key(coded.facet_column)])
        return list(zip(carried_down(facets), cells, strict=True))

    def _kept(self, facet: str, texts: list[str], further: bool) -> list[Value]:
        renamed = (new for text in texts for new in self._renames.get(key(text), [text]))
        return [
            self._value(facet, text)
            for text in renamed
            if self._says_something(facet, text, further) and not FORMULA_ERROR.match(text)
        ]

    def _says_something(self, facet: str, text: str, further: bool) -> bool:
        """In a further column of a facet, such as "Other methods", none means no more."""
        if key(text) == NONE:
            if further or not self._matcher:
                return not further and NONE not in self._blank
        elif key(text) not in self._blank:
            return True
        return bool(self._matcher and self._matcher.find(text, self._matcher.facet(facet)))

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
            marked = self._marked(column, label)
            read[column] = [values if cell in marked else [] for cell in self._table.column(column)]
        return read

    def _marked(self, column: int, label: str) -> set[str]:
        """The cells that say yes. A cell may also repeat the label, as forms export it."""
        cells = {cell for cell in set(self._table.column(column)) if key(cell) not in self._blank}
        marks = {cell: key(cell) == key(label) or mark(cell) for cell in sorted(cells)}
        numbers = [cell for cell in cells if key(cell).isdecimal() and key(cell) not in ("0", "1")]
        if len(numbers) == 1 and len(key(numbers[0])) > 1:  # a slip or a code for "missing"
            marks[numbers[0]] = None
        unclear = defaultdict(list)
        for row in rows_with(self._table, column, lambda cell: marks.get(cell, False) is None):
            unclear[self._table.rows[row][column]].append(row)
        for cell, rows in unclear.items():
            message = f"{cell!r} is neither yes nor no, so {label!r} is not coded"
            self._found.batch.problems += warning_at(self._table, rows, column, message)
        return {cell for cell, yes in marks.items() if yes}
