"""The study's progress, uploads, and the name to work under."""

from collections import defaultdict
from dataclasses import replace
from urllib.parse import quote

from starlette.datastructures import UploadFile
from starlette.responses import PlainTextResponse, Response

from dileo.model.errors import DileoError, has_errors
from dileo.web.permissions import Who
from dileo.web.workbench.coding_form import open_facets
from dileo.web.workbench.review_steps import own_steps, steps
from dileo.web.workbench.uploads import Outcome, add_files
from dileo.web.workbench.visit import (
    NAME_COOKIE,
    OWN_CODING_COOKIE,
    Visit,
    get,
    post,
    redirect,
    url,
)
from dileo.web.workbench.waiting_sheets import WaitingSheets

_NAMED = 5  # new papers, after an upload
_NAME_LENGTH = 80
_YEAR = 365 * 24 * 3600


def overview(visit: Visit) -> Response:
    return overview_page(visit, Outcome())


def overview_page(visit: Visit, outcome: Outcome) -> Response:
    study = visit.study
    if visit.blind:
        return visit.page("overview.html", steps=own_steps(visit), outcome=None, flow=None)
    with study.session():
        flow = study.screening.flow()
        coded = study.codings.coded() - study.screening.excluded()
        screened: dict[str, set[str]] = {name: set() for name in study.screening.raters()}
        for decision in study.screening.decisions():
            screened.get(decision.rater, set()).add(decision.paper)
        coders = {name: study.codings.coded(name) for name in study.codings.coders()}
    new = sorted(outcome.imported.new)[:_NAMED] if outcome.imported else []
    left, lacking = open_facets(outcome.problems, study.insights.names), defaultdict(set)
    for problem, facet in left.items():
        lacking[facet].add(problem.paper)
    outcome = replace(outcome, problems=[each for each in outcome.problems if each not in left])
    named = {*new, *(problem.paper for problem in outcome.problems if problem.paper)}
    return visit.page(
        "overview.html",
        422 if has_errors(outcome.problems) else 200,
        steps=[
            step for step in steps(visit, flow, coded) if visit.may(step.path.partition("#")[0])
        ],
        flow=flow,
        coded=coded,
        screened=screened,
        coders=coders,
        outcome=outcome,
        new=new,
        lacking=lacking,
        named=study.papers.get_many(named),
        waiting=WaitingSheets(study.workspace.cache).all() if visit.is_owner else [],
    )


def upload(visit: Visit) -> Response:
    files = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile)]
    coder, same_papers = visit.value("coder").strip() or None, bool(visit.value("same_papers"))
    outcome = add_files(visit.study, files, coder, same_papers=same_papers)
    if len(files) == len(outcome.waiting) == 1:
        return redirect(url("/sheet", upload=outcome.waiting[0].key, coder=coder))
    return overview_page(visit, outcome)


def name_form(visit: Visit) -> Response:
    return visit.page("name.html", back=visit.value("back"))


def choose_name(visit: Visit) -> Response:
    name = " ".join(visit.value("name").split())
    if not 0 < len(name) <= _NAME_LENGTH:
        raise DileoError(f"a name has from 1 to {_NAME_LENGTH} characters")
    name, back = visit.study.codings.spelled(name) or name, visit.value("back")
    response = redirect(back if back in ("/screen", "/annotate", "/adjudicate") else "/")
    for cookie, value in ((NAME_COOKIE, name), (OWN_CODING_COOKIE, visit.value("own")[:1])):
        response.set_cookie(cookie, quote(value), _YEAR if value else 0, samesite="strict")
    return response


def revision(visit: Visit) -> Response:
    """Open pages ask for this, and refresh themselves when it changes."""
    return PlainTextResponse(visit.revision, headers={"Cache-Control": "no-store"})


routes = [
    get("/", overview, Who.CODERS),
    post("/", upload),
    get("/name", name_form),
    post("/name", choose_name),
    get("/revision", revision, Who.CODERS),
]
