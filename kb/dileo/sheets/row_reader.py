"""Applying a mapping to a table: its papers, and each row's codes, values and quotes."""

from collections import defaultdict

from dileo.readers.tables import Table
from dileo.sheets.cell_ranges import warning_at
from dileo.sheets.cells import is_blank
from dileo.sheets.codes import Code, Codes, Entry, Evidence, Label, Question, RowAnswers
from dileo.sheets.column_reader import EMPTY, Cell, ColumnReader
from dileo.sheets.mapping import Coded, Mapping, column_index
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.row_owners import Owner, read_owners
from dileo.sheets.spelling import key


class RowReader:
    """Reads into `found` those columns of a mapping that one table has."""

    def __init__(
        self, table: Table, mapping: Mapping, matcher: Matcher | None, found: Codes
    ) -> None:
        self._table, self._mapping, self._found = table, mapping, found
        self._index, self._matched = column_index(table), matcher is not None
        self._columns = ColumnReader(table, mapping, matcher, found).read()
        self._quoting = {
            column: [self._index.get(key(name or "")) for name in (c.quote, c.note, c.page)]
            for column, (c, _) in self._columns.items()
            if c.quote or c.note
        }
        self._quoted: set[tuple[int, int | None]] = set()
        self._interned: dict[frozenset[Question | Label], frozenset[Question | Label]] = {}

    def read(self) -> None:
        table, index = self._table, self._index
        rows = list(zip(*(cells for _, cells in self._columns.values()), strict=True))
        rows = rows or [()] * len(table.rows)
        filled = [sum(bool(cell.labels) for cell in cells) for cells in rows]
        ids = [index[key(name)] for name in self._mapping.id]
        roles = {r: index[key(n)] for r, n in self._mapping.roles.items() if key(n) in index}
        owners = read_owners(table, ids, roles, filled, self._found.batch)
        settings = [(column, coded) for column, (coded, _) in self._columns.items()]
        for row, (owner, cells) in enumerate(zip(owners, rows, strict=True)):
            if owner.paper:
                said = [(*at, c) for at, c in zip(settings, cells, strict=True) if c is not EMPTY]
                self._read_row(row, owner, said, coded=bool(filled[row]))
        self._warn_of_loose_quotes([row for row, owner in enumerate(owners) if owner.paper])

    def _read_row(
        self, row: int, owner: Owner, cells: list[tuple[int, Coded, Cell]], *, coded: bool
    ) -> None:
        paper, group, coder = owner
        blocks = list(dict.fromkeys(c.group for _, c, cell in cells if c.group and cell.labels))
        codes: list[Code] = []
        for column, settings, cell in cells:
            if not cell.labels:
                continue
            where, evidence = self._table.where(row, column), self._evidence(row, column, cell)
            groups = [group]
            if len(blocks) > 1:  # what is outside the numbered blocks holds for each of them
                own = [settings.group] if settings.group else blocks
                groups = [f"{group}.{block}" if group else block for block in own]
            codes += [
                Code(label, paper, each, coder, where, evidence)
                for each in groups
                for label in cell.labels
            ]
        self._found.codes += codes
        beside = tuple(codes) if self._matched else ()  # an inferred field is the paper's own
        for column, _, cell in cells:
            if cell.question and (cell.contents or cell.reason):
                rest = (self._table.where(row, column), self._evidence(row, column, cell), beside)
                self._found.entries += [
                    Entry(cell.question, content, cell.reason, paper, coder, *rest)
                    for content in cell.contents or (None,)
                ]
        asked = frozenset(q for _, _, c in cells if coded or not c.implied for q in c.asked)
        if asked:
            asked = self._interned.setdefault(asked, asked)
            self._found.answered.append(RowAnswers(paper, coder, asked))

    def _evidence(self, row: int, column: int, cell: Cell) -> Evidence | None:
        if column not in self._quoting and not cell.detail:
            return None
        columns = self._quoting.get(column, [None] * 3)
        self._quoted.update((row, each) for each in columns)
        texts = ("" if each is None else self._table.rows[row][each] for each in columns)
        quote, note, page = ("" if is_blank(text) else text for text in texts)
        note = "; ".join(filter(None, (cell.detail, note)))
        return (quote, note, page) if quote or note else None

    def _warn_of_loose_quotes(self, rows: list[int]) -> None:
        loose = defaultdict(list)
        for column in {c for each in self._quoting.values() for c in each[:2] if c is not None}:
            for row in rows:
                if (row, column) not in self._quoted and not is_blank(
                    self._table.rows[row][column]
                ):
                    loose[column].append(row)
        for column, found in sorted(loose.items()):
            message = "the row has no code for this quote or note, so it is not kept"
            self._found.batch.problems += warning_at(self._table, found, column, message)
