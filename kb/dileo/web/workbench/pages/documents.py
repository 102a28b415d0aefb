"""The papers' files: adding, fetching, moving and removing them."""

import tempfile
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.responses import FileResponse, Response

from dileo.corpus.document_matching import likely_papers
from dileo.corpus.documents import Attached
from dileo.model.errors import DileoError
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.uploads import for_the_page, saved
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_CANDIDATES = 10


def documents(visit: Visit, done: Attached | None = None) -> Response:
    study = visit.study
    paper = study.papers.get(visit.value("paper")) if visit.value("paper") else None
    every = study.documents.list([paper.id] if paper else None)
    shown = visit.window(sorted(every, key=lambda each: each.matched_by != "new"))
    having = {each.paper for each in every}
    return visit.page(
        "documents.html",
        422 if done and not done.attachments else 200,
        paper=paper,
        shown=shown,
        total=len(every),
        having=having,
        lacking=() if paper else study.screening.included(every_report=True) - having,
        done=done,
    )


def attach(visit: Visit) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        files = [each for each in visit.form.getlist("files") if isinstance(each, UploadFile)]
        if not (paths := list(saved(files, Path(folder)))):
            raise DileoError("choose at least one file to add")
        paper, replace = visit.value("paper") or None, bool(visit.value("replace"))
        done = visit.study.documents.attach(paths, paper=paper, replace=replace)
    return documents(visit, Attached(done.attachments, for_the_page(done.problems, paths)))


def file(visit: Visit) -> Response:
    """Always as a download, so that the browser runs nothing that is in it."""
    name = visit.value("file") or None
    if not (path := visit.study.documents.original(visit.value("paper"), name)):
        raise DileoError("this copy of the study lacks the file; sync it, or add the file again")
    headers = {"Cache-Control": "private, no-cache"}
    return FileResponse(path, 200, headers, "application/octet-stream", filename=name or path.name)


def choose(visit: Visit) -> Response:
    """The papers to which a file might belong: those found, or those like its opening."""
    study, name, words = visit.study, visit.value("file"), visit.value("q").strip()
    paper = study.papers.get(visit.value("paper"))
    held = [document for each, document in study.documents.of(paper.id) if each.file == name]
    if not held:
        raise DileoError(f"{citation(paper)} has no file {name!r}; it may have been moved")
    if words:
        named = study.papers.existing(study.papers.resolve([words], new=True))
        ids = [*named, *(hit.paper for hit in study.search.find(words, limit=_CANDIDATES))]
    else:
        ids = likely_papers(study.papers, held[0], _CANDIDATES)
    known = study.papers.get_many(ids)
    found = [known[id] for id in dict.fromkeys(ids) if id != paper.id]
    return visit.page("documents/move.html", paper=paper, file=name, document=held[0], found=found)


def move(visit: Visit) -> Response:
    target, name = visit.study.papers.get(visit.value("to")), visit.value("file")
    visit.study.documents.move(visit.value("paper"), target.id, name)
    return redirect("/documents", f"Moved {name} to “{target.title or citation(target)}”.")


def remove(visit: Visit) -> Response:
    visit.study.documents.detach(visit.value("paper"), name := visit.value("file"))
    back = url("/documents", paper=visit.value("stay"))
    return redirect(back, f"Removed {name}. History can undo that.")


routes = [
    get("/documents", documents, Who.CODERS),
    post("/documents", attach),
    get("/documents/file", file, Who.CODERS),
    get("/documents/move", choose),
    post("/documents/move", move),
    post("/documents/remove", remove),
]
