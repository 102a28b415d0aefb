"""The map of the field, as the report opens with it, and any two of its axes as a cross-table."""

from starlette.responses import Response

from dileo.model import spreadsheets
from dileo.report.description import cross_table
from dileo.web.permissions import Who
from dileo.web.workbench.pages.downloads import download
from dileo.web.workbench.visit import Visit, get


def describe(visit: Visit) -> Response:
    description = visit.study.describe()
    rows, columns = visit.value("rows"), visit.value("columns")
    crosses = description.crosses([(rows, columns)] if rows and columns else ())
    return visit.page("describe.html", found=description, table=next(iter(crosses), None))


def cross_as_csv(visit: Visit) -> Response:
    table = cross_table(visit.study.describe().cross(visit.value("rows"), visit.value("columns")))
    return download("cross-table.csv", spreadsheets.csv_text(table.header, table.rows).encode())


routes = [
    get("/describe", describe, Who.UNBLINDED),
    get("/describe/cross", cross_as_csv, Who.UNBLINDED),
]
