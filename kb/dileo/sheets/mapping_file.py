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
from dileo.sheets.mapping import ROLES, Coded, Mapping

_SWITCHES = ("transposed", "paper_lists")
_KEYS = ("worksheets", *_SWITCHES, "id", *ROLES, "ignore", "blank", "values", "marks", "rename")
_COLUMN_KEYS = {"values": ("facet", "facet_column", "split", "strip"), "marks": ("facet", "class")}


def read_mapping(path: Path) -> Mapping:
    try:
        document = tomllib.loads(read_text(path))
        return _mapping(document, path)
    except (ValueError, RecursionError) as error:
        raise DileoError(f"{path}: {error}") from error


def _mapping(document: dict[str, Any], path: Path) -> Mapping:
    _only(document, _KEYS, "")
    for name in _SWITCHES:
        if not isinstance(document.get(name, False), bool):
            raise ValueError(f"{name} is true or false, without quotes")
    mapping = Mapping(
        id=_texts(document.get("id", []), "id"),
        roles={role: _text(document[role], role) for role in ROLES if role in document},
        values=_columns(document, "values"),
        marks=_columns(document, "marks"),
        ignore=dict.fromkeys(_texts(document.get("ignore", []), "ignore"), ""),
        rename={old: _texts(new, old) for old, new in _section(document, "rename").items()},
        worksheets=_texts(document.get("worksheets", []), "worksheets"),
        transposed=document.get("transposed", False),
        paper_lists=document.get("paper_lists", False),
        path=path,
    )
    if "blank" in document:
        mapping.blank = _texts(document["blank"], "blank")
    if "id" not in document:
        raise ValueError('name the column that identifies the paper: id = "Key", on the first line')
    return mapping


def _columns(document: dict[str, Any], section: str) -> dict[str, Coded]:
    columns = {}
    for name, entry in _section(document, section).items():
        settings = entry if isinstance(entry, dict) else {"facet": entry}
        _only(settings, _COLUMN_KEYS[section], f" for {name!r}")
        texts = {setting: _text(value, name) for setting, value in settings.items()}
        try:
            re.compile(texts.get("strip", ""))
        except re.error as error:
            raise ValueError(f"strip, for {name!r}, is no regular expression: {error}") from error
        columns[name] = Coded(label=texts.pop("class", None), **texts)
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


def mapping_text(mapping: Mapping, fixes: dict[str, str]) -> str:
    """The mapping as TOML, with the fixes of likely misspellings as comments."""
    lines = [f"worksheets = {_toml(mapping.worksheets)}"] if mapping.worksheets else []
    lines += ["transposed = true  # a column per paper"] if mapping.transposed else []
    lines += ["paper_lists = true  # a row per class"] if mapping.paper_lists else []
    lines.append(f"id = {_one_or_list(mapping.id)}" + ("" if mapping.id else "  # a paper a row"))
    lines += [f"{role} = {_toml(column)}" for role, column in mapping.roles.items()]
    lines.append(f"blank = {_toml(mapping.blank)}  # cells that code nothing")
    lines += _ignored(mapping.ignore)
    if mapping.values:
        lines += ["", "[values]  # column = facet; its cells name classes"]
        lines += [_entry(name, coded) for name, coded in mapping.values.items()]
    if mapping.marks:
        lines += ["", "[marks]  # column = facet; the column is a class, marked 1, x or yes"]
        lines += [_entry(name, coded) for name, coded in mapping.marks.items()]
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


def _entry(name: str, coded: Coded) -> str:
    settings = {
        "facet": None if coded.facet_column else coded.facet,
        "class": coded.label,
        "facet_column": coded.facet_column,
        "split": coded.split,
        "strip": coded.strip,
    }
    given = {setting: value for setting, value in settings.items() if value is not None}
    if list(given) == ["facet"]:
        return f"{_toml(name)} = {_toml(coded.facet)}"
    inline = ", ".join(f"{setting} = {_toml(value)}" for setting, value in given.items())
    return f"{_toml(name)} = {{ {inline} }}"


def _one_or_list(texts: list[str]) -> str:
    return _toml(texts[0] if len(texts) == 1 else texts)


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
