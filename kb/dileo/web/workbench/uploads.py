"""Adding uploaded files to a study."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.datastructures import UploadFile

from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.prose import counted
from dileo.readers import documents
from dileo.web.refusals import FAILURES

if TYPE_CHECKING:
    from dileo.corpus.documents import Attachment
    from dileo.study import Study

_NAME_BYTES = 255  # what file systems allow


@dataclass
class Outcome:
    read: list[str] = field(default_factory=list)  # such as "12 papers"
    mappings: dict[str, str] = field(default_factory=dict)  # by sheet: how its columns were taken
    attachments: list[Attachment] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def add_files(study: Study, files: Sequence[UploadFile], coder: str | None) -> Outcome:
    """Import the records, all or nothing, and then attach the full texts."""
    outcome = Outcome()
    with tempfile.TemporaryDirectory() as folder:
        if not (paths := list(_saved(files, Path(folder)))):
            raise DileoError("choose at least one file to add")
        texts = [path for path in paths if path.suffix.lower() in documents.SUFFIXES]
        try:
            if records := [path for path in paths if path not in texts]:
                _import(study, records, coder, outcome)
            if texts:
                attached = study.documents.attach(texts)
                if attached.attachments:
                    outcome.read.append(counted(len(attached.attachments), "full text"))
                outcome.attachments = attached.attachments
                outcome.problems += attached.problems
        except InvalidDataError as error:
            outcome.problems += error.problems
        except FAILURES as error:
            outcome.problems.append(Problem("", str(error)))
    outcome.problems = [_without_folders(problem, paths) for problem in outcome.problems]
    return outcome


def _saved(files: Sequence[UploadFile], folder: Path) -> Iterator[Path]:
    """Each file in a folder of its own, since two may have one name."""
    for place, file in enumerate(files):
        if file.filename:
            name = Path(file.filename.replace("\\", "/").replace("\0", "")).name
            name = name.encode()[-_NAME_BYTES:].decode(errors="ignore")
            path = folder / str(place) / (name.lstrip(".") or "upload")
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            yield path


def _import(study: Study, paths: list[Path], coder: str | None, outcome: Outcome) -> None:
    from dileo.sheets.saved_mapping import shown_mapping

    done = study.import_files(paths, coder=coder)
    counts = {"annotation": done.annotations, "decision": done.decisions}
    outcome.read.append(counted(done.papers, "paper"))
    outcome.read += (counted(count, noun) for noun, count in counts.items() if count)
    outcome.mappings = {s.path.name: shown_mapping(s) for s in done.sheets if s.mapping}
    outcome.problems += (*done.problems, *done.warnings)
    if done.titles and (waiting := study.papers.duplicates.waiting()).pairs:
        outcome.problems.append(Problem("", str(waiting), "warning"))


def _without_folders(problem: Problem, paths: list[Path]) -> Problem:
    for path in paths:
        where, message = (t.replace(str(path), path.name) for t in (problem.where, problem.message))
        problem = replace(problem, where=where, message=message)
    return problem
