"""Statements from RDF files."""

import hashlib
import mmap
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import pyoxigraph as ox

from dileo.model import limits, nodes
from dileo.model.errors import DileoError, LimitError
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import BLANKS
from dileo_ontology import OntologyError
from dileo_ontology.limits import NESTING
from dileo_ontology.syntaxes import parse_file
from dileo_ontology.syntaxes.rdf import limited
from dileo_ontology.syntaxes.tokens import check_nesting

# These may be far larger than an ontology, so they are streamed.
_STREAMED = {".nq": ox.RdfFormat.N_QUADS, ".nt": ox.RdfFormat.N_TRIPLES, ".trig": ox.RdfFormat.TRIG}
SUFFIXES = (
    *_STREAMED,
    ".ttl",
    ".n3",
    ".shacl",
    ".rdf",
    ".owl",
    ".xml",
    ".jsonld",
    ".owx",
    ".ofn",
    ".omn",
)


def read_quads(path: Path, *, as_written: bool = False) -> list[Quad]:
    limits.check_file(path)
    with path.open("rb") as file:
        scope = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        try:
            if syntax := _STREAMED.get(path.suffix.lower()):
                _check_nesting(path, file, syntax)
                file.seek(0)
                file.seek(3 if file.read(3) == b"\xef\xbb\xbf" else 0)
                quads: Iterable[ox.Quad] = ox.parse(file, syntax)
                if syntax == ox.RdfFormat.TRIG:  # the others abbreviate nothing
                    quads = _limited(path, quads)
                return to_quads(quads, scope, as_written)
            return to_quads(
                (ox.Quad(*triple) for triple in parse_file(path).triples), scope, as_written
            )
        except SyntaxError as error:
            raise DileoError(f"{path}: {error.msg}") from error
        except OntologyError as error:
            other = ". If it is a bibliography, export it as RIS or BibTeX"
            raise DileoError(f"{error}{other if path.suffix.lower() == '.xml' else ''}") from error


def _limited(path: Path, quads: Iterable[ox.Quad]) -> Iterator[ox.Quad]:
    try:
        yield from limited(quads, path.stat().st_size)
    except OntologyError as error:
        raise LimitError(f"{path}: {error}") from error


def _check_nesting(path: Path, file: BinaryIO, syntax: ox.RdfFormat) -> None:
    """N-Triples and N-Quads can nest nothing but triples, so few such files need the slow look."""
    if not path.stat().st_size:
        return
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if syntax == ox.RdfFormat.TRIG or any(islice(re.finditer(b"<<", content), NESTING, None)):
            try:
                check_nesting(str(content, "utf-8", "replace"))
            except OntologyError as error:
                raise LimitError(f"{path}: {error}") from error


def read_prefixes(path: Path) -> dict[str, str]:
    return {} if path.suffix.lower() in _STREAMED else parse_file(path).prefixes


def to_quads(statements: Iterable[ox.Quad], scope: str, as_written: bool = False) -> list[Quad]:
    """Blank nodes are numbered as they come, so reading a file again gives the same IRIs."""
    known: dict[object, Term] = {}

    def term(node: object) -> Term:
        if (found := known.get(node)) is None:
            blank = isinstance(node, ox.BlankNode)
            found = known[node] = f"{BLANKS}b{scope}n{len(known)}>" if blank else nodes.term(node)
        return found

    spelled = statements if as_written else nodes.as_stored(statements)
    return [(term(s), term(p), term(o), term(g)) for s, p, o, g in spelled]
