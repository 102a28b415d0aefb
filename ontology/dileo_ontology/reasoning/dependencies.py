"""What an ontology can infer beyond its stated hierarchy, and from what."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from dileo_ontology.index import reachable
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.expressions import THING, Concept, subexpressions
from dileo_ontology.reasoning.logic import Logic, signature
from dileo_ontology.vocabulary import PAPER

if TYPE_CHECKING:
    from dileo_ontology.ontology import Ontology

_DENIALS = {"disjointWith", "AllDisjointClasses", "differentFrom", "AllDifferent"}
_SYNONYMS = {"inverseOf", "equivalentProperty"}


def infers_annotations(ontology: Ontology) -> bool:
    of_papers = {f"<{iri}>" for iri in (*ontology.paper_classes, PAPER)}
    data = ontology.logic.data_properties

    def adds_nothing(axiom: LogicalAxiom) -> bool:
        if not axiom.inclusions:
            return axiom.kind in _SYNONYMS or bool(axiom.exclusions)
        narrow, broad = axiom.inclusions[0]
        if (
            narrow in of_papers
            or axiom.kind == "link"
            or (axiom.kind, _operator(broad)) == ("type", "")
        ):
            return True
        if axiom.kind in ("range", "FunctionalProperty") and not isinstance(broad, str):
            is_range = axiom.kind == "range" and _is_named(broad.parts[0])
            return broad.role.property in data or is_range  # which the shapes have enforced
        if axiom.kind in _DENIALS:
            return not isinstance(narrow, str) and all(map(_is_simple, narrow.parts))
        plain = axiom.kind == "domain" or (_is_named(narrow) and narrow != THING)
        return plain and _is_named(broad)

    return not all(map(adds_nothing, ontology.logic.axioms))


def premises(ontology: Ontology, iri: str) -> frozenset[str]:
    found = {term[1:-1] for term in reachable(f"<{iri}>", _sources(ontology.logic).__getitem__)}
    found |= {below for term in found for below in ontology.descendants(term)}
    return frozenset(found & (ontology.classes.keys() | ontology.properties.keys()) - {iri})


def conditions(ontology: Ontology, inferred: Collection[str]) -> dict[str, set[str]]:
    """For each inferred class, the classes that its definition asks of what it is linked to.

    Unlike its premises, they leave out its own parents and subclasses.
    """
    sources = _sources(ontology.logic) if inferred else {}

    def direct(iri: str) -> set[str]:
        terms = sources.get(f"<{iri}>", ()) if iri in inferred else ()
        return {term[1:-1] for term in terms if term[1:-1] in ontology.classes}.difference(
            ontology.ancestors(iri)
        )

    return {
        iri: reachable(iri, direct) - {iri, *ontology.ancestors(iri), *ontology.descendants(iri)}
        for iri in inferred
        if iri in ontology.classes
    }


def _sources(logic: Logic) -> dict[str, set[str]]:
    """By each term, the terms of the axioms that can add to it."""
    sources: dict[str, set[str]] = defaultdict(set)
    for axiom in logic.axioms:
        for steps, whole in axiom.chains:
            sources[whole.property].update(step.property for step in steps)
        for narrow, broad in axiom.inclusions * (axiom.kind not in ("domain", "range")):
            if isinstance(broad, str) or "only" in (_operator(e) for e in subexpressions(broad)):
                for term in filter(_is_named, subexpressions(broad)):
                    used = axiom._replace(inclusions=((narrow, broad),))
                    sources[str(term)] |= signature(used)
        for term in axiom.mentions:
            sources[term] |= axiom.mentions
    return sources


def _operator(concept: Concept) -> str:
    return "" if isinstance(concept, str) else concept.operator


def _is_named(concept: Concept) -> bool:
    return isinstance(concept, str)


def _is_simple(concept: Concept) -> bool:
    return _operator(concept) in ("", "one")
