"""The lines of a PDF's pages, with their place and type, as PDFium reads them."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError

_BOLD = re.compile(r"bold|black|heavy|demi|semib|medi|CMBX|[-.]B[dI]?\b", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|CMTI|[-.](?:Bold|B|Semibold)?It?\b", re.IGNORECASE)
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a line-end hyphen
_PDFIUM = threading.Lock()  # the library is not thread-safe


class Style(NamedTuple):
    size: float
    bold: bool
    italic: bool


class Line(NamedTuple):
    text: str
    words: list[tuple[str, Style]]
    style: Style  # of most of its characters
    page: int
    left: float
    right: float
    height: float  # of its baseline above the foot of the page


def read_pages(content: bytes) -> list[list[Line]]:
    try:
        with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
            if len(pdf) > limits.PDF_PAGES:
                raise LimitError(f"{len(pdf)} pages are over the limit of {limits.PDF_PAGES}")
            return [_page(pdf, number) for number in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DileoError("the PDF is encrypted; save a copy without a password") from error
        raise DileoError("the PDF is broken, or the file is not a PDF") from error


def _page(pdf: Any, number: int) -> list[Line]:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as text_page:
        return list(_lines(text_page.raw, number))


def _lines(page: Any, number: int) -> Iterator[Line]:
    codes = (raw.FPDFText_GetUnicode(page, i) for i in range(raw.FPDFText_CountChars(page)))
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    styles: dict[int | None, Style] = {}
    for line in _LINE.finditer(text):
        found = list(re.compile(r"\S+").finditer(text, line.start(), line.end()))
        if not found:
            continue
        words = [
            (re.sub("[\x02\ufffe]", "-", word[0]), _style(page, _middle(word), styles))
            for word in found
        ]
        weights: Counter[Style] = Counter()
        for word, style in words:
            weights[style] += len(word)
        longest = max(found, key=lambda word: len(word[0]))
        yield Line(
            " ".join(word for word, _ in words),
            words,
            weights.most_common(1)[0][0],
            number,
            left=_origin(page, found[0].start())[0],
            right=_origin(page, found[-1].end() - 1)[0],
            height=_origin(page, _middle(longest))[1],
        )


def _middle(word: re.Match[str]) -> int:
    """A word's brackets and note marks may be set in another type than its letters."""
    return word.start() + (len(word[0]) - 1) // 2


def _origin(page: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    return x.value, y.value


def _style(page: Any, index: int, known: dict[int | None, Style]) -> Style:
    run = ctypes.cast(raw.FPDFText_GetTextObject(page, index), ctypes.c_void_p).value
    if run not in known:
        name, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()
        raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
        raw.FPDFText_GetMatrix(page, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        font = name.value.decode("latin-1").rpartition("+")[2]
        known[run] = Style(round(size, 1), bool(_BOLD.search(font)), bool(_ITALIC.search(font)))
    return known[run]
