"""The server: the SPARQL protocols and the workbench, behind one gate."""

from anyio import CapacityLimiter
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from dileo.model.errors import InvalidDataError
from dileo.study import Study
from dileo.web import graph_store, sparql, workbench
from dileo.web.access import Gate, Tokens
from dileo.web.permissions import Who, allow
from dileo.web.refusals import FAILURES, status_of
from dileo.web.workbench.submissions import Submissions

_QUERY_THREADS = 200  # running, or waiting for a worker


def create_app(
    study: Study, tokens: Tokens, *, open_reads: bool, query_seconds: float
) -> Starlette:
    app = Starlette(
        routes=[
            allow(Who.CODERS, Route("/sparql", sparql.endpoint, methods=["GET", "POST"])),
            allow(
                Who.CODERS,
                Route("/store", graph_store.endpoint, methods=["GET", "PUT", "POST", "DELETE"]),
            ),
            *workbench.routes,
        ],
        middleware=[Middleware(Gate, tokens=tokens, open_reads=open_reads)],
        exception_handlers=dict.fromkeys(FAILURES, _refusal),
    )
    app.state.study = study
    app.state.submissions = Submissions()
    app.state.query_seconds = query_seconds
    app.state.query_threads = CapacityLimiter(_QUERY_THREADS)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status = status_of(error)
    if isinstance(error, InvalidDataError) and request.url.path in ("/sparql", "/store"):
        return Response(error.shacl_report, status, media_type="text/turtle")
    return PlainTextResponse(str(error), status)
