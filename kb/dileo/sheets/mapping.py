"""How the columns of a coding sheet are read."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from dileo.model.answers import NO_ANSWER_WORDS
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES
from dileo.readers.tables import Table
from dileo.readers.tidy import PAPER_FIELDS
from dileo.sheets.cells import BLANKS
from dileo.sheets.spelling import key

DEFAULT_FACET = "Codes"  # for classes that the sheet puts in no facet
ROLES = (*PAPER_FIELDS, "coder", "group", "include", "exclude")
FIELD_TYPES = ("number", "date", "text")


@dataclass(frozen=True)
class Coded:
    """A column that holds codes or a field's values."""

    facet: str = ""  # empty: any facet, or the one that a value names, as in "method: survey"
    label: str | None = None  # the class that a mark stands for, or the field; else the heading
    facet_column: str | None = None  # the column that names the facet, row by row
    split: str | None = None  # the separator of values; by default worked out from the cells
    strip: str | None = None  # a regular expression for text to remove from each cell
    group: str | None = None  # the part of the paper that the column is about
    type: str | None = None  # of a field, one of FIELD_TYPES
    quote: str | None = None  # the columns with the evidence for each cell
    note: str | None = None
    page: str | None = None


@dataclass
class Mapping:
    """Columns are named as `column_names` names them."""

    id: list[str] = field(default_factory=list)  # several are joined; with none, rows are numbered
    roles: dict[str, str] = field(default_factory=dict)  # the column for each of ROLES
    values: dict[str, Coded] = field(default_factory=dict)  # columns whose cells name classes
    marks: dict[str, Coded] = field(default_factory=dict)  # columns that stand for one class
    fields: dict[str, Coded] = field(default_factory=dict)  # numbers, dates and free text
    bookkeeping: list[str] = field(default_factory=list)  # facets and fields not to be mined
    ignore: dict[str, str] = field(default_factory=dict)  # columns that are not read, and why
    blank: list[str] = field(default_factory=lambda: list(BLANKS))  # cells that code nothing
    not_reported: list[str] = field(default_factory=lambda: [*NO_ANSWER_WORDS[NOT_REPORTED]])
    nothing_applies: list[str] = field(default_factory=lambda: [*NO_ANSWER_WORDS[NOTHING_APPLIES]])
    rename: dict[str, list[str]] = field(default_factory=dict)
    worksheets: list[str] = field(default_factory=list)
    transposed: bool = False  # a column per paper
    paper_lists: bool = False  # a row per class, with a list of papers in the id column
    path: Path | None = None  # None for a proposal

    def columns(self) -> list[str]:
        """Every column that is read."""
        coded = self.values | self.marks | self.fields
        more = (name for c in coded.values() for name in (c.facet_column, c.quote, c.note, c.page))
        return [*self.id, *self.roles.values(), *coded, *filter(None, more)]


def column_names(table: Table) -> list[str]:
    """A name for each column that no other has: "Other", "Method / Other" or "column F"."""
    names = list(table.header)
    for longer in _longer_names(table):
        uses = Counter(map(key, names))
        names = [
            name if name and uses[key(name)] == 1 else other
            for name, other in zip(names, longer, strict=True)
        ]
    return names


def column_index(table: Table) -> dict[str, int]:
    """Each column, under the key of every name that a mapping may give it."""
    spellings = (*reversed(_longer_names(table)), column_names(table))
    return {key(name): column for names in spellings for column, name in enumerate(names) if name}


def _longer_names(table: Table) -> list[list[str]]:
    grouped = zip(table.groups, table.header, strict=True)
    return [
        [f"{group} / {name}" if group else name for group, name in grouped],
        [f"column {letter}" for letter in table.letters],
    ]
