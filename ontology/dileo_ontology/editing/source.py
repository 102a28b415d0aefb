"""A file's text, with the means to see what an edit of it would say."""

import codecs
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pyoxigraph import Triple

from dileo_ontology.axioms import Axioms
from dileo_ontology.errors import OntologyError
from dileo_ontology.index import TripleIndex
from dileo_ontology.syntaxes import parse_bytes
from dileo_ontology.syntaxes.parsed import Parsed

Edit = tuple[int, int, str]  # start, end, and the new text


class UneditableError(OntologyError):
    """The file cannot be edited safely; an editor has to do it."""


def meaning(triples: Iterable[Triple]) -> str:
    return Axioms(TripleIndex(set(triples))).digest()


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


@dataclass(frozen=True)
class Source:
    data: bytes
    reader: Callable[[bytes], Parsed] = parse_bytes

    @property
    def _encoding(self) -> str:
        """One under which every byte that is not edited comes back as it was."""
        marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
        return marks.get(self.data[:2], "utf-8")

    @property
    def text(self) -> str:
        return self.data.decode(self._encoding, "surrogateescape")

    def encode(self, text: str) -> bytes:
        return text.encode(self._encoding, "surrogateescape")

    def read(self, text: str) -> Parsed:
        try:
            return self.reader(self.encode(text))
        except OntologyError as error:
            raise UneditableError(f"the edit would damage the file ({error})") from error

    def verified(self, text: str, expected: Iterable[Triple]) -> bytes:
        if meaning(self.read(text).triples) != meaning(expected):
            raise UneditableError("the term is written in a way that cannot be edited safely")
        return self.encode(text)
