"""Triples, arranged for look-up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from dileo_ontology.errors import OntologyError
from dileo_ontology.vocabulary import FIRST, NIL, REST, TYPE

Node = str | BlankNode | Literal  # a string is an IRI
_Vertex = TypeVar("_Vertex", bound=Hashable)


def triple(subject: Node, predicate: str, value: Node) -> Triple:
    assert not isinstance(subject, Literal)
    return Triple(
        NamedNode(subject) if isinstance(subject, str) else subject,
        NamedNode(predicate),
        NamedNode(value) if isinstance(value, str) else value,
    )


def reachable(start: _Vertex, step: Callable[[_Vertex], Iterable[_Vertex]]) -> set[_Vertex]:
    """`start` and all that repeated steps lead to."""
    seen, waiting = {start}, [start]
    while waiting:
        for vertex in step(waiting.pop()):
            if vertex not in seen:
                seen.add(vertex)
                waiting.append(vertex)
    return seen


def as_node(term: object) -> Node:
    if type(term) is NamedNode:
        return term.value
    if isinstance(term, Literal | BlankNode):
        return term
    raise OntologyError(f"OWL has no place for the RDF 1.2 triple term << {term} >>")


def list_triples(members: Sequence[Node]) -> tuple[Node, list[Triple]]:
    """A new RDF list: its head, and its statements."""
    cells: list[Node] = [*(BlankNode() for _ in members), NIL]
    firsts = [triple(cell, FIRST, member) for cell, member in zip(cells, members, strict=False)]
    return cells[0], firsts + [triple(cell, REST, rest) for cell, rest in pairwise(cells)]


class TripleIndex:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self._by_predicate: dict[str, dict[Node, list[Node]]] = defaultdict(dict)
        self.extend(triples)

    def extend(self, triples: Iterable[Triple]) -> None:
        for statement in triples:
            values = self._by_predicate[statement.predicate.value]
            values.setdefault(as_node(statement.subject), []).append(as_node(statement.object))

    def __contains__(self, statement: Triple) -> bool:
        values = self.objects(as_node(statement.subject), statement.predicate.value)
        return as_node(statement.object) in values

    def __iter__(self) -> Iterator[tuple[Node, str, Node]]:
        for predicate in self._by_predicate:
            for subject, value in self.pairs(predicate):
                yield subject, predicate, value

    def predicates(self) -> list[str]:
        return list(self._by_predicate)

    def by_subject(self, predicate: str) -> dict[Node, list[Node]]:
        return self._by_predicate.get(predicate, {})

    def objects(self, subject: Node, predicate: str) -> Sequence[Node]:
        return self.by_subject(predicate).get(subject, ())

    def pairs(self, predicate: str) -> Iterator[tuple[Node, Node]]:
        for subject, values in self.by_subject(predicate).items():
            for value in values:
                yield subject, value

    def of_type(self, *types: str) -> set[str]:
        """The IRIs that are stated to have one of the types."""
        return {node for node, kind in self.pairs(TYPE) if kind in types and isinstance(node, str)}

    def members(self, head: Node) -> list[Node]:
        """The members of an RDF list."""
        members: list[Node] = []
        seen = set()
        while head not in seen and (rest := self.objects(head, REST)):
            seen.add(head)
            members += self.objects(head, FIRST)
            head = rest[0]
        return members

    def listed(self, subject: Node, predicate: str) -> list[Node]:
        """The members of the list that is the value of `predicate`."""
        return [node for head in self.objects(subject, predicate) for node in self.members(head)]

    def is_true(self, subject: Node, predicate: str) -> bool:
        return any(
            isinstance(value, Literal) and value.value.lower() in ("true", "1")
            for value in self.objects(subject, predicate)
        )
