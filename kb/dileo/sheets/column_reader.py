"""Reading each cell of a mapping's columns of classes, marks and fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from dileo.model.fields import Content
from dileo.model.prose import counted
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES, Reason
from dileo.readers.tables import FORMULA_ERROR, Table
from dileo.sheets import headings
from dileo.sheets.cell_ranges import rows_with, warning_at
from dileo.sheets.cells import NONE, carried_down, mark
from dileo.sheets.codes import Codes, Label, Question
from dileo.sheets.field_values import read_values, readable
from dileo.sheets.mapping import Coded, Mapping, column_index, column_names
from dileo.sheets.multivalued_cells import Splitter, detail_of
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.spelling import key

_FAILED = "a formula failed here, so the cell is read as empty"


class Cell(NamedTuple):
    labels: tuple[Label, ...] = ()
    question: Question | None = None
    contents: tuple[Content, ...] = ()
    reason: Reason | None = None
    asked: tuple[Question | Label, ...] = ()  # what it answers, in place of any earlier answer
    implied: bool = False  # an empty cell among ticks is a no, if the rest of its row is coded
    detail: str = ""  # what follows "other:"


EMPTY = Cell()
Values = dict[str, tuple[Content, ...]]  # by cell


class ColumnReader:
    def __init__(
        self, table: Table, mapping: Mapping, matcher: Matcher | None, found: Codes
    ) -> None:
        self._table, self._mapping, self._matcher, self._found = table, mapping, matcher, found
        self._index, self._names = column_index(table), column_names(table)
        self._reasons: dict[str, Reason | None] = {"": None}
        self._reasons |= dict.fromkeys(map(key, mapping.nothing_applies), NOTHING_APPLIES)
        self._reasons |= dict.fromkeys(map(key, mapping.not_reported), NOT_REPORTED)
        self._reasons |= dict.fromkeys(map(key, mapping.blank))
        self._longest_word = max(map(len, self._reasons)) * 2 + 2
        self._renames = {key(old): new for old, new in mapping.rename.items()}
        self._whole = {*self._renames, *map(key, chain(*mapping.rename.values()))}

    def read(self) -> dict[int, tuple[Coded, list[Cell]]]:
        """Each column's settings and cells, from left to right."""
        mapping = self._mapping
        values, marks, fields = map(self._present, (mapping.values, mapping.marks, mapping.fields))
        cells = self._values(values)
        cells |= {column: self._marks(column, coded) for column, coded in marks.items()}
        cells |= {column: self._field(column, coded) for column, coded in fields.items()}
        for column in (*values, *fields):
            self._warn(column, FORMULA_ERROR.fullmatch, _FAILED)
        self._found.facets += [coded.facet for _, coded in sorted((values | marks).items())]
        settings = values | marks | fields
        return {column: (settings[column], cells[column]) for column in sorted(cells)}

    def _present(self, columns: dict[str, Coded]) -> dict[int, Coded]:
        return {self._index[key(n)]: coded for n, coded in columns.items() if key(n) in self._index}

    def _warn(self, column: int, test: Callable[[str], object], message: str) -> None:
        rows = rows_with(self._table, column, test)
        self._found.batch.problems += warning_at(self._table, rows, column, message)

    def _is_empty(self, cell: str) -> bool:
        """Free text seldom recurs, so it is worth not making its key."""
        return len(cell) < self._longest_word and key(cell) in self._reasons

    def _is_class(self, text: str, facet: str = "") -> bool:
        matcher = self._matcher
        if matcher is None or not matcher.knows(text):
            return False
        return not (name := facet and matcher.facet(facet)) or bool(matcher.find(text, name))

    def _is_known(self, facet: str, text: str) -> bool:
        return key(text) in self._whole or self._is_class(text, facet)

    def _values(self, columns: dict[int, Coded]) -> dict[int, list[Cell]]:
        typed = {column: self._facets_and_cells(column, coded) for column, coded in columns.items()}
        cells_of: dict[str, Counter[str]] = defaultdict(Counter)
        for cells in typed.values():
            for (facet, cell), count in Counter(cells).items():
                cells_of[key(facet)][cell] += count
        splitters = {
            facet: Splitter(cells, cache(partial(self._is_known, facet)))
            for facet, cells in cells_of.items()
        }
        firsts = {key(columns[column].facet): column for column in sorted(columns, reverse=True)}
        read = {}
        for column, cells in typed.items():
            coded, further, distinct = columns[column], column not in firsts.values(), {}
            cuts: dict[bool | None, list[str]] = defaultdict(list)
            fields = self._fields_among(column, cells) if coded.facet_column else {}
            for (facet, cell), count in Counter(cells).items():
                if facet in fields:
                    contents = fields[facet].get(cell, ())
                    distinct[facet, cell] = self._entry(Question(facet, True), cell, contents)
                    continue
                splitter = splitters[key(facet)]
                texts = splitter.split(cell, coded.split)
                distinct[facet, cell] = self._classes(coded, facet, cell, texts, further)
                if coded.split is None:
                    cuts[splitter.guess(cell)] += [cell] * count
            if cuts[True]:
                self._found.guesses[self._names[column]] = "; ".join(
                    f"{counted(len(found), 'cell')} {fate}, such as {min(found, key=len)[:60]!r}"
                    for fate, found in (("split", cuts[True]), ("kept whole", cuts[False]))
                    if found
                )
            read[column] = [distinct[cell] for cell in cells]
        return read

    def _fields_among(self, column: int, cells: list[tuple[str, str]]) -> dict[str, Values]:
        """Where a column names what each row gives: those that are fields, with their values."""
        by_name = defaultdict(set)
        for name, cell in cells:
            by_name[name].add(cell)
        fields = {}
        for name, texts in by_name.items():
            said = {text for text in texts if key(text) not in self._reasons}
            if self._matcher.field(name) if self._matcher else _are_measurements(said):
                fields[name] = self._field_values(column, name, said, Coded(type="number"))
        return fields

    def _facets_and_cells(self, column: int, coded: Coded) -> list[tuple[str, str]]:
        cells = self._stripped(column, coded)
        if coded.facet_column is None or key(coded.facet_column) not in self._index:
            return [(coded.facet, cell) for cell in cells]
        facets = self._table.column(self._index[key(coded.facet_column)])
        return list(zip(carried_down(facets), cells, strict=True))

    def _stripped(self, column: int, coded: Coded) -> list[str]:
        cells = self._table.column(column)
        return [re.sub(coded.strip, "", cell).strip() for cell in cells] if coded.strip else cells

    def _classes(
        self, coded: Coded, facet: str, cell: str, texts: list[str], further: bool
    ) -> Cell:
        renamed = [new for text in texts for new in self._renames.get(key(text), [text])]
        said = [text for text in renamed if not FORMULA_ERROR.match(text)]
        labels = tuple(self._label(facet, t) for t in said if self._is_answer(facet, t, further))
        reason = None
        if facet and not labels and not further:
            reasons = (self._reasons.get(key(text), NOTHING_APPLIES) for text in said)
            reason = next(filter(None, reasons), None)
        if not (labels or reason):
            return EMPTY
        # A row for each code adds, as in a tidy sheet; a cell is the whole answer.
        facets = () if coded.facet_column else {facet} if facet else {each.facet for each in labels}
        detail = "" if self._is_known(facet, cell) else detail_of(cell)
        asked = tuple(Question(name) for name in facets if name)
        return Cell(labels, Question(facet), reason=reason, asked=asked, detail=detail)

    def _is_answer(self, facet: str, text: str, further: bool) -> bool:
        """In a further column of a facet, such as "Other methods", none means no more."""
        if key(text) == NONE:
            if further or not self._matcher:
                return not further and NONE not in self._reasons
        elif key(text) not in self._reasons:
            return True
        return bool(self._matcher and self._matcher.find(text, self._matcher.facet(facet)))

    def _label(self, facet: str, text: str) -> Label:
        split = None if facet or self._is_class(text) else headings.prefixed(text)
        return Label(split[0], split[1]) if split and split[2] else Label(facet, text)

    def _marks(self, column: int, coded: Coded) -> list[Cell]:
        """A cell may also say yes by repeating the label, as forms export it."""
        heading, cells = self._table.header[column], self._table.column(column)
        label = coded.label or (heading if self._is_class(heading) else headings.plain(heading))
        labels = tuple(Label(coded.facet, t) for t in self._renames.get(key(label), [label]) if t)
        self._found.unused += labels
        said = sorted(cell for cell in set(cells) if key(cell) not in self._reasons)
        marks = {cell: key(cell) == key(label) or mark(cell) for cell in said}
        numbers = [cell for cell in said if key(cell).isdecimal() and key(cell) not in ("0", "1")]
        if len(numbers) == 1 and len(key(numbers[0])) > 1:  # a slip or a code for "missing"
            marks[numbers[0]] = None
        elif numbers:
            self._found.guesses[self._names[column]] = "any number above 0 is read as yes"
        unclear = defaultdict(list)
        for row in rows_with(self._table, column, lambda cell: marks.get(cell, False) is None):
            unclear[cells[row]].append(row)
        for cell, rows in unclear.items():
            message = f"{cell!r} is neither yes nor no, so {label!r} is not coded"
            self._found.batch.problems += warning_at(self._table, rows, column, message)
        marks |= {c: False for c in set(cells) if self._reasons.get(key(c)) == NOTHING_APPLIES}
        answers = {True: Cell(labels, asked=labels), False: Cell(asked=labels), None: EMPTY}
        read = {cell: answers[yes] for cell, yes in marks.items()}
        if False not in marks.values():
            read[""] = Cell(asked=labels, implied=True)
        return [read.get(cell, EMPTY) for cell in cells]

    def _field(self, column: int, coded: Coded) -> list[Cell]:
        name, cells = coded.label or self._names[column], self._stripped(column, coded)
        values = self._field_values(column, name, set(cells), coded)
        read = {c: self._entry(Question(name, True), c, values.get(c, ())) for c in set(cells)}
        return [read[cell] for cell in cells]

    def _field_values(self, column: int, name: str, cells: set[str], coded: Coded) -> Values:
        field = self._matcher.field(name) if self._matcher else None
        kind = field.kind if field else coded.type or "text"
        self._found.fields.setdefault(name, kind)
        said = {c for c in cells if not self._is_empty(c) and not FORMULA_ERROR.fullmatch(c)}
        values, guess = read_values(said, kind, coded.split, whole=bool(field and field.whole))
        if guess:
            self._found.guesses[self._names[column]] = guess[1]
            self._warn(column, guess[0].__contains__, guess[1])
        if kind == "number" and not field:
            texts = {cell for cell, found in values.items() if isinstance(found[0], str)}
            self._warn(column, texts.__contains__, "this is no number, and is kept as text")
        return values

    def _entry(self, question: Question, cell: str, contents: tuple[Content, ...]) -> Cell:
        if self._is_empty(cell):
            reason = self._reasons[key(cell)]
            return Cell((), question, reason=reason, asked=(question,)) if reason else EMPTY
        return Cell((), question, contents, asked=(question,)) if contents else EMPTY


def _are_measurements(cells: set[str]) -> bool:
    """A few different numbers may be codes."""
    return len(readable(cells, "number")) > max(5, len(cells) / 2)
