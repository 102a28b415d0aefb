"""Finding the named classes in triples, and the hierarchy that is stated among them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pyoxigraph import BlankNode, Triple

from dileo_ontology.index import Node, TripleIndex, reachable, triple
from dileo_ontology.terms import OntologyClass
from dileo_ontology.vocabulary import (
    BUILT_IN,
    CLASS,
    DOMAIN,
    EQUIVALENT_CLASS,
    INTERSECTION,
    OWL,
    RANGE,
    RDFS,
    SKOS,
    SUBCLASS,
    TYPE,
    UNION,
)
from dileo_ontology.wording import read_wording


def own_iris(nodes: Iterable[Node]) -> set[str]:
    """The IRIs among the nodes, other than those that RDF and OWL define themselves."""
    return {node for node in nodes if isinstance(node, str) and not node.startswith(BUILT_IN)}


def concepts_as_classes(index: TripleIndex) -> list[Triple]:
    """The statements that make SKOS concepts classes, and a broader concept a superclass."""
    links = [*index.pairs(SKOS + "broader"), *index.pairs(SKOS + "broaderTransitive")]
    for predicate in ("narrower", "narrowerTransitive"):
        links += [(child, parent) for parent, child in index.pairs(SKOS + predicate)]
    named = [(a, b) for a, b in links if isinstance(a, str) and isinstance(b, str)]
    concepts = index.of_type(SKOS + "Concept") | own_iris(
        [
            *(iri for link in named for iri in link),
            *(top for _, top in index.pairs(SKOS + "hasTopConcept")),
            *index.by_subject(SKOS + "topConceptOf"),
        ]
    )
    return [triple(iri, TYPE, CLASS) for iri in sorted(concepts)] + [
        triple(child, SUBCLASS, parent) for child, parent in named
    ]


def operands(index: TripleIndex, expression: Node, operator: str) -> set[Node]:
    """The operands of nested unions, or of nested intersections; anything else is its own."""

    def parts(node: Node) -> list[Node]:
        return index.listed(node, operator) if isinstance(node, BlankNode) else []

    return {node for node in reachable(expression, parts) if not parts(node)}


def _subsumptions(index: TripleIndex) -> Iterator[tuple[Node, Node]]:
    """Subclass and superclass, wherever one axiom says so."""
    inclusions = list(index.pairs(SUBCLASS))
    for left, right in index.pairs(EQUIVALENT_CLASS):
        if not (isinstance(left, str) and isinstance(right, str)):
            inclusions += [(left, right), (right, left)]
    for whole in own_iris(index.by_subject(INTERSECTION)):
        inclusions += [(whole, part) for part in index.listed(whole, INTERSECTION)]
    for operator in (UNION, OWL + "disjointUnionOf"):
        for whole in own_iris(index.by_subject(operator)):
            inclusions += [(part, whole) for part in index.listed(whole, operator)]
    for narrow, broad in inclusions:
        if isinstance(narrow, str) and isinstance(broad, str):
            yield narrow, broad
        else:
            parents = operands(index, broad, INTERSECTION)
            yield from ((a, b) for a in operands(index, narrow, UNION) for b in parents)


def class_iris(index: TripleIndex, object_properties: Iterable[str]) -> set[str]:
    """What is declared a class, or used where only a class can stand."""
    used: list[Node] = [*index.of_type(CLASS, RDFS + "Class")]
    for predicate in (SUBCLASS, EQUIVALENT_CLASS, OWL + "disjointWith"):
        used += [node for pair in index.pairs(predicate) for node in pair]
    for iri in object_properties:
        for expression in (*index.objects(iri, DOMAIN), *index.objects(iri, RANGE)):
            used += operands(index, expression, UNION)
    return own_iris(used) - index.of_type(RDFS + "Datatype")


def read_classes(index: TripleIndex, names: Mapping[str, str]) -> dict[str, OntologyClass]:
    parents: dict[Node, set[str]] = defaultdict(set)
    equivalents: dict[Node, set[str]] = defaultdict(set)
    for child, parent in _subsumptions(index):
        if isinstance(parent, str) and parent in names and parent != child:
            parents[child].add(parent)
    for left, right in index.pairs(EQUIVALENT_CLASS):
        if left != right and left in names and right in names:
            equivalents[left].add(str(right))
            equivalents[right].add(str(left))
    return {
        iri: OntologyClass(
            **read_wording(index, iri, name),
            parents=tuple(sorted(parents.get(iri, ()))),
            equivalents=tuple(sorted(equivalents.get(iri, ()))),
        )
        for iri, name in names.items()
    }
