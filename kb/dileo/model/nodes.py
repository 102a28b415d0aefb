"""Between our terms and pyoxigraph's nodes. In a store, blank nodes are IRIs."""

import functools
from collections.abc import Iterable

import pyoxigraph as ox

from dileo.model import terms
from dileo.model.errors import DileoError
from dileo.model.terms import DEFAULT, Quad, Term, Triple, lines
from dileo.model.vocabulary import BLANKS, DS
from dileo_ontology import Ontology

_STRING = ox.NamedNode(terms.XSD + "string")


def term(node: object, scope: str = "") -> Term:
    """`scope` keeps the blank nodes of different files apart."""
    if isinstance(node, ox.NamedNode):
        return f"<{node.value}>"
    if isinstance(node, ox.Literal):
        return terms.text(node.value, lang=node.language, datatype=node.datatype.value)
    if isinstance(node, ox.BlankNode):
        return f"{BLANKS}b{scope}{node.value}>"
    if isinstance(node, ox.DefaultGraph):
        return DEFAULT
    raise DileoError(f"a study cannot hold a triple as a term: {node}")


def quad(statement: ox.Quad, scope: str = "") -> Quad:
    s, p, o, graph = (term(node, scope) for node in statement)
    return s, p, o, graph


def with_blanks(stored: Term) -> Term:
    return f"_:{stored[len(BLANKS) : -1]}" if stored.startswith(BLANKS) else stored


def ntriples(statements: Iterable[tuple[Term, ...]]) -> str:
    """Stored triples or quads as a parser should see them: blank nodes again, and no graph."""
    return lines(tuple(map(with_blanks, each[:3])) for each in statements)


def as_stored(statements: Iterable[ox.Quad]) -> Iterable[ox.Quad]:
    """The store keeps a literal's value and not its spelling: "01"^^xsd:int comes back as 1."""
    typed = ox.Store()
    for statement in statements:
        node = statement.object
        if isinstance(node, ox.Literal) and node.datatype != _STRING and not node.language:
            typed.add(statement)
        else:
            yield statement
    yield from typed


def stored_spellings(given: Iterable[Term]) -> dict[Term, Term]:
    """For each typed literal among the terms, how the store would spell it."""
    typed = list({term for term in given if term[0] == '"' and term[-1] == ">"})
    lines = terms.lines((f"<n:{n}>", "<n:is>", term) for n, term in enumerate(typed))
    stored = map(quad, as_stored(ox.parse(lines, ox.RdfFormat.N_TRIPLES))) if typed else ()
    return {typed[int(s[3:-1])]: o for s, _, o, _ in stored}


@functools.lru_cache(maxsize=4)
def ontology_triples(ontology: Ontology) -> frozenset[Triple]:
    """The ontology as queries see it, with its facets marked however they were chosen.

    Blank nodes are numbered in order, so that every reading of one file gives the same triples.
    """
    numbers: dict[object, int] = {}

    def numbered(node: object) -> Term:
        if isinstance(node, ox.BlankNode):
            node = ox.BlankNode(str(numbers.setdefault(node, len(numbers))))
        return term(node, "ontology")

    quads = as_stored(ox.Quad(*triple) for triple in ontology.triples)
    facets = enumerate(map(terms.iri, ontology.facets), start=1)
    return frozenset((numbered(s), term(p), numbered(o)) for s, p, o, _ in quads).union(
        (facet, DS.facetPosition, terms.literal(position)) for position, facet in facets
    )
