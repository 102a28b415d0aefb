"""Differences as a sheet, in which an adjudicator marks what to keep."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dileo.model import files, spreadsheets
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.records import Annotation
from dileo.readers.ratings import YES_OR_NO, rating
from dileo.readers.tables import read_table
from dileo.review.adjudication.comparison import Difference
from dileo.review.codings.names import with_ends

_KEEP = {**YES_OR_NO, "x": True, "keep": True, "drop": False}


def write_differences(differences: Iterable[Difference], path: Path) -> None:
    files.refuse_existing(path)
    header = (*Annotation._fields, "coded by", "missed by", "accepted now", "keep")
    rows = (
        (*d.annotation, "; ".join(d.coded_by), "; ".join(d.missed_by), "yes" * d.accepted, None)
        for d in differences
    )
    spreadsheets.write_table(path, header, rows)


def read_choices(
    path: Path, waiting: Mapping[str, Sequence[Difference]]
) -> dict[str, list[Annotation]]:
    """What to keep of each waiting paper that has marks. Such a paper must be marked in full."""
    table = read_table(path)
    columns, keep = [table.require(name) for name in Annotation._fields], table.require("keep")
    marks: dict[str, dict[Annotation, bool]] = {}
    problems = []
    for index, row in enumerate(table.rows):
        paper, subject, link, object, group = (row[column] for column in columns)
        mark = rating(row[keep])
        if mark and mark not in _KEEP:
            problems.append(Problem(table.where(index, keep), f"{row[keep]!r} is not yes or no"))
        elif mark and paper in waiting:
            annotation = Annotation(paper, subject, link or None, object or None, group or None)
            marks.setdefault(paper, {})[annotation] = _KEEP[mark]
    for paper, marked in marks.items():
        faults = _faults(marked, waiting[paper])
        problems += [Problem(table.name, fault, paper=paper) for fault in faults]
    if problems:
        raise InvalidDataError(problems)
    return {paper: [a for a, kept in marked.items() if kept] for paper, marked in marks.items()}


def _faults(marked: Mapping[Annotation, bool], differences: Sequence[Difference]) -> list[str]:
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


def spelt(annotation: Annotation) -> str:
    group = f" (group {annotation.group})" if annotation.group else ""
    return " ".join(filter(None, annotation[1:4])) + group
