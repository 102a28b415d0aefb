"""Screening, one paper at a time. No other rater's decision reaches this page."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_DONE = {
    "include": "Included {}.",
    "exclude": "Excluded {}.",
    "maybe": "Marked {} as a maybe.",
    "not retrieved": "Marked {} as not retrieved.",
}


def screen(visit: Visit) -> Response:
    if not (rater := visit.name):
        return redirect(url("/name", back="/screen"))
    study, stage = visit.study, _stage(visit)
    asked = visit.value("paper")
    papers = (
        [study.papers.get(asked)] if asked else study.screening.next(rater, 1, stage or "abstract")
    )
    own = [] if papers else study.screening.decisions(None, rater, stage or "abstract")
    doubted = [decision.paper for decision in own if decision.qualifier == "maybe"]
    return visit.page(
        "screen.html",
        paper=papers[0] if papers else None,
        progress=study.screening.progress(rater, stage or "abstract"),
        stage=stage,
        maybes=list(study.papers.get_many(doubted).values()),
        plan=study.protocol.get(),
    )


def decide(visit: Visit) -> Response:
    decision, stage = visit.value("decision"), _stage(visit)
    if decision not in _DONE:
        raise DileoError("a decision is include, exclude, maybe or not retrieved")
    paper = visit.study.papers.get(visit.value("paper"))
    reason = visit.value("reason").strip() or None
    visit.study.screening.decide(paper.id, _rater(visit), decision, reason, stage)
    return redirect(url("/screen", stage=stage), _DONE[decision].format(citation(paper)))


def undo(visit: Visit) -> Response:
    stage = _stage(visit)
    withdrawn = visit.study.screening.undo(
        _rater(visit), visit.value("paper") or None, stage or "abstract"
    )
    what = f"“{withdrawn.word}” on" if withdrawn.qualifier else f"decision to {withdrawn.word}"
    return redirect(
        url("/screen", paper=withdrawn.paper, stage=stage), f"Withdrew your {what} this."
    )


def _stage(visit: Visit) -> str | None:
    """None for abstracts, whose page is plain /screen."""
    return "full text" if visit.value("stage") == "full text" else None


def _rater(visit: Visit) -> str:
    if not visit.name:
        raise DileoError("choose a name to screen under first")
    return visit.name


routes = [
    get("/screen", screen, Who.CODERS),
    post("/screen", decide, Who.CODERS),
    post("/screen/undo", undo, Who.CODERS),
]
