"""Settling what raters and coders disagree on, and how far they agree. For the owner only."""

import json
from collections.abc import Callable, Set
from typing import TypeVar

from starlette.responses import Response

from dileo.model.errors import ConflictError, DileoError
from dileo.model.prose import counted
from dileo.model.records import Annotation, Statement, Value
from dileo.model.statements import as_cells, reading_order
from dileo.report.narrative import citation
from dileo.web.workbench.coding_form import decode, encode
from dileo.web.workbench.visit import Visit, get, post, redirect, url
from dileo_mining.agreement import COEFFICIENTS
from dileo_mining.errors import MiningError

T = TypeVar("T")
_OWNER = "owner"  # who adjudicates before choosing a name


def adjudicate(visit: Visit) -> Response:
    if paper := visit.value("paper"):
        return _side_by_side(visit, paper)
    study = visit.study
    with study.session():
        waiting = study.adjudication.waiting()
        differing = {paper: len(found) for paper, found in waiting.items() if found}
        status = study.screening.status()
        split = sorted(paper for paper, state in status.items() if state == "conflict")
        return visit.page(
            "adjudicate.html",
            differing=differing,
            agreed=len(waiting) - len(differing),
            alone=_coded_alone(visit, waiting.keys()),
            split=split,
            papers=study.papers.get_many([*visit.window(list(differing)), *visit.window(split)]),
        )


def _coded_alone(visit: Visit, compared: Set[str]) -> dict[str, set[str]]:
    """By coder, the papers that have no other coding, not even an accepted one."""
    codings = visit.study.codings
    taken = codings.coded() | compared
    return {name: alone for name in codings.coders() if (alone := codings.started(name) - taken)}


def _side_by_side(visit: Visit, paper: str, conflict: bool = False) -> Response:
    study = visit.study
    with study.session():
        differences, version = study.adjudication.differences(paper), _version(visit, paper)
        coders = sorted({name for d in differences for name in d.coded_by + d.missed_by})
        coded = {
            each
            for name in coders
            for each in study.codings.statements([paper], name).get(paper, ())
        }
        quotes = study.adjudication.quotes([paper]).get(paper, [])
    if not differences and not conflict:
        return redirect("/adjudicate", "Nothing is open in that paper.")
    return visit.page(
        "side_by_side.html",
        409 if conflict else 200,
        paper=study.papers.get(paper),
        full_text=visit.full_text(paper),
        coders=coders,
        differences=sorted(differences, key=lambda found: reading_order(found.annotation)),
        shared=sorted(coded - {found.annotation for found in differences}, key=reading_order),
        version=version,
        conflict=conflict,
        quotes=quotes,
        fields=study.codings.fields(),
        cells=as_cells,
        encode=_encode,
    )


def _encode(statement: Statement) -> str:
    if isinstance(statement, Annotation):
        return encode(statement)
    # Shaped like a link, so that the page ties a value to its class.
    holder = statement.subject if isinstance(statement, Value) else None
    group = statement.group if isinstance(statement, Value) else None
    return json.dumps([[holder, as_cells(statement)[1:], None, group]])


def _kept(visit: Visit, paper: str) -> list[Statement]:
    ticked, differences = visit.values("keep"), visit.study.adjudication.differences(paper)
    listed = {_encode(found.annotation): found.annotation for found in differences}
    others = decode(paper, (text for text in ticked if text not in listed))
    return [*others, *(listed[text] for text in ticked if text in listed)]


def _version(visit: Visit, paper: str) -> str:
    """Changes when any coding of the paper does, the accepted one included."""
    codings = visit.study.codings
    coders = [name for name in codings.coders() if codings.statements([paper], name)]
    return " ".join(codings.version(paper, coder) for coder in (None, *coders))


def changed(visit: Visit) -> Response:
    stale = visit.value("version") != _version(visit, visit.value("paper"))
    return visit.page("annotate/changed.html", changed=stale)


def settle(visit: Visit) -> Response:
    study, paper = visit.study, visit.value("paper")
    with study.session():
        if visit.value("version") != _version(visit, paper):
            return _side_by_side(visit, paper, conflict=True)
        study.adjudication.adjudicate(paper, _kept(visit, paper), by=visit.name or _OWNER)
    waiting = study.adjudication.waiting()
    following = next((other for other, found in waiting.items() if found and other > paper), None)
    notice = f"Settled {citation(study.papers.get(paper))}."
    return redirect(url("/adjudicate", paper=following), notice)


def accept(visit: Visit) -> Response:
    """Take the codings on which all agree, or those that only one coder has made."""
    adjudication = visit.study.adjudication
    with visit.study.session():
        waiting = adjudication.waiting()
        if coder := visit.value("coder"):
            alone = _coded_alone(visit, waiting.keys()).get(coder, ())
            papers = adjudication.accept(coder, alone, by=visit.name or _OWNER)
        else:
            papers = [paper for paper, differences in waiting.items() if not differences]
            adjudication.adjudicate_many(dict.fromkeys(papers, ()), by=visit.name or _OWNER)
    return redirect("/adjudicate", f"Accepted the coding of {counted(len(papers), 'paper')}.")


def break_tie(visit: Visit) -> Response:
    study, include = visit.study, visit.value("decision") == "include"
    paper = study.papers.get(visit.value("paper"))
    with study.session():
        if (state := study.screening.status().get(paper.id)) != "conflict":
            raise ConflictError(f"someone has settled this paper meanwhile: it is {state}")
        stage = study.screening.standings()[paper.id].stage
        study.screening.decide(paper.id, "consensus", include, stage=stage)
    return redirect("/adjudicate", f"{'Included' if include else 'Excluded'} {citation(paper)}.")


def agreement(visit: Visit) -> Response:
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
