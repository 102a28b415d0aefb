"""How far raters and coders agree."""

from collections.abc import Callable
from typing import TypeVar

from starlette.responses import Response

from dileo.model.errors import DileoError
from dileo.readers.ratings import is_consensus
from dileo.review.people import is_model
from dileo.web.workbench.visit import Visit, get
from dileo_mining.agreement import COEFFICIENTS
from dileo_mining.errors import MiningError

T = TypeVar("T")


def agreement(visit: Visit) -> Response:
    study, chosen = visit.study, visit.values("who") or None
    with study.session():
        stages = {
            stage: _measured(study.screening.agreement, chosen, stage)
            for stage in ("abstract", "full text")
        }
        coding = _measured(study.adjudication.agreement, chosen)
        people = sorted(
            {*study.screening.raters(), *study.codings.coders(), *study.adjudication.coders()}
        )
        people = [name for name in people if not is_consensus(name)]
    return visit.page(
        "agreement.html",
        stages=stages,
        coding=coding,
        people=people,
        chosen=chosen or [name for name in people if not is_model(name)],
        coefficients=COEFFICIENTS,
        is_model=is_model,
    )


def _measured(measure: Callable[..., T], *arguments: object) -> T | Exception:
    """The agreement, or why there is none yet."""
    try:
        return measure(*arguments)
    except (DileoError, MiningError) as error:
        return error


routes = [get("/agreement", agreement)]
