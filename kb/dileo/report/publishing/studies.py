"""The table of included studies, as a sheet that imports back or as a table for print."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from dileo.model import files, progress, spreadsheets
from dileo.model.errors import DileoError
from dileo.report import latex
from dileo.report.cells import Cell, Table
from dileo.report.narrative import citation

if TYPE_CHECKING:
    from dileo.analysis.description.studies import StudyTable
    from dileo.model.records import Paper
    from dileo.report.source import Source

SUFFIXES = (*spreadsheets.SUFFIXES, ".docx", ".tex")
_CITED = ("label", "authors", "year", "title", "venue", "doi")
_PRINTED_CHARACTERS = 200  # of one entry; a row cannot break across pages


@progress.stage("Making the table")
def write_studies(study: Source, path: Path | str, *, force: bool = False) -> int:
    """Write a row for each included paper, and return how many there are.

    Args:
        study: The study.
        path: A .csv, .tsv or .xlsx file, which imports back, or a .docx or .tex file.
        force: Overwrite a file that is not an unedited table of this study.
    """
    path, suffix = Path(path), Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise DileoError(f"{path}: the extension must be one of {' '.join(SUFFIXES)}")
    studies = study.study_table()
    with study.workspace.writing(force):
        if suffix == ".tex":
            files.write_text(path, latex.table(*for_print(studies)))
        elif suffix == ".docx":
            from dileo.report.publishing.word import table_document

            files.write_bytes(path, table_document(for_print(studies)))
        else:
            spreadsheets.write_table(path, *as_sheet(studies)[1:])
    return len(studies.papers)


def as_sheet(studies: StudyTable) -> Table:
    """A column for each facet and field."""
    details = [name for name in _CITED if any(getattr(paper, name) for paper in studies.papers)]

    def cell(value: object) -> Cell:
        if isinstance(value, list | tuple):
            return value[0] if len(value) == 1 else "; ".join(map(str, value)) or None
        return value if isinstance(value, str | int) else None

    rows = [
        (paper.id, *(cell(getattr(paper, name)) for name in details), *map(cell, entries))
        for paper, entries in zip(studies.papers, studies.entries, strict=True)
    ]
    return Table("The included studies.", ("id", *details, *studies.questions), rows)


def for_print(studies: StudyTable) -> Table:
    """Two columns, since no page is wide enough for one a facet."""
    rows = [
        (
            _reference(paper),
            ". ".join(
                f"{question}: {_shortened('; '.join(map(str, found)))}"
                for question, found in zip(studies.questions, entries, strict=True)
                if found and question not in studies.bookkeeping
            ),
        )
        for paper, entries in zip(studies.papers, studies.entries, strict=True)
    ]
    return Table("The included studies.", ("Study", "Coding"), rows)


def _reference(paper: Paper) -> str:
    parts = (citation(paper), paper.title, paper.venue, paper.doi and f"doi:{paper.doi}")
    return ". ".join(part.rstrip(".") for part in parts if part)


def _shortened(text: str) -> str:
    return text if len(text) <= _PRINTED_CHARACTERS else text[: _PRINTED_CHARACTERS - 1] + "…"
