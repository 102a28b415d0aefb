"""A study's own SHACL shapes, run by pySHACL on the real statements."""

from collections.abc import Collection
from pathlib import Path

import rdflib

from dileo.core.validation import engine
from dileo.core.validation.rules import Rules
from dileo.core.validation.violation import Violation
from dileo.model import nodes, terms
from dileo.model.errors import DileoError
from dileo.model.terms import XSD, Term, Triple
from dileo.model.vocabulary import DS, PREFIXES, RDF, SH, TYPE, paper_id
from dileo.readers.rdf import read_prefixes, read_quads
from dileo_ontology.shapes import INTEGER_BOUNDS

_COMPARED = (SH.hasValue, RDF.first)  # whose values must equal the data's, letter for letter
_BOUNDS = {
    SH.minInclusive: SH.MinInclusiveConstraintComponent,
    SH.maxInclusive: SH.MaxInclusiveConstraintComponent,
}


def check(rules: Rules, graph: Term, data: Collection[Triple]) -> list[Violation]:
    subjects = {s for s, _, _ in data}
    objects = {o for _, _, o in data}
    borrowed = [triple for triple in rules.individual_types if triple[0] in objects]
    hierarchy = rules.hierarchy({o for _, p, o in (*data, *borrowed) if p == TYPE})
    shapes, stand_ins = _shapes(rules.own_shapes)
    try:
        results = engine.run([*data, *borrowed, *hierarchy], shapes)
    except Exception as error:  # rdflib raises the bare class for a fault in a query
        names = ", ".join(map(str, rules.own_shapes))
        raise DileoError(f"{names}: these shapes cannot be run: {error}") from error
    results = _as_datatype_faults(results, stand_ins)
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
            or f"{result.focus} fails {rules.ontology.name(terms.value(result.shape))}",
            paper=paper_id(result.focus) or owners.get(result.focus),
        )
        for result in results
        if result.focus not in skipped
    ]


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
