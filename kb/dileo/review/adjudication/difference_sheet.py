"""Differences as a sheet, in which an adjudicator marks what to keep."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dileo.model import files, spreadsheets
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.records import Statement
from dileo.model.statements import COLUMNS, DIFFERENCE_COLUMNS, as_cells, from_cells, quoted, spelt
from dileo.readers.ratings import YES_OR_NO, rating
from dileo.readers.tables import read_table
from dileo.review.adjudication.comparison import Difference
from dileo.review.codings.resolver import with_ends

_KEEP = {**YES_OR_NO, "x": True, "keep": True, "drop": False}


def write_differences(differences: Iterable[Difference], path: Path) -> None:
    files.refuse_existing(path)
    header = (*COLUMNS, *DIFFERENCE_COLUMNS)
    rows = (
        (
            *as_cells(d.annotation),
            "\n".join(map(quoted, d.quotes))[: spreadsheets.XLSX_CELL_CHARACTERS // 2],
            *("; ".join(d.coded_by), "; ".join(d.missed_by), "yes" * d.accepted, None),
        )
        for d in differences
    )
    spreadsheets.write_table(path, header, rows, {"keep": ("yes", "no")})


def read_choices(
    path: Path, waiting: Mapping[str, Sequence[Difference]]
) -> dict[str, list[Statement]]:
    """What to keep of each waiting paper that has marks. Such a paper must be marked in full."""
    table = read_table(path)
    columns = [*map(table.require, COLUMNS[:-1]), table.find(COLUMNS[-1])]
    keep = table.require("keep")
    listed = {
        _key(as_cells(d.annotation)): d.annotation for found in waiting.values() for d in found
    }
    marks: dict[str, dict[Statement, bool]] = {}
    problems = []
    for index, row in enumerate(table.rows):
        cells = ["" if column is None else row[column] for column in columns]
        mark = rating(row[keep])
        if mark and mark not in _KEEP:
            problems.append(Problem(table.where(index, keep), f"{row[keep]!r} is not yes or no"))
        elif mark and cells[0] in waiting:
            statement = listed.get(_key(cells)) or from_cells(cells)
            marks.setdefault(cells[0], {})[statement] = _KEEP[mark]
    for paper, marked in marks.items():
        faults = _faults(marked, waiting[paper])
        problems += [Problem(table.name, fault, paper=paper) for fault in faults]
    if problems:
        raise InvalidDataError(problems)
    return {paper: [a for a, kept in marked.items() if kept] for paper, marked in marks.items()}


def _key(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in cells)


def _faults(marked: Mapping[Statement, bool], differences: Sequence[Difference]) -> list[str]:
    unmarked = [d.annotation for d in differences if d.annotation not in marked]
    dropped_ends = [
        (end, link)
        for link, kept in marked.items()
        for end in with_ends(link)
        if kept and marked.get(end) is False
    ]
    return [f"{spelt(annotation)} needs a yes or no under 'keep'" for annotation in unmarked] + [
        f"{spelt(end)} is dropped, but {spelt(link)} is kept" for end, link in dropped_ends
    ]
