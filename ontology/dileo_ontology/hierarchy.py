"""Walking a class hierarchy, in which a class may have several parents and equivalents."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from dileo_ontology.index import reachable
from dileo_ontology.terms import OntologyClass


class ClassHierarchy:
    classes: dict[str, OntologyClass]
    stated_classes: dict[str, OntologyClass]  # without what the reasoner adds
    facets: tuple[str, ...]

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

    @cached_property
    def _families(self) -> dict[str, frozenset[str]]:
        return {}

    @cached_property
    def _ancestors(self) -> dict[str, frozenset[str]]:
        return {}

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

    def stated_ancestors(self, iri: str) -> frozenset[str]:
        """The class itself and those above it, with no help from the reasoner."""

        def above(iri: str) -> tuple[str, ...]:
            term = self.stated_classes.get(iri)
            return term.parents + term.equivalents if term else ()

        return frozenset(reachable(iri, above))

    def fits(self, iri: str, unions: Iterable[frozenset[str]]) -> bool:
        """Whether a class lies within a property's `domains` or `ranges`."""
        return all(iri in union or not union.isdisjoint(self.ancestors(iri)) for union in unions)
