"""Statements as wholes, known by hashes that no order or blank-node label changes."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from typing import NamedTuple

from pyoxigraph import BlankNode, Triple

from dileo_ontology.index import Node, TripleIndex, reachable, triple
from dileo_ontology.turtle import TurtleWriter

_ROUNDS_IN_A_CYCLE = 8


class Axiom(NamedTuple):
    """A statement about a named term, or a free-standing blank node such as a disjointness."""

    subject: Node
    predicate: str | None = None
    value: Node | None = None

    def turtle(self, writer: TurtleWriter) -> str:
        return writer.statement(self.subject, self.predicate, self.value)


def _hash(lines: Iterable[str]) -> str:
    return sha256("\n".join(sorted(lines)).encode()).hexdigest()


class Axioms:
    def __init__(self, index: TripleIndex) -> None:
        self._index = index
        self._said: dict[Node, list[tuple[str, Node]]] = defaultdict(list)
        for subject, predicate, value in index:
            if isinstance(subject, BlankNode):
                self._said[subject].append((predicate, value))
        self._hashes: dict[Node, str] = {}
        self._hash_blank_nodes()

    def _inner(self, node: Node) -> list[Node]:
        return [value for _, value in self._said.get(node, ()) if isinstance(value, BlankNode)]

    def _hash_blank_nodes(self) -> None:
        """Each blank node is known by what hangs from it."""
        order = TopologicalSorter({node: self._inner(node) for node in self._said})
        with contextlib.suppress(CycleError):  # it still yields the nodes that lead to no cycle
            order.prepare()
        while ready := order.get_ready():
            self._rehash(ready)
            order.done(*ready)
        cyclic = self._said.keys() - self._hashes.keys()
        for _ in range(_ROUNDS_IN_A_CYCLE):
            self._rehash(cyclic)

    def _rehash(self, nodes: Iterable[Node]) -> None:
        self._hashes |= {
            node: _hash(f"{p} {self._spell(value)}" for p, value in self._said.get(node, ()))
            for node in nodes
        }

    def _spell(self, node: Node | None) -> str:
        return self._hashes.get(node, "_") if isinstance(node, BlankNode) else str(node)

    def __iter__(self) -> Iterator[Axiom]:
        used = {value for _, _, value in self._index if isinstance(value, BlankNode)}
        yield from (Axiom(*statement) for statement in self._index if isinstance(statement[0], str))
        yield from (Axiom(node) for node in self._said if node not in used)

    def key(self, axiom: Axiom) -> str:
        return f"{self._spell(axiom.subject)} {axiom.predicate} {self._spell(axiom.value)}"

    def triples(self, axiom: Axiom) -> list[Triple]:
        """The axiom with the class expressions and lists that belong to it."""
        subject, predicate, value = axiom
        own = [] if predicate is None or value is None else [triple(subject, predicate, value)]
        nodes = reachable(subject if value is None else value, self._inner)
        return own + [triple(node, p, o) for node in nodes for p, o in self._said.get(node, ())]

    def digest(self, *settings: str) -> str:
        lines = [f"{self._spell(s)} {p} {self._spell(o)}" for s, p, o in self._index]
        return _hash([*lines, " ".join(settings)])
