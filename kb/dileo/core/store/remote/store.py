"""The store's operations, on a server that other studies and other data may share."""

import contextlib
import hashlib
import re
import socket
import time
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

import pyoxigraph as ox

from dileo.core.store import workers
from dileo.core.store.backend import Row
from dileo.core.store.lock import lock_for
from dileo.core.store.remote import answering, lease, staging, virtuoso
from dileo.core.store.remote.catalogue import MAIN, Catalogue, restamp
from dileo.core.store.remote.client import Client
from dileo.core.store.remote.solutions import Fetcher
from dileo.core.store.snapshot import Snapshot, answer_at
from dileo.model import terms
from dileo.model.errors import DileoError, StoreError
from dileo.model.request import Request
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import GRAPHS, mint


class RemoteStore:
    shared = True

    def __init__(self, folder: Path, url: str, name: str, update_url: str | None = None) -> None:
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise DileoError("the store's name in study.toml takes letters, digits, - and _")
        self._name, self._client = name, Client(url, update_url, name)
        self._local_lock = lock_for(folder)
        self._fetcher = Fetcher(self._client)
        place = f"{socket.gethostname()} {uuid.getnode()} {folder.resolve()}"
        holder = mint("client", hashlib.sha256(place.encode()).hexdigest()[:16])
        self._lease = lease.Lease(self._client, holder)
        self._holding = False
        self._folder = folder
        self._copy: tuple[str, Snapshot] | None = None

    @staticmethod
    def create(url: str, update_url: str | None) -> str:
        """Start an empty study on a server, and return its name."""
        name = uuid.uuid4().hex[:12]
        client = Client(url, update_url, name)
        client.query("ASK {}")
        client.update(*restamp())
        if not Catalogue.read(Fetcher(client)).stamp:
            raise DileoError(f"{url} does not show what was just written; check --update-url")
        return name

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with self._local_lock.turn():
            if self._holding:
                yield
                return
            with self._lease.turn():
                if self._lease.held:
                    staging.finish(self._client, self._catalogue())
                else:
                    self._await_writes()
                self._holding = True
                try:
                    yield
                finally:
                    self._holding = False

    def stamp(self) -> str:
        return self._catalogue().stamp

    def graphs(self) -> list[Term]:
        return self._catalogue().graphs

    def select(self, query: str) -> list[Row]:
        named = set(re.findall(rf"{GRAPHS}[^<>\s]*>", query))
        if re.search(r"(?i)\bgraph\s*[?$]", query):
            named.update(self.graphs())
        return self._fetcher.fetch(query, [MAIN], sorted(named)).rows

    def answer(self, request: Request) -> tuple[str, bytes]:
        """It takes no turn, so a slow query holds nobody up, unless a write lands meanwhile."""
        before = self._catalogue()
        if self._client.runs("Virtuoso") and virtuoso.may_err(request.text):
            copy = self._current_copy(before)
            return workers.call(request.seconds, answer_at, str(copy.path), request)
        if not before.committed:
            found = answering.answer(self._fetcher, request, before.graphs)
            if self.stamp() == before.stamp:
                return found
        with self.lock():
            return answering.answer(self._fetcher, request, self.graphs())

    def replace_with(self, source: Path | None) -> None:
        raise StoreError(f"{self._client.url} lacks part of the history that the study follows")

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
        with _in_doubt():
            loaded = staging.load(self._client, write, added, removed)
        if not loaded:
            staging.stage(self._client, write, added, removed)
            self._lease.confirm()
        with _in_doubt():
            if not loaded:
                staging.commit(self._client, write)
            staging.finish(self._client, self._catalogue())

    def _current_copy(self, seen: Catalogue) -> Snapshot:
        if (kept := self._copy) and kept[0] == seen.stamp and not seen.committed:
            return kept[1]
        with self.lock():
            stamp = self.stamp()
            if not self._copy or self._copy[0] != stamp:
                self._copy = stamp, Snapshot(self._folder, self.snapshot)
            return self._copy[1]

    def _catalogue(self) -> Catalogue:
        for _ in range(3):  # a read beside a write can miss both the old stamp and the new
            if (catalogue := Catalogue.read(self._fetcher)).stamp:
                return catalogue
        raise StoreError(
            f"{self._client.url} does not hold the study {self._name}; check [store] in "
            "study.toml, or `dileo init` another folder and `dileo import` an .nq export there"
        )

    def _await_writes(self) -> None:
        """Whoever may only read cannot finish a write, and must not see half of one."""
        end = time.monotonic() + lease.EXPIRY_SECONDS
        while self._catalogue().committed:
            if time.monotonic() > end:
                raise StoreError("a write is unfinished; any command with a login finishes it")
            time.sleep(0.1)


@contextlib.contextmanager
def _in_doubt() -> Iterator[None]:
    try:
        yield
    except DileoError as error:
        raise StoreError(
            f"{error}. The write is stored whole or not at all; `dileo history` shows which"
        ) from None
