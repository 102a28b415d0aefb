"""Fields: the datatype properties of an ontology, and their values as people type them."""

from __future__ import annotations

import datetime
import functools
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from dileo.model import terms
from dileo.model.terms import XSD, Term
from dileo.model.vocabulary import DS, FABIO, RDF
from dileo_ontology import Ontology, shapes
from dileo_ontology.reasoning.data_ranges import INTEGER_BOUNDS

Kind = Literal["number", "date", "boolean", "text", "any"]
Content = str | int | float | bool

_INTEGERS = {XSD + "integer", *INTEGER_BOUNDS}
_NUMBERS = {*_INTEGERS, XSD + "decimal", XSD + "double", XSD + "float"}
_KINDS: dict[str, Kind] = dict.fromkeys(_NUMBERS, "number")
_KINDS |= {XSD + "date": "date", XSD + "dateTime": "date", XSD + "boolean": "boolean"}
_SIGNS = str.maketrans("−－．，", "--.,")
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PLAIN = re.compile(r"[-+]?(\d{1,30}([.,]\d{1,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(
    r"([-+]?[1-9]\d{0,2}(?P<gap>[,. '’\u202f])\d{3}(?:(?P=gap)\d{3}){0,8})"
    r"(?:(?!(?P=gap))[.,](\d{1,30}))?",
    re.ASCII,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]00:00(?::00)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_WORDED = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y")


class StoredText(str):
    """Text that remembers its language or datatype, so that a copy of it is exact."""

    term: Term


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    label: str
    iri: str
    kind: Kind  # "any" has no range: a number is kept as one, and anything else as text
    datatype: str | None
    of_paper: bool  # whether the paper itself may have it, and not only an annotation

    @property
    def whole(self) -> bool:
        return self.datatype in _INTEGERS

    def parse(self, typed: Content) -> Content:
        """The value that was meant, as a study returns it. A ValueError says what is wrong."""
        return content(self.term(typed))

    def term(self, typed: Content) -> Term:
        if isinstance(typed, StoredText):
            return typed.term
        text = typed.strip() if isinstance(typed, str) else shown(typed)
        if self.kind == "number":
            number = parse_number(text, whole=self.whole, exact=typed != text)
            if self.datatype in (XSD + "double", XSD + "float"):
                return terms.text(_digits(number), datatype=self.datatype)
            return _number_term(number)
        if self.kind == "boolean" or (self.kind == "any" and isinstance(typed, bool)):
            if text.casefold() not in TRUTH:
                raise ValueError(f"{text!r} is neither yes nor no")
            return terms.literal(TRUTH[text.casefold()])
        if self.kind == "any":
            plain = _PLAIN.fullmatch(text) and _digits(Decimal(text.replace(",", "."))) == text
            return _number_term(Decimal(text)) if plain else terms.text(text)
        if self.datatype == XSD + "date":
            text = parse_date(text)
        elif self.datatype == XSD + "dateTime":
            text = datetime.datetime.fromisoformat(text).isoformat()
        elif self.datatype == terms.value(RDF.langString):
            return terms.text(text, lang="und")
        return terms.text(text, datatype=self.datatype)


@functools.lru_cache(maxsize=4)
def fields_of(ontology: Ontology) -> dict[str, Field]:
    """The ontology's fields by name. What describes a paper's publication is none of them."""
    found = {}
    for iri, term in ontology.properties.items():
        if (
            term.kind == "data"
            and not shapes.is_bibliographic(iri)
            and terms.iri(iri) != FABIO.hasURL
        ):
            ranges = {each for union in term.ranges for each in union}
            # Of several, the narrowest; of a union, what the text looks like decides.
            alone = all(len(union) == 1 for union in term.ranges)
            datatype = min(ranges, key=lambda r: (r not in _INTEGERS, r)) if ranges else None
            if not alone or not (datatype or "").startswith((XSD, terms.value(RDF.langString))):
                datatype = None
            kind = _KINDS.get(datatype, "text") if datatype else "any"
            of_paper = all(terms.value(DS.Paper) in union for union in term.domains)
            found[term.name] = Field(term.name, term.label, iri, kind, datatype, of_paper)
    return found


def content(term: Term) -> Content:
    """A literal as a Python value."""
    text, datatype = terms.value(term), terms.suffix(term)[3:-1]
    if datatype == XSD + "boolean" and text in TRUTH:
        return TRUTH[text]
    if datatype in _NUMBERS and _PLAIN.fullmatch(text) and "," not in text:
        number = Decimal(text)
        return int(number) if number == int(number) else float(number)
    stored = StoredText(text)
    stored.term = term
    return stored


def shown(value: Content) -> str:
    """A value as text that `Field.parse` reads back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and math.isfinite(value):
        return _digits(Decimal(repr(value)))
    return str(value)


def parse_number(text: str, *, whole: bool = False, exact: bool = False) -> Decimal:
    """Read "1 200", "12,5" or "1,200.5". A lone point is a decimal one, unless `whole` is set."""
    if not text.isascii():
        text = "".join(str(int(c)) if c.isdecimal() else c for c in text).translate(_SIGNS)
    grouped = None if exact and _PLAIN.fullmatch(text) else _GROUPED.fullmatch(text)
    if grouped and (whole or not _PLAIN.fullmatch(text)):
        number = Decimal(f"{grouped[1].replace(grouped['gap'], '')}.{grouped[3] or 0}")
    elif grouped and grouped["gap"] == ",":
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise ValueError(f"{text!r} may be {either}; write one of those")
    elif _PLAIN.fullmatch(text):
        number = Decimal(text.replace(",", "."))
    else:
        raise ValueError(f"{text!r} is not a number")
    if whole and number != int(number):
        raise ValueError(f"{text!r} is not a whole number")
    return number


def parse_date(text: str) -> str:
    """A day as ISO text. Which of two small numbers is the month is never guessed."""
    parts: tuple[str, ...] = ()
    if found := _YEAR_FIRST.fullmatch(text):
        parts = found.groups()
    elif found := _YEAR_LAST.fullmatch(text):
        day, mark, month, year = found.groups()
        if mark != "." and int(day) != int(month) and max(int(day), int(month)) <= 12:
            raise ValueError(f"{text!r} may have the day or the month first; write YYYY-MM-DD")
        parts = (year, day, month) if int(month) > 12 else (year, month, day)
    for form in ("%Y %m %d",) if parts else _WORDED:
        try:
            return datetime.datetime.strptime(" ".join(parts) or text, form).date().isoformat()
        except ValueError:
            continue
    raise ValueError(f"{text!r} is not a date; write YYYY-MM-DD")


def _digits(number: Decimal) -> str:
    text = f"{number:f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text) if number else "0"


def _number_term(number: Decimal) -> Term:
    text = _digits(number)
    return terms.text(text, datatype=XSD + ("decimal" if "." in text else "integer"))
