"""The cells of a CSV file or a workbook, as trimmed text, before any header is looked for."""

import csv
import datetime
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dileo import limits
from dileo.errors import DileoError, LimitError
from dileo.readers.text import read_text
from dileo.spreadsheets import unguard

Row = tuple[str, ...]
Span = tuple[tuple[int, int], tuple[int, int]]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(\r\n|\r|\n)', re.IGNORECASE)
_PADDING = " \t\r\n\x00\xa0\u200b\ufeff"


@dataclass(frozen=True)
class Grid:
    """Row 0 is the spreadsheet's row 1. Rows may differ in length."""

    rows: list[Row]
    worksheet: str | None = None
    merged: tuple[Span, ...] = ()
    hidden: bool = False


class _Cleaned(dict[str, str]):
    """Cleans each distinct cell once, and lets equal cells share their memory."""

    def __init__(self, restore: Callable[[str], str] = str) -> None:
        self.restore = restore

    def __missing__(self, cell: str) -> str:
        text = unicodedata.normalize("NFC", self.restore(cell).strip().strip(_PADDING))
        self[cell] = text = text.replace("\r\n", "\n").replace("\xa0", " ")
        return text


def read_grids(path: Path) -> list[Grid]:
    """One grid for a text file, and one for each worksheet of a workbook."""
    limits.check_file(path)
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == _ZIP:
        limits.check_archive(path)
    if signature in (_ZIP, _OLE):
        return _worksheets(path)
    return [Grid(_delimited(path))]


def _delimited(path: Path) -> list[Row]:
    text = read_text(path)
    csv.field_size_limit(2**31 - 1)
    stated = _SEPARATOR_LINE.match(text)
    if stated:
        text = text[stated.end() :]
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda each: _fit(text, each))
    clean = _Cleaned(unguard).__getitem__
    return [tuple(map(clean, record)) for record in _records(path, text, separator)]


def _fit(text: str, separator: str) -> tuple[int, int, bool]:
    """How well a separator cuts the first rows into columns."""
    sample = io.StringIO(text[:500_000], newline="")
    records = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    widths = [len(record) for record in islice(filter(None, records), 200)]
    cut = Counter(width for width in widths if width > 1)
    if cut.total() * 4 <= len(widths) and cut.total() < 2:
        return 0, 0, separator == ","
    width, rows = cut.most_common(1)[0]
    return rows + cut.total(), width, False


def _records(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    while True:
        try:
            for record in reader:
                done = reader.line_num
                yield record
            return
        except csv.Error as error:
            # Text after a closing quote harms nothing; a quote left open swallows later rows.
            taken = lines[done : reader.line_num]
            record, *rest = csv.reader([*taken, "\n"], delimiter=separator, skipinitialspace=True)
            if rest != [[]] or (len(taken) > 1 and not _only_padded(taken, separator)):
                raise DileoError(
                    f"{path}, line {done + 1}: a quotation mark opens a cell and is not closed"
                ) from error
            done = reader.line_num
            yield record


def _only_padded(lines: list[str], separator: str) -> bool:
    """Whether the record is well formed but for spaces after its closing quotes."""
    text = re.sub(rf'" +(?={re.escape(separator)}|\r|\n|$)', '"', "".join(lines))
    try:
        list(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _worksheets(path: Path) -> list[Grid]:
    import python_calamine as calamine

    clean = _Cleaned()
    grids = []
    try:
        with path.open("rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        merges = path.suffix.lower() != ".ods"
        for about in workbook.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=merges)
            rows = [
                tuple([clean[cell if type(cell) is str else _shown(cell)] for cell in row])
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            merged = tuple(sheet.merged_cell_ranges) if merges else ()
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            grids.append(Grid(rows, about.name, merged, hidden))
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise LimitError(
                f"{path}: {error}; is there a stray cell far from the table?"
            ) from error
        raise DileoError(f"{path}: this is not a workbook that can be read ({error})") from error
    return grids


def _shown(cell: object) -> str:
    """A number, date, truth value or error, as a spreadsheet shows it."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(getattr(cell, "value", cell))
