"""The ontology in reading order: a section for each facet, then the other top classes."""

from typing import NamedTuple

from dileo_ontology import Ontology, OntologyClass, Property


class Entry(NamedTuple):
    term: OntologyClass
    depth: int
    other_parents: list[str]


def sections(ontology: Ontology) -> list[list[Entry]]:
    """Each class once, under the first of its parents. A section begins with its own class."""
    heads = list(dict.fromkeys((*ontology.facets, *ontology.roots)))
    placed = set(heads)
    found = [_section(ontology, head, placed) for head in heads]
    for iri, term in sorted(ontology.classes.items(), key=lambda item: bool(item[1].parents)):
        if iri not in placed and not term.deprecated:
            placed.add(iri)
            found.append(_section(ontology, iri, placed))
    return found


def _section(ontology: Ontology, head: str, placed: set[str]) -> list[Entry]:
    entries, waiting = [], [(head, "", 0)]
    while waiting:
        iri, parent, depth = waiting.pop()
        term = ontology.classes[iri]
        entries.append(Entry(term, depth, [other for other in term.parents if other != parent]))
        below = [
            child
            for child in dict.fromkeys((*ontology.children(iri), *term.equivalents))
            if child not in placed and ontology.facet_of(child) == ontology.facet_of(head)
        ]
        placed.update(below)
        below.sort(key=lambda child: ontology.classes[child].label.casefold(), reverse=True)
        waiting += [(child, iri, depth + 1) for child in below]
    return entries


def narrowest(ontology: Ontology, unions: tuple[frozenset[str], ...]) -> list[list[str]]:
    """A domain or range without the inherited parts that the others imply."""
    return [
        sorted(union)
        for union in unions
        if not any(
            other != union
            and all(ontology.fits(iri, [union]) for iri in other)
            and not all(ontology.fits(iri, [other]) for iri in union)
            for other in unions
        )
    ]


def links(ontology: Ontology) -> list[tuple[Property, list[Property]]]:
    """Each canonical property with its inverses and equivalents; those between facets first."""
    groups: dict[str, list[Property]] = {}
    for link in ontology.properties.values():
        groups.setdefault(link.canonical, []).extend([link] * (link.iri != link.canonical))

    def outside_facets(link: Property) -> bool:
        ends = [iri for union in link.domains + link.ranges for iri in union]
        return not (ends and all(map(ontology.facet_of, ends)))

    canonical = sorted((ontology.properties[iri] for iri in groups), key=outside_facets)
    return [(link, groups[link.iri]) for link in canonical]
