"""Links between individuals, indexed from both ends. Inverses and equivalents share theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set

from dileo_ontology.index import reachable
from dileo_ontology.reasoning.expressions import Role
from dileo_ontology.reasoning.logic import Logic

Pair = tuple[str, str]


class Links:
    def __init__(self, logic: Logic) -> None:
        same: dict[Role, list[Role]] = defaultdict(list)
        for axiom in logic.axioms:
            for (role,), other in axiom.chains * (
                axiom.kind in ("inverseOf", "equivalentProperty")
            ):
                same[role].append(other)
                same[~role].append(~other)
        self._aliases = {role: min(reachable(role, same.__getitem__)) for role in list(same)}
        self._forwards: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._backwards: dict[str, dict[str, set[str]]] = {}  # made when first needed
        self._counts = Counter[str]()

    def stored(self, role: Role) -> Role:
        alias = self._aliases.get(Role(role.property), Role(role.property))
        return ~alias if role.inverse else alias

    def count(self, link: str) -> int:
        return self._counts[self.stored(Role(link)).property]

    def add(self, role: Role, pairs: Iterable[Pair]) -> None:
        link, inverse = self.stored(role)
        ends = self._forwards[link]
        for s, o in [(o, s) for s, o in pairs] if inverse else pairs:
            ends[s].add(o)
        if (count := sum(map(len, ends.values()))) != self._counts[link]:
            self._counts[link] = count
            self._backwards.pop(link, None)

    def ends(self, role: Role) -> Mapping[str, Set[str]]:
        """Where the role leads from each individual that it leads anywhere from."""
        link, inverse = self.stored(role)
        if not inverse:
            return self._forwards[link]
        if link not in self._backwards:
            starts = self._backwards[link] = defaultdict(set)
            for s, ends in self._forwards[link].items():
                for o in ends:
                    starts[o].add(s)
        return self._backwards[link]

    def pairs(self, role: Role) -> list[Pair]:
        return [(s, o) for s, ends in self.ends(role).items() for o in ends]

    def image(self, role: Role, nodes: Set[str]) -> set[str]:
        """Where the role leads from any of the nodes."""
        if self.stored(role).inverse:
            return {o for o, starts in self.ends(~role).items() if not nodes.isdisjoint(starts)}
        ends = self.ends(role)
        return set[str]().union(*map(ends.__getitem__, ends.keys() & nodes))

    def joined(self, steps: tuple[Role, ...]) -> list[Pair]:
        reached = self.ends(steps[0])
        for step in steps[1:]:
            onward = self.ends(step).get
            reached = {
                s: {end for o in ends for end in onward(o, ())} for s, ends in reached.items()
            }
        return [(s, o) for s, ends in reached.items() for o in ends]
