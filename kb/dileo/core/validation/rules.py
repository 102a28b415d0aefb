"""What a study is checked against: its ontology, the derived shapes and its own shapes."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from dileo.model import nodes, terms
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import DS, OWL, RDFS, TYPE
from dileo_ontology import Ontology, OntologyError, shapes
from dileo_ontology.reasoning.classification import is_taxonomy
from dileo_ontology.reasoning.logic import Logic, signature

_VERDICTS_VERSION = "2"  # raise it when verdicts that were cached can no longer be trusted


class Rules:
    def __init__(self, ontology: Ontology, own_shapes: Sequence[Path] = ()) -> None:
        self.ontology = ontology = ontology.classified()
        self.own_shapes = tuple(own_shapes)
        self.shapes = {terms.iri(shape.iri): shape for shape in shapes.derive(ontology)}
        self.classes = {f"<{iri}>" for iri in ontology.classes}
        self.logical = {terms.iri(iri) for iri in (*ontology.properties, *shapes.IDENTITY)}
        self.bibliographic = {p for p in self.logical if shapes.is_bibliographic(terms.value(p))}
        self.linking = self.logical | {DS.hasAnnotation}
        self.checked = self.linking | self.constrained_by("domain", "range")
        self.notes = {terms.iri(iri) for iri in shapes.NOTES} - self.logical

    def constrained_by(self, *checks: shapes.Check) -> set[Term]:
        return {terms.iri(shape.about) for shape in self.shapes.values() if shape.check in checks}

    @cached_property
    def derived_digest(self) -> str:
        text = _VERDICTS_VERSION + self.ontology.digest + shapes.turtle(list(self.shapes.values()))
        return hashlib.sha256(text.encode()).hexdigest()

    def digest(self) -> str:
        own = b"\0".join(path.read_bytes() for path in self.own_shapes)
        return hashlib.sha256(self.derived_digest.encode() + own).hexdigest()

    @cached_property
    def triples(self) -> frozenset[Triple]:
        return nodes.ontology_triples(self.ontology)

    @property
    def logic(self) -> Logic:
        return self.ontology.logic

    @cached_property
    def named(self) -> frozenset[Term]:
        """What the ontology speaks of; such an individual is like no other."""
        return frozenset({*self.classes, *self.logical, *map(terms.iri, self.ontology.individuals)})

    @cached_property
    def individual_types(self) -> set[Triple]:
        return {(f"<{iri}>", TYPE, f"<{kind}>") for iri, kind in self.ontology.individual_types}

    @cached_property
    def only_affirms(self) -> bool:
        """Whether it is a plain taxonomy, which no type or link can contradict."""
        return is_taxonomy(self.logic)

    @cached_property
    def reasoned_classes(self) -> frozenset[Term]:
        return self.logic.classes | {OWL.Nothing}

    def reasoned_properties(self, *, same_as: bool) -> set[Term]:
        """Those whose statements the reasoner must see, with or without `owl:sameAs` in the data.

        The shapes say all there is to say of most values, and a study may have very many.
        """
        plain, single = self._plain_values
        skipped = plain - single if same_as or self._can_equate else plain
        return (self.logical | self.logic.object_properties | self.logic.data_properties) - skipped

    @cached_property
    def _can_equate(self) -> bool:
        return not self.logic.is_local or self.logic.counts_links

    @cached_property
    def _plain_values(self) -> tuple[set[Term], set[Term]]:
        """The data properties with no axiom that shapes cannot check, and the functional ones."""
        plain, single = self.logic.data_properties & self.logical - self.bibliographic, set[Term]()
        for axiom in self.logic.axioms if plain else ():
            if used := plain & signature(axiom):
                if axiom.kind == "FunctionalProperty":
                    single |= used
                elif not shapes.checks_exactly(axiom):
                    plain -= used
        return set(plain), single

    def hierarchy(self, classes: set[Term]) -> list[Triple]:
        """pySHACL looks for subclasses in the data graph only, and not through equivalences."""
        return [
            (term, RDFS.subClassOf, terms.iri(ancestor))
            for term in classes & self.classes
            for ancestor in self.ontology.ancestors(terms.value(term))
        ]

    def require_consistent(self) -> None:
        """A module has the verdict of the whole ontology only if that is consistent."""
        found = self.ontology.classification
        if not found.consistent:
            contradiction = "the ontology contradicts itself; run `dileo ontology check`"
            raise OntologyError(found.refusal or contradiction)

    def module(self, assertions: Iterable[Triple]) -> Logic:
        """The axioms that bear on some assertions."""
        self.require_consistent()
        return self.logic.module({term for triple in assertions for term in triple})
