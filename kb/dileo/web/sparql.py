"""The SPARQL 1.1 Protocol."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import TypeVar
from urllib.parse import parse_qsl

import anyio.to_thread
import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from dileo.model import terms
from dileo.model.request import N_TRIPLES, RESULTS_JSON
from dileo.model.request import Request as Query
from dileo.study import Study
from dileo.web import negotiation
from dileo.web.access import require_writer

T = TypeVar("T")
Parameters = dict[str, list[str]]

_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
_DESCRIPTION = """
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix formats: <http://www.w3.org/ns/formats/> .
_:service a sd:Service ;
    sd:endpoint %s ;
    sd:supportedLanguage sd:SPARQL11Query, sd:SPARQL11Update ;
    sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
    sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML,
        formats:SPARQL_Results_CSV, formats:SPARQL_Results_TSV,
        formats:Turtle, formats:N-Triples, formats:RDF_XML, formats:JSON-LD .
"""


async def endpoint(request: Request) -> Response:
    parameters: Parameters = defaultdict(list)
    try:
        for name, value in (*_fields(request.scope["query_string"]), *await _posted(request)):
            parameters[name].append(value)
    except ValueError:
        raise HTTPException(400, "the request is not UTF-8") from None
    queries, updates = parameters["query"], parameters["update"]
    if len(queries) + len(updates) > 1:
        raise HTTPException(400, "send one query or one update")
    if queries:
        dataset = parameters["default-graph-uri"], parameters["named-graph-uri"]
        inferred = [value.lower() for value in parameters["inferred"]]
        if set(inferred) - {"true", "false"}:
            raise HTTPException(400, "inferred is true or false")
        return await answer(request, queries[0], *dataset, inferred="true" in inferred)
    if updates and request.method == "POST":
        return await _in_query_thread(request, partial(_update, request, parameters))
    if updates or request.method == "POST":
        raise HTTPException(400, "send a query, or POST an update")
    return _describe_service(request)


def _fields(form: bytes) -> list[tuple[str, str]]:
    return parse_qsl(form.decode(), errors="strict")


async def _posted(request: Request) -> list[tuple[str, str]]:
    if request.method != "POST":
        return []
    if (kind := negotiation.content_type(request)) in _DIRECT:
        return [(_DIRECT[kind], (await request.body()).decode())]
    if kind != "application/x-www-form-urlencoded":
        raise HTTPException(415, f"post a form, {' or '.join(_DIRECT)}")
    return _fields(await request.body())


async def answer(
    request: Request, query: str, default: list[str], named: list[str], *, inferred: bool = False
) -> Response:
    study: Study = request.state.study
    results, graph = negotiation.choose(request)
    asked = Query(
        query,
        results if results and results != "text/csv" else RESULTS_JSON,
        graph or N_TRIPLES,
        default,
        named,
        request.app.state.query_seconds,
    )
    found = await _in_query_thread(request, partial(study.queries.ask, asked, inferred=inferred))
    offered, chosen = (
        (negotiation.GRAPHS, graph) if found.is_graph else (negotiation.RESULTS, results)
    )
    if chosen is None:
        raise HTTPException(406, f"this result comes as {', '.join(offered)}")
    body = await run_in_threadpool(found.csv) if chosen == "text/csv" else found.body
    return Response(body, media_type=chosen, headers={"Vary": "Accept"})


async def _in_query_thread(request: Request, work: Callable[[], T]) -> T:
    """In threads of their own, since runaway queries would use up those that make the pages."""
    return await anyio.to_thread.run_sync(work, limiter=request.app.state.query_threads)


def _update(request: Request, parameters: Parameters) -> Response:
    study: Study = request.state.study
    study.updates.run(
        parameters["update"][0],
        using=parameters["using-graph-uri"],
        using_named=parameters["using-named-graph-uri"],
        coder=require_writer(request).coder,
        seconds=request.app.state.query_seconds,
    )
    return Response(status_code=204)


def _describe_service(request: Request) -> Response:
    media_type = negotiation.choose(request)[1] or "text/turtle"
    turtle = _DESCRIPTION % terms.iri(str(request.url.replace(query="")))
    parsed = ox.parse(turtle, ox.RdfFormat.TURTLE)
    body = ox.serialize(parsed, format=ox.RdfFormat.from_media_type(media_type))
    return Response(body, media_type=media_type, headers={"Vary": "Accept"})
