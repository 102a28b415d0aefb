"""A study's own SHACL shapes. They may look at anything, so pySHACL gets the whole graph."""

from collections.abc import Collection
from pathlib import Path

import rdflib

from dileo import terms
from dileo.errors import DileoError
from dileo.readers.rdf import read_prefixes, read_quads
from dileo.terms import XSD, Term, Triple
from dileo.validation import engine, wording
from dileo.validation.rules import Rules
from dileo.validation.violation import Violation
from dileo.vocabulary import DS, PREFIXES, SH, TYPE, paper_id
from dileo_ontology.shapes import INTEGER_BOUNDS


def check(rules: Rules, graph: Term, data: Collection[Triple]) -> list[Violation]:
    subjects = {s for s, _, _ in data}
    objects = {o for _, _, o in data}
    borrowed = [triple for triple in rules.individual_types if triple[0] in objects]
    hierarchy = rules.hierarchy({o for _, p, o in (*data, *borrowed) if p == TYPE})
    shapes = _shapes(rules.own_shapes)
    try:
        results = engine.run([*data, *borrowed, *hierarchy], shapes)
    except Exception as error:  # rdflib raises the bare class for a fault in a query
        names = ", ".join(map(str, rules.own_shapes))
        raise DileoError(f"{names}: these shapes cannot be run: {error}") from error
    # The ontology's own nodes are there to be looked at, not to be judged.
    skipped = {s for s, _, _ in borrowed} - subjects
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
            or f"{result.focus} fails {wording.name(rules.ontology, terms.value(result.shape))}",
            paper=paper_id(result.focus) or owners.get(result.focus),
        )
        for result in results
        if result.focus not in skipped
    ]


def _shapes(paths: Collection[Path]) -> rdflib.Graph:
    """The shapes, with their literals and integer types spelled as the store spells the data's."""
    triples: list[Triple] = []
    for s, p, o, _ in (quad for path in paths for quad in read_quads(path)):
        if p == SH.datatype and terms.value(o) in INTEGER_BOUNDS:
            bounds = zip(
                (SH.minInclusive, SH.maxInclusive), INTEGER_BOUNDS[terms.value(o)], strict=True
            )
            triples += [(s, limit, terms.literal(n)) for limit, n in bounds if n is not None]
            o = terms.iri(XSD + "integer")
        triples.append((s, p, o))
    graph = engine.graph_of(triples)
    for prefixes in (PREFIXES, *map(read_prefixes, paths)):
        for prefix, base in prefixes.items():
            graph.bind(prefix, base, replace=True)
    return graph
