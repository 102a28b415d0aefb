"""The workbench: pages that are thin doors onto the parts of a `Study`."""

from pathlib import Path

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from dileo.report.templating import STATIC
from dileo.web.permissions import Who, allow
from dileo.web.workbench.pages import (
    adjudicate,
    agreement,
    annotate,
    conflicts,
    describe,
    documents,
    downloads,
    duplicates,
    estimates,
    glossary,
    history,
    insights,
    keywords,
    overview,
    paper,
    papers,
    patterns,
    protocol,
    query,
    scheme,
    screen,
    sheet,
    team,
)

routes: list[BaseRoute] = [
    *overview.routes,
    *sheet.routes,
    *papers.routes,
    *paper.routes,
    *duplicates.routes,
    *documents.routes,
    *scheme.routes,
    *screen.routes,
    *conflicts.routes,
    *protocol.routes,
    *team.routes,
    *annotate.routes,
    *adjudicate.routes,
    *agreement.routes,
    *keywords.routes,
    *glossary.routes,
    *describe.routes,
    *patterns.routes,
    *insights.routes,
    *estimates.routes,
    *downloads.routes,
    *query.routes,
    *history.routes,
    allow(Who.ANYONE, Mount("/design", StaticFiles(directory=STATIC))),
    allow(Who.ANYONE, Mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))),
]
