"""A change as a file, in RDF Patch. docs/history.md describes the format."""

import hashlib
import io
import itertools
import json
import operator
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any

from zlib_ng import gzip_ng, zlib_ng

from dileo.model import limits, terms
from dileo.model.errors import DileoError
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import FILES_GRAPH, FORMAT, PRIVATE_GRAPHS

_LARGEST_PLAIN = 4096  # a smaller file takes one block of a disk anyway
_ROWS_AT_ONCE = 20_000
_RESTATED = "# restated"
_IRI = r'<[^\x00-\x20<>"{}]*+>'
_LITERAL = rf'"(?:[^"\\]++|\\.)*+"(?:@[\w-]++|\^\^{_IRI})?'
_ROW = re.compile(rf"[AD] ({_IRI}) ({_IRI}) ({_IRI}|{_LITERAL})(?: ({_IRI}))? \.")
_REMOVED, _ADDED = re.compile(rb"\nD (.*)"), re.compile(rb"\nA (.*)")


class DamagedError(DileoError):
    """A change's file is not, or not yet, what its name says."""


@dataclass(frozen=True)
class Header:
    when: str
    who: str
    summary: str
    prev: tuple[str, ...] = ()  # the newest changes that its author's copy had
    added: int = 0
    removed: int = 0
    undoes: str = ""
    tag: str = ""
    valid: str = ""  # the digest of rules under which the study was then valid
    ontology: str = ""  # the id of those rules' ontology
    settles: tuple[str, ...] = ()  # clashes
    edits: tuple[dict[str, Any], ...] = ()  # to the ontology, the shapes or the settings


@dataclass
class Patch:
    removed: list[Quad] = field(default_factory=list)
    added: list[Quad] = field(default_factory=list)
    # Already there, but part of what the author said, so that no one else's removal takes them.
    restated: list[Quad] = field(default_factory=list)
    files: list[Quad] = field(default_factory=list)  # a tag's ontology and settings

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def quads(self) -> Iterator[Quad]:
        return itertools.chain(self.removed, self.added, self.restated)

    def reversed(self) -> "Patch":
        return Patch(self.added, self.removed)


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def encode(header: Header, patch: Patch) -> tuple[str, bytes]:
    """The change's id, which is the checksum of its text, and its file's content."""
    chunks = (text.encode() for text in _texts(header, patch))
    start = b"".join(itertools.islice(chunks, 8))
    checksum = hashlib.sha256(start)
    if len(start) <= _LARGEST_PLAIN:
        return checksum.hexdigest()[:16], start
    packed = io.BytesIO()
    with gzip_ng.GzipNGFile("", "wb", 4, packed, mtime=0) as file:
        file.write(start)
        for chunk in chunks:
            checksum.update(chunk)
            file.write(chunk)
    return checksum.hexdigest()[:16], packed.getvalue()


def is_compressed(content: bytes) -> bool:
    return content.startswith(b"\x1f\x8b")


def verify(id: str, content: bytes) -> None:
    checksum = hashlib.sha256()
    for block in _blocks(content):
        checksum.update(block)
    if checksum.hexdigest()[:16] != id:
        raise DamagedError("it is incomplete or damaged")


def read_header(content: bytes) -> Header:
    values: dict[str, Any] = {"prev": (), "settles": (), "edits": ()}
    try:
        for line in _lines(content, 4096):
            if line == "TX .":
                break
            _, name, term = line.removesuffix(" .").split(" ", 2)
            text = terms.value(term)
            if name == "format" and int(text) > FORMAT:
                raise DileoError("a later version of dileo wrote to this study; upgrade dileo")
            if name in values and isinstance(values[name], tuple):
                values[name] += (json.loads(text) if name == "edits" else text,)
            elif name != "format":
                values[name] = int(text) if name in ("added", "removed") else text
        else:
            raise ValueError
        return Header(**values)
    except (ValueError, TypeError):
        raise DamagedError("its header cannot be read") from None


def read_patch(content: bytes, subjects: Collection[Term] | None = None) -> Patch:
    """The rows, or only those about `subjects`."""
    patch, shared = Patch(), dict[Term, Term]().setdefault
    lines, added = _lines(content), patch.added
    for line in lines:
        if line == "TX .":
            break
    for line in lines:
        if line == _RESTATED:
            added = patch.restated
        elif line != "TC ." and (subjects is None or line[2 : line.find(" ", 2)] in subjects):
            if not (row := _ROW.fullmatch(line)) or row[4] in PRIVATE_GRAPHS:
                raise DamagedError(f"it has a row that no study can hold: {line[:100]}")
            s, p, o, graph = row.groups("")
            rows = patch.files if graph == FILES_GRAPH else added if line[0] == "A" else None
            quad = shared(s, s), shared(p, p), shared(o, o), shared(graph, graph)
            (patch.removed if rows is None else rows).append(quad)
    return patch


def read_nquads(content: bytes) -> tuple[list[bytes], list[bytes]]:
    """The rows that remove and those that assert, unparsed: each is a line of N-Quads."""
    removed, added = [], []
    for block in _blocks(content):
        removed += _REMOVED.findall(lines := b"\n" + block)
        added += _ADDED.findall(lines)
    return removed, added


def as_text(content: bytes) -> str:
    return b"".join(_blocks(content)).decode(errors="replace")


def mentions(content: bytes, texts: Iterable[str]) -> bool:
    wanted = [text.encode() for text in texts]
    return any(text in block for block in _blocks(content) for text in wanted)


def _texts(header: Header, patch: Patch) -> Iterator[str]:
    lines = [f'H format "{FORMAT}" .\n']
    for name in (each.name for each in fields(header)):
        value = getattr(header, name)
        for item in value if isinstance(value, tuple) else filter(None, [value]):
            text = json.dumps(item) if isinstance(item, dict) else str(item)
            lines.append(f"H {name} {terms.text(text)} .\n")
    yield "".join(lines) + "TX .\n"
    yield from _rows("D", patch.removed)
    yield from _rows("A", patch.added)
    yield from _rows("A", patch.files)
    if patch.restated:
        yield f"{_RESTATED}\n"
        yield from _rows("A", patch.restated)
    yield "TC .\n"


def _rows(verb: str, quads: list[Quad]) -> Iterator[str]:
    if len(quads) > _ROWS_AT_ONCE:  # like compresses best beside like
        quads = sorted(quads, key=operator.itemgetter(1))
    for start in range(0, len(quads), _ROWS_AT_ONCE):
        yield "".join(
            [
                f"{verb} {s} {p} {o} {graph} .\n" if graph else f"{verb} {s} {p} {o} .\n"
                for s, p, o, graph in quads[start : start + _ROWS_AT_ONCE]
            ]
        )


def _blocks(content: bytes, size: int = limits.MB) -> Iterator[bytes]:
    """Whole lines, with any line ends. A carriage return within a term is always escaped."""
    packed, total = io.BytesIO(content), 0
    file = gzip_ng.GzipNGFile(fileobj=packed) if is_compressed(content) else packed
    try:
        while block := file.read(size) + file.readline(limits.DOCUMENT_BYTES):
            if (total := total + len(block)) > limits.CHANGE_BYTES:
                raise DamagedError(f"it unpacks to over {limits.CHANGE_BYTES // limits.MB} MB")
            yield block.replace(b"\r", b"")
    except (OSError, EOFError, zlib_ng.error):
        raise DamagedError("it is incomplete or damaged") from None


def _lines(content: bytes, size: int = limits.MB) -> Iterator[str]:
    for block in _blocks(content, size):
        yield from block.decode(errors="replace").removesuffix("\n").split("\n")
