"""Finding the columns that mark sheets and rating sheets share."""

from dileo.model.errors import DileoError
from dileo.readers.tables import Table

DOCUMENT = ("document", "paper", "document id", "paper id", "id")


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
    """The positive number in "2", "2.0" or "2 quite relevant"."""
    try:
        number = float(cell.partition(" ")[0].replace(",", "."))
    except ValueError:
        return None
    return int(number) if number.is_integer() and number > 0 else None
