"""An ontology seen by name, as runs and annotations refer to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from dileo.model.answers import is_bookkeeping
from dileo.model.errors import DileoError
from dileo_ontology import Ontology

INFERRED = " (inferred)"


def capitalised(label: str) -> str:
    """With a capital, unless its own case matters, as in "mRNA"."""
    return label[0].upper() + label[1:] if label.partition(" ")[0].islower() else label


class Names:
    """Labels and facets by name. A name that the ontology has lost still reads as itself."""

    def __init__(self, ontology: Ontology, inferred: Collection[str] = ()) -> None:
        self.ontology = ontology
        self.inferred = set(map(ontology.name, inferred))  # what is mostly the reasoner's
        self._inferred_iris = inferred
        self.classes = ontology.class_named
        self.properties = ontology.property_named
        self.facets = [self.of(iri) for iri in ontology.facets]

    @cached_property
    def research_facets(self) -> list[str]:
        """Without those about the review or the publication, such as who read the paper."""
        facets = self.ontology.facets
        return [self.of(iri) for iri in facets if not is_bookkeeping(self.ontology, iri)]

    @cached_property
    def conditions(self) -> dict[str, set[str]]:
        """The classes that each inferred class is defined by, other than its own parents."""
        if not self.inferred:
            return {}
        from dileo_ontology.reasoning.dependencies import conditions

        found = conditions(self.ontology, self._inferred_iris)
        return {self.of(iri): set(map(self.of, others)) for iri, others in found.items()}

    def follows_from(self, name: str, other: str) -> bool:
        """Whether a class is inferred from the other."""
        return name in self.conditions and not self.conditions[name].isdisjoint(self.lineage(other))

    def tied(self, one: str, other: str) -> bool:
        """Whether a definition may decide how often two classes meet.

        It also keeps a class from the alternatives to its conditions, so whole facets count.
        """
        if not self.conditions:
            return False
        first, second = ({*map(self.facet, self.conditions.get(n, ()))} for n in (one, other))
        return self.facet(other) in first or self.facet(one) in second or bool(first & second)

    def of(self, iri: str) -> str:
        return self.ontology.classes[iri].name

    def label(self, name: str) -> str:
        term = self.classes.get(name)
        return term.label if term else name

    def title(self, name: str) -> str:
        """The label, and where others have it too, what it lies under: "Other (Qualitative)"."""
        return capitalised(self.label(name)) + self._qualifiers.get(name, "")

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        namesakes = defaultdict(list)
        for name, term in self.classes.items():
            namesakes[term.label.casefold()].append(name)
        return {label: names for label, names in namesakes.items() if names[1:]}

    @cached_property
    def _qualifiers(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for names in self._namesakes.values():
            above = {name: self.path(name) for name in names}
            for depth in range(1, max(map(len, above.values())) + 1):
                places = {name: " › ".join(above[name][-depth:]) for name in names}
                uses = Counter(places.values())
                for name, place in places.items():
                    if uses[place] == 1:
                        found.setdefault(name, f" ({place})" if place else "")
            found |= {name: f" ({name})" for name in names if name not in found}
        return found

    def path(self, name: str) -> list[str]:
        """The labels from a class's facet down to its parent, by way of each first parent."""
        way = [name]
        while way[0] not in self.facets:
            parents = (p for p in self.classes[way[0]].parents if p in self.ontology.classes)
            if not (parent := next((p for p in map(self.of, parents) if p not in way), None)):
                break
            way.insert(0, parent)
        return [capitalised(self.label(each)) for each in way[:-1]]

    def short(self, name: str) -> str:
        """The label where the facet goes without saying: "Domain: other" is "other"."""
        label = self.label(name)
        return label.removeprefix(f"{self.label(self.facet(name) or '')}: ") or label

    def heading(self, name: str) -> str:
        """Within its facet, where only a namesake in that facet calls for a qualifier."""
        namesakes = self._namesakes.get(self.label(name).casefold(), ())
        alike = sum(self.facet(other) == self.facet(name) for other in namesakes) > 1
        qualifier = self._qualifiers.get(name, "") if alike else ""
        return capitalised(self.short(name)) + qualifier + INFERRED * (name in self.inferred)

    def with_facet(self, name: str) -> str:
        """For where a label such as "Other" would not say which class it is."""
        facet = self.facet(name) or name
        return self.heading(name) + ("" if facet == name else f" ({self.title(facet)})")

    def verb(self, name: str) -> str:
        """A property's label; `codedWith` reads "coded with"."""
        term = self.properties.get(name)
        if term and term.label != name:
            return term.label
        return re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", name)

    def phrase(self, steps: tuple[str, ...], *, inferred: bool = False) -> str:
        """A class, link or path in words."""
        if inferred:
            return self.phrase(steps) + INFERRED
        if len(steps) == 1:
            return self.title(steps[0])
        return " ".join(
            f"–{self.verb(step)}→" if place % 2 else self.title(step)
            for place, step in enumerate(steps)
        )

    def definition(self, name: str) -> str | None:
        term = self.classes.get(name)
        return term.definition if term else None

    def facet(self, name: str) -> str | None:
        term = self.classes.get(name)
        iri = self.ontology.facet_of(term.iri) if term else None
        return self.of(iri) if iri else None

    def lineage(self, name: str) -> list[str]:
        """The class and all above it."""
        term = self.classes.get(name)
        above = self.ontology.ancestors(term.iri) if term else ()
        return [name, *(self.of(iri) for iri in above if iri in self.ontology.classes)]

    def members(self, facet: str) -> list[str]:
        """The classes of a facet; one with no subclasses stands for itself."""
        return self._members.get(facet, [facet])

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        for name in self.classes:
            if (facet := self.facet(name)) and facet != name:
                members.setdefault(facet, []).append(name)
        return members

    def find(self, text: str) -> str:
        return self.ontology.find_class(text).name

    def find_facet(self, text: str) -> str:
        if (name := self.find(text)) not in self.facets:
            raise DileoError(f"{name} is not a facet; the facets are {', '.join(self.facets)}")
        return name
