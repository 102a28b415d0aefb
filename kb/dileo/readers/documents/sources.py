"""Opening a file as one or more documents that are not yet read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dileo.model import limits
from dileo.model.errors import DileoError, Problem
from dileo.readers.text import read_text
from dileo_mining.text import conllu

TEXT_FORMATS = {
    **dict.fromkeys(("", "txt", "text"), "text"),
    **dict.fromkeys(("md", "markdown"), "markdown"),
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("jsonl", "ndjson"), "jsonl"),
    **dict.fromkeys(("conllu", "conll"), "conllu"),
}
# Of the files that can only be documents. Plain text may also be a bibliography or a sheet.
SUFFIXES = (".pdf", ".docx", *(f".{end}" for end, to in TEXT_FORMATS.items() if to != "text"))


class Source(NamedTuple):
    """Holds the content itself, since a worker on another machine cannot open the file."""

    id: str
    file: Path
    where: str
    format: str
    content: str | bytes
    lang: str | None = None


def format_of(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    return TEXT_FORMATS.get(suffix, suffix)


def open_sources(path: Path) -> Iterator[Source | Problem]:
    format = format_of(path)
    try:
        content = _content(path, format)
    except DileoError as error:
        yield Problem(str(path), str(error).removeprefix(f"{path}: "))
        return
    except OSError as error:
        yield Problem(str(path), error.strerror or str(error))
        return
    if format == "jsonl" and isinstance(content, str):
        for number, line in enumerate(content.split("\n"), 1):
            if line.strip():
                yield _json_line(path, number, line)
    elif format == "conllu" and isinstance(content, str):
        for id, first, text in conllu.split(content):
            where = f"{path}, the document from line {first}"
            name = id or (path.stem if first == 1 else f"{path.stem}-{first}")
            yield Source(name, path, where, format, text)
    else:
        yield Source(path.stem, path, str(path), format, content)


def _content(path: Path, format: str) -> str | bytes:
    if format in TEXT_FORMATS.values():
        limit = limits.FILE_BYTES if format == "conllu" else limits.DOCUMENT_BYTES
        text = _read_json_lines(path) if format == "jsonl" else read_text(path, limit)
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    limits.check_file(path, limits.DOCUMENT_BYTES)
    if format == "docx":
        limits.check_archive(path)
    return path.read_bytes()


def _read_json_lines(path: Path) -> str:
    """JSON fixes its encodings, so none has to be guessed."""
    limits.check_file(path)
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DileoError(f"line {line} is not UTF-8, as JSON must be; save it as UTF-8") from None


def _json_line(path: Path, number: int, line: str) -> Source | Problem:
    where = f"{path}, line {number}"
    try:
        record = json.loads(line, strict=False)
    except RecursionError:
        return Problem(where, "the JSON is nested too deeply")
    except ValueError as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else str(error)
        return Problem(where, f"this is not JSON ({cause}); write one object on each line")
    fields = {k.strip().lower(): v for k, v in record.items()} if isinstance(record, dict) else {}
    id, text, lang = fields.get("id"), fields.get("text"), fields.get("lang")
    if not isinstance(text, str):
        return Problem(where, 'expected an object with a string under "text"')
    if not isinstance(id, str | int | float | None) or not isinstance(lang, str | None):
        return Problem(where, '"id" and "lang" must be strings')
    name = (
        f"{path.stem}-{number}" if id in (None, "") else str(id).encode(errors="replace").decode()
    )
    return Source(name, path, where, "text", text, lang and lang.strip())
