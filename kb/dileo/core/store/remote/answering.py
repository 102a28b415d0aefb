"""Answering a user's query from a server.

Only the rows of a SELECT can be counted and paged, so CONSTRUCT and DESCRIBE become one. The
dataset is always given as parameters, and never holds a graph that is not the study's.
"""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

import pyoxigraph as ox

from dileo.core.store import offline, syntax, workers
from dileo.core.store.backend import Row
from dileo.core.store.remote.catalogue import MAIN
from dileo.core.store.remote.solutions import NO_GRAPH, Fetcher
from dileo.core.store.syntax import NAME
from dileo.core.store.template import Template, variables_in
from dileo.model import terms
from dileo.model.errors import DileoError
from dileo.model.request import Request
from dileo.model.terms import Term

_VARIABLE = r"[?$]\w+"
_START = r"(?i)(?<![^\W\d]|[?$:])"
_FROM = re.compile(rf"{_START}from(?:\s+(named))?(?:\s+|(?=<))({NAME})")
_GRAPH = re.compile(rf"{_START}graph(?:\s*{_VARIABLE}|(?:\s+|(?=<))({NAME}))\s*(?=\{{)")
_FORM = re.compile(
    rf"(?i)\s*(?:(ask)|construct\s*(where\s*)?(\{{ *\}})"
    rf"|describe((?:\s*(?:\*|{_VARIABLE}|{NAME}))+))"
)
_DESCRIBED_AT_ONCE = 500


class _Plan(NamedTuple):
    form: str
    query: str
    default: list[Term]
    named: list[Term]
    template: Template | None = None


def answer(fetcher: Fetcher, request: Request, graphs: Sequence[Term]) -> tuple[str, bytes]:
    """`graphs` are the study's named ones."""
    plan = workers.call(request.seconds, _plan, request, graphs)
    deadline = time.monotonic() + request.seconds if request.seconds else None
    variables, rows, _ = fetcher.fetch(plan.query, plan.default, plan.named, deadline)
    if plan.template:
        return workers.call(request.seconds, _constructed, plan.template, rows, request.graph_type)
    if plan.form == "DESCRIBE":
        subjects, triples = sorted({t for row in rows for t in row if t[:1] == "<"}), []
        for start in range(0, len(subjects), _DESCRIBED_AT_ONCE):
            values = " ".join(subjects[start : start + _DESCRIBED_AT_ONCE])
            query = f"SELECT ?s ?p ?o {{ VALUES ?s {{ {values} }} ?s ?p ?o }}"
            triples += fetcher.fetch(query, plan.default, (), deadline).rows
        return _graph(triples, request.graph_type)
    lines = ([f"?{name}" for name in variables], *rows)
    table = "".join("\t".join(line) + "\n" for line in lines)
    parsed = ox.parse_query_results(
        str(bool(rows)).lower() if plan.form == "ASK" else table, ox.QueryResultsFormat.TSV
    )
    wanted = ox.QueryResultsFormat.from_media_type(request.results_type)
    return request.results_type, parsed.serialize(format=wanted) or b""


def _constructed(template: Template, rows: Sequence[Row], media_type: str) -> tuple[str, bytes]:
    return _graph([quad[:3] for quad in template.filled(rows)], media_type)


def _graph(triples: Sequence[Row], media_type: str) -> tuple[str, bytes]:
    parsed = ox.parse(terms.lines(dict.fromkeys(triples)), ox.RdfFormat.N_TRIPLES)
    return media_type, ox.serialize(parsed, format=ox.RdfFormat.from_media_type(media_type)) or b""


def _plan(request: Request, graphs: Sequence[Term]) -> _Plan:
    offline.check_syntax(request.text)
    declarations, body = syntax.split(request.text)
    # Virtuoso takes BASE only before every PREFIX.
    prologue = " ".join(sorted(declarations, key=lambda line: line[0] not in "bB"))
    body, default, named = _without_from(prologue, body)
    if request.default_graphs or request.named_graphs:
        default = list(map(terms.iri, request.default_graphs))
        named = list(map(terms.iri, request.named_graphs))
    if default or named:
        default, named = (
            [graph for graph in graphs if graph in asked] for asked in (default, named)
        )
    else:
        default, named = [MAIN], list(graphs)
    form, body, template = _as_select(prologue, _confined(prologue, body, named))
    return _Plan(form, f"{prologue}\n{body}", default, named, template)


def _without_from(prologue: str, body: str) -> tuple[str, list[Term], list[Term]]:
    clauses = list(_FROM.finditer(syntax.outline(body)))
    graphs = syntax.resolved(prologue, [body[slice(*clause.span(2))] for clause in clauses])
    default = [graph for graph, clause in zip(graphs, clauses, strict=True) if not clause[1]]
    named = [graph for graph, clause in zip(graphs, clauses, strict=True) if clause[1]]
    return _replaced(body, clauses, [""] * len(clauses)), default, named


def _confined(prologue: str, body: str, named: Sequence[Term]) -> str:
    """Virtuoso makes up a row for a graph that is not in the dataset, so name an empty one."""
    clauses = list(_GRAPH.finditer(syntax.masked(body)))
    try:
        offline.check_syntax(
            f"{prologue} {_replaced(body, clauses, [''] * len(clauses))}", "graph|from"
        )
    except SyntaxError:
        raise DileoError("put spaces around each GRAPH, FROM and < of this query") from None
    fixed = [clause for clause in clauses if clause[1]]
    graphs = syntax.resolved(prologue, [body[slice(*clause.span(1))] for clause in fixed])
    return _replaced(body, fixed, [f"GRAPH {g if g in named else NO_GRAPH}" for g in graphs])


def _replaced(text: str, matches: Sequence[re.Match[str]], new: Sequence[str]) -> str:
    parts, done = list[str](), 0
    for match, replacement in zip(matches, new, strict=True):
        parts += text[done : match.start()], replacement
        done = match.end()
    return " ".join((*parts, text[done:]))


def _as_select(prologue: str, body: str) -> tuple[str, str, Template | None]:
    outline = syntax.outline(body)
    if not (form := _FORM.match(outline)):
        return "SELECT", body, None
    if form[1]:
        return "ASK", body, None
    rest = body[form.end() :]
    if form[3]:
        block = body[slice(*form.span(3))]
        variables = variables_in(block)
        select = f"SELECT {' '.join(variables)} {block if form[2] else ''} {rest}"
        return "CONSTRUCT", select, Template.parse(prologue, block, variables)
    found = re.compile(rf"\*|{_VARIABLE}|{NAME}").finditer(outline, *form.span(4))
    targets = [body[slice(*target.span())] for target in found]
    columns = (t if t[0] in "*?$" else f"({t} AS ?dileo_{n})" for n, t in enumerate(targets))
    where = "" if "{" in outline else "{}"
    return "DESCRIBE", f"SELECT {' '.join(dict.fromkeys(columns))} {where} {rest}", None
