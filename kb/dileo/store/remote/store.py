"""The store's operations, on a server that other studies and other data may share.

On the server, `urn:dileo:graph:X` is `urn:dileo:study:NAME:graph:X`, and the default graph is a
named one too. Not every server makes a request atomic, so a write goes to staging graphs, one
triple then commits it, and whoever next takes a turn finishes moving it into place.
"""

import contextlib
import hashlib
import itertools
import re
import socket
import tempfile
import uuid
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pyoxigraph as ox

from dileo import terms
from dileo.errors import DileoError
from dileo.store import backend, offline, workers
from dileo.store.backend import Request, Row
from dileo.store.lock import lock_for
from dileo.store.remote import solutions
from dileo.store.remote.client import Client, Reply
from dileo.store.remote.lease import Lease
from dileo.terms import DEFAULT, Quad, Term
from dileo.vocabulary import DS, GRAPHS, mint

_MAIN = f"{GRAPHS}default>"
_CATALOGUE = f"{GRAPHS}catalogue>"  # the study's graphs, and any write that is under way
_TRIPLES_IN_A_REQUEST = 1_000


class RemoteStore:
    def __init__(self, folder: Path, url: str, name: str, update_url: str | None = None) -> None:
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise DileoError("the store's name in study.toml takes letters, digits, - and _")
        folder.mkdir(exist_ok=True)
        self._client = Client(url, update_url)
        self._prefix = f"urn:dileo:study:{name}:graph:"
        self._local_lock = lock_for(folder)
        self._fetcher = solutions.Fetcher()
        place = f"{socket.gethostname()} {uuid.getnode()} {folder.resolve()}"
        holder = mint("client", hashlib.sha256(place.encode()).hexdigest()[:16])
        self._lease = Lease(self._client, self._outward(f"{GRAPHS}turns>"), holder)
        self._holding = False

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with self._local_lock.turn(), self._lease.turn():
            outer, self._holding = self._holding, True
            try:
                if not outer:
                    self._finish_writes()
                yield
            finally:
                self._holding = outer

    def stamp(self) -> str:
        return " ".join(sorted(self._catalogue(DS.stamp)))

    def graphs(self) -> list[Term]:
        return [graph for graph in self._catalogue(DS.hasGraph) if graph != _MAIN]

    def select(self, query: str) -> list[Row]:
        if re.search(r"(?i)\bgraph\s*[?$]", query):
            return self._solutions(query, [_MAIN], self.graphs()).rows
        named = re.findall(rf"{GRAPHS}[^<>\s]*>", query)
        return self._solutions(query, [_MAIN], sorted(set(named))).rows

    def answer(self, request: Request) -> tuple[str, bytes]:
        workers.call(request.seconds, offline.check_syntax, request.text)
        form = offline.split(request.text)[1][:3].upper()
        # A graph's rows cannot be counted or paged; and Virtuoso reads any graph that is named.
        elsewhere = rf"(?i)(?<![\w?$:/#-])graph(?![\w:-])\s*+(?![?$]|{GRAPHS})"
        names_graphs = offline.keyword(request.text, "from") or re.search(elsewhere, request.text)
        if form not in ("SEL", "ASK") or names_graphs:
            with tempfile.TemporaryDirectory() as folder:
                with self.lock():
                    self.snapshot(Path(folder))
                return workers.call(request.seconds, _answer_at, Path(folder), request)
        with self.lock():
            stamp, graphs = self.stamp(), self.graphs()
        body = self._answer(request, form, graphs)  # unlocked, so a slow query holds nobody up
        if self.stamp() != stamp:
            with self.lock():
                body = self._answer(request, form, self.graphs())
        parsed = ox.parse_query_results(body, ox.QueryResultsFormat.TSV)
        wanted = ox.QueryResultsFormat.from_media_type(request.results_type)
        return request.results_type, parsed.serialize(format=wanted) or b""

    def snapshot(self, folder: Path) -> None:
        store = ox.Store(folder)
        try:
            for graph in (DEFAULT, *self.graphs()):
                rows = self.select(f"SELECT ?s ?p ?o {{ {terms.in_graph(graph, '?s ?p ?o')} }}")
                store.bulk_load(terms.lines((*row, graph) for row in rows), ox.RdfFormat.N_QUADS)
        finally:
            del store

    def apply(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        write = uuid.uuid4().hex
        graphs = {quad[3] for quads in (added, removed) for quad in quads}
        for foreign in (graph for graph in graphs if graph and not graph.startswith(GRAPHS)):
            raise DileoError(f"a study on a server keeps no graph of another name: {foreign}")
        self._lease.confirm()
        places = {graph: f"{(graph or _MAIN)[:-1]}:{write}" for graph in graphs}
        self._update(_note(*((DS.staged, f"{place}>") for place in places.values())))
        staged = itertools.chain(
            ((s, p, o, f"{places[graph]}:remove>") for s, p, o, graph in removed),
            ((s, p, o, f"{places[graph]}:add>") for s, p, o, graph in added),
        )
        while chunk := list(itertools.islice(staged, _TRIPLES_IN_A_REQUEST)):
            self._update(f"INSERT DATA {backend.data_block(chunk)}")
        self._lease.confirm()
        try:
            self._update(_note((DS.committed, terms.text(write))))
            self._finish_writes()
        except DileoError as error:
            raise DileoError(
                f"{error}. The write is stored whole or not at all; repeating it is safe"
            ) from None

    def _finish_writes(self) -> None:
        """Move a committed write into place, and drop one that was not. Each step can be redone."""
        if not (staged := self._catalogue(DS.staged)):
            return
        committed = set(map(terms.value, self._catalogue(DS.committed)))
        moves, drops = [], []
        for place in staged:
            graph, _, write = place[:-1].rpartition(":")
            target, old, new = (
                terms.in_graph(f"{name}>", "?s ?p ?o")
                for name in (graph, f"{place[:-1]}:remove", f"{place[:-1]}:add")
            )
            if write in committed:
                moves += [
                    _note((DS.hasGraph, f"{graph}>")),
                    f"DELETE {{ {target} }} WHERE {{ {old} }}",
                    f"INSERT {{ {target} }} WHERE {{ {new} }}",
                ]
            for part in ("remove", "add"):
                drops += [f"{verb} SILENT GRAPH {place[:-1]}:{part}>" for verb in ("CLEAR", "DROP")]
        stamp = [_forget(DS.stamp), _note((DS.stamp, terms.text(uuid.uuid4().hex)))]
        self._update(*stamp, *moves, _forget(DS.committed), *drops, _forget(DS.staged))

    def _answer(self, request: Request, form: str, graphs: list[Term]) -> bytes:
        """The answer as TSV."""
        default, named = [_MAIN], graphs
        if request.default_graphs or request.named_graphs:
            default, named = (
                [graph for graph in graphs if terms.value(graph) in wanted]
                for wanted in (request.default_graphs, request.named_graphs)
            )
        if form == "ASK":
            reply = self._send(request.text, default, named, request.seconds)
            return b"true" if reply.results["boolean"] else b"false"
        variables, rows = self._solutions(request.text, default, named, request.seconds)
        table = ([f"?{name}" for name in variables], *rows)
        return "".join("\t".join(row) + "\n" for row in table).encode()

    def _catalogue(self, predicate: Term) -> list[Term]:
        query = f"SELECT ?value {{ {_CATALOGUE} {predicate} ?value }}"
        return [value for (value,) in self._solutions(query, [_CATALOGUE], []).rows]

    def _solutions(
        self,
        query: str,
        default: Sequence[Term],
        named: Sequence[Term],
        seconds: float | None = None,
    ) -> solutions.Solutions:
        found = self._fetcher.fetch(lambda text: self._send(text, default, named, seconds), query)
        ours, theirs = GRAPHS[1:], self._prefix
        rows = [tuple(term.replace(theirs, ours) for term in row) for row in found.rows]
        return found._replace(rows=rows)

    def _send(
        self, query: str, default: Sequence[Term], named: Sequence[Term], seconds: float | None
    ) -> Reply:
        # With no graph listed, a server would look in all that it has.
        dataset = (
            [self._outward(terms.value(graph)) for graph in graphs or [f"{GRAPHS}none>"]]
            for graphs in (default, named)
        )
        return self._client.query(self._outward(query), next(dataset), next(dataset), seconds)

    def _update(self, *operations: str) -> None:
        self._client.update(*map(self._outward, operations))

    def _outward(self, text: str) -> str:
        return text.replace(GRAPHS[1:], self._prefix)


def _note(*facts: tuple[Term, Term]) -> str:
    return f"INSERT DATA {backend.data_block([(_CATALOGUE, *fact, _CATALOGUE) for fact in facts])}"


def _forget(predicate: Term) -> str:
    return f"DELETE WHERE {{ GRAPH {_CATALOGUE} {{ {_CATALOGUE} {predicate} ?value }} }}"


def _answer_at(folder: Path, request: Request) -> tuple[str, bytes]:
    return backend.answer_from(ox.Store.read_only(str(folder)), request)
