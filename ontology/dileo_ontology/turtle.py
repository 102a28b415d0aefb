"""Turtle for people to read, with class expressions and lists written in place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from pyoxigraph import BlankNode, Literal

from dileo_ontology import limits
from dileo_ontology.index import Node, TripleIndex
from dileo_ontology.vocabulary import FIRST, LABEL, NIL, REST, SUBCLASS, TYPE, XSD

_LOCAL_PART = re.compile(r"(?!-|\.)(?:[\w:.-]|%[0-9A-F]{2})*(?<!\.)", re.ASCII)
_BARE = {XSD + "integer": r"-?[0-9]+", XSD + "boolean": "true|false"}
_SHORT_LINE = 70
_FIRST_PREDICATES = {TYPE: 0, SUBCLASS: 1, LABEL: 2}


class TurtleWriter:
    """With `repeat`, a blank node is spelled out at each use: fit to show, but not to parse."""

    def __init__(
        self, index: TripleIndex, prefixes: Mapping[str, str], *, repeat: bool = False
    ) -> None:
        self._repeat = repeat
        self._prefixes = sorted(prefixes.items(), key=lambda entry: -len(entry[1]))
        self._used_prefixes: dict[str, str] = {}
        self._said: dict[Node, dict[str, list[Node]]] = defaultdict(dict)
        self._uses = Counter[Node](node for _, _, node in index if isinstance(node, BlankNode))
        self._written: set[Node] = set()
        self._labels: dict[Node, int] = {}
        for predicate in sorted(index.predicates(), key=lambda p: (_FIRST_PREDICATES.get(p, 3), p)):
            for subject, values in index.by_subject(predicate).items():
                self._said[subject][predicate] = values

    def document(self) -> str:
        body = "\n\n".join(self.statements())
        used = sorted(self._used_prefixes.items())
        return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in used) + f"\n{body}\n"

    def statements(self) -> Iterator[str]:
        for subject in sorted(self._said, key=lambda node: self._uses[node] == 1):
            if subject not in self._written:
                self._written.add(subject)
                start = self._label(subject) if self._uses[subject] else self._atom(subject)
                yield f"{start} " + " ;\n    ".join(self._predicates(subject, 0)) + " ."

    def statement(self, subject: Node, predicate: str | None, value: Node | None) -> str:
        self._written.clear()
        if predicate is None or value is None:
            return self.term(subject)
        return f"{self.term(subject)} {self._predicate(predicate)} {self.term(value)}"

    def term(self, node: Node, depth: int = 0) -> str:
        if not isinstance(node, BlankNode):
            return self._atom(node)
        shared = self._uses[node] > 1 and not self._repeat
        if shared or node in self._written or depth >= limits.NESTING // 2:
            return self._label(node)
        if cells := self._list_cells(node):
            self._written.update(cells)
            members = (self.term(self._said[cell][FIRST][0], depth + 1) for cell in cells)
            return f"( {' '.join(members)} )"
        self._written.add(node)
        return f"[ {' ; '.join(self._predicates(node, depth + 1))} ]"

    def _predicates(self, subject: Node, depth: int) -> Iterator[str]:
        for predicate, values in self._said.get(subject, {}).items():
            written = [self.term(value, depth) for value in values]
            long = depth == 0 and sum(map(len, written)) > _SHORT_LINE
            yield f"{self._predicate(predicate)} " + (",\n        " if long else ", ").join(written)

    def _predicate(self, iri: str) -> str:
        return "a" if iri == TYPE else self._atom(iri)

    def _list_cells(self, node: Node) -> list[Node]:
        """The cells of a list about which nothing else is said; otherwise none."""
        cells: dict[Node, None] = {}
        while node != NIL:
            said = self._said.get(node, {})
            plain = said.keys() == {FIRST, REST} and len(said[FIRST] + said[REST]) == 2
            alone = isinstance(node, BlankNode) and (self._uses[node] == 1 or self._repeat)
            if not (plain and alone) or node in cells or node in self._written:
                return []
            cells[node] = None
            node = said[REST][0]
        return list(cells)

    def _label(self, node: Node) -> str:
        return f"_:b{self._labels.setdefault(node, len(self._labels))}"

    def _atom(self, node: Node) -> str:
        if isinstance(node, BlankNode):
            return "[]"
        if isinstance(node, Literal):
            return self._literal(node)
        for prefix, namespace in self._prefixes:
            if node.startswith(namespace) and _LOCAL_PART.fullmatch(node[len(namespace) :]):
                self._used_prefixes[prefix] = namespace
                return f"{prefix}:{node[len(namespace) :]}"
        return f"<{node}>"

    def _literal(self, literal: Literal) -> str:
        datatype = literal.datatype.value
        if literal.language or datatype == XSD + "string":
            return str(literal)
        if datatype in _BARE and re.fullmatch(_BARE[datatype], literal.value):
            return literal.value
        return f"{Literal(literal.value)}^^{self._atom(datatype)}"
