"""One ontology file, in any syntax, as triples."""

import json
import re
from enum import StrEnum
from pathlib import Path

from pyoxigraph import RdfFormat

from dileo_ontology import limits
from dileo_ontology.errors import OntologyError
from dileo_ontology.syntaxes.parsed import DEFAULT_BASE, Parsed
from dileo_ontology.syntaxes.rdf import parse_json_ld, parse_rdf
from dileo_ontology.syntaxes.tokens import check_nesting

SUFFIXES = (".ttl", ".owl", ".rdf", ".xml", ".nt", ".jsonld", ".owx", ".ofn", ".omn", ".obo")


class Syntax(StrEnum):
    TURTLE = "Turtle"  # of which N-Triples is a part
    XML = "XML"  # RDF/XML or OWL/XML
    JSON_LD = "JSON-LD"
    FUNCTIONAL = "functional syntax"
    MANCHESTER = "Manchester syntax"
    OBO = "OBO"


_OPENINGS = {
    Syntax.XML: r"<[?!]|<[\w:.-]+\s+[\w:.-]+\s*=",
    Syntax.JSON_LD: r"\{|\[\s*\{",
    Syntax.FUNCTIONAL: r"(Prefix|Ontology)\s*\(",
    Syntax.MANCHESTER: r"(Prefix|Ontology|Class|ObjectProperty):\s",
    Syntax.OBO: r"!|\[(Term|Typedef|Instance)\]|[a-z][\w-]*: ",
}


def syntax_of(data: bytes) -> Syntax:
    """Editors save every syntax as `.owl`, so the content decides."""
    text = data.decode(json.detect_encoding(data), "replace")
    first = re.search(r"^[ \t]*(?=[^#\s])|(?<=\r)[ \t]*(?=[^#\s])", text, re.MULTILINE)
    for syntax, opening in _OPENINGS.items():
        if first and re.compile(opening).match(text, first.end()):
            return syntax
    return Syntax.TURTLE


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise OntologyError(f"{path}: {'this is not a file' if path.exists() else 'no such file'}")
    if path.stat().st_size > limits.FILE_BYTES:
        raise OntologyError(f"{path}: over the limit of {limits.FILE_BYTES // limits.MB} MB")
    return path.read_bytes()


def decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise OntologyError(f"line {line}: this is not UTF-8; save the file as UTF-8") from error


def parse_file(path: Path, base: str = DEFAULT_BASE) -> Parsed:
    data = read_bytes(path)
    try:
        parsed = parse_bytes(data, base)
    except OntologyError as error:
        raise OntologyError(f"{path}: {error}") from error
    parsed.warnings = [f"{path.name}: {warning}" for warning in parsed.warnings]
    return parsed


def parse_bytes(data: bytes, base: str = DEFAULT_BASE) -> Parsed:
    syntax = syntax_of(data)
    if syntax is Syntax.XML:
        from dileo_ontology.syntaxes.xml import parse_xml

        return parse_xml(data, base)
    text = decode(data)
    if syntax is Syntax.OBO:
        from dileo_ontology.syntaxes.obo import parse_obo

        return parse_obo(text)
    check_nesting(text, manchester=syntax is Syntax.MANCHESTER)
    if syntax is Syntax.TURTLE:
        return parse_rdf(text, RdfFormat.TURTLE, base)
    if syntax is Syntax.JSON_LD:
        return parse_json_ld(text, base)
    from dileo_ontology.syntaxes.owl import parse_functional, parse_manchester

    return parse_functional(text) if syntax is Syntax.FUNCTIONAL else parse_manchester(text)
