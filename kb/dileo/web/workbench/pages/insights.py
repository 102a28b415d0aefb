"""The gap map, trends and the planner."""

from itertools import chain

from starlette.responses import Response

from dileo.report.contents import worth_drawing
from dileo.web.permissions import Who
from dileo.web.workbench.visit import PAGE_SIZE, Visit, get

_AXIS = 80


def gaps(visit: Visit) -> Response:
    insights = visit.study.insights
    coded = insights.coded()
    facets = coded.names.facets
    if not coded or not facets:
        return visit.page("gaps.html", grid=None)
    rows, columns = visit.value("rows") or facets[0], visit.value("columns") or facets[:2][-1]
    grid = insights.gaps(rows, columns, _AXIS)
    asked = visit.value("row"), visit.value("column")
    chosen = next((c for row in grid.cells for c in row if (c.row, c.column) == asked), None)
    listed = (chosen.papers or chosen.both) if chosen else set()
    ids = visit.window(coded.newest(listed, visit.offset + PAGE_SIZE))
    papers = visit.study.papers.get_many(ids)
    shown = [papers[id] for id in ids if id in papers]
    return visit.page(
        "gaps.html", grid=grid, chosen=chosen, total=len(listed), papers=shown, names=coded.names
    )


def trends(visit: Visit) -> Response:
    insights = visit.study.insights
    found = worth_drawing(insights.trends(*visit.values("facet")))
    shown = found[visit.offset : visit.offset + PAGE_SIZE]
    coded = insights.coded()
    return visit.page("trends.html", trends=shown, total=len(found), coded=coded, names=coded.names)


def plan(visit: Visit) -> Response:
    insights, classes = visit.study.insights, visit.values("class")
    coded = insights.coded()
    if not classes:
        return visit.page("plan.html", plan=None, coded=coded)
    made = insights.plan(*classes)
    choices = chain(made.links, *made.facets.values())
    choice = next((c for c in choices if " ".join(c.steps) == visit.value("choice")), None)
    reading = visit.study.papers.get_many(choice.papers).values() if choice else made.reading
    return visit.page("plan.html", plan=made, coded=coded, choice=choice, reading=reading)


routes = [
    get("/gaps", gaps, Who.UNBLINDED),
    get("/trends", trends, Who.UNBLINDED),
    get("/plan", plan, Who.UNBLINDED),
]
