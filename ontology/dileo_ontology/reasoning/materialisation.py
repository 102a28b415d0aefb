"""Forward chaining over assertions, with a check that it has missed nothing.

The rules add only what is entailed. If the result also satisfies every axiom, it is a model; what
is entailed holds in every model, so nothing is missing. Where it does not, HermiT must decide.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from dileo_ontology.index import reachable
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
from dileo_ontology.reasoning.logic import Logic

Pair = tuple[str, str]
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
        self._aliases = _aliases(logic)
        chains = (chain for axiom in logic.axioms for chain in axiom.chains)
        self._chains = [
            (steps, whole)
            for steps, whole in chains
            if list(map(self._stored, steps)) != [self._stored(whole)]
        ]
        self._types: dict[str, set[str]] = defaultdict(set)
        self._links: dict[str, set[Pair]] = defaultdict(set)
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
        self._room = 1000 + _WITNESSES_AN_INDIVIDUAL * len(self._types[THING])

    def add(
        self, types: Mapping[str, Iterable[str]], links: Mapping[str, Collection[Pair]]
    ) -> None:
        for kind, members in types.items():
            self._types[kind].update(members)
            self._types[THING] |= self._types[kind]
        for link, pairs in links.items():
            self._link(Role(link), pairs)
            self._types[THING].update([s for s, _ in pairs])
            if link not in self._logic.data_properties:
                self._types[THING].update([o for _, o in pairs])

    def members(self, kind: str) -> set[str]:
        found = self._types.get(kind, set())
        return found - self._origins.keys() if self._origins else found

    def pairs(self, link: str) -> Collection[Pair]:
        found, unnamed = self._pairs(Role(link)), self._origins
        return (
            [(s, o) for s, o in found if not (s in unnamed or o in unnamed)] if unnamed else found
        )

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
            if holding := self._extension(narrow, closed=True):
                failing |= holding - self._extension(broad, closed=True)
        for first, second in (pair for axiom in self._logic.axioms for pair in axiom.exclusions):
            shared = set(self._pairs(first)).intersection(self._pairs(second))
            failing.update(s for s, _ in shared)
            if first.property in self._logic.data_properties:  # two spellings may be one value
                failing.update(s for s, _ in self._pairs(first))
        return {self._origins.get(node, node) for node in failing | self._doubtful}

    def has_clash(self) -> bool:
        """Whether something is known to be of disjoint classes. False proves nothing."""
        denied = (narrow for narrow, broad in self._inclusions if broad == NOTHING)
        return any(self._extension(narrow, closed=False) for narrow in denied)

    def _round(self, *, create: bool) -> bool:
        """Apply each axiom once. Witnesses wait until nothing else follows, so few are needed."""
        before = self._size()
        for steps, whole in self._chains:
            self._link(whole, self._joined(steps))
        for narrow, broad in self._inclusions:
            useful = broad != NOTHING and not (create and isinstance(broad, str))
            if useful and (nodes := self._extension(narrow, closed=False)):
                self._assert(broad, nodes, create)
        return self._size() != before

    def _size(self) -> int:
        return sum(map(len, self._types.values())) + sum(map(len, self._links.values()))

    def _stored(self, role: Role) -> Role:
        alias = self._aliases.get(role.property, Role(role.property))
        return ~alias if role.inverse else alias

    def _pairs(self, role: Role) -> Collection[Pair]:
        link, inverse = self._stored(role)
        return [(o, s) for s, o in self._links[link]] if inverse else self._links[link]

    def _link(self, role: Role, pairs: Iterable[Pair]) -> None:
        link, inverse = self._stored(role)
        self._links[link].update([(o, s) for s, o in pairs] if inverse else pairs)

    def _joined(self, steps: tuple[Role, ...]) -> set[Pair]:
        pairs = set(self._pairs(steps[0]))
        for step in steps[1:]:
            onward = defaultdict(list)
            for s, o in self._pairs(step):
                onward[s].append(o)
            pairs = {(s, end) for s, o in pairs for end in onward.get(o, ())}
        return pairs

    def _extension(self, concept: Concept, *, closed: bool) -> set[str]:
        """Who is known to be one; or if `closed`, who is one when nothing more is true."""
        if isinstance(concept, str):
            return self._types[concept]
        everyone, operator, role = self._types[THING], concept.operator, concept.role
        if operator == "one":
            return set(map(str, concept.parts))
        if operator == "self":
            return {s for s, o in self._pairs(role) if s == o}
        if operator == "min" and concept.number <= 1:
            starts = self._starts(role, concept.parts[0], closed)
            return set(starts) if concept.number else everyone
        if not closed and operator not in ("and", "or", "several"):
            return set()
        if operator == "only":
            others = Expression("not", concept.parts)
            return everyone.difference(self._starts(role, others, closed))
        if role.property:
            counts = Counter(self._starts(role, concept.parts[0], closed))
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

    def _starts(self, role: Role, filler: Concept, closed: bool) -> list[str]:
        """The start of each link along the role that ends in the filler."""
        pairs = self._pairs(role)
        if filler == THING or not pairs:
            return [s for s, _ in pairs]
        if role.property not in self._logic.data_properties:
            ends = self._extension(filler, closed=closed)
            return [s for s, o in pairs if o in ends] if ends else []
        verdicts = {value: data_ranges.contains(filler, value) for value in {o for _, o in pairs}}
        self._doubtful.update(s for s, o in pairs if verdicts[o] is None)
        return [s for s, o in pairs if verdicts[o]]

    def _assert(self, concept: Concept, nodes: set[str], create: bool) -> None:
        if isinstance(concept, str):
            self._types[concept] |= nodes
            return
        role, is_data = concept.role, concept.role.property in self._logic.data_properties
        if concept.operator == "and":
            for part in concept.parts:
                self._assert(part, nodes, create)
        elif concept.operator == "self":
            self._link(role, [(node, node) for node in nodes])
        elif concept.operator == "only" and not is_data:
            ends = {o for s, o in self._pairs(role) if s in nodes}
            self._assert(concept.parts[0], ends, create)
        elif concept.operator == "min" and concept.number:
            filler = concept.parts[0]
            if not isinstance(filler, str) and filler.operator == "one" and len(filler.parts) == 1:
                self._link(role, [(node, str(filler.parts[0])) for node in nodes])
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
        self._link(concept.role, pairs)
        self._assert(concept.parts[0], witnesses, True)


def _aliases(logic: Logic) -> dict[str, Role]:
    """Inverse and equivalent properties share their links."""
    same: dict[Role, list[Role]] = defaultdict(list)
    for axiom in logic.axioms:
        for (role,), other in axiom.chains * (axiom.kind in ("inverseOf", "equivalentProperty")):
            same[role].append(other)
            same[~role].append(~other)
    forwards = (role for role in same if not role.inverse)
    return {role.property: min(reachable(role, same.__getitem__)) for role in forwards}
