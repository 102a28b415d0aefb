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
from dileo.readers.bibliographies.entries import decisions_of, to_paper, with_titles
from dileo.readers.headers import column_key
from dileo.readers.ratings import RATER_NAMES, RATING_NAMES, is_consensus, rating
from dileo.readers.tables import Table
from dileo.readers.votes import MAYBE, NOT_RETRIEVED, mentions_full_text, parse_stage, parse_vote

_UNDECIDED = {"undecided", "pending", "not seen", "-1"}
_HEADING = re.compile(
    r"(rater|reviewer|screener|decision).{0,20}|(label|final)?included?|asreviewlabel"
)
_STAGE_NAMES = ("stage", "screening stage", "phase")
_OF_A_STAGE = re.compile(r"[\W_]{0,3}(full[\s_-]?text|(?<=\()abstract)[\W_]{0,3}", re.IGNORECASE)


class Review(NamedTuple):
    """A finished screening, row by row."""

    titles: list[str]
    abstracts: list[str]
    included: list[bool]


def read_decisions(table: Table) -> Batch | None:
    """A screening sheet's decisions and papers; None for any other sheet."""
    who, what = table.find(*RATER_NAMES), table.find(*RATING_NAMES)
    if who is None or what is None or _holds(table, who) or not _holds(table, what):
        who, columns = None, [c for c in range(len(table.header)) if _is_rater(table, c)]
    else:
        columns = [what]
    reasons = [c for c, name in enumerate(table.header) if "reason" in column_key(name)]
    reasons = [column for column in reasons if column not in columns]
    stages = table.find(*_STAGE_NAMES)
    if stages is not None and who is None and not _names_stages(table, stages):
        stages = None  # a coding sheet may ask for the stage of a project or a disease
    taken = {who, stages, *columns, *reasons}
    if not columns or len(taken - {None}) == len(table.header):
        return None
    details = _details(table, taken)
    unknown = sheets.unknown_columns(details)
    exported = sheets.is_export(details) or sheets.is_screened(table)
    if unknown and who is None and len(columns) == 1 and not exported:
        return None  # a coding sheet with a column for inclusion

    batch = Batch()
    reason_of = _reason_columns(table, columns, reasons)
    shared = Counter(reason_of.values())
    of_full_texts = {c for c in columns if mentions_full_text(table.groups[c] + table.header[c])}
    for index, (paper, row) in enumerate(zip(_papers(details, batch), table.rows, strict=True)):
        place = table.where(index)
        stage = parse_stage(row[stages]) if stages is not None and row[stages] else None
        if stages is not None and row[stages] and not stage:
            message = f"{row[stages]!r} is no stage of screening; write abstract or full text"
            batch.problems.append(Problem(table.where(index, stages), message, paper=paper))
            continue
        for column in columns if paper else ():
            rater = _rater(table, column) if who is None else row[who]
            reason = row[reason_of[column]] if column in reason_of else None
            vote = parse_vote(row[column])
            if reason and shared[reason_of[column]] > 1 and vote and vote.include:
                reason = None  # one column for all raters says why a paper was excluded
            later = vote == NOT_RETRIEVED or column in of_full_texts
            at = stage or ("full text" if later else "abstract")
            draft = DecisionRow(paper, rater, True, "", reason, at, record=place)
            _add_decision(batch, table, index, column, draft)
    batch.problems[:0] = sheets.unread(details, batch)
    only_named = all(row.paper.doi for row in batch.papers)
    return with_titles(batch, table.name) if exported and not only_named else batch


def read_review(table: Table, label: str) -> Review:
    """The texts of a sheet, and the decisions in its column `label`."""
    column = table.require(label)
    details = _details(table, {column})
    if not (sheets.has(details, "title") or sheets.has(details, "abstract")):
        raise DileoError(f"{table.name}: a column named title or abstract is needed")
    votes = map(parse_vote, table.column(column))
    included = [vote.include if vote and not vote.qualifier else None for vote in votes]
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


def _holds(table: Table, column: int, *, plain: bool = False) -> bool:
    """Whether most of a column's first cells are decisions; the others may be slips."""
    cells = (row[column] for row in table.rows if rating(row[column]) not in (None, *_UNDECIDED))
    first = list(islice(cells, 200))
    firm = [cell for cell in first if parse_vote(cell) != MAYBE]
    known = sum(parse_vote(cell, plain=plain) is not None for cell in firm)
    return 2 * known >= len(firm) > 0 if firm or plain else bool(first)


def _names_stages(table: Table, column: int) -> bool:
    cells = set(table.column(column)) - {""}
    return not cells or any(parse_stage(cell) and not re.search(r"\d", cell) for cell in cells)


def _is_rater(table: Table, column: int) -> bool:
    key = column_key(table.header[column])
    return _holds(table, column, plain=not (_HEADING.fullmatch(key) or is_consensus(key)))


def _rater(table: Table, column: int) -> str:
    """The heading, without its stage: "Ann (full text)" is Ann's."""
    name = table.header[column]
    if not name or (table.header.count(name) > 1 and not parse_stage(table.groups[column])):
        return table.groups[column] or f"{name} {table.letters[column]}".strip()
    return _OF_A_STAGE.sub(" ", name).strip() or name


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
            batch.papers.append(PaperRow(paper, entry.where, proposed_id=not named, screened=True))
        if paper.id:  # someone may have added a column to Rayyan's export
            batch.decisions += decisions_of(entry, paper.id, entry.where, details.name)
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
    vote = parse_vote(cell)
    if value in _UNDECIDED:
        message = f"{cell!r} is no decision, so the paper still waits for {draft.rater}"
        batch.problems.append(Problem(where, message, "warning", draft.paper))
    elif vote is None:
        message = f"{cell!r} is not a decision; write include, exclude or maybe, or leave it empty"
        batch.problems.append(Problem(where, message, paper=draft.paper))
    elif not draft.rater:
        batch.problems.append(Problem(where, "the rater's name is missing", paper=draft.paper))
    else:
        reason = vote.reason or draft.reason or None
        batch.decisions.append(
            draft._replace(
                include=vote.include, qualifier=vote.qualifier, where=where, reason=reason
            )
        )
