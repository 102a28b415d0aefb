"""What a study is checked against: its ontology, the derived shapes and its own shapes."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pyoxigraph as ox

from dileo.model import nodes, terms
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import DS, OWL, RDFS, TYPE
from dileo_ontology import Ontology, shapes

# With any of these, a statement about one paper can clash with one about an unlinked paper.
_FAR_REACHING = (
    *(OWL.oneOf, OWL.hasValue, OWL.hasKey, OWL.topObjectProperty, OWL.topDataProperty),
    "<http://www.w3.org/2003/11/swrl#Imp>",
)
_AFFIRMING = {
    *(OWL.Ontology, OWL.imports, OWL.versionIRI, OWL.versionInfo, OWL.deprecated),
    *(OWL.Class, OWL.Thing, OWL.equivalentClass, OWL.NamedIndividual, OWL.AnnotationProperty),
    *(OWL.ObjectProperty, OWL.equivalentProperty, OWL.inverseOf),
    *(OWL.Axiom, OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget),
}


class Rules:
    def __init__(self, ontology: Ontology, own_shapes: Sequence[Path] = ()) -> None:
        self.ontology = ontology
        self.own_shapes = tuple(own_shapes)
        self.shapes = {terms.iri(shape.iri): shape for shape in shapes.derive(ontology)}
        self.classes = {terms.iri(iri) for iri in ontology.classes}
        properties = shapes.own_properties(ontology)
        self.logical = {terms.iri(iri) for iri in (*properties, *shapes.IDENTITY)}
        self.linking = self.logical | {DS.hasAnnotation}
        self.checked = self.linking | self.constrained_by("domain", "range")
        self.notes = {terms.iri(iri) for iri in shapes.NOTES}

    def constrained_by(self, *checks: shapes.Check) -> set[Term]:
        return {terms.iri(shape.about) for shape in self.shapes.values() if shape.check in checks}

    @cached_property
    def derived_digest(self) -> str:
        text = self.ontology.digest + shapes.turtle(list(self.shapes.values()))
        return hashlib.sha256(text.encode()).hexdigest()

    def digest(self) -> str:
        own = b"\0".join(path.read_bytes() for path in self.own_shapes)
        return hashlib.sha256(self.derived_digest.encode() + own).hexdigest()

    @cached_property
    def triples(self) -> frozenset[Triple]:
        return nodes.ontology_triples(self.ontology)

    @cached_property
    def named(self) -> frozenset[Term]:
        """Everything that the ontology speaks of; such an individual is like no other."""
        index = self.ontology.index
        said = {node for p in index.predicates() for pair in index.pairs(p) for node in pair}
        return frozenset(
            f"<{node}>" if isinstance(node, str) else nodes.term(node, "ontology")
            for node in said
            if not isinstance(node, ox.Literal)
        )

    @cached_property
    def words(self) -> frozenset[Term]:
        """All that the ontology mentions, as a node or as a property."""
        return self.named.union(map(terms.iri, self.ontology.index.predicates()))

    @cached_property
    def individual_types(self) -> list[Triple]:
        return [
            (terms.iri(iri), TYPE, terms.iri(kind))
            for iri in self.ontology.individuals
            for kind in self.ontology.index.objects(iri, terms.value(TYPE))
            if isinstance(kind, str)
        ]

    @cached_property
    def local(self) -> bool:
        """Whether statements that share no individual can be checked apart."""
        return self.words.isdisjoint(_FAR_REACHING)

    @cached_property
    def only_affirms(self) -> bool:
        """Whether it is a plain taxonomy, which no type or link can contradict."""
        return self.local and all(word in _AFFIRMING for word in self.words if word in OWL)

    def hierarchy(self, classes: set[Term]) -> list[Triple]:
        """pySHACL looks for subclasses in the data graph only, and not through equivalences."""
        return [
            (term, RDFS.subClassOf, terms.iri(ancestor))
            for term in classes & self.classes
            for ancestor in self.ontology.ancestors(terms.value(term))
        ]

    @cached_property
    def background(self) -> str:
        """The ontology for the reasoner, which takes an undeclared property for a comment."""
        kinds = {"object": OWL.ObjectProperty, "data": OWL.DatatypeProperty}
        properties = self.ontology.properties.items()
        return self.ontology.ntriples() + terms.lines(
            [(terms.iri(iri), TYPE, kinds[term.kind]) for iri, term in properties]
            + [(term, TYPE, OWL.Class) for term in sorted(self.classes)]
        )
