"""A pyoxigraph store in the study's folder.

pyoxigraph admits one writer and no reader beside it. So every use holds the lock, reads go through
a read-only handle, and the writable one lives for a single write.
"""

import itertools
import shutil
import uuid
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

import pyoxigraph as ox

from dileo.core.store import backend, workers
from dileo.core.store.backend import Request, Row
from dileo.core.store.lock import lock_for
from dileo.model import files, terms
from dileo.model.errors import DileoError, StoreError
from dileo.model.terms import Quad, Term

_LARGEST_TRANSACTION = 5_000
_QUADS_IN_A_LOAD = 70_000  # the loader needs over a kilobyte for each
_LOADS_AT_ONCE = 2


class EmbeddedStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = lock_for(folder)
        self._opened: tuple[str, ox.Store] | None = None

    @classmethod
    def create(cls, folder: Path) -> "EmbeddedStore":
        folder.mkdir(parents=True, exist_ok=True)
        ox.Store(folder / "data-0")
        files.write_text(folder / "stamp", "0")
        files.write_text(folder / "current", "data-0")
        return cls(folder)

    def is_new(self) -> bool:
        return self.stamp() == "0"

    def lock(self) -> AbstractContextManager[None]:
        return self._lock.turn()

    def stamp(self) -> str:
        return self._read("stamp")

    def select(self, query: str) -> list[Row]:
        return backend.rows(self._reader().query(query))

    def graphs(self) -> list[Term]:
        return [str(graph) for graph in self._reader().named_graphs()]

    def answer(self, request: Request) -> tuple[str, bytes]:
        """Queries come here only if no snapshot can be made, as on a full disk."""
        with self.lock():
            return workers.call(request.seconds, _answer_at, self._data(), request)

    def snapshot(self, folder: Path) -> None:
        self._reader().backup(folder)

    def apply(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        self._opened = None
        files.write_text(self._folder / "stamp", uuid.uuid4().hex)
        try:
            if len(added) + len(removed) <= _LARGEST_TRANSACTION:
                self._transact(added, removed)
            else:
                self._load_into_copy(added, removed)
        except (OSError, RuntimeError) as error:
            raise StoreError(f"cannot write to the store in {self._folder}: {error}") from None
        finally:
            self._tidy()

    def _transact(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        update = (
            f"DELETE DATA {backend.data_block(removed)}; INSERT DATA {backend.data_block(added)}"
        )
        store = ox.Store(self._data())
        try:
            store.update(update)
            store.flush()
        finally:
            del store  # there is no close(), and a traceback would keep it open

    def _load_into_copy(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        """The bulk loader is quick and frugal but not atomic; switching to its copy is."""
        copy = self._folder / f"data-{uuid.uuid4().hex[:8]}"
        ox.Store(self._data()).backup(copy)
        store = ox.Store(copy)

        def load(quads: list[Quad]) -> None:
            store.bulk_load(terms.lines(quads), ox.RdfFormat.N_QUADS, lenient=True)  # noqa: F821

        try:
            for chunk in _chunks(removed, _LARGEST_TRANSACTION):
                store.update(f"DELETE DATA {backend.data_block(chunk)}")
            with ThreadPoolExecutor(_LOADS_AT_ONCE) as pool:
                loads = len(list(pool.map(load, _chunks(added, _QUADS_IN_A_LOAD))))
            if loads > 3:
                store.optimize()  # each load is a layer that every later look-up would search
            store.flush()
        finally:
            del store
        files.write_text(self._folder / "current", copy.name)
        files.sync_folder(self._folder)  # before the old data goes

    def _tidy(self) -> None:
        current = self._data()
        for folder in self._folder.glob("data-*"):
            if folder != current:
                shutil.rmtree(folder, ignore_errors=True)
        for log in current.glob("LOG.old.*"):
            log.unlink()

    def _reader(self) -> ox.Store:
        stamp = self.stamp()
        if self._opened is None or self._opened[0] != stamp:
            try:
                self._opened = stamp, ox.Store.read_only(str(self._data()))
            except (OSError, RuntimeError) as error:
                raise StoreError(f"cannot open the store in {self._folder}: {error}") from None
        return self._opened[1]

    def _data(self) -> Path:
        return self._folder / self._read("current")

    def _read(self, name: str) -> str:
        try:
            with open(f"{self._folder}/{name}", "rb", buffering=0) as file:  # on every query's way
                return file.read().decode()
        except FileNotFoundError:
            raise DileoError(
                f"the store in {self._folder} is missing; "
                "`dileo init` another folder, and `dileo import` an .nq export there"
            ) from None


def _answer_at(folder: Path, request: Request) -> tuple[str, bytes]:
    return backend.answer_from(ox.Store.read_only(str(folder)), request)


def _chunks(quads: Collection[Quad], size: int) -> Iterator[list[Quad]]:
    remaining = iter(quads)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk
