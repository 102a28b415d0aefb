"""Settling the papers on which raters are split or in doubt."""

import hashlib
from collections.abc import Iterable

from starlette.responses import Response

from dileo.model.errors import ConflictError, DileoError
from dileo.readers.ratings import is_consensus
from dileo.report.narrative import citation
from dileo.review.screening import Decision
from dileo.web.workbench.pages.screen import stage_of
from dileo.web.workbench.visit import Visit, get, post, redirect, url


def conflicts(visit: Visit) -> Response:
    study, show = visit.study, visit.value("show")
    if show not in ("", "lacking", "settled"):
        raise DileoError(f"there is no list of conflicts named {show}")
    with study.session():
        if show == "settled":
            rulings = (d for d in reversed(study.screening.decisions()) if is_consensus(d.rater))
            listed = list(dict.fromkeys((decision.paper, decision.stage) for decision in rulings))
        else:
            find = study.screening.lacking_raters if show else study.screening.conflicts
            listed = [(paper, standing.stage) for paper, standing in find().items()]
        shown = visit.window(listed)
        papers = study.papers.get_many(paper for paper, _ in shown)
        rows = [
            (papers[id], stage, study.screening.decisions(id, stage=stage)) for id, stage in shown
        ]
    return visit.page(
        "screen/conflicts.html",
        rows=rows,
        total=len(listed),
        show=show,
        listed={paper for paper, _ in listed},
        plan=study.protocol.get(),
        version=_version,
    )


def _version(decisions: Iterable[Decision]) -> str:
    said = sorted((decision.rater, decision.word) for decision in decisions)
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16]


def settle(visit: Visit) -> Response:
    study, stage, word = visit.study, stage_of(visit), visit.value("decision")
    if word not in ("include", "exclude", "reopen"):
        raise DileoError("choose include or exclude")
    paper, screening = study.papers.get(visit.value("paper")), study.screening
    with study.session():
        said = screening.decisions(paper.id, stage=stage)
        if visit.value("version") not in ("", _version(said)):
            raise ConflictError("the decisions on this paper have changed meanwhile")
        rulings = [decision for decision in said if is_consensus(decision.rater)]
        if word == "reopen":
            for ruling in rulings:
                screening.undo(ruling.rater, paper.id, stage)
            return redirect("/screen/conflicts", f"Reopened {citation(paper)}.")
        reason = visit.value("reason").strip() or None
        screening.decide(paper.id, "consensus", word, reason, stage)
    onward = url("/screen/conflicts", show=visit.value("show"))
    return redirect(onward, f"{word.capitalize()}d {citation(paper)}.")


routes = [get("/screen/conflicts", conflicts), post("/screen/conflicts", settle)]
