"""Finding the properties in triples, with what they inherit from one another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

import pyoxigraph

from dileo_ontology.classes import operands, own_iris
from dileo_ontology.index import Node, TripleIndex, reachable
from dileo_ontology.labels import best_text, local_name, read_labels
from dileo_ontology.terms import Property
from dileo_ontology.vocabulary import (
    CANONICAL,
    DOMAIN,
    EQUIVALENT_PROPERTY,
    INTERSECTION,
    INVERSE,
    OWL,
    RANGE,
    RDF,
    RDFS,
    SUBPROPERTY,
    TYPE,
    UNION,
    XSD,
)

Kind = Literal["object", "data"]
_Directed = tuple[Node, bool]  # a property, and whether it is read backwards
_ONLY_FOR_OBJECTS = ("Object", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
_ANYTHING = {OWL + "Thing", RDFS + "Resource", RDFS + "Literal"}
_DATATYPES = (XSD, RDF, RDFS + "Literal", OWL + "real", OWL + "rational")


def property_kinds(index: TripleIndex) -> dict[str, Kind]:
    """The object and data properties. One that is not declared as either goes by its values."""
    loose = own_iris(
        [
            *index.of_type(RDF + "Property", OWL + "FunctionalProperty"),
            *index.of_type(OWL + "InverseFunctionalProperty"),
            *index.by_subject(DOMAIN),
            *index.by_subject(RANGE),
            *(node for p in (INVERSE, EQUIVALENT_PROPERTY) for ab in index.pairs(p) for node in ab),
        ]
    ) - index.of_type(OWL + "AnnotationProperty")
    datatypes = index.of_type(RDFS + "Datatype")
    kinds: dict[str, Kind] = {}
    for iri in loose:
        ranges = [value for value in index.objects(iri, RANGE) if isinstance(value, str)]
        is_data = any(value.startswith(_DATATYPES) or value in datatypes for value in ranges)
        has_text = any(isinstance(value, pyoxigraph.Literal) for _, value in index.pairs(iri))
        kinds[iri] = "data" if is_data or has_text else "object"
    for iri in own_iris(index.of_type(*(f"{OWL}{word}Property" for word in _ONLY_FOR_OBJECTS))):
        kinds[iri] = "object"
    for iri in own_iris(index.of_type(OWL + "DatatypeProperty")):
        kinds[iri] = "data"
    return kinds


class _Relatives:
    """The properties that a link along one property also is a link along."""

    def __init__(self, index: TripleIndex) -> None:
        self._index = index
        self._same: dict[Node, list[_Directed]] = defaultdict(list)
        for predicate, backwards in ((EQUIVALENT_PROPERTY, False), (INVERSE, True)):
            for left, right in index.pairs(predicate):
                self._same[left].append((right, backwards))
                self._same[right].append((left, backwards))
        for iri in index.of_type(OWL + "SymmetricProperty"):
            self._same[iri].append((iri, True))

    def same(self, iri: str) -> set[_Directed]:
        return reachable((iri, False), self._sideways)

    def implied(self, iri: str) -> set[_Directed]:
        return reachable((iri, False), lambda link: self._sideways(link) + self._upwards(link))

    def _sideways(self, link: _Directed) -> list[_Directed]:
        return [(other, link[1] != flip) for other, flip in self._same.get(link[0], ())]

    def _upwards(self, link: _Directed) -> list[_Directed]:
        return [(parent, link[1]) for parent in self._index.objects(link[0], SUBPROPERTY)]


def _unions(
    index: TripleIndex, implied: Iterable[_Directed], end: str, other_end: str
) -> tuple[frozenset[str], ...]:
    unions = set()
    for node, backwards in implied:
        for expression in index.objects(node, other_end if backwards else end):
            for conjunct in operands(index, expression, INTERSECTION):
                members = operands(index, conjunct, UNION)
                named = frozenset(member for member in members if isinstance(member, str))
                if named == members and not named & _ANYTHING:
                    unions.add(named)
    return tuple(sorted(unions, key=sorted))


def _rank(index: TripleIndex, iri: str) -> tuple[bool, bool, bool, bool, str]:
    """The canonical property is the marked one, or else the one that reads forwards."""
    wording = best_text(index, iri, RDFS + "label") or local_name(iri)
    return (
        not index.is_true(iri, CANONICAL),
        not (index.objects(iri, DOMAIN) or index.objects(iri, RANGE)),
        bool(re.search(r"(Of|By|In|[ _](of|by|in))$", wording)),
        not any(parent == iri for _, parent in index.pairs(SUBPROPERTY)),
        iri,
    )


def read_properties(
    index: TripleIndex, kinds: Mapping[str, Kind], names: Mapping[str, str]
) -> dict[str, Property]:
    relatives = _Relatives(index)
    properties = {}
    for iri, name in names.items():
        same, implied = relatives.same(iri), relatives.implied(iri)
        candidates = own_iris(node for node, _ in same) & kinds.keys()
        canonical = min(candidates, key=lambda candidate: _rank(index, candidate))
        properties[iri] = Property(
            **read_labels(index, iri, name),
            kind=kinds[iri],
            domains=_unions(index, implied, DOMAIN, RANGE),
            ranges=_unions(index, implied, RANGE, DOMAIN),
            functional=any(
                f"{OWL}{'Inverse' * backwards}FunctionalProperty" in index.objects(node, TYPE)
                for node, backwards in implied
            ),
            canonical=canonical,
            inverted=(canonical, False) not in same,
        )
    return properties
