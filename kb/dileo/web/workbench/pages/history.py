"""The study's changes: undoing them, tagging a state, and deciding clashes between copies."""

from datetime import datetime
from functools import partial
from typing import Any

from starlette.responses import Response

from dileo.exchange.history import SHORT_ID, Entry
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.report.narrative import citation
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get, post, redirect, url

_STATEMENTS_SHOWN = 500


def history(visit: Visit) -> Response:
    study, paper, who = visit.study, visit.value("paper") or None, visit.value("who")
    with study.session():
        entries = study.history.list(paper)
        listed = [entry for entry in entries if who in ("", entry.who)]
        clashes = [] if visit.signed_in_coder else study.history.clashes()
        clashes = [clash for clash in clashes if paper in (None, clash.paper)]
        return _page(
            visit,
            "history.html",
            entries=visit.window(listed),
            total=len(listed),
            people=sorted({entry.who for entry in entries}),
            tags=[entry for entry in entries if entry.tag and not entry.undone],
            clashes=clashes,
            problems=[] if visit.signed_in_coder else study.history.problems(clashes=False),
            papers=study.papers.get_many(filter(None, [paper, *(c.paper for c in clashes)])),
        )


def change(visit: Visit) -> Response:
    study, paper = visit.study, visit.value("paper") or None
    with study.session():
        found = study.history.details(visit.value("id"), paper=paper)
        is_short = found.entry.added + found.entry.removed <= _STATEMENTS_SHOWN
        lines = study.history.text(found.entry.id).splitlines() if is_short else []
        return _page(
            visit,
            "change.html",
            found=found,
            present=study.papers.existing(found.papers),
            statements=[line for line in lines if line[:2] in ("A ", "D ")][:_STATEMENTS_SHOWN],
            papers=study.papers.get_many(filter(None, [paper])),
        )


def _page(visit: Visit, template: str, **context: Any) -> Response:
    def may_undo(entry: Entry) -> bool:
        own = name_key(entry.who) == name_key(visit.signed_in_coder or "")
        return not entry.undone and (visit.is_owner or own)

    return visit.page(
        template,
        paper=visit.value("paper"),
        may_undo=may_undo,
        titled=partial(_titled, visit),
        when=lambda time: f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M %Z}",
        short=lambda id: id[:SHORT_ID],
        **context,
    )


def _titled(visit: Visit, summary: str) -> str:
    """A summary ends with its paper's id, which few people would know it by."""
    said, _, id = summary.rpartition(" (")
    paper = visit.study.papers.get_many([id[:-1]]).get(id[:-1]) if said and id[1:] else None
    return f"{said} ({paper.title or citation(paper)})" if paper else summary


def undo(visit: Visit) -> Response:
    """The form names the change, so that it is never somebody's newer one that goes."""
    study, coder, paper = visit.study, visit.signed_in_coder, visit.value("paper") or None
    if not (id := visit.value("id")):
        raise DileoError("say which change to undo")
    if coder and not visit.blind:  # they see everyone's changes, but undo only their own
        study = study.seen_by(coder)
    done = study.history.undo(id, paper=paper)
    return redirect(url("/history", paper=paper), f"{_titled(visit, done.summary)}.")


def tag(visit: Visit) -> Response:
    done = visit.study.history.tag(visit.value("name"))
    return redirect("/history", f"Tagged this state “{done.tag}”.")


def settle(visit: Visit) -> Response:
    if not (clash := visit.value("clash")):
        raise DileoError("say which clash to decide")
    visit.study.history.settle(visit.value("keep") or None, clash)
    return redirect(url("/history", paper=visit.value("paper")), "Decided the clash.")


routes = [
    get("/history", history, Who.CODERS),
    get("/history/change", change, Who.CODERS),
    post("/history/undo", undo, Who.CODERS),
    post("/history/tag", tag),
    post("/history/clash", settle),
]
