"""Adding statements to a Turtle or RDF/XML file."""

from pyoxigraph import Literal, Triple

from dileo_ontology.editing.layouts import Block, RdfXmlLayout, layout_of
from dileo_ontology.editing.source import Source
from dileo_ontology.index import triple
from dileo_ontology.vocabulary import CLASS, DEFINITION, DOMAIN, LABEL, OWL, RANGE, SUBCLASS, TYPE


def term_triples(
    iri: str, parent: str | None, label: str | None, definition: str | None, datatype: str | None
) -> list[Triple]:
    """A class under `parent`, or with a datatype a field of that class."""
    kind, link = (OWL + "DatatypeProperty", DOMAIN) if datatype else (CLASS, SUBCLASS)
    terms = ((TYPE, kind), (link, parent), (RANGE, datatype))
    words = ((LABEL, label), (DEFINITION, definition))
    described = (triple(iri, predicate, Literal(text)) for predicate, text in words if text)
    return [*(triple(iri, predicate, term) for predicate, term in terms if term), *described]


def added(source: Source, triples: list[Triple]) -> bytes:
    """The file with the statements after its last one."""
    text = source.text
    whole = source.read(text)
    layout = layout_of(source, whole.prefixes)
    ends = [block.end for block in layout.blocks()]
    inside_root = isinstance(layout, RdfXmlLayout)
    end = ends[-1] if inside_root and ends else len(text.rstrip())
    gap = ("\r\n" if "\r\n" in text else "\n") * 2 + "    " * inside_root
    new = layout.written(Block(end, end, []), triples)
    return source.verified(text[:end] + gap + new + text[end:], [*whole.triples, *triples])
