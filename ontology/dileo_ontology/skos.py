"""A SKOS vocabulary as classes: a concept is a class, and a broader concept its superclass."""

from collections import defaultdict

from pyoxigraph import Triple

from dileo_ontology.classes import own_iris
from dileo_ontology.index import Node, TripleIndex, reachable, triple
from dileo_ontology.syntaxes.parsed import LOCAL
from dileo_ontology.vocabulary import CLASS, FACET, SKOS, SUBCLASS, SUBPROPERTY, TYPE

_ISO_25964 = "http://purl.org/iso25964/skos-thes#"
_UNNAMED_SCHEME = LOCAL + "Concepts"


def concepts_as_classes(index: TripleIndex) -> list[Triple]:
    links = _links(index, "broader") + [(b, a) for a, b in _links(index, "narrower")]
    memberships = [*index.pairs(SKOS + "topConceptOf")]
    memberships += [(top, scheme) for scheme, top in index.pairs(SKOS + "hasTopConcept")]
    ends = own_iris(iri for link in links for iri in link)
    concepts = index.of_type(SKOS + "Concept") | ends | own_iris(top for top, _ in memberships)
    placed = ends | own_iris(node for pair in index.pairs(SUBCLASS) for node in pair)
    placed |= own_iris(index.by_subject(FACET))
    # A list with no hierarchy is the answers to one question, so its scheme is their facet.
    for scheme, members in _schemes(index, concepts, memberships).items():
        if len(members) > 1 and members.isdisjoint(placed):
            links += [(member, scheme) for member in sorted(members)]
            concepts.add(scheme)
    return [triple(iri, TYPE, CLASS) for iri in sorted(concepts)] + [
        triple(child, SUBCLASS, parent) for child, parent in links
    ]


def _links(index: TripleIndex, word: str) -> list[tuple[str, str]]:
    """The links along skos:broader or skos:narrower, or along any kind of it."""
    below: dict[Node, list[Node]] = defaultdict(list)
    for narrow, broad in index.pairs(SUBPROPERTY):
        below[broad].append(narrow)
    below[SKOS + word] += [f"{SKOS}{word}Transitive"]
    below[SKOS + word] += [
        _ISO_25964 + word + end for end in ("Generic", "Instantial", "Partitive")
    ]
    kinds = own_iris(reachable(SKOS + word, below.__getitem__)) - {SKOS + "broadMatch"}
    pairs = (pair for kind in sorted(kinds - {SKOS + "narrowMatch"}) for pair in index.pairs(kind))
    return [(a, b) for a, b in pairs if isinstance(a, str) and isinstance(b, str)]


def _schemes(
    index: TripleIndex, concepts: set[str], memberships: list[tuple[Node, Node]]
) -> dict[str, set[str]]:
    schemes: dict[str, set[str]] = defaultdict(set)
    for concept, scheme in (*memberships, *index.pairs(SKOS + "inScheme")):
        if isinstance(concept, str) and concept in concepts and isinstance(scheme, str):
            schemes[scheme].add(concept)
    declared = index.of_type(SKOS + "ConceptScheme")
    others = concepts.difference(*schemes.values())
    schemes[min(declared) if len(declared) == 1 else _UNNAMED_SCHEME] |= others
    return schemes
