"""The logical part of an ontology, and its modules: the axioms that matter to some terms.

A module is a syntactic locality module (Cuenca Grau and others, 2008): the axioms left out are
true when every class and property outside the module is empty. So assertions in a module's terms
have the same consequences under the module as under the whole ontology.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dileo_ontology.index import TripleIndex
from dileo_ontology.reasoning.axiom_reader import AxiomReader, LogicalAxiom
from dileo_ontology.reasoning.expressions import (
    NOTHING,
    THING,
    Concept,
    Expression,
    is_data_range,
    spelled,
    subexpressions,
)
from dileo_ontology.vocabulary import CLASS, OWL, RDFS, TYPE

# In a signature, all the ontology's individuals. Without it they count as absent, which is sound
# for a consistent ontology: a model of the module and one of the ontology stand side by side.
INDIVIDUALS = "individuals"
_ASSERTIONS = {"type", "link", "sameAs", "differentFrom", "AllDifferent"}


@dataclass(frozen=True)
class Logic:
    axioms: Sequence[LogicalAxiom]
    classes: frozenset[str]
    object_properties: frozenset[str]
    data_properties: frozenset[str]
    datatypes: frozenset[str]
    individuals: frozenset[str]

    @cached_property
    def signature(self) -> frozenset[str]:
        """The terms that the axioms use."""
        return frozenset(term for axiom in self.axioms for term in signature(axiom))

    @cached_property
    def is_local(self) -> bool:
        """Whether assertions that share no individual, with it or each other, are independent."""
        others = (axiom for axiom in self.axioms if axiom.kind not in _ASSERTIONS)
        nominals = (a for a in self.axioms if a.kind == "type" and _has_nominal(a.inclusions[:1]))
        return not any(INDIVIDUALS in signature(axiom) for axiom in others) and not any(nominals)

    @cached_property
    def counts_links(self) -> bool:
        """Whether a cardinality may make two individuals one."""
        return any(
            each.role.property in self.object_properties
            and (each.operator == "max" or each.number > 1)
            for axiom in self.axioms
            for each in _concepts(axiom)
            if isinstance(each, Expression)
        )

    @cached_property
    def defined(self) -> frozenset[str]:
        """The classes for which an axiom gives a sufficient condition, other than a subclass."""
        return frozenset(
            broad
            for axiom in self.axioms
            for narrow, broad in axiom.inclusions
            if isinstance(broad, str) and not isinstance(narrow, str)
            if axiom.kind not in ("domain", "type") and broad != NOTHING
        )

    @cached_property
    def _triggers(self) -> Mapping[str, list[int]]:
        """By each term, the axioms that it may bring into a module; by "", those always in."""
        triggers = defaultdict(list)
        for number, axiom in enumerate(self.axioms):
            for term in ("",) if _matters(axiom, ()) else signature(axiom):
                triggers[term].append(number)
        return triggers

    def module(self, terms: Iterable[str]) -> Logic:
        """The axioms come in the order of their distance from the terms."""
        known = set(terms)
        waiting, taken = [*sorted(known), ""], dict[int, LogicalAxiom]()
        if not known.isdisjoint(self.individuals):
            known.add(INDIVIDUALS)
            waiting.append(INDIVIDUALS)
        for term in waiting:
            for number in self._triggers.get(term, ()):
                if number not in taken and _matters(self.axioms[number], known):
                    taken[number] = self.axioms[number]
                    new = sorted(signature(taken[number]) - known)
                    known.update(new)
                    waiting += new
        return Logic(
            list(taken.values()),
            self.classes & known,
            self.object_properties & known,
            self.data_properties & known,
            self.datatypes & known,
            self.individuals if INDIVIDUALS in known else frozenset(),
        )

    def only(self, axioms: Iterable[LogicalAxiom]) -> Logic:
        return replace(self, axioms=list(axioms))

    def declarations(self) -> str:
        """A reasoner skips what is said of a term unless OWL's words tell its kind."""
        kinds = (
            (self.classes, CLASS),
            (self.object_properties, OWL + "ObjectProperty"),
            (self.data_properties, OWL + "DatatypeProperty"),
            (self.datatypes, RDFS + "Datatype"),
        )
        return "".join(f"{t} <{TYPE}> <{kind}> .\n" for terms, kind in kinds for t in sorted(terms))

    def ntriples(self) -> str:
        return self.declarations() + "".join(axiom.ntriples for axiom in self.axioms)


def read_logic(
    index: TripleIndex, classes: set[str], kinds: Mapping[str, str], individuals: Iterable[str]
) -> Logic:
    reader = AxiomReader(index, classes, kinds)
    axioms = [reader.axiom(*statement) for statement in reader.statements()]
    concepts = [concept for axiom in axioms for concept in _concepts(axiom)]
    roles = {role for axiom in axioms for role in _roles(axiom)} | set(map(spelled, kinds))
    named = {concept for concept in concepts if isinstance(concept, str)} - {THING, NOTHING}
    return Logic(
        axioms,
        frozenset(named.union(map(spelled, classes))),
        frozenset(roles - reader.read.data_properties),
        frozenset(reader.read.data_properties),
        frozenset(map(spelled, reader.read.datatypes)),
        frozenset(map(spelled, individuals)),
    )


def _concepts(axiom: LogicalAxiom) -> Iterator[Concept]:
    return (each for sides in axiom.inclusions for side in sides for each in subexpressions(side))


def _roles(axiom: LogicalAxiom) -> set[str]:
    roles = [concept.role for concept in _concepts(axiom) if isinstance(concept, Expression)]
    roles += [role for steps, whole in axiom.chains for role in (*steps, whole)]
    roles += [role for pair in axiom.exclusions for role in pair]
    return {role.property for role in roles} - {""}


def _is_nominal(concept: Concept) -> bool:
    return not isinstance(concept, str) and concept.operator == "one" and not is_data_range(concept)


def _has_nominal(inclusions: Iterable[tuple[Concept, Concept]]) -> bool:
    return any(_is_nominal(each) for _, broad in inclusions for each in subexpressions(broad))


def signature(axiom: LogicalAxiom) -> set[str]:
    if axiom.is_opaque:  # a key or a rule joins individuals that nothing links, as a nominal does
        return set(axiom.mentions) | (set() if axiom.kind == "datatype" else {INDIVIDUALS})
    terms = _roles(axiom)
    for concept in _concepts(axiom):
        if isinstance(concept, str):
            terms.add(concept)
        elif concept.operator == "data":
            terms.add(str(concept.parts[0]))
        elif _is_nominal(concept):
            terms.add(INDIVIDUALS)
    return terms - {THING, NOTHING}


def _matters(axiom: LogicalAxiom, known: Container[str]) -> bool:
    if axiom.is_opaque:
        return all(term in known for term in axiom.needs)
    return (
        any(not _is_empty(a, known) and not _is_all(b, known) for a, b in axiom.inclusions)
        or any(all(step.property in known for step in steps) for steps, _ in axiom.chains)
        or any(a.property in known and b.property in known for a, b in axiom.exclusions)
    )


def _is_empty(concept: Concept, known: Container[str]) -> bool:
    """Whether it is sure to be empty when all terms but the known ones are."""
    if isinstance(concept, str):
        return concept != THING and (concept == NOTHING or concept not in known)
    parts, unknown = concept.parts, concept.role.property not in known
    match concept.operator:
        case "and":
            return any(_is_empty(part, known) for part in parts)
        case "or":
            return all(_is_empty(part, known) for part in parts)
        case "several":
            return sum(not _is_empty(part, known) for part in parts) < 2
        case "not":
            return _is_all(parts[0], known)
        case "min":
            return concept.number > 0 and (unknown or _is_empty(parts[0], known))
        case "self":
            return unknown
    return _is_nominal(concept) and INDIVIDUALS not in known


def _is_all(concept: Concept, known: Container[str]) -> bool:
    """Whether it is then sure to hold of everything."""
    if isinstance(concept, str):
        return concept == THING
    parts, unknown = concept.parts, concept.role.property not in known
    match concept.operator:
        case "and":
            return all(_is_all(part, known) for part in parts)
        case "or":
            return any(_is_all(part, known) for part in parts)
        case "not":
            return _is_empty(parts[0], known)
        case "max":
            return unknown or _is_empty(parts[0], known)
        case "only":
            return unknown or _is_all(parts[0], known)
    return concept.operator == "min" and concept.number == 0
