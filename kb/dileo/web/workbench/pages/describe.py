"""The map of the field, as the report opens with it."""

from starlette.responses import Response

from dileo.web.permissions import Who
from dileo.web.workbench.visit import Visit, get


def describe(visit: Visit) -> Response:
    description = visit.study.describe()
    rows, columns = visit.value("rows"), visit.value("columns")
    crosses = description.crosses([(rows, columns)] if rows and columns else ())
    return visit.page("describe.html", found=description, crosses=crosses[:1])


routes = [get("/describe", describe, Who.UNBLINDED)]
