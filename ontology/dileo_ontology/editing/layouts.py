"""A file as a row of blocks, each of which can be read alone and written anew."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import RdfFormat, Triple, serialize

from dileo_ontology.editing.source import Source, UneditableError
from dileo_ontology.index import TripleIndex
from dileo_ontology.syntaxes import Syntax, syntax_of
from dileo_ontology.syntaxes.rdf import usable_prefixes
from dileo_ontology.syntaxes.tokens import CLOSING, OPENING, TOKEN
from dileo_ontology.turtle import TurtleWriter

_XML_MARKUP = re.compile(
    r"(?P<comment><!--.*?-->)|<!\[CDATA\[.*?\]\]>|<[?!](?:[^<>\"']|\"[^\"]*\"|'[^']*')*+"
    r"|(?P<end></[^>]*>)|(?P<start><(?:[^>\"']|\"[^\"]*\"|'[^']*')*+>)",
    re.DOTALL,
)


class Block(NamedTuple):
    start: int
    end: int
    comments: list[str]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


class TurtleLayout:
    """A block is a statement, up to its full stop."""

    def __init__(self, text: str, prefixes: dict[str, str]) -> None:
        self._text = text
        self._prefixes = usable_prefixes(prefixes)
        self._directives: list[str] = []

    def blocks(self) -> Iterator[Block]:
        start, depth, comments, keyword = None, 0, [], ""
        for token in TOKEN.finditer(self._text, self._text.startswith("\ufeff")):
            if token["comment"]:
                comments.append(token[0])
                continue
            if start is None:
                start, comments, keyword = token.start(), [], token[0].lower()
            depth += (token[0] in OPENING) - (token[0] in CLOSING)
            if (token[0] == "." and not depth) or (token["iri"] and keyword in ("prefix", "base")):
                if keyword.lstrip("@") in ("prefix", "base"):
                    self._directives.append(self._text[start : token.end()])
                else:
                    yield Block(start, token.end(), comments)
                start = None

    def alone(self, block: Block) -> str:
        mark = "\ufeff" * self._text.startswith("\ufeff")
        return mark + "\n".join([*self._directives, self._text[block.start : block.end]])

    def written(self, block: Block, triples: list[Triple]) -> str:
        statements = TurtleWriter(TripleIndex(triples), self._prefixes).statements()
        text = "".join(f"{comment}\n" for comment in block.comments) + "\n".join(statements)
        return text.replace("\n", _newline(self._text))


class RdfXmlLayout:
    """A block is an element just inside the root."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._head = self._tail = ""

    def blocks(self) -> Iterator[Block]:
        start, depth, comments = 0, 0, []
        for markup in _XML_MARKUP.finditer(self._text):
            if markup["comment"]:
                comments.append(markup[0])
            elif markup["start"] and depth == 0:
                self._head = self._text[: markup.end()]
                self._tail = f"</{markup[0][1:].split()[0]}>"
                depth = 1
            elif markup["start"] or markup["end"]:
                if markup["start"] and depth == 1:
                    start, comments = markup.start(), []
                depth += -1 if markup["end"] else not markup[0].endswith("/>")
                if depth == 1:
                    yield Block(start, markup.end(), comments)

    def alone(self, block: Block) -> str:
        return self._head + self._text[block.start : block.end] + self._tail

    def written(self, block: Block, triples: list[Triple]) -> str:
        prefixes = dict(re.findall(r'xmlns:([\w-]+)="([^"&]*)"', self._head))
        by_subject = sorted(triples, key=lambda statement: str(statement.subject))
        document = serialize(by_subject, format=RdfFormat.RDF_XML, prefixes=prefixes) or b""
        inside = re.sub(r"^.*?<rdf:RDF[^>]*>|</rdf:RDF>\s*$", "", document.decode(), flags=re.S)
        inside = inside.strip().encode("ascii", "xmlcharrefreplace").decode()
        return "\n    ".join([*block.comments, inside]).replace("\n", _newline(self._text))


def layout_of(source: Source, prefixes: dict[str, str]) -> TurtleLayout | RdfXmlLayout:
    syntax = syntax_of(source.data)
    if syntax is Syntax.TURTLE:
        return TurtleLayout(source.text, prefixes)
    if syntax is Syntax.XML and "<rdf:RDF" in source.text:
        return RdfXmlLayout(source.text)
    raise UneditableError("classes are added and merged only in Turtle and RDF/XML files")
