"""Writing CSV, TSV and xlsx files in which text never becomes a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from dileo.model import files, progress
from dileo.model.errors import DileoError, LimitError

SUFFIXES = (".csv", ".tsv", ".xlsx")
XLSX_ROWS = 1_048_576
XLSX_CELL_CHARACTERS = 32_767
_XLSX_LIST_CHARACTERS = 255
_ROWS_FOR_WIDTHS = 50
_ROWS_AT_ONCE = 1_000

Rows = Iterable[Sequence[object]]
Choices = Mapping[str, Sequence[str]]

# A spreadsheet set to another separator starts a new cell after ";" or a tab, even within quotes.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ '\"]*[=+\-@＝＋－＠])")
_GUARD = re.compile(r"'(?<![^;\t\r\n]')(?=[ '\"]*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(\d++\.?\d*|\.\d+)([eE][+-]?\d+)?")
_LISTABLE = re.compile(r'\w[^,"\x00-\x1f]*')  # a drop-down list cannot quote its separator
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


def write_table(
    path: Path, header: Sequence[str], rows: Rows, choices: Choices | None = None
) -> None:
    """Write a table, whole or not at all, in the format that the extension names.

    A workbook with `choices` is one to fill in: those columns get drop-down lists, and text wraps.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise DileoError(f"{path}: a table is written as {', '.join(SUFFIXES)}")
    table = [header, *rows]
    if suffix == ".xlsx" and len(table) > XLSX_ROWS:
        raise LimitError(f"{path}: xlsx holds {XLSX_ROWS:,} rows; write CSV instead")
    with files.replacing(path) as scratch:
        written = progress.track(table, f"Writing {path.name}")
        if suffix == ".xlsx":
            _write_xlsx(scratch, written, choices or {})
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


def _write_xlsx(path: Path, rows: Iterator[Sequence[object]], choices: Choices) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment

    workbook = Workbook(write_only=True)
    worksheet = workbook.create_sheet()
    wrapped, first = Alignment(wrap_text=True, vertical="top"), [*islice(rows, _ROWS_FOR_WIDTHS)]
    _lay_out(worksheet, first, choices)
    try:
        for row in chain(first, rows):
            cells = [None if v in (None, "") else xlsx_cell(worksheet, v) for v in row]
            for cell in filter(None, cells) if choices else ():
                cell.alignment = wrapped
            worksheet.append(cells)
    finally:
        workbook.save(path)  # saving is also how openpyxl removes its temporary files


def _lay_out(worksheet: Any, rows: Sequence[Sequence[object]], choices: Choices) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    worksheet.freeze_panes = "A2"
    for number, column in enumerate(zip_longest(*rows), 1):
        letter, offered = get_column_letter(number), choices.get(str(column[0]), ())
        longest = max(len(str(cell or "")) for cell in (*column, *offered))
        worksheet.column_dimensions[letter].width = min(longest + 2, 80 if longest > 300 else 40)
        listed = ",".join(offered)
        if 0 < len(listed) <= _XLSX_LIST_CHARACTERS and all(map(_LISTABLE.fullmatch, offered)):
            cells = f"{letter}2:{letter}{XLSX_ROWS}"
            worksheet.data_validations.append(DataValidation("list", f'"{listed}"', sqref=cells))
