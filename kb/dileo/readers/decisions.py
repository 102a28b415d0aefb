"""Screening sheets: a column for each rater, or a row for each decision."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.records import Batch, DecisionRow, Paper, PaperRow
from dileo.readers.bibliographies import sheets
from dileo.readers.bibliographies.entries import to_paper
from dileo.readers.headers import column_key
from dileo.readers.ratings import RATER_NAMES, RATING_NAMES, YES_OR_NO, is_consensus, rating
from dileo.readers.tables import Table

_PLAIN = {
    **dict.fromkeys(["include", "relevant", "eligible"], True),
    **dict.fromkeys(["exclude", "irrelevant", "not relevant", "ineligible"], False),
}
# These are decisions only under a heading that says so.
_WORDS = {
    **_PLAIN,
    **YES_OR_NO,
    **dict.fromkeys(["in", "i", "accept", "accepted", "keep"], True),
    **dict.fromkeys(["out", "e", "reject", "rejected"], False),
}
_UNDECIDED = {"maybe", "unsure", "unclear", "undecided", "?", "-1"}
_HEADING = re.compile(
    r"(rater|reviewer|screener|decision).{0,20}|(label|final)?included?|asreviewlabel"
)
_WITH_REASON = re.compile(r"(exclude)d?\s*[:;,(–-]\s*(.*?)\)?", re.IGNORECASE)


class _Decision(NamedTuple):
    include: bool | None
    reason: str | None = None


class Review(NamedTuple):
    """A finished screening, row by row."""

    titles: list[str]
    abstracts: list[str]
    included: list[bool]


def read_decisions(table: Table) -> Batch | None:
    """A screening sheet's decisions and papers; None for any other sheet."""
    who, what = table.find(*RATER_NAMES), table.find(*RATING_NAMES)
    if who is None or what is None or _holds(table, who, _WORDS) or not _holds(table, what, _WORDS):
        who, columns = None, [c for c in range(len(table.header)) if _is_rater(table, c)]
    else:
        columns = [what]
    reasons = [c for c, name in enumerate(table.header) if "reason" in column_key(name)]
    reasons = [column for column in reasons if column not in columns]
    taken = {who, *columns, *reasons}
    if not columns or len(taken - {None}) == len(table.header):
        return None
    details = _details(table, taken)
    unknown = sheets.unknown_columns(details)
    if unknown and who is None and len(columns) == 1:
        return None  # a coding sheet with a column for inclusion

    batch = Batch(problems=list(map(table.unread, unknown)))
    reason_of = _reason_columns(table, columns, reasons)
    shared = Counter(reason_of.values())
    for index, (paper, row) in enumerate(zip(_papers(details, batch), table.rows, strict=True)):
        for column in columns if paper else ():
            rater = _rater(table, column) if who is None else row[who]
            reason = row[reason_of[column]] if column in reason_of else None
            if reason and shared[reason_of[column]] > 1 and _parse(row[column]).include:
                reason = None  # one column for all raters says why a paper was excluded
            _add_decision(batch, table, index, column, DecisionRow(paper, rater, True, "", reason))
    return batch


def read_review(table: Table, label: str) -> Review:
    """The texts of a sheet, and the decisions in its column `label`."""
    column = table.require(label)
    details = _details(table, {column})
    if not (sheets.has(details, "title") or sheets.has(details, "abstract")):
        raise DileoError(f"{table.name}: a column named title or abstract is needed")
    included = [_parse(cell).include for cell in table.column(column)]
    problems = [
        Problem(table.where(index, column), f"{table.rows[index][column]!r} is not 1 or 0")
        for index, include in enumerate(included)
        if include is None
    ]
    if problems:
        raise InvalidDataError(problems[:20])
    if len(set(included)) < 2:
        where = table.where_column(column)
        raise InvalidDataError([Problem(where, "an included and an excluded record are needed")])
    papers = [to_paper(entry.fields) for entry in sheets.entries(details)]
    return Review(
        [paper.title or "" for paper in papers],
        [paper.abstract or "" for paper in papers],
        list(map(bool, included)),
    )


def _parse(cell: str) -> _Decision:
    if found := _WITH_REASON.fullmatch(cell[:1000]):
        return _Decision(False, found[2] or None)
    return _Decision(_WORDS.get(rating(cell) or ""))


def _holds(table: Table, column: int, words: dict[str, bool]) -> bool:
    """Whether most of a column's first cells are among `words`; the others may be slips."""
    values = (rating(row[column]) for row in table.rows if row[column])
    first = list(islice((value for value in values if value and value not in _UNDECIDED), 200))
    known = sum(value in words or bool(_WITH_REASON.fullmatch(value[:1000])) for value in first)
    return 2 * known >= len(first) > 0


def _is_rater(table: Table, column: int) -> bool:
    key = column_key(table.header[column])
    named = _HEADING.fullmatch(key) or is_consensus(key)
    return _holds(table, column, _WORDS if named else _PLAIN)


def _rater(table: Table, column: int) -> str:
    name = table.header[column]
    if table.header.count(name) > 1 or not name:
        return table.groups[column] or f"{name} {table.letters[column]}".strip()
    return name


def _details(table: Table, taken: Container[int | None]) -> Table:
    """The table with only the columns that describe the paper still named."""
    header = ["" if column in taken else name for column, name in enumerate(table.header)]
    details = replace(table, header=tuple(header))
    first = next((column for column, name in enumerate(header) if name), None)
    if first is not None and not sheets.has(details, "id") and not sheets.is_known(header[first]):
        header[first] = "id"
    return replace(table, header=tuple(header))


def _papers(details: Table, batch: Batch) -> list[str]:
    """Each row's paper id. A paper that the sheet describes joins the batch."""
    ids = []
    for entry in sheets.entries(details):
        paper, named = to_paper(entry.fields), bool(entry.fields["id"])
        if not (named or paper.title or paper.doi):
            batch.problems.append(Problem(entry.where, "the paper's id is missing"))
            paper = Paper("")
        elif paper != Paper(paper.id):
            batch.papers.append(PaperRow(paper, entry.where, proposed_id=not named))
        ids.append(paper.id)
    return ids


def _reason_columns(table: Table, raters: list[int], reasons: list[int]) -> dict[int, int]:
    """For each rater, the column that bears their name, the one beside theirs, or one for all."""
    named = {
        rater: reason
        for rater in raters
        for reason in reasons
        if column_key(table.header[reason]).replace("reason", "") == column_key(table.header[rater])
    }
    free = [reason for reason in reasons if reason not in named.values()]
    if len(free) == 1:
        return dict.fromkeys(raters, free[0]) | named
    return {rater: rater + 1 for rater in raters if rater + 1 in free} | named


def _add_decision(batch: Batch, table: Table, row: int, column: int, draft: DecisionRow) -> None:
    cell, where = table.rows[row][column], table.where(row, column)
    value = rating(cell)
    if value is None:
        return
    include, reason = _parse(cell)
    if value in _UNDECIDED:
        message = f"{cell!r} is no decision, so the paper still waits for {draft.rater}"
        batch.problems.append(Problem(where, message, "warning", draft.paper))
    elif include is None:
        message = f"{cell!r} is not a decision; write include or exclude, or leave the cell empty"
        batch.problems.append(Problem(where, message, paper=draft.paper))
    elif not draft.rater:
        batch.problems.append(Problem(where, "the rater's name is missing", paper=draft.paper))
    else:
        reason = reason or draft.reason or None
        batch.decisions.append(draft._replace(include=include, where=where, reason=reason))
