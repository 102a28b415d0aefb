"""A paper's details as the fields of a form, and back."""

import re
from typing import Any

from dileo.model.errors import DileoError
from dileo.model.identity import find_doi
from dileo.model.records import Paper

LABELS = {
    "title": "Title",
    "authors": "Authors",
    "year": "Year",
    "venue": "Venue",
    "volume": "Volume",
    "issue": "Issue",
    "pages": "Pages",
    "kind": "Kind",
    "doi": "DOI",
    "url": "Web address",
    "label": "Short citation",
    "keywords": "Keywords",
    "abstract": "Abstract",
}


def as_text(paper: Paper) -> dict[str, str]:
    values = {name: getattr(paper, name) or "" for name in LABELS}
    return {
        n: tidied(n, "; ".join(v) if isinstance(v, tuple) else str(v)) for n, v in values.items()
    }


def tidied(name: str, text: str) -> str:
    """What a browser does to a field's line breaks is no edit."""
    return "\n".join(text.strip().splitlines()) if name == "abstract" else " ".join(text.split())


def parsed(name: str, text: str) -> Any:
    if name in ("authors", "keywords"):
        return tuple(filter(None, map(str.strip, text.split(";"))))
    if not text:
        return None
    if name == "year":
        if not re.fullmatch(r"[12][0-9]{3}", text):
            raise DileoError(f"{text!r} is not a year; write four digits, or leave it empty")
        return int(text)
    if name == "doi":
        if not (doi := find_doi(text)):
            raise DileoError(f"{text!r} is not a DOI, which looks like 10.1145/379437.379440")
        return doi
    return text
