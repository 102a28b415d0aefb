"""An ontology as a study uses it: classes, properties, facets, and the links they allow."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from dileo_ontology.axioms import Axioms
from dileo_ontology.classes import class_iris, paper_class_iris, read_classes, with_inferred
from dileo_ontology.errors import OntologyError, UnknownTermError
from dileo_ontology.hierarchy import ClassHierarchy
from dileo_ontology.index import TripleIndex, triple
from dileo_ontology.individuals import individual_iris
from dileo_ontology.labels import best_text, local_name, unique_names
from dileo_ontology.lookup import Lookup
from dileo_ontology.properties import property_kinds, read_properties
from dileo_ontology.skos import concepts_as_classes
from dileo_ontology.terms import Classification, OntologyClass, Property
from dileo_ontology.turtle import TurtleWriter
from dileo_ontology.vocabulary import (
    CLASS,
    DC,
    DCTERMS,
    DS,
    FACET,
    LABEL,
    OBO_IN_OWL,
    OWL,
    PREFIXES,
    RDFS,
    SKOS,
    TYPE,
)

if TYPE_CHECKING:
    import rdflib

    from dileo_ontology.reasoning.logic import Logic

_DECLARATIONS = {"object": OWL + "ObjectProperty", "data": OWL + "DatatypeProperty"}
_Classes = dict[str, OntologyClass]
# What the hierarchy decides, and so is worked out again when the reasoner adds to it.
_OF_THE_HIERARCHY = ("roots", "class_named", "_children", "_facet_of", "_ancestors", "_families")


class Ontology(ClassHierarchy):
    """Terms are keyed by IRI. The hierarchy is the stated one, until `classified` adds to it."""

    def __init__(
        self,
        triples: Iterable[Triple],
        *,
        prefixes: Mapping[str, str],
        files: Sequence[Path] = (),
        warnings: Sequence[str] = (),
        facets: Sequence[str] = (),
    ) -> None:
        self.triples = list(dict.fromkeys(triples))
        self.index = TripleIndex(self.triples)
        self._add(concepts_as_classes(self.index))
        self.prefixes = PREFIXES | dict(prefixes)
        self.files = tuple(files)
        self.warnings = tuple(warnings)
        self.classes, self.paper_classes, self.properties = self._read_terms()
        self.undeclared = frozenset(self.classes.keys() | self.properties.keys()).difference(
            self.index.by_subject(TYPE)
        )
        self._declare_terms()
        self.stated_classes = self.classes
        self._chosen = self._chosen_facets(facets) or self._marked_facets()
        self.facets = self._chosen or self.roots
        self.is_classified = False

    def _read_terms(self) -> tuple[_Classes, _Classes, dict[str, Property]]:
        """The study's own vocabulary is there for axioms to use, and not to annotate with."""
        kinds = {p: kind for p, kind in property_kinds(self.index).items() if not p.startswith(DS)}
        used = class_iris(self.index, [iri for iri in kinds if kinds[iri] == "object"])
        classes = {iri for iri in used if not iri.startswith(DS)}
        of_papers = paper_class_iris(self.index) & classes
        names = unique_names(classes | kinds.keys(), self.index)
        in_order = sorted(names, key=names.__getitem__)
        ordinary, of_papers_read = (
            read_classes(self.index, {iri: names[iri] for iri in in_order if iri in some})
            for some in (classes - of_papers, of_papers)
        )
        links = {iri: names[iri] for iri in in_order if iri in kinds}
        return ordinary, of_papers_read, read_properties(self.index, kinds, links)

    def _declare_terms(self) -> None:
        """A reasoner skips what is said of a term unless OWL's words tell its kind."""
        kinds = [(iri, CLASS) for iri in (*self.classes, *self.paper_classes)]
        kinds += [(iri, _DECLARATIONS[link.kind]) for iri, link in self.properties.items()]
        self._add(triple(iri, TYPE, kind) for iri, kind in kinds)

    def _add(self, triples: Iterable[Triple]) -> None:
        new = [statement for statement in dict.fromkeys(triples) if statement not in self.index]
        self.triples += new
        self.index.extend(new)

    def _chosen_facets(self, names: Sequence[str]) -> tuple[str, ...]:
        try:
            return tuple(dict.fromkeys(self.find_class(name).iri for name in names))
        except UnknownTermError as error:
            raise UnknownTermError(f"among the facets: {error}") from error

    def _marked_facets(self) -> tuple[str, ...]:
        marked = []
        for iri, term in self.classes.items():
            for mark in self.index.objects(iri, FACET):
                text = mark.value.strip().lower() if isinstance(mark, Literal) else str(mark)
                if text.isdecimal() or text == "true":
                    marked.append((float("inf" if text == "true" else text), term.name, iri))
                elif text != "false":
                    raise OntologyError(f"{term.name}: ds:facet takes a whole number, not {text!r}")
        return tuple(dict.fromkeys(iri for _, _, iri in sorted(marked)))

    @cached_property
    def title(self) -> str | None:
        return self._header(DCTERMS + "title", DC + "title", SKOS + "prefLabel", LABEL)

    @cached_property
    def description(self) -> str | None:
        return self._header(DCTERMS + "description", DC + "description", RDFS + "comment")

    def _header(self, *predicates: str) -> str | None:
        """What the main file says of itself: its statements come first."""
        kinds = (OWL + "Ontology", SKOS + "ConceptScheme")
        header = next((node for node, kind in self.index.pairs(TYPE) if kind in kinds), "")
        return " ".join((best_text(self.index, str(header), *predicates) or "").split()) or None

    @cached_property
    def digest(self) -> str:
        """Changes with any statement and with the facets, but not with a file's layout."""
        return Axioms(self.index).digest(*self.facets)

    @cached_property
    def individuals(self) -> frozenset[str]:
        """Every IRI that the ontology uses as an individual."""
        return individual_iris(self.index, self.classes, self.properties)

    @cached_property
    def individual_types(self) -> list[tuple[str, str]]:
        types = self.index.pairs(TYPE)
        return [(str(s), o) for s, o in types if s in self.individuals and isinstance(o, str)]

    @cached_property
    def marks(self) -> TripleIndex:
        """The few statements in the study's vocabulary, such as `ds:facet`."""
        return TripleIndex(t for t in self.triples if t.predicate.value.startswith(DS))

    @cached_property
    def annotation_properties(self) -> frozenset[str]:
        return frozenset(self.index.of_type(OWL + "AnnotationProperty"))

    @cached_property
    def logic(self) -> Logic:
        """The axioms, without labels and other annotations."""
        from dileo_ontology.reasoning.logic import read_logic

        kinds = {iri: link.kind for iri, link in self.properties.items()}
        return read_logic(self.index, {*self.classes, *self.paper_classes}, kinds, self.individuals)

    @cached_property
    def classification(self) -> Classification:
        """HermiT's verdict and hierarchy, which the user's cache keeps for each version."""
        from dileo_ontology.cache import cached_classification

        return cached_classification(self.digest, lambda: self.logic)

    @cached_property
    def infers_annotations(self) -> bool:
        """Whether a valid coding can have classes or links beyond the stated parents of its own."""
        from dileo_ontology.reasoning import dependencies

        return dependencies.infers_annotations(self)

    def premises(self, iri: str) -> frozenset[str]:
        """The other classes and properties from which a class or property may follow."""
        from dileo_ontology.reasoning import dependencies

        return dependencies.premises(self, iri)

    def classified(self) -> Ontology:
        """This ontology, in which each class also has the parents and equivalents that follow."""
        if self.is_classified:
            return self
        classes = with_inferred(self.classes, self.classification)
        found = copy.copy(self)
        found.is_classified = True
        if classes != self.classes:
            for name in (*_OF_THE_HIERARCHY, "_class_lookup"):
                vars(found).pop(name, None)
            found.classes = classes
            found.facets = self._chosen or found.roots
            if found.facets != self.facets:
                del found.digest
        return found

    @cached_property
    def class_named(self) -> Mapping[str, OntologyClass]:
        return {term.name: term for term in self.classes.values()}

    @cached_property
    def property_named(self) -> Mapping[str, Property]:
        return {term.name: term for term in self.properties.values()}

    def name(self, iri: str) -> str:
        """The name of a class or property; the local name of anything else."""
        term = self.classes.get(iri) or self.properties.get(iri) or self.paper_classes.get(iri)
        return term.name if term else local_name(iri)

    @cached_property
    def former_ids(self) -> dict[str, list[str]]:
        stated = self.index.by_subject(OBO_IN_OWL + "hasAlternativeId").items()
        return {str(s): [o.value for o in ids if isinstance(o, Literal)] for s, ids in stated}

    @cached_property
    def _class_lookup(self) -> Lookup[OntologyClass]:
        return Lookup("class", self.classes, self.prefixes, self.former_ids)

    @cached_property
    def _property_lookup(self) -> Lookup[Property]:
        return Lookup("property", self.properties, self.prefixes, self.former_ids)

    def find_any_class(self, text: str) -> OntologyClass:
        """A class of annotations, or one of whole papers."""
        if not self.paper_classes:
            return self.find_class(text)
        every = self.classes | self.paper_classes
        return Lookup("class", every, self.prefixes, self.former_ids).find(text)

    def find_class(self, text: str, *, within: str | None = None) -> OntologyClass:
        """The class with this IRI, prefixed name, name or label, at or below `within`."""
        return self._class_lookup.find(text, self._family(within) if within else None)

    def find_property(self, text: str) -> Property:
        return self._property_lookup.find(text)

    def allows(self, subject: str, property: str, object: str) -> bool:
        """Whether the property may link instances of the two classes."""
        link = self.properties.get(property)
        return (
            link is not None
            and link.kind == "object"
            and subject in self.classes
            and object in self.classes
            and self.fits(subject, link.domains)
            and self.fits(object, link.ranges)
        )

    def allowed_links(self, among: Iterable[str] | None = None) -> Iterator[tuple[str, str, str]]:
        """Each allowed subject, canonical property and object, among some classes or all."""
        classes = [iri for iri in (self.classes if among is None else among) if iri in self.classes]
        for iri, link in self.properties.items():
            if link.kind == "object" and link.canonical == iri:
                objects = [end for end in classes if self.fits(end, link.ranges)]
                subjects = (end for end in classes if self.fits(end, link.domains))
                yield from ((subject, iri, end) for subject in subjects for end in objects)

    def turtle(self) -> str:
        """The whole ontology, imports merged."""
        return TurtleWriter(self.index, self.prefixes).document()

    def ntriples(self) -> str:
        """The statements for a reasoner, without what the ontology says about itself.

        That is metadata, even where it uses a data property, as FaBiO's date of creation does.
        """
        headers = set(map(NamedNode, self.index.of_type(OWL + "Ontology")))
        return _lines(t for t in self.triples if t.subject not in headers)

    def graph(self) -> rdflib.Graph:
        import rdflib

        graph = rdflib.Graph().parse(data=_lines(self.triples), format="nt")
        for prefix, namespace in self.prefixes.items():
            graph.bind(prefix, namespace, replace=True)
        return graph


def _lines(triples: Iterable[Triple]) -> str:
    return (serialize(triples, format=RdfFormat.N_TRIPLES) or b"").decode()
