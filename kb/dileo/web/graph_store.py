"""The SPARQL 1.1 Graph Store Protocol."""

import uuid
from urllib.parse import urlencode

import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from dileo.model import terms
from dileo.model.terms import DEFAULT, Term
from dileo.study import Study
from dileo.web import negotiation, sparql
from dileo.web.access import require_writer


async def endpoint(request: Request) -> Response:
    study: Study = request.state.study
    graph, writes = _graph(request), request.method in ("PUT", "POST")
    existed = not graph or await run_in_threadpool(study.queries.has_graph, graph)
    coder = request.state.user.coder
    if coder and request.method == "DELETE" and graph != study.codings.graph(coder):
        raise HTTPException(403, f"{coder} may write only to their own graph")
    if not existed and not writes:
        raise HTTPException(404, f"the study has no graph {graph}")
    if request.method in ("GET", "HEAD"):
        query = f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {terms.in_graph(graph, '?s ?p ?o')} }}"
        return await sparql.answer(request, query, [], [])
    warnings = await run_in_threadpool(
        study.updates.write_graph,
        graph,
        *(await _documents(request) if writes else ()),
        replace=request.method != "POST",
        coder=require_writer(request).coder,
    )
    notes = "".join(f"Warning: {warning.message}\n" for warning in warnings)
    if existed:
        return PlainTextResponse(notes, 200 if notes else 204)
    place = urlencode({"graph": terms.value(graph)})
    return PlainTextResponse(notes, 201, {"Location": f"/store?{place}"})


def _graph(request: Request) -> Term:
    names = request.query_params.getlist("graph")
    given = len(names) + ("default" in request.query_params)
    if not given and request.method == "POST":
        return f"<urn:uuid:{uuid.uuid4()}>"
    if given != 1:
        raise HTTPException(400, "name one graph, with ?graph=IRI or ?default")
    try:
        return str(ox.NamedNode(names[0])) if names else DEFAULT
    except ValueError:
        raise HTTPException(400, f"{names[0]!r} is not an absolute IRI") from None


async def _documents(request: Request) -> list[bytes]:
    kind = negotiation.content_type(request)
    if kind == "multipart/form-data" and request.method == "POST":
        async with request.form() as form:
            parts = (part for _, part in form.multi_items())
            return [await p.read() if isinstance(p, UploadFile) else p.encode() for p in parts]
    if kind not in negotiation.GRAPHS:
        raise HTTPException(415, f"send one of {', '.join(negotiation.GRAPHS)}")
    return [await request.body()]
