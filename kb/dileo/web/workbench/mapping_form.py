"""A sheet's mapping as a form with a row for each column, and back."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from dileo.model.errors import DileoError
from dileo.readers.tables import Table
from dileo.sheets.mapping import (
    DEFAULT_FACET,
    FIELD_TYPES,
    ROLES,
    Coded,
    Mapping,
    column_index,
    column_names,
)
from dileo.sheets.spelling import key

USES = {
    "Codes": {"values": "Classes of a facet", "marks": "One class: yes or no"},
    "Values": {"number": "Numbers", "date": "Dates", "text": "Free text"},
    "The paper": {"id": "Id"}
    | {role: "DOI" if role == "doi" else role.capitalize() for role in ROLES[:-4]},
    "The row": {
        "coder": "Its coder",
        "group": "Its group",
        "include": "Whether to include it",
        "exclude": "Whether to exclude it",
    },
    "Nothing": {"ignore": "Not read"},
}
SPLITS = {"auto": "Guess", "never": "Never", "\n": "A new line"} | {s: s for s in ";,|/+"}
WORDS = {
    "blank": "Not yet coded",
    "not_reported": "Not reported",
    "nothing_applies": "Nothing applies",
}
_SERVING = {"quote": "Quotes", "note": "Notes", "page": "Pages", "facet_column": "The facet"}
_EXAMPLES = 4


class Column(NamedTuple):
    name: str
    examples: list[str]
    use: str  # one of USES, or "serving"
    called: str = ""  # the facet or the field
    split: str = "auto"
    mined: bool = True
    remark: str = ""  # why it is not read, or which column it serves


def columns(mapping: Mapping, tables: Sequence[Table]) -> list[Column]:
    found: dict[str, Column] = {}
    for table in tables:
        index, uses = column_index(table), _uses(mapping)
        by_place = {index.get(key(column.name)): column for column in reversed(uses)}
        for at, name in enumerate(column_names(table)):
            cells = Counter(filter(None, table.column(at))).most_common(_EXAMPLES)
            column = by_place.get(at) or Column(name, [], "ignore")
            found.setdefault(column.name, column._replace(examples=[cell for cell, _ in cells]))
    return list(found.values())


def _uses(mapping: Mapping) -> list[Column]:
    """Of a column's several uses, the first is shown."""
    found = [Column(name, [], "id") for name in mapping.id]
    found += (Column(name, [], role) for role, name in mapping.roles.items())
    aside = set(map(key, mapping.bookkeeping))
    for use, section in (("values", mapping.values), ("marks", mapping.marks)):
        for name, coded in section.items():
            split = {None: "auto", "": "never"}.get(coded.split, coded.split or "")
            found.append(Column(name, [], use, coded.facet, split, key(coded.facet) not in aside))
    found += (Column(n, [], c.type or "text", c.label or "") for n, c in mapping.fields.items())
    for name, coded in (mapping.values | mapping.marks | mapping.fields).items():
        for part, words in _SERVING.items():
            if other := getattr(coded, part):
                found.append(Column(other, [], "serving", remark=f"{words} for {name}"))
    return found + [Column(name, [], "ignore", remark=why) for name, why in mapping.ignore.items()]


def edited(
    mapping: Mapping, shown: Sequence[Column], field: Callable[[str], str | None]
) -> Mapping:
    """Only the columns whose row was edited change, so what the form cannot show is kept."""
    mapping, changed = copy.deepcopy(mapping), []
    for old in shown:
        if (use := field(f"use:{old.name}")) is None:
            continue
        called, split = (field(f"{part}:{old.name}") for part in ("called", "split"))
        new = old._replace(
            use=use,
            called=old.called if called is None else " ".join(called.split()),
            split=(split or old.split).replace("\r", ""),
            mined=field(f"aside:{old.name}") is None,
        )
        if new != old:
            changed.append((old, new, _take_out(mapping, old.name)))
    for old, new, coded in changed:
        _put(mapping, new, coded if new.use == old.use else _evidence_of(coded))
        if new.use in USES["Codes"] and new.mined != old.mined:
            facet = (mapping.values | mapping.marks)[new.name].facet
            others = [name for name in mapping.bookkeeping if key(name) != key(facet)]
            mapping.bookkeeping = others if new.mined else [*others, facet]
    for name in WORDS:
        if (text := field(name)) is not None:
            setattr(mapping, name, [word for word in map(str.strip, text.splitlines()) if word])
    return mapping


def _take_out(mapping: Mapping, name: str) -> Coded:
    mapping.id = [column for column in mapping.id if column != name]
    mapping.roles = {role: column for role, column in mapping.roles.items() if column != name}
    mapping.ignore.pop(name, None)
    own = Coded()
    for section in (mapping.values, mapping.marks, mapping.fields):
        own = section.pop(name, own)
        for other, coded in section.items():
            served = [part for part in _SERVING if getattr(coded, part) == name]
            section[other] = replace(coded, **dict.fromkeys(served))  # type: ignore[arg-type]
    return own


def _evidence_of(coded: Coded) -> Coded:
    return Coded(quote=coded.quote, note=coded.note, page=coded.page)


def _put(mapping: Mapping, column: Column, coded: Coded) -> None:
    name, use = column.name, column.use
    if use == "id":
        mapping.id.append(name)
    elif use in ROLES:
        if (other := mapping.roles.setdefault(use, name)) != name:
            raise DileoError(f"“{other}” and “{name}” cannot both be the {use}; change one")
    elif use == "values":
        split = {"auto": None, "never": ""}.get(column.split, column.split)
        mapping.values[name] = replace(coded, facet=column.called or name, split=split)
    elif use == "marks":
        mapping.marks[name] = replace(coded, facet=column.called or DEFAULT_FACET)
    elif use in FIELD_TYPES:
        mapping.fields[name] = replace(coded, type=use, label=column.called or None)
    else:
        mapping.ignore[name] = ""
