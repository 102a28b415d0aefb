"""The server: the SPARQL protocols and the workbench, behind one gate."""

from anyio import CapacityLimiter
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from dileo.model.errors import InvalidDataError
from dileo.study import Study
from dileo.web import graph_store, sparql, workbench
from dileo.web.access import Gate, refusal_response
from dileo.web.permissions import Who, allow
from dileo.web.refusals import FAILURES, status_of
from dileo.web.workbench.submissions import Submissions

_QUERY_THREADS = 200  # running, or waiting for a worker


def create_app(study: Study, *, loopback: bool = True, query_seconds: float = 30) -> Starlette:
    """`loopback` says that the server listens there alone. Only the gate holds the study."""
    app = Starlette(
        routes=[
            allow(Who.CODERS, Route("/sparql", sparql.endpoint, methods=["GET", "POST"])),
            allow(
                Who.CODERS,
                Route("/store", graph_store.endpoint, methods=["GET", "PUT", "POST", "DELETE"]),
            ),
            *workbench.routes,
        ],
        middleware=[Middleware(Gate, study=study, loopback=loopback)],
        exception_handlers=dict.fromkeys((*FAILURES, HTTPException, Exception), _refusal),
    )
    app.state.submissions = Submissions()
    app.state.query_seconds = query_seconds
    app.state.query_threads = CapacityLimiter(_QUERY_THREADS)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal_response(request, error)
    if not isinstance(error, FAILURES):  # it is raised again afterwards, for the log
        return refusal_response(request, HTTPException(500, "the request could not be finished"))
    status = status_of(error)
    if isinstance(error, InvalidDataError) and request.url.path in ("/sparql", "/store"):
        return Response(error.shacl_report, status, media_type="text/turtle")
    return refusal_response(request, HTTPException(status, str(error)))
