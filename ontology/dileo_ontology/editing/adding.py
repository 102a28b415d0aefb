"""Adding statements to a Turtle or RDF/XML file."""

from pyoxigraph import Literal, Triple

from dileo_ontology.editing.layouts import Block, RdfXmlLayout, layout_of
from dileo_ontology.editing.source import Source
from dileo_ontology.index import triple
from dileo_ontology.vocabulary import CLASS, DEFINITION, LABEL, SUBCLASS, TYPE


def class_triples(iri: str, parent: str, label: str | None, definition: str | None) -> list[Triple]:
    words = ((LABEL, label), (DEFINITION, definition))
    described = (triple(iri, predicate, Literal(text)) for predicate, text in words if text)
    return [triple(iri, TYPE, CLASS), triple(iri, SUBCLASS, parent), *described]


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
