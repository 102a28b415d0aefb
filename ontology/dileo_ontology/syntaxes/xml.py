"""RDF/XML and OWL/XML. Expat first removes what their parsers mishandle or do not limit."""

import contextlib
import re
from html import escape
from typing import IO, cast
from urllib.parse import urldefrag, urljoin
from xml.parsers import expat

from pyoxigraph import RdfFormat, parse

from dileo_ontology import limits
from dileo_ontology.errors import OntologyError
from dileo_ontology.syntaxes.parsed import Parsed
from dileo_ontology.syntaxes.rdf import limited, parse_rdf
from dileo_ontology.vocabulary import PREFIXES


def resolve(reference: str, base: str) -> str:
    if re.match(r"[\w+.-]*:", reference):
        return reference
    # urljoin drops an empty fragment, and leaves a URN's fragments unresolved.
    path, mark, fragment = reference.partition("#")
    return urljoin(urldefrag(base).url, path) + mark + fragment


class _PlainXml:
    """The document as text with no entities or comments, each element on its own old line."""

    def __init__(self, data: bytes, base: str) -> None:
        self.base = base
        self.root = ""
        self.is_owl = False
        self._parts: list[str] = []
        self._open: list[str] = []
        self._line = 1
        self._room = limits.ENTITY_GROWTH * len(data) + limits.MB
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self._write(escape(text, quote=False))
        parser.EntityDeclHandler = self._entity
        parser.SkippedEntityHandler = lambda name, _: self._refuse(f"&{name}; is not defined")
        try:
            # Blank lines before the declaration are not XML, but are what pasting leaves.
            parser.Parse(re.sub(rb"^(\s+)(<\?xml.*?>)", rb"\2\1", data), True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise OntologyError(f"not valid XML: {error}") from error
        self.text = "".join(self._parts)

    def _refuse(self, cause: str) -> None:
        raise OntologyError(f"line {self._parser.CurrentLineNumber}: {cause}")

    def _entity(self, name: str, _parameter: bool, value: str | None, *_address: object) -> None:
        if value is None:
            self._refuse(f"the entity {name} stands for another file, which is not read")

    def _write(self, text: str) -> None:
        self._room -= len(text)
        if self._room < 0:
            self._refuse(f"entities expand the file more than {limits.ENTITY_GROWTH} times")
        self._line += text.count("\n")
        self._parts.append(text)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self.root:
            self._start_document(name, attributes)
        if len(self._open) == limits.NESTING:
            self._refuse(f"elements are nested more than {limits.NESTING} deep")
        # py-horned-owl would resolve against the ontology's IRI, not against xml:base.
        if self.is_owl and "IRI" in attributes:
            attributes["IRI"] = resolve(attributes["IRI"], self.base)
        self._open.append(name)
        gap = "\n" * (self._parser.CurrentLineNumber - self._line)
        written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        self._write(f"<{name}{gap}{written}>")

    def _start_document(self, name: str, attributes: dict[str, str]) -> None:
        self.root = name
        self.is_owl = name.rpartition(":")[2] == "Ontology" and not any(
            key.endswith(":about") for key in attributes
        )
        self.base = attributes.get("xml:base") or attributes.get("ontologyIRI") or self.base

    def _end(self, name: str) -> None:
        self._open.pop()
        if self.is_owl and name.rpartition(":")[2] == "IRI":
            self._parts[-1] = resolve(self._parts[-1].strip(), escape(self.base))
        # To py-horned-owl, an element with an end tag is not the same as an empty one.
        if self._parts[-1].startswith(f"<{name}") and not name.endswith(("Literal", self.root)):
            self._parts[-1] = self._parts[-1][:-1] + "/>"
        else:
            self._write(f"</{name}>")


def parse_xml(data: bytes, base: str) -> Parsed:
    document = _PlainXml(data, base)
    if document.root.lower() == "html":
        raise OntologyError("this is a web page, not an ontology; download the raw file")
    if document.is_owl:
        from dileo_ontology.syntaxes.owl import parse_owl

        return parse_owl(_with_standard_prefixes(document.text), "owx", "OWL/XML")
    try:
        return parse_rdf(document.text, RdfFormat.RDF_XML, base)
    except OntologyError as error:
        raise OntologyError(f"line {_line_of_fault(document.text, base)}: {error}") from error


def _with_standard_prefixes(text: str) -> str:
    standard = "".join(f'<Prefix name="{name}" IRI="{iri}"/>' for name, iri in PREFIXES.items())
    return text.replace(">", f">{standard}", 1)


class _LineByLine:
    def __init__(self, text: str) -> None:
        self._lines = iter(text.encode().splitlines(keepends=True))
        self._rest = b""
        self.number = 0

    def read(self, size: int) -> bytes:
        if not self._rest:
            self._rest = next(self._lines, b"")
            self.number += 1
        piece, self._rest = self._rest[:size], self._rest[size:]
        return piece


def _line_of_fault(text: str, base: str) -> int:
    """pyoxigraph names no place in RDF/XML, so see how far it reads."""
    lines = _LineByLine(text)
    with contextlib.suppress(SyntaxError, OntologyError):
        list(limited(parse(cast(IO[bytes], lines), RdfFormat.RDF_XML, base_iri=base), len(text)))
    return lines.number
