"""Writing CSV, TSV and xlsx files in which text never becomes a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dileo.model import files, progress
from dileo.model.errors import DileoError, LimitError

SUFFIXES = (".csv", ".tsv", ".xlsx")
XLSX_ROWS = 1_048_576
XLSX_CELL_CHARACTERS = 32_767
_ROWS_AT_ONCE = 1_000

Rows = Iterable[Sequence[object]]

# A spreadsheet set to another separator starts a new cell after ";" or a tab, even within quotes.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ '\"]*[=+\-@＝＋－＠])")
_GUARD = re.compile(r"'(?<![^;\t\r\n]')(?=[ '\"]*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(\d++\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_XLSX_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def guard(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would take for a formula."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def unguard(text: str) -> str:
    """Undo `guard`."""
    return _GUARD.sub("", text) if "'" in text else text


def csv_text(header: Sequence[str], rows: Rows, separator: str = ",") -> str:
    """A table as CSV. `None` is an empty cell."""
    return _csv(chain([header], rows), separator)


def _csv(rows: Rows, separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [guard(cell) if cell and isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """Write a table, whole or not at all, in the format that the extension names."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise DileoError(f"{path}: a table is written as {', '.join(SUFFIXES)}")
    table = [header, *rows]
    if suffix == ".xlsx" and len(table) > XLSX_ROWS:
        raise LimitError(f"{path}: xlsx holds {XLSX_ROWS:,} rows; write CSV instead")
    with files.replacing(path) as scratch:
        written = progress.track(table, f"Writing {path.name}")
        if suffix == ".xlsx":
            _write_xlsx(scratch, written)
        else:
            _write_csv(scratch, written, "\t" if suffix == ".tsv" else ",")


def _write_csv(path: Path, rows: Iterator[Sequence[object]], separator: str) -> None:
    """In pieces, since one rare letter makes a string take four bytes for each."""
    pieces = list(iter(lambda: _csv(islice(rows, _ROWS_AT_ONCE), separator).encode(), b""))
    with path.open("wb") as file:
        # Excel reads UTF-8 only after a byte-order mark.
        file.write(b"" if all(map(bytes.isascii, pieces)) else codecs.BOM_UTF8)
        file.writelines(pieces)


def xlsx_cell(worksheet: Any, value: object) -> Any:
    """An openpyxl cell for `worksheet.append`, in which text stays text."""
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, int | float):
        return WriteOnlyCell(worksheet, value)
    text = _NEEDS_XLSX_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text) > XLSX_CELL_CHARACTERS:
        raise LimitError(
            f"the text that begins {text[:40]!r} is too long for an xlsx cell; write CSV instead"
        )
    cell = WriteOnlyCell(worksheet, text)
    cell.data_type = "s"
    return cell


def _write_xlsx(path: Path, rows: Rows) -> None:
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    worksheet = workbook.create_sheet()
    worksheet.freeze_panes = "A2"
    try:
        for row in rows:
            worksheet.append([None if v in (None, "") else xlsx_cell(worksheet, v) for v in row])
    finally:
        workbook.save(path)  # saving is also how openpyxl removes its temporary files
