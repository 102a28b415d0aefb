"""Forward chaining over assertions, with a check that it has missed nothing.

The rules add only what is entailed. If the result also satisfies every axiom, it is a model; what
is entailed holds in every model, so nothing is missing. Where it does not, HermiT must decide.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from dileo_ontology.reasoning import data_ranges
from dileo_ontology.reasoning.expressions import (
    NOTHING,
    THING,
    Concept,
    Expression,
    Role,
    is_data_range,
    subexpressions,
)
from dileo_ontology.reasoning.links import Links, Pair
from dileo_ontology.reasoning.logic import Logic

_WITNESS_DEPTH = 4
_WITNESSES_AN_INDIVIDUAL = 5


class Materialisation:
    """A witness stands for an individual that an axiom says exists, and that nobody named."""

    def __init__(
        self,
        logic: Logic,
        types: Mapping[str, Iterable[str]],
        links: Mapping[str, Collection[Pair]],
    ) -> None:
        self._logic = logic
        self._inclusions = [each for axiom in logic.axioms for each in axiom.inclusions]
        self._links = Links(logic)
        stored = self._links.stored
        chains = (chain for axiom in logic.axioms for chain in axiom.chains)
        self._chains = [each for each in chains if [*map(stored, each[0])] != [stored(each[1])]]
        self._types: dict[str, set[str]] = defaultdict(set)
        self._applied: dict[object, list[int]] = {}  # the sizes of each rule's inputs at the time
        self._known_starts: dict[Expression, tuple[int, set[str], set[str]]] = {}
        self._origins: dict[str, str] = {}  # of each witness, the individual that it hangs from
        self._doubtful: set[str] = set()
        self._types[THING] = {
            str(member)
            for sides in self._inclusions
            for side in sides
            for each in subexpressions(side)
            if isinstance(each, Expression) and each.operator == "one" and not is_data_range(each)
            for member in each.parts
        }
        self.add(types, links)
        self._given = {link: self._links.count(link) for link in logic.signature}
        self._room = 1000 + _WITNESSES_AN_INDIVIDUAL * len(self._types[THING])

    def add(
        self, types: Mapping[str, Iterable[str]], links: Mapping[str, Collection[Pair]]
    ) -> None:
        for kind, members in types.items():
            self._types[kind].update(members)
            self._types[THING] |= self._types[kind]
        for link, pairs in links.items():
            self._links.add(Role(link), pairs)
            ends = self._links.ends(
                stored := self._links.stored(Role(link))._replace(inverse=False)
            )
            self._types[THING].update(ends)
            if stored.property not in self._logic.data_properties:
                self._types[THING].update(*ends.values())

    def members(self, kind: str) -> set[str]:
        found = self._types.get(kind, set())
        return found - self._origins.keys() if self._origins else found

    def pairs(self, link: str) -> Collection[Pair]:
        found, unnamed = self._links.pairs(Role(link)), self._origins
        return (
            [(s, o) for s, o in found if not (s in unnamed or o in unnamed)] if unnamed else found
        )

    def has_new(self, link: str) -> bool:
        return self._links.count(link) != self._given.get(link)

    def saturate(self, *, witnesses: bool = True) -> None:
        depth = _WITNESS_DEPTH * witnesses
        while self._round(create=False) or ((depth := depth - 1) >= 0 and self._round(create=True)):
            pass

    def unsettled(self) -> set[str]:
        """The individuals at which, or at whose witnesses, an axiom fails."""
        if any(axiom.is_opaque and axiom.kind != "datatype" for axiom in self._logic.axioms):
            return self.members(THING)
        failing = set(self._types[NOTHING])
        for narrow, broad in self._inclusions:
            if not _is_enforced(narrow, broad, self._logic) and (
                holding := self._extension(narrow, closed=True)
            ):
                failing |= holding - self._extension(broad, closed=True)
        for first, second in (pair for axiom in self._logic.axioms for pair in axiom.exclusions):
            others = self._links.ends(second)
            is_data = first.property in self._logic.data_properties  # spellings of one value
            both = (item for item in self._links.ends(first).items() if item[0] in others)
            failing.update(s for s, ends in both if is_data or not ends.isdisjoint(others[s]))
        return {self._origins.get(node, node) for node in failing | self._doubtful}

    def has_clash(self) -> bool:
        """False proves nothing."""
        return bool(self.clashing())

    def clashing(self) -> set[str]:
        """The individuals that, or whose witnesses, are known to be of disjoint classes."""
        denied = (narrow for narrow, broad in self._inclusions if broad == NOTHING)
        nodes = (node for narrow in denied for node in self._extension(narrow, closed=False))
        return {self._origins.get(node, node) for node in nodes}

    def _round(self, *, create: bool) -> bool:
        """Apply each axiom once. Witnesses wait until nothing else follows, so few are needed."""
        terms = [THING, *self._logic.signature]
        before = self._sizes(terms)
        for steps, whole in self._chains:
            if self._has_news((steps, whole), [step.property for step in steps]):
                self._links.add(whole, self._links.joined(steps))
        for narrow, broad in self._inclusions:
            useful = _is_existential(broad) if create else broad != NOTHING
            if useful and self._has_news((narrow, broad, create), _inputs(narrow, broad)):
                self._assert(broad, self._extension(narrow, closed=False), create)
        return self._sizes(terms) != before

    def _sizes(self, terms: Iterable[str]) -> list[int]:
        return [len(self._types.get(term, ())) + self._links.count(term) for term in terms]

    def _has_news(self, rule: object, inputs: Iterable[str]) -> bool:
        sizes = self._sizes(inputs)
        news, self._applied[rule] = self._applied.get(rule) != sizes, sizes
        return news

    def _extension(self, concept: Concept, *, closed: bool) -> set[str]:
        """Who is known to be one; or if `closed`, who is one when nothing more is true."""
        if isinstance(concept, str):
            return self._types[concept]
        everyone, operator, role = self._types[THING], concept.operator, concept.role
        if operator == "one":
            return set(map(str, concept.parts))
        if operator == "self":
            return {s for s, ends in self._links.ends(role).items() if s in ends}
        if operator == "min" and concept.number <= 1:
            if concept.number and concept.parts[0] == THING:
                return set(self._links.ends(role))
            return self._starts(concept, closed) if concept.number else everyone
        if not closed and operator not in ("and", "or", "several"):
            return set()
        if operator == "only":
            others = self._fillers(role, Expression("not", concept.parts), closed)
            return everyone - self._links.image(~role, others)
        if role.property:
            fillers = self._fillers(role, concept.parts[0], closed)
            counts = {s: len(ends & fillers) for s, ends in self._links.ends(role).items()}
            if role.property in self._logic.data_properties:  # two spellings may be one value
                self._doubtful.update(node for node, count in counts.items() if count > 1)
            least = concept.number + (operator == "max")
            enough = {node for node, count in counts.items() if count >= least}
            return enough if operator == "min" else everyone - enough
        parts = [self._extension(part, closed=closed) for part in concept.parts]
        if operator == "not":
            return everyone - parts[0]
        if operator == "and":
            return set.intersection(*sorted(parts, key=len))
        anywhere, twice = set[str](), set[str]()
        for part in parts:
            twice |= anywhere & part
            anywhere |= part
        return anywhere if operator == "or" else twice

    def _starts(self, some: Expression, closed: bool) -> set[str]:
        """A definition asks for this in both directions and in each round, so it is kept."""
        fillers = self._fillers(some.role, some.parts[0], closed)
        count, known = self._links.count(some.role.property), self._known_starts.get(some)
        if not known or known[:2] != (count, fillers):
            known = count, set(fillers), self._links.image(~some.role, fillers)
            self._known_starts[some] = known
        return known[2]

    def _fillers(self, role: Role, filler: Concept, closed: bool) -> set[str]:
        """The individuals in a class expression, or the role's values in a data range."""
        if role.property not in self._logic.data_properties:
            return self._extension(filler, closed=closed)
        verdicts = {value: data_ranges.contains(filler, value) for value in self._links.ends(~role)}
        undecided = {value for value, verdict in verdicts.items() if verdict is None}
        self._doubtful |= self._links.image(~role, undecided)
        return {value for value, verdict in verdicts.items() if verdict}

    def _assert(self, concept: Concept, nodes: set[str], create: bool) -> None:
        if not nodes:
            return
        if isinstance(concept, str):
            self._types[concept] |= nodes
            return
        role, is_data = concept.role, concept.role.property in self._logic.data_properties
        if concept.operator == "and":
            for part in concept.parts:
                self._assert(part, nodes, create)
        elif concept.operator == "self":
            self._links.add(role, [(node, node) for node in nodes])
        elif concept.operator == "only" and not is_data:
            self._assert(concept.parts[0], self._links.image(role, nodes), create)
        elif concept.operator == "min" and concept.number:
            filler = concept.parts[0]
            if not isinstance(filler, str) and filler.operator == "one" and len(filler.parts) == 1:
                self._links.add(role, [(node, str(filler.parts[0])) for node in nodes])
            elif create and not is_data:
                self._add_witnesses(concept, nodes - self._extension(concept, closed=True))

    def _add_witnesses(self, concept: Expression, lacking: set[str]) -> None:
        if not 0 < len(lacking) * concept.number <= self._room - len(self._origins):
            return
        pairs = []
        for node in [*lacking] * concept.number:
            pairs.append((node, f"?{len(self._origins)}"))
            self._origins[pairs[-1][1]] = self._origins.get(node, node)
        witnesses = {witness for _, witness in pairs}
        self._types[THING] |= witnesses
        self._links.add(concept.role, pairs)
        self._assert(concept.parts[0], witnesses, True)


@lru_cache(maxsize=10_000)
def _inputs(narrow: Concept, broad: Concept) -> list[str]:
    """The classes and properties whose growth may give an inclusion more to add."""
    terms = [e if isinstance(e, str) else e.role.property for e in subexpressions(narrow)]
    terms += [e.role.property for e in subexpressions(broad) if not isinstance(e, str)]
    anyone = any(
        not isinstance(e, str) and (e.operator, e.number) == ("min", 0)
        for e in subexpressions(narrow)
    )
    return [*filter(None, terms), *[THING] * anyone]


def _is_existential(concept: Concept) -> bool:
    return any(isinstance(e, Expression) and e.operator == "min" for e in subexpressions(concept))


def _is_enforced(narrow: Concept, broad: Concept, logic: Logic) -> bool:
    """Whether the rules are sure to have made an inclusion true, so that it needs no check."""
    if isinstance(broad, Expression) and broad.operator == "only":
        is_data = broad.role.property in logic.data_properties
        return not is_data and _is_enforced(narrow, broad.parts[0], logic)
    steps = (each for each in subexpressions(narrow) if isinstance(each, Expression))
    positive = all(
        e.operator in ("and", "or") or (e.operator, e.number) == ("min", 1) for e in steps
    )
    return positive and isinstance(broad, str) and broad != NOTHING
