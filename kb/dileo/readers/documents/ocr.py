"""Scanned pages, read by Tesseract where it is installed."""

import math
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from lxml import etree

from dileo.model.errors import DileoError
from dileo.readers.documents.pdf_lines import Line, Style, Word, render
from dileo_mining.text.detection import detect_language

_MODELS = {
    "en": "eng",
    "bg": "bul",
    "cs": "ces",
    "de": "deu",
    "nl": "nld",
    "pl": "pol",
    "pt": "por",
    "ro": "ron",
}
_LEAST_CONFIDENCE = 60  # of 100; a photograph, or a page that is upside down, scores far less
_SECONDS_PER_PAGE = 300
_PAGES_AT_ONCE = 4
MOST_PAGES = 500  # of one PDF


def read_scans(content: bytes, pages: list[int]) -> tuple[dict[int, list[Line]], list[str]]:
    """The lines of those pages that could be read, and warnings that name every page."""
    if not pages:
        return {}, []
    try:
        read, warnings = _recognise_all(content, pages)
    except DileoError as error:
        return {}, [f"{_named(pages)} scanned, and not read: {error}"]
    if read:
        warnings.insert(0, f"{_named(read)} scanned, and read by OCR, which may misread words")
    if unread := [page for page in pages if page not in read]:
        warnings.append(f"{_named(unread)} scanned, and not read: OCR found no legible text")
    return _with_even_type(read), warnings


def _recognise_all(content: bytes, pages: list[int]) -> tuple[dict[int, list[Line]], list[str]]:
    if len(pages) > MOST_PAGES:
        raise DileoError(f"that is over the limit of {MOST_PAGES}; run OCR on it first")
    listed = _tesseract("--list-langs").decode(errors="replace").split()
    installed = [model for model in _MODELS.values() if model in listed]
    if not installed:
        raise DileoError("Tesseract has no language data; install that for the document's language")
    # One language is faster and surer than several, so a page from the middle chooses it.
    middle = pages[len(pages) // 2]
    read = {middle: _recognise(content, middle, installed)}
    text = " ".join(line.text for line in read[middle])
    wanted = _MODELS.get(detect_language(text)) if text else None
    models = [wanted] if wanted in installed and wanted else installed
    rest = [page for page in pages if page != middle]
    with ThreadPoolExecutor(min(_PAGES_AT_ONCE, os.cpu_count() or 1)) as pool:
        read |= zip(rest, pool.map(lambda n: _recognise(content, n, models), rest), strict=True)
    lacking = f"accents may be wrong, since Tesseract's language data '{wanted}' is not installed"
    legible = {page: read[page] for page in pages if read[page]}
    return legible, [lacking] if wanted and wanted not in installed else []


def _recognise(content: bytes, page: int, models: list[str]) -> list[Line]:
    image, scale = render(content, page)
    if lines := _upright_lines(image, scale, page, models):
        return lines
    degrees = _rotation(image, scale)
    return _upright_lines(*render(content, page, degrees), page, models) if degrees else []


def _rotation(image: bytes, scale: float) -> int:
    """By how many degrees a page that was scanned sideways or upside down must be turned."""
    try:
        report = _tesseract("stdin", "stdout", "--psm", "0", *_resolution(scale), image=image)
    except DileoError:  # the page has too few letters, or the data 'osd' is not installed
        return 0
    found = re.search(rb"Rotate: (90|180|270)", report)
    return int(found[1]) if found else 0


def _resolution(scale: float) -> tuple[str, str]:
    return "--dpi", str(round(72 * scale))


def _upright_lines(image: bytes, scale: float, page: int, models: list[str]) -> list[Line]:
    options = ("-l", "+".join(models), *_resolution(scale))
    hocr = _tesseract("stdin", "stdout", *options, "-c", "tessedit_create_hocr=1", image=image)
    try:
        root = etree.fromstring(hocr)
    except etree.XMLSyntaxError as error:
        raise DileoError(f"Tesseract's answer is not hOCR ({error})") from error
    confidences = [_numbers(word)["x_wconf"][0] for word in _words(root)]
    if not confidences or statistics.mean(confidences) < _LEAST_CONFIDENCE:
        return []
    foot = _numbers(root.find(".//*[@class='ocr_page']"))["bbox"][3]
    lines = dict.fromkeys(word.getparent() for word in _words(root))
    if sum("textangle" in line.get("title") for line in lines) > len(lines) / 2:
        return []  # Tesseract read it on its side, so the places of its lines are of no use
    return [Line.of([*_placed(line, foot, scale)], page) for line in lines]


def _placed(line: Any, foot: float, scale: float) -> Iterator[Word]:
    found = _numbers(line)
    baseline = found["bbox"][3] + found.get("baseline", [0, 0])[1]
    style = Style(found["x_size"][0] / scale, bold=False, italic=False)
    for word in _words(line):
        left, _, right, _ = _numbers(word)["bbox"]
        text = "".join(word.itertext()).strip()
        yield Word(text, style, left / scale, right / scale, (foot - baseline) / scale)


def _words(element: Any) -> list[Any]:
    words = element.iterfind(".//*[@class='ocrx_word']")
    return [word for word in words if "".join(word.itertext()).strip()]


def _numbers(element: Any) -> dict[str, list[float]]:
    """hOCR keeps them in the title: "bbox 10 20 90 40; x_size 21"."""
    fields = (field.split() for field in element.get("title").split(";"))
    wanted = ("bbox", "baseline", "x_size", "x_wconf")
    return {name: list(map(float, values)) for name, *values in fields if name in wanted}


def _with_even_type(pages: dict[int, list[Line]]) -> dict[int, list[Line]]:
    """Measured sizes waver from line to line, which would break every paragraph."""
    sizes = [word.style.size for lines in pages.values() for line in lines for word in line.words]
    usual = max(1.0, statistics.median(sizes or [0]))

    def even(line: Line) -> Line:
        steps = round(math.log(max(1.0, line.style.size) / usual, 1.45))
        style = line.style._replace(size=round(usual * 1.45**steps, 1))
        return Line.of([word._replace(style=style) for word in line.words], line.page)

    return {page: list(map(even, lines)) for page, lines in pages.items()}


def _tesseract(*arguments: str, image: bytes = b"") -> bytes:
    if not (program := shutil.which("tesseract")):
        raise DileoError("install Tesseract, or run OCR on the file first")
    try:
        done = subprocess.run(
            [program, *arguments],
            input=image,
            capture_output=True,
            timeout=_SECONDS_PER_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # pages run side by side instead
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DileoError(f"Tesseract failed ({error})") from error
    if done.returncode:
        raise DileoError(f"Tesseract failed ({done.stderr.decode(errors='replace').strip()})")
    return done.stdout


def _named(pages: Iterable[int]) -> str:
    """As in "pages 2–4, 7 are"."""
    numbers = [page + 1 for page in pages]
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda e: e[1] - e[0]))
    listed = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {listed} are" if numbers[1:] else f"page {listed} is"
