"""Hashes of statements that do not depend on their order or on blank nodes' labels."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256

from pyoxigraph import BlankNode

from dileo_ontology.index import Node, TripleIndex

Structures = dict[BlankNode, list[tuple[str, Node]]]


def blank_structures(index: TripleIndex) -> Structures:
    """What is said of each blank node."""
    structures: Structures = defaultdict(list)
    for subject, predicate, value in index:
        if isinstance(subject, BlankNode):
            structures[subject].append((predicate, value))
    return structures


def _hash(lines: list[str]) -> str:
    return sha256("\n".join(sorted(lines)).encode()).hexdigest()


def _spell(node: Node, hashes: dict[BlankNode, str]) -> str:
    return hashes.get(node, "_") if isinstance(node, BlankNode) else str(node)


def _blank_hashes(structures: Structures) -> dict[BlankNode, str]:
    """Each blank node is known by what hangs from it."""
    inner = {
        node: [value for _, value in said if isinstance(value, BlankNode)]
        for node, said in structures.items()
    }
    hashes: dict[BlankNode, str] = {}

    def hashed(node: BlankNode) -> str:
        return _hash([f"{p} {_spell(value, hashes)}" for p, value in structures.get(node, ())])

    order = TopologicalSorter(inner)
    try:
        order.prepare()
    except CycleError:
        pass  # the sorter still yields every node that leads to no cycle
    while ready := order.get_ready():
        hashes.update({node: hashed(node) for node in ready})
        order.done(*ready)
    cyclic = inner.keys() - hashes.keys()
    kinds = -1
    while kinds < (kinds := len({hashes.get(node) for node in cyclic})) or cyclic - hashes.keys():
        hashes.update({node: hashed(node) for node in cyclic})
    return hashes


def digest(index: TripleIndex, facets: tuple[str, ...]) -> str:
    hashes = _blank_hashes(blank_structures(index))
    lines = [f"{_spell(s, hashes)} {p} {_spell(o, hashes)}" for s, p, o in index]
    return _hash([*lines, " ".join(facets)])
