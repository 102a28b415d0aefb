"""Whose each row of a coding sheet is: its paper, its group and its coder."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from dileo.model.errors import Problem
from dileo.model.identity import find_doi
from dileo.model.records import Batch
from dileo.readers.ratings import is_consensus
from dileo.readers.tables import Table
from dileo.readers.tidy import PAPER_FIELDS, read_papers
from dileo.sheets.cell_ranges import rows_with, warning_at
from dileo.sheets.cells import DECISION, is_blank, mark
from dileo.sheets.paper_ids import paper_ids
from dileo.sheets.spelling import key

LEFT_OUT = "the row is marked as excluded, and is left out"


class Owner(NamedTuple):
    paper: str  # empty for a row that is left out
    group: str | None
    coder: str | None


def read_owners(
    table: Table, id_columns: list[int], roles: dict[str, int], filled: list[int], batch: Batch
) -> list[Owner]:
    """Adds the papers and problems to `batch`. `filled` counts each row's cells with codes."""
    ids, problems = paper_ids(table, id_columns, roles.get("title"), list(map(bool, filled)))
    batch.problems += problems
    for role, leaves_out in (("include", False), ("exclude", True)):
        if role in roles:
            batch.problems += _leave_out(table, ids, roles[role], leaves_out)
    papers = _papers(table, ids, {r: column for r, column in roles.items() if r in PAPER_FIELDS})
    if not id_columns:
        papers.papers = [row._replace(invented_id=True) for row in papers.papers]
    batch.extend(papers)
    coders = _coders(ids, table.column(roles["coder"]) if "coder" in roles else [""] * len(ids))
    if "group" in roles:
        groups = [cell or None for cell in table.column(roles["group"])]
    else:
        groups = _groups(list(zip(ids, coders, strict=True)), filled)
    agreed = (None if coder and is_consensus(coder) else coder for coder in coders)
    return list(map(Owner, ids, groups, agreed))


def _leave_out(table: Table, ids: list[str], column: int, answer: bool) -> list[Problem]:
    def excludes(cell: str) -> bool:
        decision = DECISION.match(cell)
        return bool(decision[1]) if decision else mark(cell) is answer

    rows = rows_with(table, column, excludes)
    for row in rows:
        ids[row] = ""
    return warning_at(table, rows, column, LEFT_OUT)


def _papers(table: Table, ids: list[str], fields: dict[str, int]) -> Batch:
    """Each paper once, with the first thing that its rows say for each field."""
    records: dict[str, list[str]] = {}
    first_rows, no_doi = [], []
    for index, (paper, row) in enumerate(zip(ids, table.rows, strict=True)):
        if paper not in records:
            records[paper] = [""] * len(row)
            first_rows.append(table.numbers[index])
        for role, column in fields.items():
            if records[paper][column] or is_blank(row[column]) or not paper:
                continue
            if role == "doi" and not find_doi(row[column]):
                no_doi.append(index)
            else:
                records[paper][column] = row[column]
    once = replace(table, rows=list(map(tuple, records.values())), numbers=first_rows)
    batch = read_papers(once, list(records), fields)
    # A year or a DOI that cannot be read is no reason to refuse the codes.
    batch.problems = [replace(problem, severity="warning") for problem in batch.problems]
    batch.problems += warning_at(
        table, no_doi, fields.get("doi", 0), "this is no DOI, and is not kept"
    )
    return batch


def _coders(ids: list[str], names: list[str]) -> list[str | None]:
    coders: list[str | None] = []
    spellings: dict[str, str] = {}
    for row, name in enumerate(names):
        inherited = coders[-1] if row and ids[row] == ids[row - 1] else None
        coders.append(spellings.setdefault(key(name), name) if name else inherited)
    return coders


def _groups(codings: list[tuple[str, str | None]], filled: list[int]) -> list[str | None]:
    """Number the rows of a paper that has several, unless each row holds only one code."""
    if max(filled, default=0) < 2:
        return [None] * len(codings)
    seen: Counter[tuple[str, str | None]] = Counter()
    numbers = []
    for coding, cells in zip(codings, filled, strict=True):
        seen[coding] += bool(cells)
        numbers.append((coding, seen[coding]))
    return [str(number) if seen[coding] > 1 else None for coding, number in numbers]
