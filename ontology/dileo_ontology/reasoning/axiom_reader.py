"""An ontology's logical axioms, each as inclusions between expressions or between roles."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from pyoxigraph import BlankNode

from dileo_ontology.index import Node, TripleIndex, reachable
from dileo_ontology.reasoning.expressions import (
    NOTHING,
    THING,
    Concept,
    Expression,
    ExpressionReader,
    Role,
    UnreadableError,
    one,
    some,
    spelled,
)
from dileo_ontology.vocabulary import (
    BUILT_IN,
    DOMAIN,
    EQUIVALENT_CLASS,
    EQUIVALENT_PROPERTY,
    INVERSE,
    OWL,
    RANGE,
    SUBCLASS,
    SUBPROPERTY,
    TYPE,
)

SWRL = "http://www.w3.org/2003/11/swrl#"
_CONSTRUCTORS = {OWL + word for word in ("intersectionOf", "unionOf", "complementOf", "oneOf")}
_OF_PROPERTIES = {
    *(SUBPROPERTY, EQUIVALENT_PROPERTY, INVERSE, DOMAIN, RANGE),
    *(OWL + "propertyChainAxiom", OWL + "propertyDisjointWith"),
}
_OF_ANY_TERM = {
    *(SUBCLASS, EQUIVALENT_CLASS, OWL + "disjointWith", OWL + "disjointUnionOf"),
    *(OWL + "hasKey", OWL + "sameAs", OWL + "differentFrom"),
}
_CHARACTERISTICS = {
    f"{OWL}{word}Property"
    for word in """Functional InverseFunctional Transitive Symmetric Asymmetric Reflexive
    Irreflexive""".split()
}
_FREE_STANDING = {
    *(OWL + "AllDisjointClasses", OWL + "AllDisjointProperties", OWL + "AllDifferent"),
    *(OWL + "NegativePropertyAssertion", SWRL + "Imp"),
}


class LogicalAxiom(NamedTuple):
    """One that has none of the three forms is opaque: only HermiT knows what it means."""

    kind: str  # the local name of its predicate or type, such as subClassOf
    inclusions: tuple[tuple[Concept, Concept], ...] = ()
    chains: tuple[tuple[tuple[Role, ...], Role], ...] = ()  # a subproperty is a chain of one
    exclusions: tuple[tuple[Role, Role], ...] = ()  # roles that no pair has both of
    needs: frozenset[str] = frozenset()  # an opaque one says nothing while one of these is empty
    mentions: frozenset[str] = frozenset()  # every IRI in an opaque one
    ntriples: str = ""

    @property
    def is_opaque(self) -> bool:
        return not (self.inclusions or self.chains or self.exclusions)


class AxiomReader:
    def __init__(self, index: TripleIndex, classes: set[str], kinds: Mapping[str, str]) -> None:
        """`kinds` says of each property whether it is an object or a data property."""
        self._index, self._classes, self._kinds = index, classes, kinds
        self.read = ExpressionReader(index, [iri for iri in kinds if kinds[iri] == "data"])
        self._notes = index.of_type(OWL + "AnnotationProperty") - kinds.keys()
        self._parts: dict[Node, list[tuple[str, Node]]] = defaultdict(list)
        for predicate in index.predicates():
            if predicate.startswith((*BUILT_IN, SWRL)) and predicate not in _OF_ANY_TERM:
                for subject, value in index.pairs(predicate):
                    if isinstance(subject, BlankNode) or SWRL in f"{predicate}{value}":
                        self._parts[subject].append((predicate, value))

    def statements(self) -> Iterator[tuple[Node, str, Node]]:
        """The main statement of each axiom. What an ontology says of itself is metadata."""
        headers = self._index.of_type(OWL + "Ontology")
        for p in self._index.predicates():
            if p.startswith(BUILT_IN) or p in self._kinds:
                pairs = self._index.pairs(p)
                yield from ((s, p, o) for s, o in pairs if s not in headers and self._is(s, p, o))

    def _is(self, s: Node, p: str, o: Node) -> bool:
        if p == TYPE:
            known = o in _CHARACTERISTICS or o in _FREE_STANDING or o in self._classes
            return known or o == OWL + "Nothing" or isinstance(o, BlankNode)
        if p in _OF_PROPERTIES:
            trivial = o in (OWL + "topObjectProperty", OWL + "topDataProperty") and p == SUBPROPERTY
            if trivial or s in self._notes or o in self._notes:
                return False
            if isinstance(s, BlankNode):
                return p != INVERSE
            return s in self._kinds or o in self._kinds or p == OWL + "propertyChainAxiom"
        return p in _OF_ANY_TERM or p in self._kinds or (p in _CONSTRUCTORS and isinstance(s, str))

    def axiom(self, s: Node, p: str, o: Node) -> LogicalAxiom:
        def inner(node: Node) -> list[Node]:
            return [value for _, value in self._parts.get(node, ()) if value in self._parts]

        nodes = set().union(*(reachable(end, inner) for end in (s, o) if end in self._parts))
        triples = [(s, p, o), *((n, *said) for n in nodes for said in self._parts[n])]
        text = "".join(f"{spelled(a)} <{b}> {spelled(c)} .\n" for a, b, c in triples)
        built_in = o if p == TYPE and (o in _CHARACTERISTICS or o in _FREE_STANDING) else p
        kind = "link" if p in self._kinds else str(built_in).rpartition("#")[2]
        try:
            axiom = self._meaning(kind, s, p, o)
        except UnreadableError:
            axiom = LogicalAxiom(kind)
        named = (n for each in triples for n in each if isinstance(n, str) and axiom.is_opaque)
        mentions = frozenset(spelled(iri) for iri in named if not iri.startswith((*BUILT_IN, SWRL)))
        return axiom._replace(ntriples=text, mentions=mentions)

    def _meaning(self, kind: str, s: Node, p: str, o: Node) -> LogicalAxiom:
        if s in self.read.datatypes:
            return LogicalAxiom("datatype", needs=frozenset({spelled(s)}))
        if kind == "hasKey":
            keys = [s] * isinstance(s, str) + self._index.members(o)
            return LogicalAxiom(kind, needs=self._named(keys))
        if kind == "Imp":
            atoms = self._index.listed(s, SWRL + "body")
            words = (SWRL + "classPredicate", SWRL + "propertyPredicate")
            body = [n for atom in atoms for word in words for n in self._index.objects(atom, word)]
            return LogicalAxiom(kind, needs=self._named(body if self._joins(atoms) else []))
        if p in _OF_PROPERTIES or o in _CHARACTERISTICS or kind == "AllDisjointProperties":
            return self._of_roles(kind, s, o)
        return LogicalAxiom(kind, tuple(self._inclusions(kind, s, p, o)))

    def _joins(self, atoms: list[Node]) -> bool:
        """Whether links join a rule's arguments; if not, it may draw on unrelated individuals."""
        objects, neighbours = self._index.objects, defaultdict[Node, list[Node]](list)
        for atom in atoms:
            ends = [*objects(atom, SWRL + "argument1"), *objects(atom, SWRL + "argument2")]
            for end in ends:
                neighbours[end] += ends if objects(atom, SWRL + "propertyPredicate") else ()
        return all(reachable(end, neighbours.__getitem__) == {*neighbours} for end in [*neighbours])

    def _named(self, nodes: list[Node]) -> frozenset[str]:
        return frozenset(spelled(n) for n in nodes if isinstance(n, str)) - {THING}

    def _inclusions(self, kind: str, s: Node, p: str, o: Node) -> list[tuple[Concept, Concept]]:
        concept, listed, objects = self.read.concept, self._index.listed, self._index.objects
        subject, value = one(spelled(s)), one(spelled(o))
        members = listed(s, OWL + "members") + listed(s, OWL + "distinctMembers")
        match kind:
            case "subClassOf":
                return [(concept(s), concept(o))]
            case "disjointWith":
                return [(Expression("and", (concept(s), concept(o))), NOTHING)]
            case "AllDisjointClasses":
                return [(Expression("several", tuple(map(concept, members))), NOTHING)]
            case "disjointUnionOf":
                union = self.read.constructed(OWL + "unionOf", o)
                overlap = Expression("several", union.parts)
                return [(concept(s), union), (union, concept(s)), (overlap, NOTHING)]
            case "type":
                return [(subject, concept(o))]
            case "link":
                return [(subject, some(Role(spelled(p)), value))]
            case "sameAs":
                return [(subject, value)]
            case "differentFrom" | "AllDifferent":
                each = tuple(one(spelled(member)) for member in members) or (subject, value)
                return [(Expression("several", each), NOTHING)]
            case "NegativePropertyAssertion":
                words = ("sourceIndividual", "assertionProperty", "targetIndividual", "targetValue")
                said = [node for word in words for node in objects(s, OWL + word)]
                if len(said) != 3:
                    raise UnreadableError
                link = some(self.read.role(said[1]), one(spelled(said[2])))
                return [(Expression("and", (one(spelled(said[0])), link)), NOTHING)]
        same = concept(o) if p == EQUIVALENT_CLASS else self.read.constructed(p, o)
        return [(concept(s), same), (same, concept(s))]

    def _of_roles(self, kind: str, s: Node, o: Node) -> LogicalAxiom:
        if kind == "AllDisjointProperties":
            roles = map(self.read.role, self._index.listed(s, OWL + "members"))
            return LogicalAxiom(kind, exclusions=tuple(combinations(roles, 2)))
        role = self.read.role(s)
        match kind.removesuffix("Property"):
            case "domain":
                return LogicalAxiom(kind, ((some(role), self.read.concept(o)),))
            case "range":
                only = Expression("only", (self.read.concept(o),), role)
                return LogicalAxiom(kind, ((THING, only),))
            case "Functional" | "InverseFunctional":
                single = role if kind.startswith("F") else ~role
                return LogicalAxiom(kind, ((THING, Expression("max", (THING,), single, 1)),))
            case "Reflexive":
                return LogicalAxiom(kind, ((THING, Expression("self", (), role)),))
            case "Irreflexive":
                return LogicalAxiom(kind, ((Expression("self", (), role), NOTHING),))
            case "Transitive":
                return LogicalAxiom(kind, chains=(((role, role), role),))
            case "Symmetric":
                return LogicalAxiom(kind, chains=(((role,), ~role),))
            case "Asymmetric":
                return LogicalAxiom(kind, exclusions=((role, ~role),))
            case "propertyDisjointWith":
                return LogicalAxiom(kind, exclusions=((role, self.read.role(o)),))
            case "propertyChainAxiom":
                steps = tuple(map(self.read.role, self._index.members(o)))
                return LogicalAxiom(kind, chains=((steps, role),) * bool(steps))
        other = ~self.read.role(o) if kind == "inverseOf" else self.read.role(o)
        if self.read.data_properties & {role.property, other.property}:
            self.read.data_properties |= {role.property, other.property}
        both = (((role,), other), ((other,), role))
        return LogicalAxiom(kind, chains=both[:1] if kind == "subPropertyOf" else both)
