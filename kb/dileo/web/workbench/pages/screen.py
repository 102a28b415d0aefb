"""Screening, one paper at a time. No other rater's decision reaches this page."""

from functools import partial

from markupsafe import Markup, escape
from starlette.background import BackgroundTask
from starlette.responses import Response

from dileo.assistance.search.highlights import highlighted_words, places
from dileo.model.errors import ConflictError, DileoError
from dileo.model.records import Stage
from dileo.report.figures.prisma import recall_curve
from dileo.report.narrative import citation
from dileo.review.protocol import stage_named
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_DONE = {
    "include": "Included {}.",
    "exclude": "Excluded {}.",
    "maybe": "Marked {} as a maybe.",
    "not retrieved": "Marked {} as not retrieved.",
}
_RECALLS = (90, 95, 99)


def screen(visit: Visit) -> Response:
    if not (rater := visit.name):
        return redirect(url("/name", back="/screen"))
    study, stage, asked = visit.study, stage_of(visit), visit.value("paper")
    screening, plan = study.screening, study.protocol.get()
    papers = [study.papers.get(asked)] if asked else screening.next(rater, 1, stage, wait=False)
    with study.session():
        earlier = screening.decisions(papers[0].id, rater, stage) if asked else []
        own = [] if papers else screening.decisions(None, rater, stage)
        doubted = [decision.paper for decision in own if decision.qualifier == "maybe"]
        progress, latest = screening.progress(rater, stage), screening.latest(rater, stage)
    words = highlighted_words(plan)
    response = visit.page(
        "screen.html",
        paper=papers[0] if papers else None,
        earlier=earlier[0] if earlier else None,
        latest=latest,
        progress=progress,
        stage=stage,
        maybes=list(study.papers.get_many(doubted).values()),
        plan=plan,
        words=words,
        highlighted=partial(_highlighted, *words),
    )
    if papers and not asked and stage == "abstract":
        response.background = BackgroundTask(screening.learn, rater)
    return response


def _highlighted(wanted: list[str], unwanted: list[str], text: str) -> Markup:
    """Where two overlap, the one that starts first, or else the longer, is shown."""
    kinds = (("for", wanted), ("against", unwanted))
    found = [(start, -end, kind) for kind, words in kinds for start, end in places(text, words)]
    parts, done = [], 0
    for start, minus_end, kind in sorted(found):
        if start >= done:
            mark = Markup('{}<mark class="{}">{}</mark>')
            parts.append(mark.format(text[done:start], kind, text[start:-minus_end]))
            done = -minus_end
    return Markup().join(parts) + escape(text[done:])


def decide(visit: Visit) -> Response:
    listed, stage = visit.value("excluded_as"), stage_of(visit)
    if (decision := "exclude" if listed else visit.value("decision")) not in _DONE:
        raise DileoError("a decision is include, exclude, maybe or not retrieved")
    paper = visit.study.papers.get(visit.value("paper"))
    typed = visit.value("reason").strip()
    if listed and typed and typed.casefold() not in listed.casefold():
        raise DileoError(
            f"a decision has one reason. Press Exclude for yours, or clear it to give “{listed}”"
        )
    reason = listed or typed or None
    stage = "full text" if decision == "not retrieved" else stage
    visit.study.screening.decide(paper.id, _rater(visit), decision, reason, stage)
    onward = "/screen/decisions" if visit.value("back") else "/screen"
    return redirect(_at(onward, stage), _DONE[decision].format(citation(paper)))


def undo(visit: Visit) -> Response:
    """The form names the paper, so sending it twice withdraws no second decision."""
    stage = stage_of(visit)
    withdrawn = visit.study.screening.undo(_rater(visit), visit.value("paper") or None, stage)
    what = f"“{withdrawn.word}” on" if withdrawn.qualifier else f"decision to {withdrawn.word}"
    return redirect(_at("/screen", stage, paper=withdrawn.paper), f"Withdrew your {what} this.")


def decisions(visit: Visit) -> Response:
    if not (rater := visit.name):
        return redirect(url("/name", back="/screen"))
    study, stage, word = visit.study, stage_of(visit), visit.value("decision")
    with study.session():
        own = {d.paper: d for d in reversed(study.screening.decisions(None, rater, stage))}
        waiting = study.screening.waiting(rater, stage)
    groups = {"": list(own)}
    groups |= {said: [paper for paper, d in own.items() if d.word == said] for said in _DONE}
    groups |= {"kept": [paper for paper, d in own.items() if d.include], "waiting": sorted(waiting)}
    listed = groups.get(word, [])
    if text := visit.value("q").strip():
        matching = set(study.search.ids(text))
        listed = [paper for paper in listed if paper in matching]
    papers = study.papers.get_many(shown := visit.window(listed))
    return visit.page(
        "screen/decisions.html",
        stage=stage,
        own=own,
        groups=groups,
        listed=listed,
        papers=[papers[id] for id in shown if id in papers],
    )


def stopping(visit: Visit) -> Response:
    if not 0 < (recall := visit.number("recall") or 95) < 100:
        raise DileoError("the recall to reach is from 1 to 99 percent")
    study = visit.study
    with study.session():
        found, screened = study.screening.stopping(recall / 100), study.screening.standings().keys()
        unread = set(study.papers.ids()) - screened
        lacking = {} if visit.blind else study.screening.lacking_raters()
    return visit.page(
        "screen/stopping.html",
        found=found,
        screened=screened,
        unread=unread,
        lacking=[paper for paper in lacking if lacking[paper].stage == "abstract"],
        curve=recall_curve(found) if found.in_order else None,
        recall=recall,
        recalls=sorted({*_RECALLS, recall}),
    )


def advice(visit: Visit) -> Response:
    return visit.page("screen/advice.html", found=visit.study.screening.stopping())


def stage_of(visit: Visit) -> Stage:
    return stage_named(visit.value("stage") or "abstract")


def _at(path: str, stage: Stage, **query: str) -> str:
    return url(path, **query, stage=None if stage == "abstract" else stage)


def _rater(visit: Visit) -> str:
    if not visit.name:
        raise DileoError("choose a name to screen under first")
    if visit.value("rater") not in ("", visit.name):
        raise ConflictError("this browser has changed its link or name since the page opened")
    return visit.name


routes = [
    get("/screen", screen, Who.CODERS),
    post("/screen", decide, Who.CODERS),
    post("/screen/undo", undo, Who.CODERS),
    get("/screen/decisions", decisions, Who.CODERS),
    get("/screen/stopping", stopping, Who.CODERS),
    get("/screen/advice", advice, Who.CODERS),
]
