"""Exports that are tables."""

import csv
import re
import string
from collections.abc import Iterable, Iterator

from dileo.model.errors import Problem
from dileo.model.records import Batch
from dileo.readers.bibliographies import columns, dialects
from dileo.readers.bibliographies.entries import Entry, pick, to_batch, with_titles
from dileo.readers.headers import column_key
from dileo.readers.tables import Table, python_list
from dileo.readers.tidy import ID_NAMES, PAPER_FIELDS

_TAG = "[A-Z][A-Z0-9]"
# With a column of the user's, the file has been through a spreadsheet, and is read as any table.
WEB_OF_SCIENCE = re.compile(rf"\s*PT(?:\t{_TAG}){{4,}}\t* *$", re.MULTILINE)
EMBASE = re.compile(r'^"?TITLE"?,.*\n(?:.*\n){0,2}"?AUTHOR NAMES"?,', re.MULTILINE)

_JSON_PATH = re.compile(r"[a-z_]+(?:\.[a-z_0-9]+)+")  # as OpenAlex heads its nested fields
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ]\.?[ -]?){1,4}|Jr\.?")
_OVERFLOW = "the row has more cells than the header, so its details may be in the wrong fields"


def read_bibliography_table(table: Table) -> Batch | None:
    """The papers of a CSV or Excel export; None for a tidy sheet, or one that may hold a coding."""
    keys = {column_key(name) for name in table.header} - {""}
    tidy = "id" in keys and keys <= {"id", *PAPER_FIELDS}
    if tidy:
        return None
    unknown, screened = unknown_columns(table), is_screened(table)
    cited = has(table, "authors") and (has(table, "abstract") or has(table, "pages"))
    lost_its_titles = cited and not unknown and table.find(*ID_NAMES) is None
    if not (
        has(table, "title") or keys == {"doi"} or is_export(table) or screened or lost_its_titles
    ):
        return None
    mostly_known = len(keys) - len(unknown) >= max(8, 3 * len(unknown))
    # With no ids of its own, a list of references gains nothing from being read as a sheet.
    listed = (
        not has(table, "id") and 0 not in unknown and (has(table, "doi") or has(table, "abstract"))
    )
    if unknown and not (mostly_known or listed or screened or is_export(table)):
        return None
    batch = to_batch(entries(table), table.name, covidence=table.find("covidence #") is not None)
    if keys != {"doi"} and (table.rows or not table.worksheet):
        batch = with_titles(batch, table.name)
    batch.problems += unread(table, batch)
    return batch


def has(table: Table, field: str) -> bool:
    return table.find(*columns.SOURCES[field]) is not None


def is_known(heading: str) -> bool:
    return column_key(heading) in columns.KNOWN or is_tools(heading)


def is_tools(heading: str) -> bool:
    """Whether a screening tool wrote the column, whose numbers may look like a coder's marks."""
    return column_key(heading).startswith(("asreview", "recordid", "exportednotes"))


def is_screened(table: Table) -> bool:
    """Whether ASReview or Rayyan wrote the table. Its other columns may be any database's."""
    notes = table.find(*columns.SOURCES["notes"])
    return any(column_key(heading).startswith("asreview") for heading in table.header) or (
        notes is not None and any("RAYYAN-INCLUSION" in row[notes] for row in table.rows)
    )


def is_export(table: Table) -> bool:
    return _has_tags(table) or (len(table.header) >= 8 and table.find(*columns.VENDORS) is not None)


def _has_tags(table: Table) -> bool:
    """Whether the headings are Web of Science's tags, of which ID holds keywords."""
    return all(table.find(tag) is not None for tag in ("TI", "AU", "PY", "SO"))


def unknown_columns(table: Table) -> list[int]:
    """The filled columns that a user may have added, wherever they stand."""
    known = known_columns(table)
    return _filled(table, (c for c, name in enumerate(table.header) if name and c not in known))


def known_columns(table: Table) -> set[int]:
    """Those of any list of references, and those of the database that wrote this one."""
    keys, tagged = list(map(column_key, table.header)), _has_tags(table)
    written = {name for key in keys for name in columns.WRITTEN.get(key, ())}
    return {
        column
        for column, heading in enumerate(table.header)
        if is_known(heading)
        or keys[column].rstrip(string.digits) in written
        or (written and _JSON_PATH.fullmatch(heading))
        or (tagged and re.fullmatch(_TAG, heading))
    }


def unread(table: Table, read: Batch) -> list[Problem]:
    """A warning for each column that may be a user's work. Notes are read only for decisions."""
    noted = read.decisions and (is_screened(table) or is_export(table))
    personal = columns.PERSONAL.union(() if noted else columns.SOURCES["notes"])
    own = (c for c, heading in enumerate(table.header) if column_key(heading) in personal)
    return list(map(table.unread, sorted([*unknown_columns(table), *_filled(table, own)])))


def _filled(table: Table, wanted: Iterable[int]) -> list[int]:
    return [column for column in wanted if any(row[column] for row in table.rows)]


def entries(table: Table) -> Iterator[Entry]:
    """One entry for each row."""
    sources = dialects.WEB_OF_SCIENCE.sources if _has_tags(table) else columns.SOURCES
    found = {
        field: [c for name in sources.get(field, ()) if (c := table.find(name)) is not None]
        for field in columns.SOURCES
    }
    if table.find("eid") is not None:  # Scopus names itself in the column "Source"
        found["venue"] = found["venue"][:1]
    for index, row in enumerate(table.rows):
        fields = {field: [row[c] for c in places if row[c]] for field, places in found.items()}
        fields["abstract"], fields["keywords"] = fields["abstract"][:1], fields["keywords"][:1]
        if fields["keywords"] and (words := python_list(fields["keywords"][0])) is not None:
            fields["keywords"] = words
        for field in ("volume", "issue", "pages", "last_page"):  # saved as decimal numbers
            fields[field] = [cell.removesuffix(".0") for cell in fields[field]]
        if not fields["pages"]:  # RefWorks has a single page under "Other Pages"
            fields["pages"], fields["last_page"] = fields["last_page"], []
        fields["authors"] = _names(fields["authors"][0]) if fields["authors"] else []
        overflows = row[-1] and not table.header[-1]
        yield Entry(table.where(index), fields, _OVERFLOW if overflows else None)


def _names(text: str) -> list[str]:
    if (listed := python_list(text)) is not None:
        return listed
    for separator in (";", "|", "\n", " and "):
        if separator in text:
            return text.split(separator)
    parts = [part.strip() for part in text.split(",")]
    if len(parts) == 2 and not all(" " in part for part in parts):
        return [text]  # "Lee, Ann"
    names: list[str] = []
    for part in parts:  # "Lee A, Ray B" or "Lee, A., Ray, B."
        if names and _INITIALS.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def web_of_science_entries(text: str, file: str) -> Iterator[Entry]:
    """The tab-delimited export, in which a quotation mark is an ordinary character."""
    header: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if WEB_OF_SCIENCE.match(line):
            header = line.split()
        elif line.strip():
            cells = zip(header, line.split("\t"), strict=False)
            record = {tag: [cell] for tag, cell in cells if cell}
            fields = pick(record, dialects.WEB_OF_SCIENCE.sources)
            fields["authors"] = "".join(fields.get("authors", ())).split(";")
            yield Entry(f"{file}, line {number}", fields)


def embase_entries(text: str, file: str) -> Iterator[Entry]:
    """The CSV export with one field a line: its name, then its values."""
    records: list[tuple[int, dict[str, list[str]]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        name, *values = next(csv.reader([line[: csv.field_size_limit()]]), None) or [""]
        if name == "TITLE":
            records.append((number, {}))
        if records:
            records[-1][1][column_key(name)] = list(filter(None, values))
    for number, record in records:
        yield Entry(f"{file}, line {number}", pick(record, columns.SOURCES))
