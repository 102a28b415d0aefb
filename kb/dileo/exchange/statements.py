"""Taking RDF from outside into a change: its data, but not its copy of the ontology."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from dileo import nodes, terms
from dileo.change import Change
from dileo.errors import Problem
from dileo.terms import Quad, Term, Triple
from dileo.vocabulary import (
    BLANKS,
    DCTERMS,
    DS,
    OWL,
    PRIVATE_GRAPHS,
    RDF,
    RDFS,
    TYPE,
    coder_graph,
    paper_id,
    paper_iri,
)
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.study import Study

_DECLARATIONS = {
    *(OWL.Ontology, OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
    *(RDFS.Class, RDFS.Datatype, RDF.Property),
}
_OF_INDIVIDUALS = {OWL.sameAs, OWL.differentFrom, OWL.NamedIndividual, OWL.Thing, OWL.Nothing}
_HEADER = {OWL.imports, OWL.versionIRI, OWL.versionInfo}
_AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
_AXIOMS_LISTED = 20


def is_axiom(quad: Quad) -> bool:
    _, p, o, _ = quad
    word = o if p == TYPE else p
    return p in _AXIOMS or (word in OWL and word not in _OF_INDIVIDUALS)


def axiom_problem(quad: Quad, where: str) -> Problem:
    statement = " ".join(map(nodes.with_blanks, quad[:3]))
    return Problem(where, f"{statement} is an axiom; put it in the study's ontology file")


def stage(
    study: Study, quads: Collection[Quad], change: Change, where: str, coder: str | None = None
) -> tuple[set[str], int, list[Problem]]:
    """Returns the papers named, the number of annotations, and the problems."""
    data, problems = _without_ontology(study.ontology, quads, where)
    ids = _paper_ids(data)
    renamed = {node: paper_iri(id) for node, id in ids.items() if node != paper_iri(id)}
    papers = set(map(paper_iri, ids.values()))
    links = {terms.iri(iri): term for iri, term in study.ontology.properties.items()}
    individuals, linked, count = set(), set(), 0
    for s, p, o, graph in data:
        s, o = renamed.get(s, s), renamed.get(o, o)
        if (link := links.get(p)) and link.kind == "object" and not terms.is_literal(o):
            if link.canonical != link.iri:
                s, p, o = (o, p, s) if link.inverted else (s, p, o)
                p = terms.iri(link.canonical)
            linked |= {s, o}
            count += 1
        elif p == DS.hasAnnotation:
            individuals.add(o)
        about_paper = s in papers and p != DS.hasAnnotation
        change.add(s, p, o, graph or coder_graph(None if about_paper else coder), where)
    for node, iri in renamed.items():
        if not node.startswith(BLANKS):
            change.add(iri, RDFS.seeAlso, node, where=where)
    study.papers.stage_missing(ids.values(), change)
    if data and not ids:
        message = "it names no paper; join each individual to its paper with ds:hasAnnotation"
        problems.append(Problem(where, message, "warning"))
    return set(ids.values()), count + len(individuals - linked), problems


def _without_ontology(
    ontology: Ontology, quads: Collection[Quad], where: str
) -> tuple[list[Quad], list[Problem]]:
    own = {_shape(triple) for triple in nodes.ontology_triples(ontology)}
    predicates = {p for _, p, _ in own}
    declared = {s for s, p, o, _ in quads if p == TYPE and o in _DECLARATIONS}
    data, axioms = [], []
    for quad in quads:
        s, p, o, graph = quad
        if graph in PRIVATE_GRAPHS or (p in predicates and _shape((s, p, o)) in own):
            continue
        if is_axiom(quad) and p not in _HEADER and not (p == TYPE and o in _DECLARATIONS):
            axioms.append(quad)
        elif s not in declared and (p, o) != (TYPE, OWL.NamedIndividual):
            data.append(quad)
    return data, [axiom_problem(quad, where) for quad in axioms[:_AXIOMS_LISTED]]


def _shape(triple: Triple) -> Triple:
    """Blank nodes get other labels in every file."""
    s, p, o = triple
    return "" if s.startswith(BLANKS) else s, p, "" if o.startswith(BLANKS) else o


def _paper_ids(data: Collection[Quad]) -> dict[Term, str]:
    papers = {s for s, p, o, _ in data if p == DS.hasAnnotation or (p, o) == (TYPE, DS.Paper)}
    stated = {s: terms.value(o) for s, p, o, _ in data if p == DCTERMS.identifier and s in papers}
    return {
        node: paper_id(node) or stated.get(node) or re.split("[#/:]", node[1:-1].rstrip("/#"))[-1]
        for node in papers
    }
