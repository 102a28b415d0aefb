"""A mapping as a TOML file that people edit."""

import json
import re
import tomllib
from collections import defaultdict
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dileo.model.errors import DileoError
from dileo.readers.text import read_text
from dileo.sheets.mapping import FIELD_TYPES, ROLES, Coded, Mapping

_SWITCHES = ("transposed", "paper_lists")
_WORD_LISTS = {
    "blank": "cells that are not yet coded",
    "not_reported": "cells that say that the paper does not tell",
    "nothing_applies": "cells that say that there is nothing to code",
}
_EVIDENCE = ("quote", "note", "page")
_COLUMN_KEYS = {  # the first is what a plain text stands for
    "values": ("facet", "facet_column", "split", "strip", "group", *_EVIDENCE),
    "marks": ("facet", "class", "group", *_EVIDENCE),
    "fields": ("type", "field", "split", "strip", *_EVIDENCE),
}
_SECTIONS = {
    "values": "column = facet; its cells name classes",
    "marks": "column = facet; the column is a class, marked 1, x or yes",
    "fields": "column = number, date or text",
}
_KEYS = ("worksheets", *_SWITCHES, "id", *ROLES, "ignore", "bookkeeping", *_WORD_LISTS)


def read_mapping(path: Path) -> Mapping:
    try:
        document = tomllib.loads(read_text(path))
        return _mapping(document, path)
    except (ValueError, RecursionError) as error:
        raise DileoError(f"{path}: {error}") from error


def _mapping(document: dict[str, Any], path: Path) -> Mapping:
    _only(document, (*_KEYS, *_SECTIONS, "rename"), "")
    for name in _SWITCHES:
        if not isinstance(document.get(name, False), bool):
            raise ValueError(f"{name} is true or false, without quotes")
    mapping = Mapping(
        id=_texts(document.get("id", []), "id"),
        roles={role: _text(document[role], role) for role in ROLES if role in document},
        values=_columns(document, "values"),
        marks=_columns(document, "marks"),
        fields=_columns(document, "fields"),
        bookkeeping=_texts(document.get("bookkeeping", []), "bookkeeping"),
        ignore=dict.fromkeys(_texts(document.get("ignore", []), "ignore"), ""),
        rename={old: _texts(new, old) for old, new in _section(document, "rename").items()},
        worksheets=_texts(document.get("worksheets", []), "worksheets"),
        transposed=document.get("transposed", False),
        paper_lists=document.get("paper_lists", False),
        path=path,
    )
    for name in _WORD_LISTS:
        if name in document or "blank" in document:  # `blank` alone names all that is no answer
            setattr(mapping, name, _texts(document.get(name, []), name))
    for name in (mapping.values | mapping.marks).keys() & mapping.fields.keys():
        raise ValueError(f"{name!r} is among the fields too; keep it in one section")
    if "id" not in document:
        raise ValueError('name the column that identifies the paper: id = "Key", on the first line')
    return mapping


def _columns(document: dict[str, Any], section: str) -> dict[str, Coded]:
    columns = {}
    for name, entry in _section(document, section).items():
        settings = entry if isinstance(entry, dict) else {_COLUMN_KEYS[section][0]: entry}
        _only(settings, _COLUMN_KEYS[section], f" for {name!r}")
        texts = {setting: _text(value, name) for setting, value in settings.items()}
        try:
            re.compile(texts.get("strip", ""))
        except re.error as error:
            raise ValueError(f"strip, for {name!r}, is no regular expression: {error}") from error
        if texts.get("type", "text") not in FIELD_TYPES:
            raise ValueError(f"the type of {name!r} is one of {', '.join(FIELD_TYPES)}")
        columns[name] = Coded(label=texts.pop("class", texts.pop("field", None)), **texts)
    return columns


def _section(document: dict[str, Any], name: str) -> dict[str, Any]:
    section = document.get(name, {})
    if not isinstance(section, dict):
        raise ValueError(f"{name} is a section: write [{name}] on a line, and its entries below")
    return section


def _only(settings: dict[str, Any], known: tuple[str, ...], place: str) -> None:
    for name in settings.keys() - set(known):
        close = get_close_matches(name.lower(), known, n=1)
        remedy = f"did you mean {close[0]}?" if close else f"there are {', '.join(known)}"
        raise ValueError(f"unknown setting {name!r}{place}; {remedy}")


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name!r} takes text in quotes, not {value!r}")
    return value


def _texts(value: object, name: str) -> list[str]:
    return [_text(each, name) for each in (value if isinstance(value, list) else [value])]


def mapping_text(mapping: Mapping, fixes: dict[str, str], guesses: dict[str, str]) -> str:
    """The mapping as TOML. Comments give the fixes of misspellings, and what else was guessed."""
    lines = [f"worksheets = {_toml(mapping.worksheets)}"] if mapping.worksheets else []
    lines += ["transposed = true  # a column per paper"] if mapping.transposed else []
    lines += ["paper_lists = true  # a row per class"] if mapping.paper_lists else []
    lines.append(f"id = {_one_or_list(mapping.id)}" + ("" if mapping.id else "  # a paper a row"))
    lines += [f"{role} = {_toml(column)}" for role, column in mapping.roles.items()]
    for name, meaning in _WORD_LISTS.items():
        if (words := getattr(mapping, name)) or name == "blank":
            lines.append(f"{name} = {_toml(words)}  # {meaning}")
    if mapping.bookkeeping:
        lines.append(f"bookkeeping = {_toml(mapping.bookkeeping)}  # described, and not mined")
    lines += _ignored(mapping.ignore)
    for section, meaning in _SECTIONS.items():
        if columns := getattr(mapping, section):
            lines += ["", f"[{section}]  # {meaning}"]
            lines += [
                _entry(name, coded, section) + (f"  # {guesses[name]}" if name in guesses else "")
                for name, coded in columns.items()
            ]
    lines += ["", "[rename]  # value = the value to read in its place"]
    lines += [f"{_toml(old)} = {_one_or_list(new)}" for old, new in mapping.rename.items()]
    lines += [f"# {_toml(old)} = {_toml(new)}" for old, new in fixes.items()]
    return "\n".join(lines) + "\n"


def with_renames(text: str, fixes: dict[str, str]) -> str:
    """A mapping's text with more renames, and otherwise as it was."""
    import tomlkit

    for old, new in fixes.items():
        text = re.sub(rf"(?m)^# {re.escape(_toml(old))} = {re.escape(_toml(new))}\r?\n", "", text)
    document = tomlkit.parse(text)
    renames = document.setdefault("rename", tomlkit.table())
    for old, new in fixes.items():
        renames[old] = new
    return tomlkit.dumps(document)


def _ignored(reasons: dict[str, str]) -> list[str]:
    columns = defaultdict(list)
    for name, reason in reasons.items():
        columns[reason].append(_toml(name))
    lines = [
        f"    {', '.join(names)}," + (f"  # {reason}" if reason else "")
        for reason, names in columns.items()
    ]
    return ["ignore = [", *lines, "]"] if lines else []


def _entry(name: str, coded: Coded, section: str) -> str:
    settings: dict[str, Any] = vars(coded) | {"class": coded.label, "field": coded.label}
    settings["facet"] = None if coded.facet_column else coded.facet
    given = {key: settings[key] for key in _COLUMN_KEYS[section] if settings[key] is not None}
    if list(given) == [_COLUMN_KEYS[section][0]]:
        return f"{_toml(name)} = {_toml(*given.values())}"
    inline = ", ".join(f"{setting} = {_toml(value)}" for setting, value in given.items())
    return f"{_toml(name)} = {{ {inline} }}"


def _one_or_list(texts: list[str]) -> str:
    return _toml(texts[0] if len(texts) == 1 else texts)


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
