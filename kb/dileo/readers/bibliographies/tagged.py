"""Formats with a tag at the start of each field: RIS, PubMed, Web of Science and EndNote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dileo.readers.bibliographies.entries import Entry, Sources, pick


@dataclass(frozen=True)
class Dialect:
    start: re.Pattern[str]  # finds a record in a file
    line: re.Pattern[str]  # matches a tag, up to its value
    opener: str  # the tag that each record has once, near its top
    sources: Sources
    closer: str | None = None
    listed: tuple[str, ...] = ()  # tags under which each further line is a further value
    outside: tuple[str, ...] = ()  # tags of the file, not of a record


def entries(text: str, file: str, dialect: Dialect) -> Iterator[Entry]:
    wanted = {tag for tags in dialect.sources.values() for tag in tags}
    for number, record in _records(text, dialect):
        values = {
            tag: _values(fields, tag in dialect.listed)
            for tag, fields in record.items()
            if tag in wanted
        }
        fields = pick(values, dialect.sources)
        if fields or dialect.opener in record:
            if authors := fields.get("authors"):
                fields["authors"] = [name for line in authors for name in line.split("; ")]
            yield Entry(f"{file}, line {number}", fields)


def _values(fields: list[list[str]], listed: bool) -> list[str]:
    values = (line for lines in fields for line in lines) if listed else map(" ".join, fields)
    return list(filter(None, map(str.strip, values)))


def _records(text: str, dialect: Dialect) -> Iterator[tuple[int, dict[str, list[list[str]]]]]:
    """Each record's first line number, and the lines of each of its fields by tag."""
    record: dict[str, list[list[str]]] = {}
    start, lines, match = 0, [""], dialect.line.match
    for number, line in enumerate(text.split("\n"), 1):
        found = match(line)
        if found is None:
            lines.append(line)
            continue
        tag, lines = found[1], [line[found.end() :]]
        if record and (tag == dialect.closer or (tag == dialect.opener and tag in record)):
            yield start, record
            record = {}
        if tag != dialect.closer and tag not in dialect.outside:
            start = start if record else number
            record.setdefault(tag, []).append(lines)
    if record:
        yield start, record
