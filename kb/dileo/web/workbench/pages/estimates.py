"""Shares and trends of all included papers, from a coded random sample."""

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.review.people import is_model
from dileo.web.permissions import Who
from dileo.web.workbench.advice import without_commands
from dileo.web.workbench.visit import Visit, get, post, redirect

_NEXT = 5  # papers of the sample that are named


def estimates(visit: Visit) -> Response:
    study, points = visit.study, visit.number("points") or 5
    found, obstacle = None, ""
    try:
        found = study.estimates.estimate(
            assume_random=bool(visit.value("assume_random")),
            model=visit.value("model") or None,
            precision=min(points, 49) / 100,
        )
    except DileoError as error:
        obstacle = without_commands(str(error))
    waiting, included = study.estimates.waiting(), study.estimates.population()
    papers = study.papers.get_many(waiting[:_NEXT])
    return visit.page(
        "estimates.html",
        found=found,
        obstacle=obstacle,
        points=points,
        included=included,
        coded=(study.codings.coded() - study.people.model_labelled().keys()) & included,
        waiting=waiting,
        first=[papers[id] for id in waiting[:_NEXT] if id in papers],
        models=list(filter(is_model, study.codings.coders())),
    )


def draw(visit: Visit) -> Response:
    drawn = visit.study.estimates.draw(visit.number("size") or 0)
    return redirect("/estimates", f"The sample’s size is {len(drawn):,}.")


routes = [get("/estimates", estimates, Who.UNBLINDED), post("/estimates", draw)]
