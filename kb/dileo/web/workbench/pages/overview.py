"""The study's progress, uploads, and the name to work under."""

from urllib.parse import quote

from starlette.datastructures import UploadFile
from starlette.responses import PlainTextResponse, Response

from dileo.model.errors import DileoError
from dileo.web.permissions import Who
from dileo.web.workbench.uploads import Outcome, add_files
from dileo.web.workbench.visit import NAME_COOKIE, OWN_CODING_COOKIE, Visit, get, post, redirect

_NAME_LENGTH = 80
_YEAR = 365 * 24 * 3600


def overview(visit: Visit) -> Response:
    return _overview(visit, Outcome())


def _overview(visit: Visit, outcome: Outcome) -> Response:
    study = visit.study
    with study.session():
        flow = study.screening.flow()
        coded = study.codings.coded() - study.screening.excluded()
        coders = {name: len(study.codings.coded(name)) for name in study.codings.coders()}
        runs = len(study.runs)
    failed = any(problem.severity == "error" for problem in outcome.problems)
    return visit.page(
        "overview.html",
        422 if failed else 200,
        flow=flow,
        coded=coded,
        coders=coders,
        runs=runs,
        outcome=outcome,
    )


def upload(visit: Visit) -> Response:
    files = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile)]
    return _overview(visit, add_files(visit.study, files, visit.value("coder").strip() or None))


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
