"""Which classes and links may be suggested: those that the ontology cannot refuse."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from dileo.core.validation.rules import Rules
from dileo.core.validation.verdict_cache import VerdictCache
from dileo.model import terms
from dileo.model.vocabulary import OWL, RDFS, TYPE, mint
from dileo_ontology import reasoner

Link = tuple[str, str, str]

_MOST_LINKS_REASONED = 5000


class Allowed:
    """Terms go by name."""

    def __init__(self, rules: Rules, cache: Path) -> None:
        ontology = self.ontology = rules.ontology
        memory = VerdictCache(cache / "impossible.json", ontology.digest)
        impossible = memory.load()
        if impossible is None:
            memory.save(impossible := _impossible(rules))
        self._impossible = set(map(tuple, impossible))
        self.classes = {
            term.name: term
            for iri, term in ontology.classes.items()
            if not term.deprecated and (iri,) not in self._impossible
        }
        self.functional = {term.name for term in ontology.properties.values() if term.functional}
        self._between: dict[tuple[str, str], list[Link]] = {}

    def links(self, classes: Iterable[str]) -> set[Link]:
        """The links that may join two different ones of these classes."""
        if not self.ontology.properties:
            return set()
        pairs = itertools.permutations([name for name in classes if name in self.classes], 2)
        return {link for pair in pairs for link in self._links_between(*pair)}

    def _links_between(self, subject: str, object: str) -> list[Link]:
        if (subject, object) not in self._between:
            start, end = self.classes[subject].iri, self.classes[object].iri
            self._between[subject, object] = [
                (subject, term.name, object)
                for iri, term in self.ontology.properties.items()
                if term.canonical == iri and not term.deprecated and (term.domains or term.ranges)
                if self.ontology.allows(start, iri, end)
                and (start, iri, end) not in self._impossible
            ]
        return self._between[subject, object]


def _impossible(rules: Rules) -> list[tuple[str, ...]]:
    """The classes and links that can have no instance. The reasoner gets each link as a class."""
    if rules.only_affirms:
        return []
    links = itertools.islice(rules.ontology.allowed_links(), _MOST_LINKS_REASONED)
    probes = {terms.value(mint("probe", str(n))): link for n, link in enumerate(links)}
    axioms = []
    for number, (name, link) in enumerate(probes.items()):
        probe, restriction = terms.iri(name), f"_:probe{number}"
        subject, property, object = map(terms.iri, link)
        axioms += [
            (probe, TYPE, OWL.Class),
            (probe, RDFS.subClassOf, subject),
            (probe, RDFS.subClassOf, restriction),
            (restriction, TYPE, OWL.Restriction),
            (restriction, OWL.onProperty, property),
            (restriction, OWL.someValuesFrom, object),
        ]
    verdict = reasoner.reason(rules.logic.ntriples() + terms.lines(axioms))
    return [probes.get(iri, (iri,)) for iri in sorted(verdict.unsatisfiable)]
