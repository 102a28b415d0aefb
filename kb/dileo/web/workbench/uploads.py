"""Adding uploaded files to a study."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.datastructures import UploadFile

from dileo.model import files
from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.readers import documents
from dileo.readers.ontology import is_scheme
from dileo.web.refusals import FAILURES
from dileo.web.workbench.advice import without_commands
from dileo.web.workbench.waiting_sheets import WaitingSheet, WaitingSheets

if TYPE_CHECKING:
    from dileo.corpus.documents import Attachment
    from dileo.exchange.importing import Imported
    from dileo.study import Study

_NAME_BYTES = 255  # what file systems allow


@dataclass
class Outcome:
    imported: Imported | None = None
    attachments: list[Attachment] = field(default_factory=list)
    waiting: list[WaitingSheet] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def add_files(
    study: Study, uploads: Sequence[UploadFile], coder: str | None, *, same_papers: bool
) -> Outcome:
    """Import the records, all or nothing, and then attach the full texts.

    A sheet whose columns have to be guessed is set aside, for a person to check.
    """
    outcome = Outcome()
    with tempfile.TemporaryDirectory() as folder:
        if not (paths := list(saved(uploads, Path(folder)))):
            raise DileoError("choose at least one file to add")
        texts = [path for path in paths if path.suffix.lower() in documents.SUFFIXES]
        others = [path for path in paths if path not in texts]
        try:
            sheets = [path for path in others if study.sheets.preview(path)]
            _refuse_schemes(sheets)
            if records := [path for path in others if path not in sheets]:
                done = outcome.imported = study.import_files(
                    records, coder, same_papers=same_papers
                )
                outcome.problems += (*done.problems, *done.warnings)
        except DileoError as error:
            _refuse_schemes(others)
            raise InvalidDataError(for_the_page(error, paths)) from error
        outcome.waiting = [_set_aside(study, path) for path in sheets]
        try:
            if texts:
                attached = study.documents.attach(texts)
                outcome.attachments = attached.attachments
                outcome.problems += attached.problems
        except FAILURES as error:
            outcome.problems += for_the_page(error, paths)
    outcome.problems = for_the_page(outcome.problems, paths)
    return outcome


def _refuse_schemes(paths: Sequence[Path]) -> None:
    advice = "this is a coding scheme, and holds no papers; give it on the Scheme page"
    if problems := [Problem(path.name, advice) for path in paths if is_scheme(path)]:
        raise InvalidDataError(problems)


def saved(uploads: Sequence[UploadFile], folder: Path) -> Iterator[Path]:
    """Each file in a folder of its own, since two may have one name."""
    for place, file in enumerate(uploads):
        if file.filename:
            name = Path(file.filename.replace("\\", "/").replace("\0", "")).name
            name = name.encode()[-_NAME_BYTES:].decode(errors="ignore")
            path = folder / str(place) / (name.lstrip(".") or "upload")
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            yield path


def for_the_page(found: Sequence[Problem] | Exception, paths: Sequence[Path]) -> list[Problem]:
    """Problems, with each file named as its sender knows it."""
    if isinstance(found, Exception):
        found = found.problems if isinstance(found, InvalidDataError) else [Problem("", str(found))]

    def plain(text: str) -> str:
        for path in paths:
            text = text.replace(str(path), path.name)
        return text

    shown = (
        replace(p, where=plain(p.where), message=without_commands(plain(p.message))) for p in found
    )
    return [problem for problem in shown if problem.message or problem.severity == "error"]


def _set_aside(study: Study, path: Path) -> WaitingSheet:
    """A new version of a sheet starts from the corrections that were made to the last."""
    waiting = WaitingSheets(study.workspace.cache).add(path)
    if (kept := study.sheets.kept_mapping(path)) and not waiting.mapping(new_scheme=False):
        files.write_bytes(waiting.mapping_path(new_scheme=False), kept.read_bytes())
    return waiting
