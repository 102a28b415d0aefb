"""The gap map, trends and the planner."""

from functools import partial

from starlette.responses import Response

from dileo.analysis.insights.plan import papers_behind
from dileo.report.contents import worth_drawing
from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get

_AXIS = 80


def gaps(visit: Visit) -> Response:
    insights = visit.study.insights
    coded = insights.coded()
    facets = [f for f in coded.names.research_facets if coded.having(f)] or coded.names.facets
    if not coded or not facets:
        return visit.page("gaps.html", grid=None)
    facets = [facet for facet in facets if coded.names.members(facet)[1:]] or facets
    rows, columns = visit.value("rows") or facets[0], visit.value("columns") or facets[:2][-1]
    return visit.page(
        "gaps.html",
        grid=insights.gaps(rows, columns, _AXIS),
        surprises=insights.surprising_gaps(),
        coded=coded,
        names=coded.names,
    )


def trends(visit: Visit) -> Response:
    insights = visit.study.insights
    found, coded = worth_drawing(insights.trends(*visit.values("facet"))), insights.coded()
    shown = visit.window(found)
    return visit.page("trends.html", found=found, trends=shown, coded=coded, names=coded.names)


def plan(visit: Visit) -> Response:
    insights, classes = visit.study.insights, visit.values("class")
    with visit.study.session():
        coded, made = insights.coded(), insights.plan(*classes) if classes else None
    behind = made and partial(papers_behind, coded, made)
    return visit.page("plan.html", plan=made, coded=coded, behind=behind)


routes = [
    get("/gaps", gaps, Who.UNBLINDED),
    get("/trends", trends, Who.UNBLINDED),
    get("/plan", plan, Who.UNBLINDED),
]
