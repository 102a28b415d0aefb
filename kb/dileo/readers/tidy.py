"""Tidy sheets: one paper, class, link, value or cluster member a row."""

import re
from collections.abc import Iterable, Sequence
from itertools import count, repeat
from pathlib import Path

from dileo.model.answers import no_answer_reason
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.identity import find_doi
from dileo.model.records import (
    Annotation,
    AnnotationRow,
    Answered,
    Batch,
    ExtractedRow,
    Paper,
    PaperRow,
    Quote,
    Statement,
)
from dileo.model.statements import from_cells
from dileo.readers.headers import column_key
from dileo.readers.ratings import YES_OR_NO, rating
from dileo.readers.tables import MISSING, Table, python_list, read_table

ID_NAMES = ("paper", "paper id", "id")
PAPER_FIELDS = (
    *("title", "year", "abstract", "doi", "label", "authors", "venue"),
    *("volume", "issue", "pages", "url", "kind", "keywords"),
)
_LINK = ("subject", "property", "object")
QUOTE_NAMES = (
    ("quote", "quotes", "quotation", "excerpt", "evidence", "passage"),
    ("note", "notes", "comment", "comments", "memo"),
    ("page", "page number"),
    ("quoted by",),
)
_PRESENCE = ("value", "present", "coded", "applies")
_NO_YEAR = re.compile(r"n\.?/?[ad]\.?|#n/a|nan|null|none|[-–?]+|in press|forthcoming|unknown", re.I)
_YEAR = re.compile(
    r"(?<![\d.,])([12])[,. \xa0]?(\d{3})(?:[.,]0+)?(?!\d)|(?<=\.)(?<!^0\.)([12]\d{3})$"
)


def read_tidy(table: Table) -> Batch | None:
    """The records of a papers, classes or links sheet; None if the table is none of these.

    A column that is not read is named in a warning. Terms stay as they were typed.
    """
    paper = table.find(*ID_NAMES)
    if paper is None:
        return None
    if table.find("class") is not None or holds_links(table):
        return _annotations(table, paper)
    fields = {name: column for name in PAPER_FIELDS if (column := table.find(name)) is not None}
    if table.find("id") != paper or not (fields or len(table.header) == 1):
        return None
    batch = read_papers(table, table.column(paper), fields)
    batch.problems += _missing_ids(table, paper) + _unread(table, [paper, *fields.values()])
    return batch


def holds_links(table: Table) -> bool:
    """Whether a table has links or values, even if it has lost a column."""
    present = [name for name in _LINK if table.find(name) is not None]
    nothing_else = len(table.header) == 3 and "property" in present
    if table.find("value") is not None and "property" in present:
        return table.find("subject", "class") is not None
    return len(present) == 3 or (len(present) == 2 and nothing_else)


def read_papers(table: Table, ids: Sequence[str], fields: dict[str, int]) -> Batch:
    """A paper for each row that has an id. `fields` gives the column of each field."""
    batch = Batch()
    for index, (paper, row) in enumerate(zip(ids, table.rows, strict=True)):
        if not paper:
            continue
        text = {name: row[c] for name, c in fields.items() if row[c] not in MISSING}
        if not text.get("doi", "10.").startswith("10."):
            text["doi"] = find_doi(text["doi"]) or text["doi"]
        typed_year = text.pop("year", "")
        year = parse_year(typed_year)
        if typed_year and year is None and not _NO_YEAR.fullmatch(typed_year):
            where = table.where(index, fields["year"])
            message = f"{typed_year!r} is not a year; write four digits or leave the cell empty"
            batch.problems.append(Problem(where, message, paper=paper))
        authors, keywords = _listed(text.pop("authors", "")), _listed(text.pop("keywords", ""))
        record = Paper(paper, year=year, authors=authors, keywords=keywords, **text)
        batch.papers.append(PaperRow(record, table.where(index)))
    return batch


def parse_year(text: str) -> int | None:
    """The year in "2004", "2004.0", "2,004", "2004a" or a date."""
    years = {int("".join(parts)) for parts in _YEAR.findall(text)}
    return years.pop() if len(years) == 1 else None


def read_clusters(path: Path) -> dict[str, str]:
    """The cluster of each paper, from a sheet with the columns `paper` and `cluster`."""
    table = read_table(path)
    paper, cluster = table.find(*ID_NAMES), table.find("cluster", "pattern", "group")
    if paper is None or cluster is None:
        paper, cluster = table.require("paper"), table.require("cluster")
    problems = _missing_ids(table, paper)
    clusters: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for index, row in enumerate(table.rows):
        name = re.sub(r"^(-?\d+)[.,]0+$", r"\1", row[cluster])
        name = spellings.setdefault(name.casefold(), name)
        if not name:
            message = "the cluster is missing"
        elif clusters.setdefault(row[paper], name) != name:
            message = f"an earlier row puts this paper in cluster {clusters[row[paper]]}"
        else:
            continue
        problems.append(Problem(table.where(index, cluster), message, paper=row[paper]))
    if problems:
        raise InvalidDataError(problems)
    return clusters


def _annotations(table: Table, paper: int) -> Batch:
    presence, absent = _absences(table)
    columns = [*map(table.find, ("class", *_LINK)), _group(table, paper), table.find("coder")]
    columns.append(table.find("value") if presence is None else None)
    table.refuse_failed_formulas(column for column in (paper, *columns) if column is not None)
    quoting = [table.find(*names) for names in QUOTE_NAMES]
    batch = Batch(problems=_missing_ids(table, paper) + _near_ids(table, paper))
    prefix = f"{table.name}, row "
    add, new = batch.annotations.append, tuple.__new__  # twice as quick as calling the class
    cells, quotes = (
        [repeat("") if column is None else table.column(column) for column in part]
        for part in (columns, quoting)
    )
    rows = zip(table.column(paper), table.numbers, zip(*cells), zip(*quotes), strict=False)  # noqa: B905
    for index, (key, number, row, quote) in enumerate(rows):
        if not key:
            continue
        class_, subject, link, target, group, coder, value = row
        where, group, coder = f"{prefix}{number}", group or None, coder or None
        if index in absent:
            batch.papers.append(PaperRow(Paper(key), where))
            if absent[index]:
                batch.answered.append(Answered(key, coder, frozenset(), frozenset({class_})))
            continue
        said: Statement | None = None
        if value and not target and (link or no_answer_reason(value)):
            said = from_cells((key, subject or class_, link, "", group or "", value))
            batch.extracted.append(ExtractedRow(said, where, coder))
            class_, subject, link = class_ if subject else "", "", ""
        elif value and value not in MISSING:
            message = "a value needs a property, and no object; it is not read"
            batch.problems.append(Problem(table.where(index, columns[-1]), message, "warning", key))
        if class_:
            annotation = new(Annotation, (key, class_, None, None, group))
            add(new(AnnotationRow, (annotation, where, coder)))
            said = said or annotation
        if subject and bool(link) == bool(target):
            said = new(Annotation, (key, subject, link or None, target or None, group))
            add(new(AnnotationRow, (said, where, coder)))
        elif subject or link or target:
            part = _LINK[[subject, link, target].index("")]
            message = f"the {part} is missing; a link has a subject, a property and an object"
            batch.problems.append(Problem(table.where(index, table.find(part)), message, paper=key))
        elif not said:
            batch.papers.append(PaperRow(Paper(key), where))
            unread = ", so its quote or note is not kept" if quote[0] or quote[1] else ""
            batch.problems.append(Problem(where, f"the row names no class{unread}", "warning", key))
        if said and (quote[0] or quote[1]) and (found := read_quote(said, *quote)):
            batch.extracted.append(ExtractedRow(found, where, coder))
    batch.problems += _unread(table, [paper, *columns, *quoting, presence])
    return batch


def read_quote(about: Statement, text: str, note: str, page: str, by: str = "") -> Quote | None:
    """A page that is no plain number, such as "4-5" or "xii", goes into the note."""
    text, note, page = ("" if cell in MISSING else cell for cell in (text, note, page))
    number = re.fullmatch(r"(?:pp?\.? ?|page )?(\d{1,6})(?:\.0)?", page, re.IGNORECASE)
    if not (text or note):
        return None
    if page and not number:
        note = f"{note} (page {page})".strip()
    return Quote(about, text or None, note or None, int(number[1]) if number else None, by or None)


def _group(table: Table, paper: int) -> int | None:
    """A column such as `row` groups codes, unless it only counts the rows of this sheet."""
    column = table.find("group", "sheet row", "experiment", "row")
    if column is None or column == table.find("group"):
        return column
    groups = set(zip(table.column(paper), table.column(column), strict=True))
    return column if len(groups) < len(table.rows) else None


def _absences(table: Table) -> tuple[int | None, dict[int, str | None]]:
    """In a matrix that was melted to a row for each cell: its marks, and the rows not marked."""
    column = table.find(*_PRESENCE)
    if column == table.find("value") and (link := table.find("property")) is not None:
        end = table.find("object")
        if any(row[link] and (end is None or not row[end]) for row in table.rows):
            return None, {}
    marks = [] if column is None else list(map(rating, table.column(column)))
    if not any(marks) or not set(marks) <= {None, *YES_OR_NO}:
        return None, {}
    return column, {
        index: mark for index, mark in enumerate(marks) if not (mark and YES_OR_NO[mark])
    }


def _missing_ids(table: Table, paper: int) -> list[Problem]:
    return [
        Problem(table.where(index, paper), "the paper's id is missing")
        for index, row in enumerate(table.rows)
        if not row[paper]
    ]


def _near_ids(table: Table, paper: int) -> list[Problem]:
    ids, spellings, problems = table.column(paper), dict[str, str](), []
    for id_, index in dict(zip(ids, count())).items():
        if (first := spellings.setdefault(id_.casefold(), id_)) != id_:
            message = f"{id_!r} and {first!r} differ only in case, and are read as two papers"
            problems.append(Problem(table.where(index, paper), message, "warning"))
    return problems


def _unread(table: Table, read: Iterable[int | None]) -> list[Problem]:
    problems = []
    for column in sorted(set(range(len(table.header))).difference(read)):
        first = next((index for index, row in enumerate(table.rows) if row[column]), None)
        name = table.header[column]
        if first is None or (column == 0 and not name):  # R and pandas number their rows so
            continue
        if not name:
            message = "this column has no name, and is not read; is a separator left unquoted?"
            problems.append(Problem(table.where(first, column), message, "warning"))
        elif column_key(name) and table.find(name) != column:
            message = f"an earlier column is also named {name!r}; rename or remove one"
            problems.append(Problem(table.where_column(column), message))
        else:
            problems.append(table.unread(column))
    return problems


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, python_list(text) or text.split(";")))) if text else ()
