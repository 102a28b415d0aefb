"""Formats with a tag at the start of each field: RIS, PubMed, Web of Science and EndNote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dileo.readers.bibliographies.entries import Entry, Sources, pick

Record = dict[str, list[list[str]]]  # the lines of each field, by tag

_UNDASHED = re.compile(r"(\w\w)(?: {0,9}[-–:] {0,9}| {1,9})(\S.*)")
_CUT_OFF = "the file ends in the middle of this record, so more may be missing; export it again"


@dataclass(frozen=True)
class Dialect:
    start: re.Pattern[str]  # finds a record in a file
    line: re.Pattern[str]  # matches a tag, up to its value
    opener: str  # the tag that each record has once, near its top
    sources: Sources
    closer: str | None = None
    listed: tuple[str, ...] = ()  # tags under which each further line is a further value
    outside: tuple[str, ...] = ()  # tags of the file, not of a record
    mended: tuple[str, ...] = ()  # tags that are also known without their dash


def entries(text: str, file: str, dialect: Dialect) -> Iterator[Entry]:
    wanted = {tag for tags in dialect.sources.values() for tag in tags}
    for number, record, cut_off in _records(text, dialect):
        faults = [*_mend(record, dialect), *[_CUT_OFF] * cut_off]
        values = {
            tag: _values(fields, tag in dialect.listed)
            for tag, fields in record.items()
            if tag in wanted
        }
        fields = pick(values, dialect.sources)
        if fields or dialect.opener in record:
            authors = [*fields.get("authors", ()), *fields.get("groups", ())]
            fields["authors"] = [name for line in authors for name in line.split("; ")]
            yield Entry(f"{file}, line {number}", fields, "; ".join(faults) or None)


def _mend(record: Record, dialect: Dialect) -> Iterator[str]:
    """Take a line such as "TI Maps" out of the field before it, if the record lacks that field."""
    for lines in [lines for fields in record.values() for lines in fields if len(lines) > 1]:
        for line in lines[1:]:
            found = line[:2] in dialect.mended and _UNDASHED.match(line)
            if not found:
                continue
            tag, value = found.groups()
            rivals = next(tags for tags in dialect.sources.values() if tag in tags)
            if (tag in dialect.listed and "," in value) or record.keys().isdisjoint(rivals[:2]):
                lines.remove(line)
                record.setdefault(tag, []).append([value])
                yield f"{line[:30]!r} lacks the dash after its tag, and is read as {tag}"


def _values(fields: list[list[str]], listed: bool) -> list[str]:
    values = (line for lines in fields for line in lines) if listed else map(" ".join, fields)
    return list(filter(None, map(str.strip, values)))


def _records(text: str, dialect: Dialect) -> Iterator[tuple[int, Record, bool]]:
    """Each record's first line number, its fields, and whether the file ends within it."""
    record: Record = {}
    start, lines, match = 0, [""], dialect.line.match
    for number, line in enumerate(text.split("\n"), 1):
        found = match(line)
        if found is None:
            lines.append(line)
            continue
        tag, lines = found[1], [line[found.end() :]]
        if record and (tag == dialect.closer or (tag == dialect.opener and tag in record)):
            yield start, record, False
            record = {}
        if tag != dialect.closer and tag not in dialect.outside:
            start = start if record else number
            record.setdefault(tag, []).append(lines)
    if record:
        yield start, record, dialect.closer is not None and dialect.opener in record
