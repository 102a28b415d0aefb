"""CSL-JSON, as Zotero, Mendeley and Crossref write it, and OpenAlex's JSON."""

import json
import re
from typing import Any

from dileo.model.errors import DileoError
from dileo.readers.bibliographies import openalex
from dileo.readers.bibliographies.entries import Entry, Sources, pick

START = re.compile(r'\s*(?:\[\s*)?\{\s*"')

_SOURCES: Sources = {
    "id": ["citation-key", "citationkey", "citekey", "id"],
    "title": ["title"],
    "subtitle": ["subtitle"],
    "year": ["issued", "year", "date"],
    "abstract": ["abstract", "abstractnote"],
    "doi": ["doi"],
    "authors": ["author", "authors", "creators"],
    "venue": ["container-title", "publicationtitle", "event-title"],
    "volume": ["volume"],
    "issue": ["issue"],
    "pages": ["page", "pages"],
    "url": ["url"],
    "kind": ["type", "itemtype"],
    "keywords": ["keyword"],
    "notes": ["note"],
}
_LISTS = ("items", "results", "references")
_NAME_PARTS = (
    ("dropping-particle", "non-dropping-particle", "family", "lastName"),
    ("given", "firstName"),
    ("suffix",),
)


def entries(text: str, file: str) -> list[Entry]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise DileoError(f"{file}, line {error.lineno}: the JSON is broken: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise DileoError(
            f"{file}: the JSON is nested too deeply, or holds a huge number"
        ) from error
    if isinstance(document, dict):
        reply = document.get("message")  # from Crossref
        document = reply if isinstance(reply, dict) else document
        document = (
            [document]
            if _is_reference(document) and "items" not in document
            else next((document[key] for key in _LISTS if key in document), [])
        )
    if not isinstance(document, list) or not any(map(_is_reference, document)):
        raise DileoError(f"{file}: this JSON holds no CSL references; name JSON-LD with .jsonld")
    return [Entry(f"{file}, item {n}", _fields(item)) for n, item in enumerate(document, 1)]


def _is_reference(item: object) -> bool:
    return (
        isinstance(item, dict)
        and "@context" not in item
        and bool({"title", "DOI", "display_name"} & set(item))
    )


def _fields(item: object) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {}
    item = openalex.as_csl(item) if openalex.is_work(item) else item
    fields = pick({name.lower(): _texts(value) for name, value in item.items()}, _SOURCES)
    if "keywords" in fields and not any(";" in line for line in fields["keywords"]):
        fields["keywords"] = [word for line in fields["keywords"] for word in line.split(",")]
    if "id" in fields:
        fields["id"] = [re.sub(r"^https?://zotero\.org/.*/", "", fields["id"][0])]
    return fields


def _texts(value: object) -> list[str]:
    parts = value if isinstance(value, list) else [value]
    return [text for part in parts if (text := _text(part))]


def _text(value: object) -> str:
    """A string, a number, a name or a date."""
    if not isinstance(value, dict):
        return str(value) if isinstance(value, str | int | float) else ""
    name = (" ".join(str(value[key]) for key in keys if value.get(key)) for keys in _NAME_PARTS)
    whole = (value.get(key) for key in ("literal", "name", "raw", "date-parts"))
    return ", ".join(filter(None, name)) or str(next(filter(None, whole), ""))
