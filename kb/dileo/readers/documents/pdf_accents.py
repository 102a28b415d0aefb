"""Accents that a PDF draws as glyphs of their own, as TeX does, put back on their letters."""

import ctypes
import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from pypdfium2 import raw

_COMBINING = {
    "`": "\u0300",
    "´": "\u0301",
    "ˆ": "\u0302",
    "^": "\u0302",
    "˜": "\u0303",
    "~": "\u0303",
    "¯": "\u0304",
    "ˉ": "\u0304",
    "˘": "\u0306",
    "˙": "\u0307",
    "¨": "\u0308",
    "˚": "\u030a",
    "˝": "\u030b",
    "ˇ": "\u030c",
    ",": "\u0326",
    "¸": "\u0327",
    "˛": "\u0328",
}
_COMBINING |= {mark: mark for mark in _COMBINING.values()}
# A comma is an accent only under Romanian's s and t. TeX's stroke for "ł" reads as a space.
_MARKS = re.escape("".join(_COMBINING.keys() - {","}))
_ACCENT = re.compile(rf"[{_MARKS}]|(?<=[sStT]),| (?=[lL])")
_DOTLESS = {"ı": "i", "ȷ": "j"}
_STROKED = {"l": "ł", "L": "Ł"}
_LONGEST_LINE = 150  # PDFium may move a raised accent to the end of its line
_NEAREST_FIRST = [step * side for step in range(1, _LONGEST_LINE) for side in (1, -1)]


def with_accents(page: Any, text: str) -> tuple[str, list[str]]:
    """Return the text without the gaps that accents caused, and what each character reads as.

    Both keep PDFium's numbering of the characters.
    """
    shape, letters = list(text), list(text)
    box = cache(partial(_box, page))
    mended = []
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        if accent[0] == " ":
            if _is_stroke(page, at, box):
                letters[at + 1] = _STROKED[text[at + 1]]
                mended.append(at)
        elif (base := _letter_under(page, text, at, box)) is not None:
            letter = _DOTLESS.get(letters[base], letters[base])
            letters[base] = unicodedata.normalize("NFC", letter + _COMBINING[accent[0]])
            letters[at] = ""
            mended += (at, base - 1, base + 1)
    for at in mended:
        start, end = _gap_around(letters, at)
        if 0 < start < end < len(text) and _touch(box(start - 1), box(end)):
            shape[start:end], letters[start:end] = "_" * (end - start), [""] * (end - start)
    return "".join(shape), letters


def _is_stroke(page: Any, at: int, box: Callable[[int], Any]) -> bool:
    stroke, letter = box(at), box(at + 1)
    if raw.FPDFText_IsGenerated(page, at):
        # After a gap, PDFium puts its own space where the stroke began, just inside the letter.
        inside = origin(page, at)[0] - origin(page, at + 1)[0]
        width = letter.right - letter.left
        return bool(at and box(at - 1).right < letter.left and 0.001 * width < inside < width / 8)
    return bool(letter.left < (stroke.left + stroke.right) / 2 - 0.5 < letter.right)


def _letter_under(page: Any, text: str, at: int, box: Callable[[int], Any]) -> int | None:
    ink = [ctypes.c_double() for _ in range(4)]
    raw.FPDFText_GetCharBox(page, at, *ink)
    left, right, foot, top = (each.value for each in ink)
    for step in _NEAREST_FIRST[:4] if text[at] == "," else _NEAREST_FIRST:
        index = at + step
        if 0 <= index < len(text) and text[index].isalpha() and text[index] not in _COMBINING:
            letter = box(index)
            if letter.left + (right - left) / 4 < (left + right) / 2 < letter.right:
                reach = (letter.top - letter.bottom) / 3
                highest = letter.bottom + reach / 2 if text[at] == "," else letter.top + reach
                if letter.bottom - reach / 2 < (foot + top) / 2 < highest:
                    return index
    return None


def _gap_around(letters: list[str], at: int) -> tuple[int, int]:
    start = end = min(max(at, 0), len(letters) - 1)
    while end < len(letters) and not letters[end].strip():
        end += 1
    while start and start < end and not letters[start - 1].strip():
        start -= 1
    return start, end


def _touch(one: Any, other: Any) -> bool:
    size = one.top - one.bottom
    return bool(abs(other.left - one.right) < 0.1 * size and abs(other.bottom - one.bottom) < size)


def origin(page: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    return x.value, y.value


def _box(page: Any, index: int) -> Any:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(page, index, box)
    return box
