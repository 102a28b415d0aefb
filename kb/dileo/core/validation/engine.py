"""Running pySHACL, on rdflib graphs and without inference, which would hide range violations."""

import logging
import threading
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import pyshacl
import rdflib
from rdflib.namespace import SH

from dileo.model import terms
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import BLANKS

_one_at_a_time = threading.Lock()  # rdflib's query parser is not thread-safe
# rdflib logs a traceback for each ill-formed literal, which the shapes then report properly.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class Result(NamedTuple):
    focus: Term
    shape: Term
    component: Term
    path: Term
    value: Term
    severity: Term
    message: str


def graph_of(triples: Iterable[Triple]) -> rdflib.Graph:
    graph = rdflib.Graph(bind_namespaces="core")
    with warnings.catch_warnings(action="ignore"):
        graph.addN((_node(s), _node(p), _node(o), graph) for s, p, o in triples)
    return graph


def run(data: Iterable[Triple], shapes: rdflib.Graph, *, advanced: bool = False) -> list[Result]:
    """`advanced` turns on SHACL's advanced features, such as `sh:target`."""
    graph = graph_of(data)
    for prefix, base in shapes.namespaces():  # a constraint's query takes its prefixes from here
        graph.bind(prefix, base, replace=True)
    with _one_at_a_time:
        _, report, _ = pyshacl.validate(
            graph, shacl_graph=shapes, inference="none", advanced=advanced
        )
    if isinstance(report, Exception):
        raise report
    fields = (
        *(SH.focusNode, SH.sourceShape, SH.sourceConstraintComponent),
        *(SH.resultPath, SH.value, SH.resultSeverity),
    )
    results = []
    for result in report.objects(None, SH.result):
        focus, shape, component, path, value, severity = (
            _term(report.value(result, field)) for field in fields
        )
        message = min(map(str, report.objects(result, SH.resultMessage)), default="")
        path = "" if path.startswith(BLANKS) else path  # a compound path has no name
        results.append(Result(focus, shape, component, path, value, severity, message))
    return sorted(results)


def _node(term: Term) -> rdflib.term.Node:
    if term.startswith(BLANKS):
        return rdflib.BNode(term[len(BLANKS) : -1])
    if not terms.is_literal(term):
        return rdflib.URIRef(terms.value(term))
    suffix = terms.suffix(term)
    if suffix.startswith("@"):
        return rdflib.Literal(terms.value(term), lang=suffix[1:])
    return rdflib.Literal(terms.value(term), datatype=suffix[3:-1] or None, normalize=False)


def _term(node: rdflib.term.Node | None) -> Term:
    if isinstance(node, rdflib.Literal):
        return terms.text(node, lang=node.language, datatype=node.datatype and str(node.datatype))
    if isinstance(node, rdflib.BNode):
        return f"{BLANKS}{node}>"
    return f"<{node}>" if node else ""
