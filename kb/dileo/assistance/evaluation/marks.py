"""A sheet of what people marked: `document`, `rater`, and `keyword` or `definition`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dileo.assistance.evaluation.columns import DOCUMENT, column, subject_of, whole_number
from dileo.model.errors import DileoError, InvalidDataError, Problem, Severity, has_errors
from dileo.readers.tables import read_table
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document
from dileo_mining.text.evaluation.raters import Words

MOST_KEYWORDS = 15
_VERY_SURE, _LEAST_SURE = 1, 3


@dataclass
class MarkSheet:
    subject: str  # "keyword" or "definition"
    marks: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by document and rater
    warnings: list[Problem] = field(default_factory=list)


def read_marks(path: Path, documents: Sequence[Document], *, sure: bool = False) -> MarkSheet:
    """With `sure`, only the marks of confidence 1 count. An empty mark says "read, none found"."""
    table = read_table(path)
    sheet = MarkSheet(subject_of(table))
    columns = (DOCUMENT, ("rater", "coder", "annotator"), (sheet.subject, f"{sheet.subject}s"))
    cells = [table.column(column(table, *names)) for names in columns]
    confidence = column(table, "confidence") if sure else None
    known = _by_id(documents)
    words: dict[str, Words] = {}
    problems = []
    for row, (id, rater, text) in enumerate(zip(*cells, strict=True)):
        if id not in known or not rater:
            cause = f"there is no document '{id}'" if rater else "the rater is missing"
            problems.append(Problem(table.where(row), cause))
            continue
        own = sheet.marks.setdefault(id, {}).setdefault(rater, [])
        level = whole_number(table.rows[row][confidence]) if confidence is not None else _VERY_SURE
        if text and level not in range(_VERY_SURE, _LEAST_SURE + 1):
            problems.append(Problem(table.where(row), "the confidence must be 1, 2 or 3"))
        elif text and level == _VERY_SURE:
            own.append(text)
            if id not in words:
                words[id] = Words(known[id])
            if not words[id].find(text):
                # People do think of keywords that the text lacks, but a definition is quoted.
                message = f"'{text}' is not in the text of {id}"
                severity: Severity = "warning" if sheet.subject == "keyword" else "error"
                problems.append(Problem(table.where(row), message, severity))
    if has_errors(problems):
        raise InvalidDataError(problems)
    if not sheet.marks:
        raise DileoError(f"{path}: the sheet has no rows")
    if sheet.subject == "keyword":
        problems += _count_once(sheet, known, str(path))
    sheet.warnings = problems
    return sheet


def _by_id(documents: Sequence[Document]) -> dict[str, Document]:
    known: dict[str, Document] = {}
    for document in documents:
        if known.setdefault(document.id, document) is not document:
            raise DileoError(f"two documents have the id '{document.id}'")
    return known


def _count_once(sheet: MarkSheet, known: dict[str, Document], where: str) -> list[Problem]:
    """Drop a keyword that a rater repeats, and warn of a list that is longer than LT4eL allows."""
    warnings = []
    for id, by_rater in sheet.marks.items():
        key = language_of(known[id]).key
        for rater, keywords in by_rater.items():
            keywords[:] = {key(keyword): keyword for keyword in keywords}.values()
            if len(keywords) > MOST_KEYWORDS:
                message = f"{rater} chose more than {MOST_KEYWORDS} keywords for {id}"
                warnings.append(Problem(where, message, "warning"))
    return warnings
