"""Annotating a paper: its text beside the scheme, with suggestions and checks as you go."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from starlette.background import BackgroundTask
from starlette.responses import Response

from dileo.model.errors import ConflictError, ForbiddenError, InvalidDataError, Problem
from dileo.model.prose import counted, listed
from dileo.model.records import Annotation
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.coding_form import (
    CodingForm,
    as_typed,
    decode,
    decode_lists,
    encode,
    open_facets,
)
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_SUGGESTIONS = 6


def annotate(visit: Visit) -> Response:
    study = visit.study
    if not (paper := visit.value("paper")):
        waiting = study.coding_queue.next(visit.coder, visit.value("after"))
        return redirect(url("/annotate", paper=waiting)) if waiting else visit.page("coded.html")
    form = _as_stored(visit, CodingForm(study.papers.get(paper).id, None, "", set()))
    groups = (code.group or "" for code in form.stored if isinstance(code, Annotation))
    asked = visit.request.query_params.get("group", min(groups, default="")).strip()
    return _page(visit, replace(form, group=asked or None))


def _as_stored(visit: Visit, form: CodingForm) -> CodingForm:
    """The form's edits, on the coding as it is now."""
    codings, whose = visit.study.codings, (form.paper, visit.coder)
    with visit.study.session():
        stored = set(map(as_typed, codings.records(*whose)))
        return replace(form, version=codings.version(*whose), stored=stored)


def _page(
    visit: Visit,
    form: CodingForm,
    status: int = 200,
    problems: Sequence[Problem] = (),
    theirs: Mapping[str, list[str]] | None = None,
) -> Response:
    study = visit.study
    standings = study.screening.standings()
    standing = standings[form.paper].status if form.paper in standings else "pending"
    ids = (form.paper, *study.papers.origins.former_ids(form.paper))
    return visit.page(
        "annotate.html",
        status,
        form=form,
        drafts=[url("/annotate", paper=id, group=form.group, coder=visit.coder) for id in ids],
        paper=study.papers.get(form.paper),
        documents=study.documents.of(form.paper),
        standing=standing if standings else "included",
        theirs=theirs,
        encode=encode,
        **_verdict(visit, problems),
    )


def _verdict(visit: Visit, problems: Sequence[Problem]) -> dict[str, Any]:
    """While coding, facets that are still open are no fault, and take one line."""
    left = open_facets(problems, visit.study.insights.names)
    return {
        "problems": [problem for problem in problems if problem not in left],
        "left": counted(len(left), "facet") if len(left) > 2 else listed(left.values()),
    }


def _posted(visit: Visit) -> CodingForm:
    # It may have been merged since the page opened.
    [paper] = visit.study.papers.resolve([visit.value("paper")], new=True)
    group = visit.value("group") or None
    added, removed = decode_lists(paper, visit.value("edits"), 2)
    added.update(Annotation(paper, name, group=group) for name in visit.values("class"))
    stored = decode(paper, visit.values("stored"))
    return CodingForm(paper, group, visit.value("version"), stored, added, removed)


def save(visit: Visit) -> Response:
    study, posted = visit.study, _posted(visit)
    if visit.value("coder") != (visit.coder or ""):
        raise ConflictError("you changed name or coding since this page opened; open it again")
    with study.session():
        paper, form = study.papers.get(posted.paper), _as_stored(visit, posted)
        if form.version != posted.version:
            if form.stored != posted.edited:  # or the same was only sent twice
                theirs = form.changes_since(posted.stored, study.insights.names)
                return _page(visit, form, 409, theirs=theirs)
        else:
            records = form.records(study.codings.records(paper.id, visit.coder))
            try:
                study.codings.replace(paper.id, records, visit.coder, by=visit.name, whole=True)
            except InvalidDataError as error:
                return _page(visit, form, 422, error.problems)
    onward = url("/annotate", after=paper.id)
    stay = url("/annotate", paper=paper.id, group=form.group)
    return redirect(onward if visit.value("next") else stay, f"Saved {citation(paper)}.")


def links(visit: Visit) -> Response:
    return visit.page("annotate/links.html", form=_posted(visit), encode=encode)


def check(visit: Visit) -> Response:
    form, codings = _posted(visit), visit.study.codings
    records = form.records(codings.records(form.paper, visit.coder))
    problems = codings.check(form.paper, records, visit.coder, whole=True)
    return visit.page("annotate/check.html", checked=bool(records), **_verdict(visit, problems))


def changed(visit: Visit) -> Response:
    version = visit.study.codings.version(visit.value("paper"), visit.coder)
    return visit.page("annotate/changed.html", changed=version != visit.value("version"))


def suggestions(visit: Visit) -> Response:
    study = visit.study
    paper = study.papers.get(visit.value("paper"))
    if visit.coder and study.codings.get(paper.id):
        # They were learnt from this paper's accepted coding, and would give it away.
        return visit.page("annotate/withheld.html")
    found = study.suggestions.for_paper(paper.id, top=_SUGGESTIONS)
    has_pdf = any(each.is_pdf for each in study.documents.list([paper.id]))
    response = visit.page(
        "annotate/suggestions.html", suggestions=found, has_pdf=has_pdf, encode=encode
    )
    if study.suggestions.stale:
        response.background = BackgroundTask(study.suggestions.fit)
    return response


def reject(visit: Visit) -> Response:
    if visit.coder:  # it would vanish for the other coders too, who are to judge it themselves
        raise ForbiddenError("a suggestion is rejected for everyone, so not from one's own coding")
    codes = decode(visit.value("paper"), visit.values("suggestion"))
    visit.study.suggestions.reject(code for code in codes if isinstance(code, Annotation))
    return suggestions(visit)


routes = [
    get("/annotate", annotate, Who.CODERS),
    post("/annotate", save, Who.CODERS),
    post("/annotate/links", links, Who.CODERS),
    post("/annotate/check", check, Who.CODERS),
    get("/annotate/changed", changed, Who.CODERS),
    get("/annotate/suggestions", suggestions, Who.CODERS),
    post("/annotate/reject", reject, Who.CODERS),
]
