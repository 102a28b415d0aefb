"""Finding the columns that mark sheets and rating sheets share."""

import re

from dileo.errors import DileoError
from dileo.readers.tables import Table

DOCUMENT = ("document", "paper", "document id", "paper id", "id")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,6})(?:[.,]0*)?(?:\s+\D*)?")


def column(table: Table, *names: str) -> int:
    """The first column with one of the names; an error names the first."""
    found = table.find(*names)
    return table.require(names[0]) if found is None else found


def subject_of(table: Table) -> str:
    """Whether the sheet is about keywords or definitions."""
    found = [name for name in ("keyword", "definition") if table.find(name, f"{name}s") is not None]
    if len(found) != 1:
        raise DileoError(f"{table.path}: give the sheet one column named keyword or definition")
    return found[0]


def whole_number(cell: str) -> int | None:
    """The number in "2", "2.0" or "2 quite relevant"."""
    found = _WHOLE_NUMBER.fullmatch(cell)
    return int(found[1]) if found else None
