"""A pyoxigraph store on this computer. It is worked out from the history, and can be again.

pyoxigraph admits one writer and no reader beside it. So every use holds the lock, reads go through
a read-only handle, and the writable one lives for a single write.
"""

import contextlib
import itertools
import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyoxigraph as ox

from dileo.core.store import backend, workers
from dileo.core.store.backend import Row
from dileo.core.store.lock import lock_for
from dileo.model import files, terms
from dileo.model.errors import StoreError
from dileo.model.request import Request
from dileo.model.terms import Quad, Term

_LARGEST_TRANSACTION = 5_000
_QUADS_IN_A_LOAD = 70_000  # the loader needs over a kilobyte for each
_LOADS_AT_ONCE = 2
# pyoxigraph flushes its indexes one by one, so a kill, a power cut or a full disk can leave them
# out of step. A store that still holds this file is dropped, and built again from the history.
_UNFINISHED = "unfinished-write"


class EmbeddedStore:
    shared = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = lock_for(folder)
        self._opened: tuple[str, ox.Store] | None = None

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with self._lock.turn():
            if (self._data() / _UNFINISHED).exists():
                self.replace_with(None)
            try:
                self._reader()
            except StoreError:
                self.replace_with(None)
            yield

    def stamp(self) -> str:
        return self._read("stamp")

    def replace_with(self, source: Path | None) -> None:
        fresh = self._folder / f"data-{uuid.uuid4().hex[:8]}"
        try:
            _copy(source, fresh) if source else ox.Store(fresh)
        except (OSError, RuntimeError) as error:
            verb = "read the" if source else "write a"
            raise StoreError(f"cannot {verb} store in {source or self._folder}: {error}") from None
        self._restamp()
        self._switch_to(fresh)
        self._tidy()

    def select(self, query: str) -> list[Row]:
        return backend.rows(self._reader().query(query))

    def graphs(self) -> list[Term]:
        return [str(graph) for graph in self._reader().named_graphs()]

    def answer(self, request: Request) -> tuple[str, bytes]:
        """Queries come here only if no snapshot can be made, as on a full disk."""
        with self.lock():
            return workers.call(request.seconds, _answer_at, self._data(), request)

    def snapshot(self, folder: Path) -> None:
        _copy(self._data(), folder, self._reader())

    def apply(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        try:
            self._restamp()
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
        marker = self._data() / _UNFINISHED
        store = ox.Store(self._data())
        try:
            marker.touch()
            files.sync_folder(marker.parent)
            try:
                store.update(update)
            except OSError:  # nothing was stored, and a full disk has no room for a new store
                marker.unlink()
                raise
            store.flush()
        finally:
            del store  # there is no close(), and a traceback would keep it open
        marker.unlink()

    def _load_into_copy(self, added: Collection[Quad], removed: Collection[Quad]) -> None:
        """The bulk loader is quick and frugal but not atomic; switching to its copy is."""
        copy = self._folder / f"data-{uuid.uuid4().hex[:8]}"
        _copy(self._data(), copy)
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
        self._switch_to(copy)

    def _restamp(self) -> None:
        """In place: others read it without the lock, and Windows cannot replace an open file."""
        self._opened = None
        with open(os.open(self._folder / "stamp", os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.write(uuid.uuid4().hex.encode())

    def _switch_to(self, data: Path) -> None:
        files.write_text(self._folder / "current", data.name)
        files.sync_folder(self._folder)  # before the old data goes

    def _tidy(self) -> None:
        current = self._data()
        for folder in self._folder.glob("data-*"):
            if folder != current:
                shutil.rmtree(folder, ignore_errors=True)
        for log in current.glob("LOG.old.*"):
            with contextlib.suppress(OSError):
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
        return self._folder / (self._read("current") or "none")

    def _read(self, name: str) -> str:
        try:
            with open(f"{self._folder}/{name}", "rb", buffering=0) as file:  # on every query's way
                return file.read().decode()
        except FileNotFoundError:
            return ""


def _copy(source: Path, target: Path, opened: ox.Store | None = None) -> None:
    """With hard links where the file system has them. Nobody may be writing to `source`."""
    store = ox.Store.read_only(str(source)) if opened is None else opened
    try:
        store.backup(target)
    except OSError:
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in source.iterdir():
            shutil.copyfile(file, target / file.name)


def _answer_at(folder: Path, request: Request) -> tuple[str, bytes]:
    return backend.answer_from(ox.Store.read_only(str(folder)), request)


def _chunks(quads: Collection[Quad], size: int) -> Iterator[list[Quad]]:
    remaining = iter(quads)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk
