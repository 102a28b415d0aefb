"""The server: the SPARQL protocols and the workbench, behind one gate."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from dileo.errors import (
    ConflictError,
    DileoError,
    ForbiddenError,
    InvalidDataError,
    LimitError,
    TimeLimitError,
)
from dileo.study import Study
from dileo.web import graph_store, sparql, workbench
from dileo.web.access import Gate, Tokens
from dileo_mining.errors import MiningError
from dileo_ontology import OntologyError

_STATUS = {
    InvalidDataError: 422,
    ConflictError: 409,
    ForbiddenError: 403,
    TimeLimitError: 503,
    LimitError: 413,
    DileoError: 400,
    OntologyError: 400,
    MiningError: 400,
}


def create_app(
    study: Study, tokens: Tokens, *, open_reads: bool, query_seconds: float
) -> Starlette:
    app = Starlette(
        routes=[
            Route("/sparql", sparql.endpoint, methods=["GET", "POST"]),
            Route("/store", graph_store.endpoint, methods=["GET", "PUT", "POST", "DELETE"]),
            *workbench.routes,
        ],
        middleware=[Middleware(Gate, tokens=tokens, open_reads=open_reads)],
        exception_handlers=dict.fromkeys(_STATUS, _refusal),
    )
    app.state.study = study
    app.state.query_seconds = query_seconds
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    if isinstance(error, InvalidDataError) and request.url.path in ("/sparql", "/store"):
        return Response(error.shacl_report, status, media_type="text/turtle")
    return PlainTextResponse(str(error), status)
