"""The SPARQL 1.1 Protocol."""

from urllib.parse import parse_qsl

import pyoxigraph as ox
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from dileo import terms
from dileo.store import backend
from dileo.study import Study
from dileo.web import negotiation
from dileo.web.access import require_writer

Parameters = ImmutableMultiDict[str, str]

_DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}
_DESCRIPTION = """
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix formats: <http://www.w3.org/ns/formats/> .
[] a sd:Service ;
    sd:endpoint %s ;
    sd:supportedLanguage sd:SPARQL11Query, sd:SPARQL11Update ;
    sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
    sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML,
        formats:SPARQL_Results_CSV, formats:SPARQL_Results_TSV,
        formats:Turtle, formats:N-Triples, formats:RDF_XML, formats:JSON-LD .
"""


async def endpoint(request: Request) -> Response:
    parameters = await _parameters(request)
    queries, updates = parameters.getlist("query"), parameters.getlist("update")
    if len(queries) + len(updates) > 1:
        raise HTTPException(400, "send one query or one update")
    if queries:
        return await run_in_threadpool(_query, request, parameters)
    if updates and request.method == "POST":
        return await run_in_threadpool(_update, request, parameters)
    if updates or request.method == "POST":
        raise HTTPException(400, "send a query, or POST an update")
    return _describe_service(request)


async def _parameters(request: Request) -> Parameters:
    pairs, kind = request.query_params.multi_items(), negotiation.content_type(request)
    if request.method != "POST":
        return ImmutableMultiDict(pairs)
    if kind not in (*_DIRECT, "application/x-www-form-urlencoded"):
        raise HTTPException(415, f"post a form, {' or '.join(_DIRECT)}")
    try:
        body = (await request.body()).decode()
        posted = [(_DIRECT[kind], body)] if kind in _DIRECT else parse_qsl(body, errors="strict")
    except ValueError:
        raise HTTPException(400, "the request is not UTF-8") from None
    return ImmutableMultiDict(pairs + posted)


def _query(request: Request, parameters: Parameters) -> Response:
    return answer(
        request,
        parameters["query"],
        parameters.getlist("default-graph-uri"),
        parameters.getlist("named-graph-uri"),
    )


def answer(request: Request, query: str, default: list[str], named: list[str]) -> Response:
    study: Study = request.app.state.study
    results = negotiation.choose(request, negotiation.RESULTS)
    graph = negotiation.choose(request, negotiation.GRAPHS)
    found = study.queries.ask(
        backend.Request(
            query,
            results if results and results != "text/csv" else backend.RESULTS_JSON,
            graph or backend.N_TRIPLES,
            default,
            named,
            request.app.state.query_seconds,
        )
    )
    offered, chosen = (
        (negotiation.GRAPHS, graph) if found.is_graph else (negotiation.RESULTS, results)
    )
    if chosen is None:
        raise HTTPException(406, f"this result comes as {', '.join(offered)}")
    body = found.csv() if chosen == "text/csv" else found.body
    return Response(body, media_type=chosen, headers={"Vary": "Accept"})


def _update(request: Request, parameters: Parameters) -> Response:
    study: Study = request.app.state.study
    study.updates.run(
        parameters["update"],
        using=parameters.getlist("using-graph-uri"),
        using_named=parameters.getlist("using-named-graph-uri"),
        coder=require_writer(request).coder,
        seconds=request.app.state.query_seconds,
    )
    return Response(status_code=204)


def _describe_service(request: Request) -> Response:
    media_type = negotiation.choose(request, negotiation.GRAPHS) or "text/turtle"
    turtle = _DESCRIPTION % terms.iri(str(request.url.replace(query="")))
    parsed = ox.parse(turtle, ox.RdfFormat.TURTLE)
    body = ox.serialize(parsed, format=ox.RdfFormat.from_media_type(media_type))
    return Response(body, media_type=media_type, headers={"Vary": "Accept"})
