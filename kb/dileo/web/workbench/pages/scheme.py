"""The scheme: its classes with their definitions and use, changing it, and what it infers."""

import tempfile
from collections.abc import Set
from pathlib import Path
from textwrap import shorten

from starlette.datastructures import UploadFile
from starlette.responses import Response

from dileo.analysis.insights.coded import CodedPapers
from dileo.model.errors import ConflictError, DileoError, InvalidDataError
from dileo.model.prose import listed
from dileo.model.records import Annotation
from dileo.web.permissions import Who
from dileo.web.refusals import FAILURES
from dileo.web.workbench.scheme_tree import tree_of
from dileo.web.workbench.uploads import for_the_page, saved
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_ROWS = 300


def tree(visit: Visit) -> Response:
    scheme = tree_of(visit.study.insights.names)
    headers = {"ETag": scheme.etag, "Cache-Control": "private, no-cache"}
    if visit.request.headers.get("if-none-match") == scheme.etag:
        return Response(None, 304, headers)
    return Response(scheme.json, 200, headers, "application/json")


def browse(visit: Visit) -> Response:
    names = visit.study.insights.names
    scheme, coded = tree_of(names), _coded(visit)
    name = names.find(visit.value("class")) if visit.value("class") else None
    tops = scheme.children.get(name, []) if name else scheme.facets + scheme.others
    rows = scheme.outline(tops, _ROWS)
    return visit.page(
        "scheme.html",
        name=name,
        tree=scheme,
        rows=visit.window(rows, _ROWS),
        total=len(rows),
        step=_ROWS,
        coded=coded,
        fields=visit.study.codings.fields(),
        inferred=_inferred(visit, name, coded.having(name)) if name and coded else [],
    )


def _coded(visit: Visit) -> CodedPapers | None:
    """An invalid study has no counts, but its scheme may be what needs mending."""
    try:
        return None if visit.blind else visit.study.insights.coded()
    except InvalidDataError:
        return None


def _inferred(visit: Visit, name: str, papers: Set[str]) -> list[str]:
    """Those of a class's papers that are coded with neither it nor a stated subclass."""
    ontology = visit.study.ontology
    if not ontology.infers_annotations:
        return []
    iri, codings = ontology.class_named[name].iri, visit.study.codings.all()
    below = {t.name for t in ontology.classes.values() if iri in ontology.stated_ancestors(t.iri)}
    return sorted(p for p in papers if below.isdisjoint(a.subject for a in codings.get(p, ())))


def _onward(name: str, notice: str, path: str = "/scheme") -> Response:
    return redirect(url(path, **{"class": name}), notice)


def add(visit: Visit) -> Response:
    label, parent = visit.value("label"), visit.value("class") or None
    name = visit.study.scheme.add(label, parent, visit.value("definition"))
    return _onward(name, f"Added {label}.")


def add_field(visit: Visit) -> Response:
    label, of = visit.value("label"), visit.value("class")
    visit.study.scheme.add_field(label, visit.value("type"), of or None, visit.value("definition"))
    return _onward(of, f"Added the field {label}.")


def replace(visit: Visit) -> Response:
    files = [each for each in visit.form.getlist("file") if isinstance(each, UploadFile)]
    with tempfile.TemporaryDirectory() as folder:
        if not (paths := list(saved(files, Path(folder)))):
            raise DileoError("choose the scheme’s file")
        try:
            visit.study.scheme.replace(paths[0])
        except FAILURES as error:
            raise InvalidDataError(for_the_page(error, paths)) from error
    return redirect("/scheme", f"The scheme is now that of {paths[0].name}. History can undo that.")


def split(visit: Visit) -> Response:
    lines = [line.partition(":") for line in visit.value("into").splitlines() if line.strip()]
    into = {label.strip(): definition for label, _, definition in lines}
    if len(into) < len(lines):
        raise DileoError("two of the new classes have one name")
    visit.study.scheme.split(name := visit.value("class"), into)
    return _onward(name, f"Added {listed(into)}.", "/scheme/queue")


def reword(visit: Visit) -> Response:
    study, edits = visit.study, {}
    with study.session():
        term = study.ontology.find_class(visit.value("class"))
        for part, now in (("label", term.label), ("definition", term.definition or "")):
            old, new = visit.value(f"old_{part}"), visit.value(part)
            if new.split() != old.split():
                if now.split() not in (old.split(), new.split()):
                    raise ConflictError(f"someone else has changed the {part} to “{now}”; reload")
                edits[part] = new
        study.scheme.reword(term.name, **edits)
    return _onward(term.name, "Saved.")


def rename(visit: Visit) -> Response:
    moved = visit.study.engineering.rename(visit.value("class"), visit.value("name"))
    return _onward(moved.new, f"Renamed {moved.old} to {moved.new}.")


def merge(visit: Visit) -> Response:
    if not visit.value("into"):
        raise DileoError("find the class that is to stay, and choose it")
    names = visit.study.insights.names
    moved = visit.study.engineering.merge(visit.value("class"), visit.value("into"))
    notice = f"Merged {names.title(moved.old)} into this class. History can undo that."
    return _onward(moved.new, notice)


def _choices(visit: Visit) -> tuple[str, list[str]]:
    """The class that is asked for, and what its waiting papers may be given."""
    names = visit.study.insights.names
    name = names.find(visit.value("class"))
    return name, tree_of(names).children.get(name) or [name]


def queue(visit: Visit) -> Response:
    name, choices = _choices(visit)
    waiting = visit.study.scheme.queue(name)
    shown = visit.window(waiting)
    return visit.page(
        "scheme/queue.html",
        name=name,
        choices=choices,
        waiting=[each.annotation.paper for each in waiting],
        shown=shown,
        papers=visit.study.papers.get_many(each.annotation.paper for each in shown),
    )


def assign(visit: Visit) -> Response:
    study, paper, (name, choices) = visit.study, visit.value("paper"), _choices(visit)
    title = f"“{shorten(study.papers.get(paper).title or paper, 60, placeholder='…')}”"
    if chosen := visit.value("chosen"):
        study.scheme.assign(chosen, [paper])
        notice = f"{title} now has {study.insights.names.title(chosen)}."
    else:
        study.suggestions.reject(Annotation(paper, each) for each in choices)
        notice = f"{title} stays as it is."
    return _onward(name, notice, "/scheme/queue")


def why(visit: Visit) -> Response:
    study = visit.study
    paper = study.papers.get(visit.value("paper"))
    inferred = study.reasoning.inferred(paper.id)
    asked = visit.value("class") or next(iter(inferred), None)
    explanation = study.reasoning.why(paper.id, asked) if asked else None
    labels = {term.name: term.label for term in study.ontology.paper_classes.values()}
    return visit.page(
        "scheme/why.html", paper=paper, inferred=inferred, explanation=explanation, labels=labels
    )


routes = [
    get("/scheme", browse, Who.CODERS),
    get("/scheme/tree", tree, Who.CODERS),
    post("/scheme/add", add),
    post("/scheme/field", add_field),
    post("/scheme/replace", replace),
    post("/scheme/split", split),
    post("/scheme/reword", reword),
    post("/scheme/rename", rename),
    post("/scheme/merge", merge),
    get("/scheme/queue", queue),
    post("/scheme/queue", assign),
    get("/why", why, Who.UNBLINDED),
]
