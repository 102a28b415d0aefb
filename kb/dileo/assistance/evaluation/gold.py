"""Documents with the gold labels that their JSON Lines give them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dileo.assistance.keywords.extractor import with_languages
from dileo.model.errors import DileoError, InvalidDataError, Problem, has_errors
from dileo.model.fields import TRUTH
from dileo.readers.documents import read_documents
from dileo.readers.documents.sources import format_of
from dileo.readers.text import read_text
from dileo_mining.text.definitions import TYPES
from dileo_mining.text.document import Document


class Labelled(NamedTuple):
    document: Document
    keywords: list[str] | None = None
    definition: bool | str | None = None  # whether the text is one, or its type


def read_labelled(paths: Iterable[Path], lang: str | None = None) -> list[Labelled]:
    """Every document of the files. Any fault stops the work, since a score would hide it."""
    labelled: list[Labelled] = []
    problems: list[Problem] = []
    for path in dict.fromkeys(paths):
        documents, unread = read_documents([path], lang)
        problems += unread
        if format_of(path) != "jsonl":
            labelled += map(Labelled, documents)
        elif not unread:
            for document, (number, fields) in zip(documents, _records(path), strict=True):
                try:
                    labelled.append(Labelled(document, _keywords(fields), _definition(fields)))
                except ValueError as error:
                    problems.append(Problem(f"{path}, line {number}", str(error)))
    if has_errors(problems):
        raise InvalidDataError(problems)
    return labelled


def keyword_gold(labelled: Sequence[Labelled]) -> tuple[list[Document], list[list[str]]]:
    """The documents, each with its language, and the gold keywords of each."""
    if not any(each.keywords for each in labelled):
        raise DileoError('no gold keywords: give each JSON line a list under "keywords"')
    documents, problems = with_languages([each.document for each in labelled])
    if has_errors(problems):
        raise InvalidDataError(problems)
    return documents, [each.keywords or [] for each in labelled]


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(re.split("\r\n?|\n", read_text(path)), 1):
        if line.strip():
            fields = json.loads(line, strict=False)
            yield number, {key.strip().lower(): value for key, value in fields.items()}


def _keywords(fields: dict[str, Any]) -> list[str] | None:
    keywords = fields.get("keywords")
    if keywords is None:
        return None
    if not isinstance(keywords, list) or not all(isinstance(each, str) for each in keywords):
        raise ValueError('"keywords" must be a list of strings, such as ["a b", "c"]')
    return [keyword for keyword in keywords if keyword.strip()]


def _definition(fields: dict[str, Any]) -> bool | str | None:
    if fields.get("definition") is None:
        return None
    is_definition = TRUTH.get(str(fields["definition"]).strip().lower())
    if is_definition is None:
        raise ValueError('"definition" must be true or false')
    type = str(fields.get("type") or "").strip().lower()
    if is_definition and type and type not in TYPES:
        raise ValueError(f"the type '{type}' is not one of {', '.join(TYPES)}")
    return is_definition and (type or True)
