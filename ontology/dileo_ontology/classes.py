"""Finding the named classes in triples, and the hierarchy that is stated among them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pyoxigraph import BlankNode

from dileo_ontology.index import Node, TripleIndex, reachable
from dileo_ontology.labels import read_labels
from dileo_ontology.terms import Classification, OntologyClass
from dileo_ontology.vocabulary import (
    BUILT_IN,
    CLASS,
    DOMAIN,
    EQUIVALENT_CLASS,
    FACET,
    HAS_ANNOTATION,
    INTERSECTION,
    OWL,
    PAPER,
    RANGE,
    RDFS,
    SUBCLASS,
    UNION,
)


def own_iris(nodes: Iterable[Node]) -> set[str]:
    """The IRIs among the nodes, other than those that RDF and OWL define themselves."""
    return {node for node in nodes if isinstance(node, str) and not node.startswith(BUILT_IN)}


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


def paper_class_iris(index: TripleIndex) -> set[str]:
    """The classes of whole papers. One that is placed in a facet is mined like any other."""
    of_papers = {HAS_ANNOTATION, *(link for link, domain in index.pairs(DOMAIN) if domain == PAPER)}
    on_papers = {node for node, link in index.pairs(OWL + "onProperty") if link in of_papers}
    if not on_papers:
        return set()
    parents: dict[Node, set[Node]] = defaultdict(set)
    for child, parent in _subsumptions(index):
        parents[child] |= own_iris([parent])
    found: set[Node] = {PAPER}
    for iri, definition in index.pairs(EQUIVALENT_CLASS):
        parts = operands(index, definition, INTERSECTION)
        if any(operands(index, part, UNION) & on_papers for part in parts) and not parents[iri]:
            found.add(iri)
    while new := {c for c in parents.keys() - found if parents[c] and parents[c] <= found}:
        found |= new
    return own_iris(found) - {PAPER} - own_iris(index.by_subject(FACET))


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
            **read_labels(index, iri, name),
            parents=tuple(sorted(parents.get(iri, ()))),
            equivalents=tuple(sorted(equivalents.get(iri, ()))),
        )
        for iri, name in names.items()
    }


def with_inferred(
    classes: Mapping[str, OntologyClass], classification: Classification
) -> dict[str, OntologyClass]:
    """Stated parents stay, so that a class is still found where its author put it."""
    same = classification.equivalents
    found = dict(classes)
    for iri in (classification.parents.keys() | same.keys()) & classes.keys():
        term, equivalents = classes[iri], {*same.get(iri, ())} & classes.keys()
        # HermiT names one class for each set of equivalents.
        direct = {p for one in (iri, *equivalents) for p in classification.parents.get(one, ())}
        families = ({parent, *same.get(parent, ())} & classes.keys() for parent in direct)
        new = {min(family) for family in families if family and family.isdisjoint(term.parents)}
        if new or not equivalents.issubset(term.equivalents):
            found[iri] = replace(
                term,
                parents=tuple(sorted(new.union(term.parents))),
                equivalents=tuple(sorted(equivalents.union(term.equivalents))),
            )
    return found
