"""The numbers and dates in a column. Its clear cells settle what "1,200" or "01/02/2020" means."""

import datetime
import re
from collections.abc import Callable, Collection

from dileo.model.fields import Content, parse_date, parse_number

Guess = tuple[set[str], str]  # the cells concerned, and how they are read

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?([\d.]*,\d+|\d+(\.\d{3}){2,})")
_DECIMAL_POINT = re.compile(r"[-+]?([\d,]*\.\d+|\d+(,\d{3}){2,})")
SERIAL = re.compile(r"[2-5]\d{4}")  # a day from 1954 to 2064, as a spreadsheet numbers it
_DAY_ZERO = datetime.date(1899, 12, 30)
_SLASHED = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})")


def read_values(
    cells: Collection[str], kind: str, separator: str | None = None, *, whole: bool = False
) -> tuple[dict[str, tuple[Content, ...]], Guess | None]:
    """The values in each cell. One that cannot be read as its `kind` stays text, whole."""
    if kind not in ("number", "date", "any"):
        return {cell: tuple(_parts(cell, separator or "")) for cell in cells}, None
    parts = {cell: _parts(cell, ";" if separator is None else separator) for cell in cells}
    texts = {text for found in parts.values() for text in found}
    read, guess = _dates(texts) if kind == "date" else _numbers(texts, whole)
    return {
        cell: tuple(map(read.__getitem__, found)) if read.keys() >= set(found) else (cell,)
        for cell, found in parts.items()
    }, guess


def readable(cells: Collection[str], kind: str) -> set[str]:
    """The cells that hold numbers, or dates."""
    if kind == "date":
        return set(_dates(set(cells))[0])
    values, _ = read_values(cells, kind)
    return {cell for cell, found in values.items() if not isinstance(found[0], str)}


def _parts(cell: str, separator: str) -> list[str]:
    parts = map(str.strip, cell.split(separator)) if separator else ()
    return list(filter(None, parts)) or [cell]


def _parsed(texts: dict[str, str], parse: Callable[[str], Content]) -> dict[str, Content]:
    read = {}
    for text, plain in texts.items():
        try:
            read[text] = parse(plain)
        except ValueError:
            continue
    return read


def _number(text: str) -> Content:
    number = parse_number(text)
    return int(number) if number == int(number) else float(number)


def _numbers(texts: set[str], whole: bool) -> tuple[dict[str, Content], Guess | None]:
    # Beside a fraction such as 0.5, "50%" is not on the same scale.
    fractions = any(re.fullmatch(r"0?[.,]\d+", text) for text in texts)
    plain = {t: t if fractions else t.removesuffix("%").rstrip() for t in texts if len(t) < 80}
    either = {t: found[1] for t, p in plain.items() if (found := _EITHER.fullmatch(p))}
    clear = [p for text, p in plain.items() if text not in either]
    commas, points = (any(map(each.fullmatch, clear)) for each in (_DECIMAL_COMMA, _DECIMAL_POINT))
    thousands = "." if commas and not points else ","
    for text, mark in either.items():
        plain[text] = plain[text].replace(mark if whole else thousands, "").replace(",", ".")
    read = _parsed(plain, _number)
    if whole or not either or commas != points:
        return read, None
    text = min(either)
    how = f"{text!r} is read as {read[text]}; if that is wrong, write it as it is meant"
    return read, (set(either), f"{how}, with a decimal point and nothing between thousands")


def _dates(texts: set[str]) -> tuple[dict[str, Content], Guess | None]:
    slashed = {text: found.groups() for text in texts if (found := _SLASHED.fullmatch(text))}
    day_first, month_first = (any(int(p[n]) > 12 for p in slashed.values()) for n in (0, 1))
    plain = {text: text for text in texts if len(text) < 80}
    if day_first != month_first:
        plain |= {
            text: f"{year}-{b}-{a}" if day_first else f"{year}-{a}-{b}"
            for text, (a, b, year) in slashed.items()
        }
    serials = set(filter(SERIAL.fullmatch, texts))
    plain |= {text: str(_DAY_ZERO + datetime.timedelta(int(text))) for text in serials}
    if not serials:
        return _parsed(plain, parse_date), None
    how = f"{min(serials)!r} is read as a spreadsheet's number for {plain[min(serials)]}"
    return _parsed(plain, parse_date), (serials, how)
