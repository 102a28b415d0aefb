"""Screening, one paper at a time. No other rater's decision reaches this page."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.report.narrative import citation
from dileo.web.workbench.visit import Visit, get, post, redirect, url


def screen(visit: Visit) -> Response:
    if not (rater := visit.name):
        return redirect(url("/name", back="/screen"))
    study = visit.study
    asked = visit.value("paper")
    papers = [study.papers.get(asked)] if asked else study.screening.next(rater)
    paper = papers[0] if papers else None
    return visit.page("screen.html", paper=paper, progress=study.screening.progress(rater))


def decide(visit: Visit) -> Response:
    decision = visit.value("decision")
    if decision not in ("include", "exclude"):
        raise DileoError("a decision is either include or exclude")
    paper = visit.study.papers.get(visit.value("paper"))
    reason = visit.value("reason").strip() or None
    visit.study.screening.decide(paper.id, _rater(visit), decision == "include", reason)
    return redirect("/screen", f"{decision.title()}d {citation(paper)}.")


def undo(visit: Visit) -> Response:
    withdrawn = visit.study.screening.undo(_rater(visit))
    verb = "include" if withdrawn.include else "exclude"
    return redirect(
        url("/screen", paper=withdrawn.paper), f"Withdrew your decision to {verb} this."
    )


def _rater(visit: Visit) -> str:
    if not visit.name:
        raise DileoError("choose a name to screen under first")
    return visit.name


routes = [get("/screen", screen), post("/screen", decide), post("/screen/undo", undo)]
