"""A study's own SHACL shapes, run by pySHACL on the real statements."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import rdflib

from dileo.core.store.syntax import keyword
from dileo.core.validation import engine, reach
from dileo.core.validation.rules import Rules
from dileo.core.validation.violation import Violation
from dileo.model import nodes, terms
from dileo.model.errors import DileoError
from dileo.model.terms import XSD, Term, Triple
from dileo.model.vocabulary import DS, PREFIXES, RDF, SH, TYPE, paper_id
from dileo.readers.rdf import read_prefixes, read_quads
from dileo_ontology.index import reachable
from dileo_ontology.reasoning.data_ranges import INTEGER_BOUNDS

_COMPARED = (SH.hasValue, RDF.first)  # whose values must equal the data's, letter for letter
_QUERIES = (SH.select, SH.ask, SH.construct)
_BOUNDS = {
    SH.minInclusive: SH.MinInclusiveConstraintComponent,
    SH.maxInclusive: SH.MaxInclusiveConstraintComponent,
}


def check(rules: Rules, graph: Term, data: Collection[Triple]) -> list[Violation]:
    subjects = {s for s, _, _ in data}
    objects = {o for _, _, o in data}
    borrowed = _of_the_ontology(rules, subjects | objects)
    typed = (o for s, p, o in (*data, *borrowed) if p == TYPE and (s in subjects or s in objects))
    hierarchy = rules.hierarchy(set(typed))
    shapes, stand_ins = _shapes(rules.own_shapes)
    try:
        results = engine.run([*data, *borrowed, *hierarchy], shapes, advanced=True)
    except Exception as error:  # rdflib raises the bare class for a fault in a query
        names = ", ".join(map(str, rules.own_shapes))
        raise DileoError(f"{names}: these shapes cannot be run: {error}") from error
    results = _as_datatype_faults(results, stand_ins)
    # The ontology's own nodes are there to be looked at, not to be judged.
    unused = {term for s, _, o in borrowed for term in (s, o)} - objects
    skipped = unused.union(s for s, _, _ in rules.individual_types) - subjects
    owners = {o: paper_id(s) for s, p, o in data if p == DS.hasAnnotation}
    return [
        Violation(
            graph,
            result.focus,
            result.shape,
            result.component,
            result.path,
            result.value,
            result.severity,
            causes=((result.focus, result.path, result.value),),
            message=result.message
            or f"{result.focus} fails {rules.ontology.name(terms.value(result.shape))}",
            paper=paper_id(result.focus) or owners.get(result.focus),
        )
        for result in results
        if result.focus not in skipped
    ]


def _of_the_ontology(rules: Rules, used: set[Term]) -> Collection[Triple]:
    """What the shapes can see of it: all, or if they only follow links forwards, what is near."""
    if not reach.only_forwards(rules.own_shapes):
        return rules.triples
    said = defaultdict(list)
    for triple in rules.triples:
        said[triple[0]].append(triple)
    near = reachable("", lambda node: [o for _, _, o in said[node]] if node else said.keys() & used)
    return [triple for node in near for triple in said[node]]


def _as_datatype_faults(
    results: list[engine.Result], stand_ins: set[tuple[Term, Term]]
) -> list[engine.Result]:
    """A value outside its integer type's bounds breaks `sh:datatype`, and does so once."""
    datatype = SH.DatatypeConstraintComponent
    others, mistyped = [], dict[tuple[Term, ...], engine.Result]()
    for result in results:
        if result.component == datatype or (result.shape, result.component) in stand_ins:
            key = result.focus, result.shape, result.value
            mistyped.setdefault(key, result._replace(component=datatype))
        else:
            others.append(result)
    return [*others, *mistyped.values()]


def _shapes(paths: Collection[Path]) -> tuple[rdflib.Graph, set[tuple[Term, Term]]]:
    """The shapes, fitted to how the store spells values, and the bounds that stand for a type."""
    written = [quad[:3] for path in paths for quad in read_quads(path, as_written=True)]
    spelling = nodes.stored_spellings(o for _, p, o in written if p in _COMPARED)
    bounded = {(s, p) for s, p, _ in written if p in _BOUNDS}
    triples: list[Triple] = []
    stand_ins = set()
    for s, p, o in written:
        if p in _QUERIES and (word := keyword(terms.value(o), "service|from")):
            names = ", ".join(map(str, paths))
            raise DileoError(f"{names}: {word.upper()} is turned off; it would reach the network")
        if p == SH.uniqueLang and o == terms.text("1", datatype=XSD + "boolean"):
            continue  # SHACL turns it on by `true` alone
        if p == SH.datatype and terms.value(o) in INTEGER_BOUNDS:
            for limit, n in zip(_BOUNDS, INTEGER_BOUNDS[terms.value(o)], strict=True):
                if n is not None:
                    triples.append((s, limit, terms.literal(n)))
                    stand_ins |= set() if (s, limit) in bounded else {(s, _BOUNDS[limit])}
            o = terms.iri(XSD + "integer")
        triples.append((s, p, spelling.get(o, o) if p in _COMPARED else o))
    graph = engine.graph_of(triples)
    for prefixes in (PREFIXES, *map(read_prefixes, paths)):
        for prefix, base in prefixes.items():
            graph.bind(prefix, base, replace=True)
    return graph, stand_ins
