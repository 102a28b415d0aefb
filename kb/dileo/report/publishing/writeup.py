"""The files of a write-up: each table and figure alone, and all of them as one document."""

from __future__ import annotations

import contextvars
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.model import files, progress, spreadsheets
from dileo.report import latex
from dileo.report.cells import Table

if TYPE_CHECKING:
    from dileo.analysis.description.studies import StudyTable
    from dileo.analysis.runs.model import Run
    from dileo.report.source import Source

_PRINTED_STUDIES = 1_000
_FEW_CHARACTERS = 20


def write_up(
    study: Source,
    run: Run | None,
    folder: Path | str,
    crosses: Sequence[tuple[str, str]] = (),
    *,
    force: bool = False,
) -> list[Path]:
    """Write tables, figures, methods and a draft of the results, and return the files' paths.

    Args:
        study: The study to describe.
        run: One of its runs, or None for a write-up without findings.
        folder: Where to write. With a run it is `folder`/run-ID, so that one run's figures
            cannot pass for another's.
        crosses: The pairs of facets or fields to cross, if not the usual two.
        force: Overwrite files that are not an unedited write-up of this study.
    """
    target = Path(folder, f"run-{run.id}") if run else Path(folder)
    contents = {target / name: data for name, data in write_up_files(study, run, crosses).items()}
    with study.workspace.writing(force):
        for path in contents:  # so that a refusal leaves no mixture of old and new
            files.check_replaceable(path)
        for path, data in contents.items():
            files.write_bytes(path, data)
    return list(contents)


@progress.stage("Making the write-up")
def write_up_files(
    study: Source, run: Run | None, crosses: Sequence[tuple[str, str]] = ()
) -> dict[str, bytes]:
    from dileo.report.figures.formats import rendered
    from dileo.report.publishing import studies, tex_document, word
    from dileo.report.publishing.sections import Exhibit, Section, sections

    with study.session():
        description, included = study.describe(), study.study_table()
        parts = list(sections(study, description, run, description.crosses(crosses)))
    if len(included.papers) <= _PRINTED_STUDIES:
        listed = Exhibit("studies", studies.for_print(included))
        parts.append(Section("Included studies", [], [listed]))
    methods = "\n\n".join(parts[0].paragraphs)
    texts = {"methods.txt": f"{methods}\n", "methods.tex": _tex_paragraphs(parts[0].paragraphs)}
    binaries: dict[str, bytes] = {}
    figures = {}
    for part in parts:
        part.exhibits = [e for e in part.exhibits if getattr(e.content, "rows", True)]
        for name, content, _ in part.exhibits:
            if isinstance(content, Table):
                texts[f"{name}.csv"] = _csv(content, part.note)
                texts[f"{name}.tex"] = latex.table(*content)
            else:
                figure = figures[name] = rendered(content.svg)
                texts[f"{name}.svg"] = content.svg
                binaries |= {f"{name}.pdf": figure.pdf, f"{name}.png": figure.png}
    if lacking := [name for name, figure in figures.items() if figure.lacking]:
        letters = "".join(sorted(set().union(*(figure.lacking for figure in figures.values()))))
        texts["missing-characters.txt"] = (
            f"The font of the PDF and PNG figures lacks {letters[:_FEW_CHARACTERS]}.\n"
            f"Use the SVG files of these: {', '.join(lacking)}.\n"
        )
    title, cited = study.settings.title, any(p.title or p.doi or p.authors for p in included.papers)
    texts["results.tex"] = tex_document.document(title, parts, references=cited)
    binaries["results.docx"] = word.document(title, parts, figures)
    # Scratch files are not a command's outputs, which its context would keep a note of.
    binaries |= contextvars.Context().run(_sheets_and_bibliography, included, cited=cited)
    return {name: text.encode() for name, text in texts.items()} | binaries


def _csv(table: Table, note: str) -> str:
    if not note:
        return spreadsheets.csv_text(table.header, table.rows)
    return spreadsheets.csv_text((*table.header, "Note"), ((*row, note) for row in table.rows))


def _tex_paragraphs(paragraphs: Sequence[str]) -> str:
    return "\n\n".join(map(latex.escape, paragraphs)) + "\n"


def _sheets_and_bibliography(included: StudyTable, *, cited: bool) -> dict[str, bytes]:
    from dileo.exchange.bibliographies import write_bibliography
    from dileo.report.publishing.studies import as_sheet

    _, header, rows = as_sheet(included)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("studies.csv", "studies.xlsx"):
            spreadsheets.write_table(Path(folder, name), header, rows)
        if cited:
            write_bibliography(included.papers, Path(folder, "references.bib"))
        return {file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())}
