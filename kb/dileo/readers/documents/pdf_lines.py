"""The lines of a PDF's pages, with their place and type, as PDFium reads them."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError
from dileo.readers.documents.pdf_accents import origin, with_accents

_BOLD = re.compile(r"bold|black|heavy|demi|semib|medi|CMBX|[-.]B[dI]?\b", re.IGNORECASE)
_ITALIC = re.compile(r"ital|obli|CMTI|[-.](?:Bold|B|Semibold)?It?\b", re.IGNORECASE)
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a line-end hyphen
_HYPHEN = re.compile("[\x02\ufffe]")
_WORD = re.compile(r"\S+")
_PDFIUM = threading.Lock()  # the library is not thread-safe
_PAGE_NUMBER = 10  # characters, at most
_STAMP = 400  # characters that an archive may print on a scanned page
_DPI = 300
_LONGEST_SIDE = 5000  # pixels


class Style(NamedTuple):
    size: float
    bold: bool
    italic: bool


class Word(NamedTuple):
    text: str
    style: Style
    left: float
    right: float
    height: float  # of its baseline above the foot of the page


class Line(NamedTuple):
    text: str
    words: list[Word]
    style: Style  # of most of its characters
    page: int
    left: float
    right: float
    height: float

    @classmethod
    def of(cls, words: list[Word], page: int) -> "Line":
        weights: Counter[Style] = Counter()
        for word in words:
            weights[word.style] += len(word.text)
        text, style = " ".join(word.text for word in words), weights.most_common(1)[0][0]
        longest = max(words, key=lambda word: len(word.text))
        return cls(text, words, style, page, words[0].left, words[-1].right, longest.height)


def read_pages(content: bytes) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the pages, counted from 0, that are pictures rather than text."""
    pages, scanned = [], []
    with _opened(content) as pdf:
        if len(pdf) > limits.PDF_PAGES:
            raise LimitError(f"{len(pdf)} pages are over the limit of {limits.PDF_PAGES}")
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text_page:
                pages.append(list(_lines(text_page.raw, number)))
                if _is_scanned(page, sum(len(line.text) for line in pages[-1])):
                    scanned.append(number)
    return pages, scanned


def render(content: bytes, number: int, degrees: int = 0) -> tuple[bytes, float]:
    """A page as a PGM image, turned clockwise, and its pixels per point."""
    with _opened(content) as pdf, closing(pdf[number]) as page:
        scale = min(_DPI / 72, _LONGEST_SIDE / max(page.get_size()))
        with closing(page.render(scale=scale, rotation=degrees, grayscale=True)) as bitmap:
            header = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height)
            return header + bitmap.to_numpy().tobytes(), scale


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    try:
        with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DileoError("the PDF is encrypted; save a copy without a password") from error
        raise DileoError("the PDF is broken, or the file is not a PDF") from error


def _is_scanned(page: Any, characters: int) -> bool:
    if characters > _STAMP:
        return False
    drawn = [each for each in page.get_objects(max_depth=1) if each.type != raw.FPDF_PAGEOBJ_TEXT]
    pictures = [each.get_bounds() for each in drawn if each.type != raw.FPDF_PAGEOBJ_PATH]
    if characters <= _PAGE_NUMBER:
        return bool(pictures) or len(drawn) > _STAMP  # letters may be drawn as outlines
    covered = sum((right - left) * (top - foot) for left, foot, right, top in pictures)
    return bool(covered > 0.7 * math.prod(page.get_size()))


def _lines(page: Any, number: int) -> Iterator[Line]:
    codes = (raw.FPDFText_GetUnicode(page, i) for i in range(raw.FPDFText_CountChars(page)))
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
    text, letters = with_accents(page, text)
    styles: dict[int | None, Style] = {}
    box = raw.FS_RECTF()
    for line in _LINE.finditer(text):
        words = []
        for found in _WORD.finditer(text, line.start(), line.end()):
            start, end = found.span()
            spelled = _HYPHEN.sub("-", "".join(letters[start:end]))
            if not spelled:
                continue
            while not letters[start]:
                start += 1
            while not letters[end - 1]:
                end -= 1
            raw.FPDFText_GetLooseCharBox(page, end - 1, box)
            # A word's brackets and note marks may be set in another type than its letters.
            middle = (start + end - 1) // 2
            style, height = _style(page, middle, styles), origin(page, middle)[1]
            words.append(Word(spelled, style, origin(page, start)[0], box.right, height))
        if words:
            yield Line.of(words, number)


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
