"""The few operations that a study needs from a triple store."""

import io
import re
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

import pyoxigraph as ox

from dileo.core.store import offline
from dileo.model import limits, terms
from dileo.model.request import Request
from dileo.model.terms import XSD, Quad, Term

Row = tuple[Term, ...]

_BARE_LITERAL = re.compile(r"\t([-+.0-9tf][^\t]*)")


class Backend(Protocol):
    shared: bool  # among several copies of the study's folder

    def lock(self) -> AbstractContextManager[None]:
        """Keep other writers out; all but `answer` and `stamp` need it. It is re-entrant."""

    def select(self, query: str) -> list[Row]:
        """Every solution of a SELECT query, with "" for an unbound variable."""

    def graphs(self) -> list[Term]:
        """The names of the study's graphs; some may be empty."""

    def answer(self, request: Request) -> tuple[str, bytes]:
        """The media type and the body of the answer. It holds nobody else up.

        A query that is malformed, or would reach the network, raises SyntaxError.
        """

    def apply(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        """Remove, then add; all of it or none, whatever happens to the process."""

    def stamp(self) -> str:
        """A value that differs after every write. It is cheap, and needs no lock."""

    def replace_with(self, source: Path | None) -> None:
        """Start again, empty or as a copy of a pyoxigraph store. A shared one refuses."""

    def snapshot(self, folder: Path) -> None:
        """Make `folder` a pyoxigraph store that holds a copy of the study."""


def rows(solutions: object) -> list[Row]:
    """Solutions as terms. Splitting their TSV form is far quicker than visiting each one.

    To spare memory it is decoded in blocks, and equal terms are one string.
    """
    assert isinstance(solutions, ox.QuerySolutions)
    table = io.BytesIO(solutions.serialize(format=ox.QueryResultsFormat.TSV) or b"")
    width, shared = table.readline().count(b"\t") + 1, dict[Term, Term]().setdefault
    found: list[Row] = []
    while block := table.read(limits.MB) + table.readline():
        text = "\t" + block.decode().replace("\n", "\t")
        cells = _BARE_LITERAL.sub(_typed, text).split("\t")[1:-1]
        found += zip(*[map(shared, cells, cells)] * width, strict=True)
    return found


def _typed(match: re.Match[str]) -> str:
    bare = match[1]
    kind = "double" if "e" in bare.lower() else "decimal" if "." in bare else "integer"
    return f'\t"{bare}"^^<{XSD}{"boolean" if bare[0] in "tf" else kind}>'


def answer_from(store: ox.Store, request: Request) -> tuple[str, bytes]:
    offline.check_query(request.text)
    default, named = (
        [ox.NamedNode(graph) for graph in graphs]
        for graphs in (request.default_graphs, request.named_graphs)
    )
    if default or named:
        result = store.query(request.text, default_graph=[*default], named_graphs=[*named])
    else:
        result = store.query(request.text)
    if isinstance(result, ox.QueryTriples):
        body = result.serialize(format=ox.RdfFormat.from_media_type(request.graph_type))
        return request.graph_type, body or b""
    body = result.serialize(format=ox.QueryResultsFormat.from_media_type(request.results_type))
    return request.results_type, body or b""


def data_block(quads: Collection[Quad]) -> str:
    """The braces of INSERT DATA or DELETE DATA."""
    by_graph: dict[Term, list[Row]] = {}
    for quad in quads:
        by_graph.setdefault(quad[3], []).append(quad[:3])
    blocks = (terms.in_graph(graph, terms.lines(triples)) for graph, triples in by_graph.items())
    return f"{{ {' '.join(blocks)} }}"
