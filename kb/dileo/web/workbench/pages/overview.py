"""The study's progress, uploads, and the name to work under."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from starlette.datastructures import UploadFile
from starlette.responses import PlainTextResponse, Response

from dileo.errors import DileoError, InvalidDataError, Problem
from dileo.report.wording import counted, listed
from dileo.web.workbench.visit import (
    FAILURES,
    NAME_COOKIE,
    OWN_CODING_COOKIE,
    Visit,
    get,
    post,
    redirect,
)

_FULL_TEXTS = (".pdf", ".docx", ".html", ".htm", ".md")
_NAME_LENGTH = 80
_FILE_NAME_LENGTH = 60  # characters, so at most 240 bytes
_YEAR = 365 * 24 * 3600


def overview(visit: Visit) -> Response:
    return _overview(visit, "", [])


def _overview(visit: Visit, outcome: str, problems: list[Problem]) -> Response:
    study = visit.study
    with study.session():
        flow = study.screening.flow()
        coded = len(study.codings.coded() - study.screening.excluded())
        coders = {name: len(study.codings.coded(name)) for name in study.codings.coders()}
        runs = len(study.query("SELECT ?run { ?run a ds:Run }").rows)
    failed = any(problem.severity == "error" for problem in problems)
    return visit.page(
        "overview.html",
        422 if failed else 200,
        flow=flow,
        coded=coded,
        coders=coders,
        runs=runs,
        outcome=outcome,
        problems=problems,
    )


def upload(visit: Visit) -> Response:
    visit.require_owner()
    done: list[str] = []
    problems: list[Problem] = []
    with tempfile.TemporaryDirectory() as folder:
        paths = _saved(visit, Path(folder))
        try:
            _read(visit, paths, done, problems)
        except InvalidDataError as error:
            problems += error.problems
        except FAILURES as error:
            problems.append(Problem("", str(error)))
    problems = [_without_folders(problem, paths) for problem in problems]
    return _overview(visit, f"Read {listed(done)}." if done else "", problems)


def _saved(visit: Visit, folder: Path) -> list[Path]:
    """Each file in a folder of its own, since two may have one name."""
    paths = []
    for place, file in enumerate(visit.form.getlist("files")):
        if isinstance(file, UploadFile) and file.filename:
            name = Path(file.filename.replace("\\", "/").replace("\0", "")).name.lstrip(".")
            paths.append(folder / str(place) / (name[-_FILE_NAME_LENGTH:] or "upload"))
            paths[-1].parent.mkdir()
            with paths[-1].open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
    if not paths:
        raise DileoError("choose at least one file to add")
    return paths


def _read(visit: Visit, paths: list[Path], done: list[str], problems: list[Problem]) -> None:
    texts = [path for path in paths if path.suffix.lower() in _FULL_TEXTS]
    if records := [path for path in paths if path not in texts]:
        imported = visit.study.import_files(records, coder=visit.value("coder").strip() or None)
        done.append(counted(imported.papers, "paper"))
        counts = {"annotation": imported.annotations, "decision": imported.decisions}
        done += (counted(count, noun) for noun, count in counts.items() if count)
        problems += (*imported.problems, *imported.warnings)
    if texts:
        attached = visit.study.documents.attach(texts)
        done.append(counted(len(attached.attachments), "full text"))
        problems += attached.problems


def _without_folders(problem: Problem, paths: list[Path]) -> Problem:
    where, message = problem.where, problem.message
    for path in paths:
        where, message = (text.replace(str(path), path.name) for text in (where, message))
    return Problem(where, message, problem.severity, problem.paper)


def name_form(visit: Visit) -> Response:
    visit.require_owner()
    return visit.page("name.html", back=visit.value("back"))


def choose_name(visit: Visit) -> Response:
    visit.require_owner()
    name = " ".join(visit.value("name").split())
    if not 0 < len(name) <= _NAME_LENGTH:
        raise DileoError(f"a name has from 1 to {_NAME_LENGTH} characters")
    known = {coder.casefold(): coder for coder in visit.study.codings.coders()}
    name, back = known.get(name.casefold(), name), visit.value("back")
    response = redirect(back if back in ("/screen", "/annotate", "/adjudicate") else "/")
    for cookie, value in ((NAME_COOKIE, name), (OWN_CODING_COOKIE, visit.value("own")[:1])):
        response.set_cookie(cookie, quote(value), _YEAR if value else 0, samesite="strict")
    return response


def revision(visit: Visit) -> Response:
    """Open pages ask for this, and refresh themselves when it changes."""
    return PlainTextResponse(visit.revision, headers={"Cache-Control": "no-store"})


routes = [
    get("/", overview),
    post("/", upload),
    get("/name", name_form),
    post("/name", choose_name),
    get("/revision", revision),
]
