"""Functional, Manchester and OWL/XML syntax, read by py-horned-owl, whose RDF needs repairs."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Literal

import pyhornedowl
import pyhornedowl.model as model
from pyhornedowl import PyIndexedOntology
from pyoxigraph import BlankNode, RdfFormat, Triple

from dileo_ontology.errors import OntologyError
from dileo_ontology.index import TripleIndex, as_node, triple
from dileo_ontology.syntaxes.parsed import DEFAULT_BASE, Parsed
from dileo_ontology.syntaxes.rdf import check_growth, parse_rdf
from dileo_ontology.vocabulary import (
    BUILT_IN,
    OWL,
    PREFIXES,
    RDFS,
    TYPE,
)

_Format = Literal["ofn", "omn", "owx", "obo"]
_ALL_DISJOINT = "urn:dileo:all-disjoint"  # never leaves this module
_ON = OWL + "onProperty"
_FILLERS = (OWL + "onClass", OWL + "onDataRange")
_PREFIX = re.compile(r"\bPrefix[\s(:]++[^\s<>]*+[\s=]*+<[^\s>]*+|<Prefix\s[^>]*+|\bidspace:.*+")
_DECLARATIONS = {"DataProperty": OWL + "DatatypeProperty", "Datatype": RDFS + "Datatype"}


def parse_functional(text: str) -> Parsed:
    standard = "".join(f"Prefix({name}:=<{iri}>)" for name, iri in PREFIXES.items())
    return parse_owl(standard + text, "ofn", "functional syntax")


def parse_manchester(text: str) -> Parsed:
    standard = "".join(f"Prefix: {name}: <{iri}> " for name, iri in PREFIXES.items())
    return parse_owl(standard + text, "omn", "Manchester syntax")


def parse_owl(text: str, syntax: _Format, name: str) -> Parsed:
    # This parser cannot be stopped midway, so the longest prefix stands for each.
    check_growth(max(map(len, _PREFIX.findall(text)), default=0) * text.count(":"), len(text))
    try:
        ontology = pyhornedowl.open_ontology_from_string(text, syntax)
        prefixes = dict(iter(ontology.prefix_mapping))
        for prefix in prefixes:
            ontology.prefix_mapping.remove_prefix(prefix)  # so that it writes whole IRIs
        if "DisjointClasses" in text:
            _protect_disjointness(ontology)
        triples = parse_rdf(ontology.save_to_string("rdf"), RdfFormat.RDF_XML, DEFAULT_BASE).triples
        if syntax != "obo":  # which has none of the constructs that need it
            triples = [*_repaired(triples + _missing_declarations(ontology, triples))]
    except BaseException as error:
        # A panic in Rust arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise OntologyError(_explain(str(error), text, name)) from error
    return Parsed(triples, prefixes)


def _explain(message: str, text: str, name: str) -> str:
    cause = match[1] if (match := re.search(r'ValidityError\("(.*)",', message)) else None
    if position := re.search(r"(?:BytePosition|ByteSpan)\((\d+)", message):
        data, start = text.encode(), int(position[1])
        line = data.count(b"\n", 0, start) + 1
        found = data[start : start + 40].decode(errors="ignore").partition("\n")[0].strip()
        where = f"at {found!r}" if found else "at the end of the line"
        return f"line {line}: not valid {name} {where}" + (f": {cause}" if cause else "")
    return f"not valid {name}: {cause or message.removeprefix('Failed to open ontology: ')[:200]}"


def _protect_disjointness(ontology: PyIndexedOntology) -> None:
    """DisjointClasses(A B C) would lose the pair B, C; a disjoint union keeps its whole list."""
    for axiom in ontology.get_axioms():
        component = axiom.component
        if isinstance(component, model.DisjointClasses) and len(component.first) > 2:
            if not axiom.ann:  # the pairs that it does write carry the annotations
                ontology.remove_axiom(component)
            stand_in = model.Class(model.IRI.parse(_ALL_DISJOINT))
            ontology.add_axiom(model.DisjointUnion(stand_in, component.first))


def _missing_declarations(ontology: PyIndexedOntology, triples: list[Triple]) -> list[Triple]:
    """These syntaxes tell a term's kind by its place in an axiom; RDF needs it said."""
    typed = {str(t.subject)[1:-1] for t in triples if t.predicate.value == TYPE}
    used = re.findall(
        r'<(Class|Datatype|\w+Property) IRI="([^"]*)"', ontology.save_to_string("owx")
    )
    base = str(ontology.get_iri())
    return [
        triple(iri, TYPE, _DECLARATIONS.get(kind, OWL + kind))
        for kind, written in dict.fromkeys(used)
        if (iri := base * written.startswith("#") + unescape(written)) not in typed
        and not iri.startswith((*BUILT_IN, _ALL_DISJOINT))
    ]


def _repaired(triples: list[Triple]) -> Iterator[Triple]:
    index = TripleIndex(t for t in triples if t.predicate.value in (TYPE, _ON, *_FILLERS))
    data_properties = index.of_type(OWL + "DatatypeProperty")
    unqualified = {
        node
        for predicate in _FILLERS
        for node, filler in index.pairs(predicate)
        if filler in (OWL + "Thing", RDFS + "Literal")
    }
    for statement in triples:
        subject, predicate = as_node(statement.subject), statement.predicate.value
        if subject == _ALL_DISJOINT:
            axiom = BlankNode()
            yield triple(axiom, TYPE, OWL + "AllDisjointClasses")
            yield triple(axiom, OWL + "members", as_node(statement.object))
        elif subject in unqualified:
            if predicate not in _FILLERS:
                plain = predicate.replace("Qualified", "").replace("qualifiedC", "c")
                yield triple(subject, plain, as_node(statement.object))
        # In Manchester syntax, a cardinality is always taken to be on an object property.
        elif predicate in _FILLERS and data_properties.intersection(index.objects(subject, _ON)):
            yield triple(subject, OWL + "onDataRange", as_node(statement.object))
        else:
            yield statement
