"""Settling what raters and coders disagree on, and how far they agree. For the owner only."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from starlette.responses import Response

from dileo.errors import ConflictError, DileoError
from dileo.report.wording import citation, counted
from dileo.web.workbench.coding_form import decode, encode, reading_order
from dileo.web.workbench.visit import Visit, get, post, redirect, url
from dileo_mining.agreement import COEFFICIENTS
from dileo_mining.errors import MiningError

T = TypeVar("T")


def adjudicate(visit: Visit) -> Response:
    visit.require_owner()
    if paper := visit.value("paper"):
        return _side_by_side(visit, paper)
    study = visit.study
    differences = Counter(found.annotation.paper for found in study.adjudication.differences())
    with study.session():
        status = study.screening.status()
        disputed = sorted(paper for paper, state in status.items() if state == "conflict")
        settled = study.codings.coded() | study.screening.excluded() | differences.keys()
        waiting = {name: study.codings.coded(name) - settled for name in study.codings.coders()}
        shown = [*visit.window(sorted(differences)), *visit.window(disputed)]
        papers = study.papers.get_many(shown)
    return visit.page(
        "adjudicate.html",
        differences=differences,
        disputed=disputed,
        waiting=waiting,
        papers=papers,
    )


def _side_by_side(visit: Visit, paper: str, conflict: bool = False) -> Response:
    study = visit.study
    with study.session():
        codings = {name: study.codings.get(paper, name) for name in study.codings.coders()}
        codings = {name: coding for name, coding in codings.items() if coding}
        accepted, version = study.codings.get(paper), _version(visit, paper)
    return visit.page(
        "side_by_side.html",
        409 if conflict else 200,
        paper=study.papers.get(paper),
        codings=codings,
        accepted=accepted,
        rows=sorted(accepted.union(*codings.values()), key=reading_order),
        version=version,
        conflict=conflict,
        encode=encode,
    )


def _version(visit: Visit, paper: str) -> str:
    """Changes when any coding of the paper does, the accepted one included."""
    codings = visit.study.codings
    coders = [name for name in codings.coders() if codings.get(paper, name)]
    return " ".join(codings.version(paper, coder) for coder in (None, *coders))


def changed(visit: Visit) -> Response:
    stale = visit.value("version") != _version(visit, visit.value("paper"))
    return visit.page("annotate/changed.html", changed=stale)


def settle(visit: Visit) -> Response:
    visit.require_owner()
    study, paper = visit.study, visit.value("paper")
    keep = decode(paper, visit.values("keep"))
    with study.session():
        if visit.value("version") != _version(visit, paper):
            return _side_by_side(visit, paper, conflict=True)
        study.adjudication.adjudicate(paper, keep, by=visit.name or "owner")
    others = sorted({found.annotation.paper for found in study.adjudication.differences()})
    following = next((other for other in others if other > paper), None)
    notice = f"Settled {citation(study.papers.get(paper))}."
    return redirect(url("/adjudicate", paper=following), notice)


def accept(visit: Visit) -> Response:
    """Take one coder's work where nobody differs and nothing is accepted yet."""
    visit.require_owner()
    study, coder = visit.study, visit.value("coder")
    with study.session():
        differing = {found.annotation.paper for found in study.adjudication.differences()}
        papers = study.codings.coded(coder) - study.codings.coded() - differing
        accepted = study.adjudication.accept(coder, sorted(papers)) if papers else []
    return redirect(
        "/adjudicate", f"Accepted {coder}’s coding of {counted(len(accepted), 'paper')}."
    )


def break_tie(visit: Visit) -> Response:
    visit.require_owner()
    study, include = visit.study, visit.value("decision") == "include"
    paper = study.papers.get(visit.value("paper"))
    with study.session():
        if (state := study.screening.status().get(paper.id)) != "conflict":
            raise ConflictError(f"someone has settled this paper meanwhile: it is {state}")
        study.screening.decide(paper.id, "consensus", include)
    return redirect("/adjudicate", f"{'Included' if include else 'Excluded'} {citation(paper)}.")


def agreement(visit: Visit) -> Response:
    visit.require_owner()
    return visit.page(
        "agreement.html",
        screening=_measured(visit.study.screening.agreement),
        coding=_measured(visit.study.adjudication.agreement),
        coefficients=COEFFICIENTS,
    )


def _measured(measure: Callable[[], T]) -> T | str:
    """The agreement, or why there is none yet."""
    try:
        return measure()
    except (DileoError, MiningError) as error:
        return str(error)


routes = [
    get("/adjudicate", adjudicate),
    post("/adjudicate", settle),
    get("/adjudicate/changed", changed),
    post("/adjudicate/accept", accept),
    post("/adjudicate/tie", break_tie),
    get("/agreement", agreement),
]
