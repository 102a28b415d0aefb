"""OWL class expressions and data ranges as values, and reading them from triples."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal

from dileo_ontology import limits
from dileo_ontology.index import Node, TripleIndex
from dileo_ontology.vocabulary import INVERSE, OWL, RDF, RDFS, XSD

THING, NOTHING = f"<{OWL}Thing>", f"<{OWL}Nothing>"
_DATATYPES = (XSD, RDF, RDFS + "Literal", OWL + "real", OWL + "rational")
_FACETS = [
    XSD + facet
    for facet in """minInclusive minExclusive maxInclusive maxExclusive length minLength maxLength
    pattern totalDigits fractionDigits""".split()
] + [RDF + "langRange"]
_CARDINALITIES = {
    OWL + word: operators
    for words, operators in (
        (("minCardinality", "minQualifiedCardinality"), ("min",)),
        (("maxCardinality", "maxQualifiedCardinality"), ("max",)),
        (("cardinality", "qualifiedCardinality"), ("min", "max")),
    )
    for word in words
}


class Role(NamedTuple):
    property: str
    inverse: bool = False

    def __invert__(self) -> Role:
        return Role(self.property, not self.inverse)


class Expression(NamedTuple):
    """By operator, `parts` holds:

    - and, or, not, several (at least two of them): the operands;
    - min, max, only: the filler; self: nothing;
    - one: individuals or literals;
    - data: a datatype, then each facet and its value.
    """

    operator: str
    parts: tuple[Concept, ...] = ()
    role: Role = Role("")
    number: int = 0


Concept = str | Expression


class UnreadableError(Exception):
    """An expression is malformed, or uses what only HermiT understands."""


def some(role: Role, filler: Concept = THING) -> Expression:
    return Expression("min", (filler,), role, 1)


def one(*members: str) -> Expression:
    return Expression("one", members)


def spelled(node: Node) -> str:
    return f"<{node}>" if isinstance(node, str) else str(node)


def subexpressions(concept: Concept) -> Iterator[Concept]:
    yield concept
    if isinstance(concept, Expression) and concept.operator not in ("one", "data"):
        for part in concept.parts:
            yield from subexpressions(part)


def is_data_range(concept: Concept) -> bool:
    if isinstance(concept, str) or concept.role.property or not concept.parts:
        return False
    if concept.operator == "one":
        return str(concept.parts[0]).startswith('"')
    return concept.operator == "data" or is_data_range(concept.parts[0])


class ExpressionReader:
    def __init__(self, index: TripleIndex, data_properties: Collection[str]) -> None:
        self._index = index
        self.datatypes = index.of_type(RDFS + "Datatype")
        self.data_properties = {spelled(iri) for iri in data_properties}  # grows with use

    def role(self, node: Node) -> Role:
        if isinstance(node, str) and not node.startswith(OWL):
            return Role(spelled(node))
        if isinstance(node, BlankNode) and isinstance(named := self._only(node, INVERSE), str):
            return ~self.role(named)
        raise UnreadableError

    def concept(self, node: Node, depth: int = 0) -> Concept:
        if isinstance(node, str):
            is_datatype = node.startswith(_DATATYPES) or node in self.datatypes
            return Expression("data", (spelled(node),)) if is_datatype else spelled(node)
        if isinstance(node, Literal) or depth > limits.NESTING:
            raise UnreadableError
        for word in ("intersectionOf", "unionOf", "complementOf", "datatypeComplementOf", "oneOf"):
            if self._index.objects(node, OWL + word):
                return self.constructed(OWL + word, self._only(node, OWL + word), depth)
        if self._index.objects(node, OWL + "onDatatype"):
            facets = [
                term
                for bound in self._index.listed(node, OWL + "withRestrictions")
                for facet in _FACETS
                for value in self._index.objects(bound, facet)
                for term in (spelled(facet), spelled(value))
            ]
            return Expression("data", (spelled(self._only(node, OWL + "onDatatype")), *facets))
        return self._restriction(node, depth + 1)

    def constructed(self, constructor: str, value: Node, depth: int = 0) -> Expression:
        if constructor.lower().endswith("complementof"):
            return Expression("not", (self.concept(value, depth + 1),))
        if not (members := self._index.members(value)):
            raise UnreadableError
        if constructor == OWL + "oneOf":
            return one(*map(spelled, members))
        parts = tuple(self.concept(member, depth + 1) for member in members)
        return Expression("and" if constructor == OWL + "intersectionOf" else "or", parts)

    def _restriction(self, node: Node, depth: int) -> Expression:
        objects, role = self._index.objects, self.role(self._only(node, OWL + "onProperty"))
        found = [some(role, self.concept(v, depth)) for v in objects(node, OWL + "someValuesFrom")]
        found += [some(role, one(spelled(value))) for value in objects(node, OWL + "hasValue")]
        found += [Expression("self", (), role) for _ in objects(node, OWL + "hasSelf")]
        for value in objects(node, OWL + "allValuesFrom"):
            found.append(Expression("only", (self.concept(value, depth),), role))
        for predicate, operators in _CARDINALITIES.items():
            for value in objects(node, predicate):
                if not (isinstance(value, Literal) and value.value.isdecimal()):
                    raise UnreadableError
                on = [*objects(node, OWL + "onClass"), *objects(node, OWL + "onDataRange")]
                filler = self.concept(on[0], depth) if on else THING
                bounds = [Expression(word, (filler,), role, int(value.value)) for word in operators]
                found.append(bounds[0] if len(bounds) == 1 else Expression("and", tuple(bounds)))
        if len(found) != 1:
            raise UnreadableError
        bound = found[0].parts[0] if found[0].operator == "and" else found[0]
        if isinstance(bound, Expression) and any(map(is_data_range, bound.parts)):
            self.data_properties.add(role.property)
        return found[0]

    def _only(self, node: Node, predicate: str) -> Node:
        values = self._index.objects(node, predicate)
        if len(values) != 1:
            raise UnreadableError
        return values[0]
