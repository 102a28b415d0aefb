"""The SPARQL 1.1 Graph Store Protocol."""

import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from dileo import terms
from dileo.study import Study
from dileo.terms import DEFAULT, Term
from dileo.web import negotiation, sparql
from dileo.web.access import require_writer


async def endpoint(request: Request) -> Response:
    writes = request.method in ("PUT", "POST")
    if writes and negotiation.content_type(request) not in negotiation.GRAPHS:
        raise HTTPException(415, f"send one of {', '.join(negotiation.GRAPHS)}")
    content = await request.body() if writes else b""
    return await run_in_threadpool(_respond, request, _graph(request), content)


def _graph(request: Request) -> Term:
    names = request.query_params.getlist("graph")
    if len(names) + ("default" in request.query_params) != 1:
        raise HTTPException(400, "name one graph, with ?graph=IRI or ?default")
    try:
        return str(ox.NamedNode(names[0])) if names else DEFAULT
    except ValueError:
        raise HTTPException(400, f"{names[0]!r} is not an absolute IRI") from None


def _respond(request: Request, graph: Term, content: bytes) -> Response:
    study: Study = request.app.state.study
    existed = study.db.holds("?s ?p ?o", graph)
    if not existed and request.method not in ("PUT", "POST"):
        raise HTTPException(404, f"the study has no graph {graph}")
    if request.method in ("GET", "HEAD"):
        query = f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {terms.in_graph(graph, '?s ?p ?o')} }}"
        return sparql.answer(request, query, [], [])
    coder = require_writer(request).coder
    study.updates.write_graph(graph, content, replace=request.method != "POST", coder=coder)
    return Response(status_code=204 if existed else 201)
