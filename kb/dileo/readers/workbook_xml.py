"""What calamine does not report of a workbook: formulas with no value, and merged cells in ods."""

import re
from collections import defaultdict
from html import unescape
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from dileo.errors import DileoError

Span = tuple[tuple[int, int], tuple[int, int]]

_PARTS = re.compile(r"xl/worksheets/[^/]+\.xml")
# An empty text is a value, and has the type "str". A tally holds no codes, and may stay empty.
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?: [^>]*)?>(?!SUM\(|AVERAGE\(|COUNTA?\(|SUBTOTAL\()'
    rb"([^<]*)</f>(?:<v ?/>|<v></v>)?</c>"
)
_ROWS_SPANNED = re.compile(rb'number-rows-spanned="(?!1")')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def refuse_uncalculated(path: Path, archive: ZipFile) -> None:
    """Scripts write formulas without their values, and such cells would read as empty."""
    for part in filter(_PARTS.fullmatch, archive.namelist()):
        xml = archive.read(part)
        if b"</f>" in xml and (found := _UNCALCULATED.search(xml)):
            formula = unescape(found[2].decode(errors="replace"))[:60]
            raise DileoError(
                f"{path}, cell {found[1].decode()}: the formula {'=' + formula!r} has no saved "
                "value; open the file in a spreadsheet program and save it again"
            )


def merged_in_ods(archive: ZipFile) -> dict[str, list[Span]]:
    """For each worksheet, the first column of each range that is merged over several rows."""
    xml = archive.read("content.xml")
    merged = defaultdict(list)
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table") if _ROWS_SPANNED.search(xml) else ()
    for table in tables:
        top = 0
        for row in table.iter(f"{_TABLE}table-row"):
            left = 0
            for cell in row:
                if (rows := _count(cell, "rows-spanned")) > 1:
                    span = (top, left), (top + rows - 1, left)
                    merged[table.get(f"{_TABLE}name", "")].append(span)
                left += _count(cell, "columns-repeated")
            top += _count(row, "rows-repeated")
    return merged


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
