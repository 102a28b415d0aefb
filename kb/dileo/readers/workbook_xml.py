"""What calamine does not tell of a workbook: its extent, formulas with no value, merged cells.

It fills the whole rectangle around a worksheet's cells, and dies if memory runs out.
"""

import re
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError

Span = tuple[tuple[int, int], tuple[int, int]]

_PARTS = re.compile(r"xl/worksheets/[^/]+\.xml")
_COLUMN = re.compile(rb'c r="([A-Z]{1,3})\d[^<>]*+(?<!/)>')
_ROW = re.compile(rb'c r="[A-Z]{1,3}(\d{1,9})"[^<>]*+(?<!/)>')
# An empty text is a value, and has the type "str". A tally holds no codes, and may stay empty.
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f(?: [^<>]*)?>'
    rb"(?!SUM\(|AVERAGE\(|COUNTA?\(|SUBTOTAL\()([^<]*)</f>(?:<v ?/>|<v></v>)?</c>"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPACES = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}c"


def check_xlsx(path: Path, archive: ZipFile) -> None:
    for part in filter(_PARTS.fullmatch, archive.namelist()):
        xml = archive.read(part)
        rows = max(map(int, set(_ROW.findall(xml))), default=0)
        columns = max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
        limits.check_cells(path, rows, columns, len(xml))
        # Scripts write formulas without their values, and such cells would read as empty.
        if b"</f>" in xml and (found := _UNCALCULATED.search(xml)):
            formula = unescape(found[2].decode(errors="replace"))[:60]
            raise DileoError(
                f"{path}, cell {found[1].decode()}: the formula {'=' + formula!r} has no saved "
                "value; open the file in a spreadsheet program and save it again"
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def check_ods(path: Path, archive: ZipFile) -> dict[str, list[Span]]:
    """Returns, for each worksheet, the first column of each range merged over several rows."""
    size = archive.getinfo("content.xml").file_size
    merged: dict[str, list[Span]] = {}
    spans: list[Span] = []
    top = width = characters = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            merged[element.get(f"{_TABLE}name", "")], spans, top, width = spans, [], 0, 0
        elif element.tag == f"{_TABLE}table-row":
            left, copies = 0, _count(element, "rows-repeated")
            for cell in element:
                if (rows := _count(cell, "rows-spanned")) > 1:
                    spans.append(((top, left), (top + rows - 1, left)))
                left += (repeats := _count(cell, "columns-repeated"))
                if len(cell) or any(name.endswith("}value-type") for name in cell.attrib):
                    width = max(width, left)
                    characters += _length(cell) * repeats * copies
                    limits.check_cells(path, top + copies, width, size)
            if characters > size + limits.REPEATED_CHARACTERS:
                raise LimitError(
                    f"{path}: repeats add more than {limits.REPEATED_CHARACTERS:,} characters"
                )
            top += copies
            element.clear()
    return merged


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _length(cell: Element) -> int:
    return sum(map(len, cell.itertext())) + sum(int(part.get(_SPACES, 0)) for part in cell.iter())
