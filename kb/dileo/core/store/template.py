"""The template of a CONSTRUCT, DELETE or INSERT, filled in here from the rows of a SELECT."""

import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyoxigraph as ox

from dileo.core.store import offline, syntax
from dileo.model import nodes
from dileo.model.errors import DileoError
from dileo.model.terms import DEFAULT, Quad, Term


def variables_in(*texts: str) -> list[str]:
    """As in "?name"; one is made up if there is none, since a SELECT needs one."""
    names = {name for text in texts for name in re.findall(r"[?$](\w+)", syntax.masked(text))}
    return [f"?{name}" for name in sorted(names)] or ["?dileo_none"]


class Template(NamedTuple):
    variables: Sequence[str]
    quads: Sequence[Quad]  # with variables and blank nodes among their terms

    @classmethod
    def parse(
        cls, prologue: str, block: str, variables: Sequence[str], graph: Term = DEFAULT
    ) -> "Template":
        """The store reads the braces, by inserting them with a made-up IRI for each variable."""
        marks = {f"<urn:uuid:{uuid.uuid4()}>": variable for variable in variables}
        values = f"VALUES ({' '.join(variables)}) {{ ({' '.join(marks)}) }}"
        store = offline.run_on_empty_store(f"{prologue} INSERT {block} WHERE {{ {values} }}")

        def term(node: object) -> Term:
            found = str(node) if isinstance(node, ox.BlankNode) else nodes.term(node)
            return marks.get(found, found)

        quads = [(term(s), term(p), term(o), term(g) or graph) for s, p, o, g in store]
        return cls(variables, quads)

    def filled(self, rows: Iterable[Sequence[Term]]) -> Iterator[Quad]:
        """A statement with an unbound variable, or that would not be RDF, is left out."""
        blanks = {term for quad in self.quads for term in quad if term.startswith("_:")}
        for number, row in enumerate(rows):
            values: dict[Term, Term] = {blank: f"{blank}x{number}" for blank in blanks}
            values.update(item for item in zip(self.variables, row, strict=True) if item[1])
            for quad in self.quads:
                s, p, o, graph = map(values.get, quad, quad)
                if s[0] in "<_" and p[0] == "<" and o[0] != "?" and graph[:1] in "<":
                    if o.startswith("<<"):
                        raise DileoError(f"a study cannot hold a triple as a term: {o}")
                    yield s, p, o, graph
