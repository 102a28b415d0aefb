"""Finding the individuals that an ontology names."""

from collections.abc import Collection

from dileo_ontology.classes import own_iris
from dileo_ontology.index import TripleIndex
from dileo_ontology.vocabulary import OWL, TYPE


def individual_iris(
    index: TripleIndex, classes: Collection[str], properties: Collection[str]
) -> frozenset[str]:
    nodes = [
        node
        for node, kind in index.pairs(TYPE)
        if kind in (OWL + "NamedIndividual", OWL + "Thing")
        or kind in classes
        or not isinstance(kind, str)
    ]
    for predicate in (OWL + "sameAs", OWL + "differentFrom", *properties):
        nodes += [node for pair in index.pairs(predicate) for node in pair]
    for predicate in ("hasValue", "sourceIndividual", "targetIndividual"):
        nodes += [value for _, value in index.pairs(OWL + predicate)]
    for predicate in ("oneOf", "distinctMembers", "members"):
        for owner, head in index.pairs(OWL + predicate):
            if predicate != "members" or OWL + "AllDifferent" in index.objects(owner, TYPE):
                nodes += index.members(head)
    return frozenset(own_iris(nodes) - index.of_type(OWL + "Ontology"))
