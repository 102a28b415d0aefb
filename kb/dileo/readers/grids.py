"""The cells of a CSV file or a workbook, as trimmed text, before any header is looked for."""

import csv
import datetime
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError
from dileo.model.spreadsheets import unguard
from dileo.readers.text import read_text
from dileo.readers.workbook_xml import Span, check_ods, check_xlsx

Row = tuple[str, ...]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(\r\n|\r|\n)', re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_MARKDOWN_RULE = re.compile(r"[:+]*+--[-:+]*+")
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
    return _worksheets(path) if is_workbook(path) else [Grid(_delimited(path))]


def is_workbook(path: Path) -> bool:
    limits.check_file(path)
    return _signature(path) in (_ZIP, _OLE)


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _delimited(path: Path) -> list[Row]:
    text = read_text(path)
    if re.match(r"\s*<(\?xml|!doctype|html|table)\b", text, re.IGNORECASE):
        raise DileoError(f"{path}: this is a web page or XML; save the table as xlsx or CSV")
    csv.field_size_limit(limits.CELL_CHARACTERS)
    stated = _SEPARATOR_LINE.match(text)
    if stated:
        text = text[stated.end() :]
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda each: _fit(text, each))
    if re.match(r"[^\r\n]*\r?\n", text):  # then a lone CR at a cell's end was pasted in with it
        text = text.replace(f"\r{separator}", separator)
    clean = _Cleaned(unguard).__getitem__
    rows = list(map(tuple, map(map, repeat(clean), _records(path, text, separator))))
    limits.check_cells(path, len(rows), max(map(len, rows), default=0), len(text))
    return _without_markdown(rows) if separator == "|" or "```" in text else rows


def _without_markdown(rows: list[Row]) -> list[Row]:
    """Empty a pasted table's fences, the text around them, and the rule under its header."""
    fences = [index for index, row in enumerate(rows) if _FENCE.fullmatch("".join(row))]
    inside = range(*fences) if len(fences) == 2 else range(len(rows))
    kept = set(inside).difference(fences)
    return [
        row if index in kept and not _MARKDOWN_RULE.fullmatch("".join(row)) else ()
        for index, row in enumerate(rows)
    ]


def _fit(text: str, separator: str) -> tuple[float, int, bool]:
    """How well a separator cuts the first rows into columns."""
    sample = io.StringIO(text[:500_000], newline="")
    records = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    widths = [len(record) for record in islice(filter(None, records), 200)]
    cut = Counter(width for width in widths if width > 1)
    if cut.total() * 4 <= len(widths) and cut.total() < 2:
        return 0, 0, separator == ","
    width, rows = cut.most_common(1)[0]
    # A share, since a wrong separator misses the quotes around line breaks, and finds more rows.
    return (rows + cut.total()) / len(widths), width, False


def _records(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    lines: list[str] = []
    done = width = 0
    while True:
        try:
            for record in reader:
                done, width = reader.line_num, len(record)
                yield record
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise LimitError(
                    f"{path}, line {done + 1}: a cell is over the limit of "
                    f"{limits.CELL_CHARACTERS:,} characters; is a quotation mark left open?"
                ) from error
            lines = lines or list(_lines(text))
            mended = _mended(lines[done : reader.line_num], separator, width)
            if mended is None:
                raise DileoError(
                    f"{path}, line {done + 1}: a quotation mark opens a cell and is not closed"
                ) from error
            done = reader.line_num
            yield mended


def _lines(text: str) -> Iterator[str]:
    # StringIO would take four bytes for each character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _mended(lines: list[str], separator: str, width: int) -> list[str] | None:
    """A record with text after a closing quote; None if an open quote may have swallowed rows."""
    # Some databases quote every cell, and do not double the quotes within one.
    cells = lines[0].strip()[1:-1].split(f'"{separator}"')
    if len(lines) == 1 and len(cells) == width > 2:
        return cells
    several = len(lines) > 1
    if several:
        lines = [re.sub(rf'" +(?={re.escape(separator)}|\r|\n|$)', '"', "".join(lines))]
    try:
        record, *rest = csv.reader(
            [*lines, "\n"], delimiter=separator, skipinitialspace=True, strict=several
        )
    except csv.Error:
        return None
    return record if rest == [[]] else None


def _worksheets(path: Path) -> list[Grid]:
    import python_calamine as calamine

    clean = _Cleaned()
    grids = []
    try:
        ods = _look_inside(path) if _signature(path) == _ZIP else None
        with path.open("rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=ods is None)
            rows = [
                tuple([clean[cell if type(cell) is str else _shown(cell)] for cell in row])
                if row.count("") < len(row)
                else ()
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            merged = tuple(sheet.merged_cell_ranges if ods is None else ods.get(about.name, ()))
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            grids.append(Grid(rows, about.name, merged, hidden))
    except (calamine.CalamineError, BadZipFile, ParseError, ValueError, zlib.error) as error:
        if "limit exceeded" in str(error):
            raise LimitError(
                f"{path}: {error}; is there a stray cell far from the table?"
            ) from error
        raise DileoError(f"{path}: this is not a workbook that can be read ({error})") from error
    return grids


def _look_inside(path: Path) -> dict[str, list[Span]] | None:
    """Check a zipped workbook; if it is an ods file, return its merged cells."""
    limits.check_archive(path)
    with ZipFile(path) as archive:
        check_xlsx(path, archive)
        return check_ods(path, archive) if "content.xml" in archive.namelist() else None


def _shown(cell: object) -> str:
    """A number, date, truth value or error, as a spreadsheet shows it."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(getattr(cell, "value", cell))
