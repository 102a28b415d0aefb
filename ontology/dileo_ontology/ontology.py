"""An ontology as a study uses it: classes, properties, facets, and the links they allow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from dileo_ontology.axioms import Axioms
from dileo_ontology.classes import class_iris, concepts_as_classes, read_classes
from dileo_ontology.errors import OntologyError, UnknownTermError
from dileo_ontology.index import TripleIndex, reachable, triple
from dileo_ontology.individuals import individual_iris
from dileo_ontology.lookup import Lookup
from dileo_ontology.properties import property_kinds, read_properties
from dileo_ontology.terms import OntologyClass, Property
from dileo_ontology.turtle import TurtleWriter
from dileo_ontology.vocabulary import (
    CLASS,
    DC,
    DCTERMS,
    FACET,
    LABEL,
    OWL,
    PREFIXES,
    RDFS,
    SKOS,
    TYPE,
)
from dileo_ontology.wording import best_text, local_name, unique_names

if TYPE_CHECKING:
    import rdflib

_DECLARATIONS = {"object": OWL + "ObjectProperty", "data": OWL + "DatatypeProperty"}


class Ontology:
    """Terms are keyed by IRI. The hierarchy is the stated one; no reasoner runs here."""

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
        self.classes, self.properties = self._read_terms()
        self.undeclared = frozenset(self.classes.keys() | self.properties.keys()).difference(
            self.index.by_subject(TYPE)
        )
        self._declare_terms()
        self._class_lookup = Lookup("class", self.classes, self.prefixes, self.index)
        self._property_lookup = Lookup("property", self.properties, self.prefixes, self.index)
        self._ancestors: dict[str, frozenset[str]] = {}
        self._families: dict[str, frozenset[str]] = {}
        self.facets = self._chosen_facets(facets) or self._marked_facets() or self.roots

    def _read_terms(self) -> tuple[dict[str, OntologyClass], dict[str, Property]]:
        kinds = property_kinds(self.index)
        classes = class_iris(self.index, [iri for iri in kinds if kinds[iri] == "object"])
        names = unique_names(classes | kinds.keys(), self.index)
        in_order = sorted(names, key=names.__getitem__)
        return (
            read_classes(self.index, {iri: names[iri] for iri in in_order if iri in classes}),
            read_properties(self.index, kinds, {i: names[i] for i in in_order if i in kinds}),
        )

    def _declare_terms(self) -> None:
        """A reasoner skips what is said of a term unless OWL's words tell its kind."""
        kinds = [(iri, CLASS) for iri in self.classes]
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

    @property
    def title(self) -> str | None:
        return self._header(DCTERMS + "title", DC + "title", SKOS + "prefLabel", LABEL)

    @property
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
    def roots(self) -> tuple[str, ...]:
        """The top classes that are not deprecated; one stands for a cycle or for equivalents."""
        roots = {iri for iri, term in self.classes.items() if not self._above(iri)}
        covered = set().union(*map(self._family, roots))
        for iri in self.classes:
            if iri not in covered and self.ancestors(iri) <= self._family(iri):
                roots.add(iri)
                covered |= self._family(iri)
        return tuple(i for i, term in self.classes.items() if i in roots and not term.deprecated)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for iri, term in self.classes.items():
            for parent in term.parents:
                children[parent].append(iri)
        return children

    def children(self, iri: str) -> tuple[str, ...]:
        return tuple(self._children.get(iri, ()))

    def _above(self, iri: str) -> tuple[str, ...]:
        term = self.classes.get(iri)
        return term.parents + term.equivalents if term else ()

    def _below(self, iri: str) -> tuple[str, ...]:
        term = self.classes.get(iri)
        return self.children(iri) + term.equivalents if term else ()

    def _family(self, iri: str) -> frozenset[str]:
        if iri not in self._families:
            self._families[iri] = frozenset(reachable(iri, self._below))
        return self._families[iri]

    def ancestors(self, iri: str) -> frozenset[str]:
        """The other classes that every instance of this one belongs to."""
        if iri not in self._ancestors:
            self._ancestors[iri] = frozenset(reachable(iri, self._above) - {iri})
        return self._ancestors[iri]

    def descendants(self, iri: str) -> frozenset[str]:
        """The other classes whose instances all belong to this one."""
        return self._family(iri) - {iri}

    @cached_property
    def _facet_of(self) -> dict[str, str]:
        found = {facet: facet for facet in self.facets}
        waiting = list(self.facets)
        for iri in waiting:
            for child in self._below(iri):
                if child not in found:
                    found[child] = found[iri]
                    waiting.append(child)
        return found

    def facet_of(self, iri: str) -> str | None:
        """The nearest facet at or above a class; of two that are as near, the earlier."""
        return self._facet_of.get(iri)

    @cached_property
    def class_named(self) -> Mapping[str, OntologyClass]:
        return {term.name: term for term in self.classes.values()}

    @cached_property
    def property_named(self) -> Mapping[str, Property]:
        return {term.name: term for term in self.properties.values()}

    def name(self, iri: str) -> str:
        """The name of a class or property; the local name of anything else."""
        term = self.classes.get(iri) or self.properties.get(iri)
        return term.name if term else local_name(iri)

    def find_class(self, text: str, *, within: str | None = None) -> OntologyClass:
        """The class with this IRI, prefixed name, name or label, at or below `within`."""
        return self._class_lookup.find(text, self._family(within) if within else None)

    def find_property(self, text: str) -> Property:
        return self._property_lookup.find(text)

    def fits(self, iri: str, unions: Iterable[frozenset[str]]) -> bool:
        """Whether a class lies within a property's `domains` or `ranges`."""
        return all(iri in union or not union.isdisjoint(self.ancestors(iri)) for union in unions)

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
