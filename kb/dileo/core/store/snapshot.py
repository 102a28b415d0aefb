"""Copies of a store to read or try things on, while others go on writing to the real one."""

import functools
import shutil
import uuid
import weakref
from collections.abc import Callable
from pathlib import Path

import pyoxigraph as ox
from filelock import FileLock, Timeout

from dileo.core.store.backend import answer_from
from dileo.model.request import Request


class Snapshot:
    """A folder that lasts as long as this object. With hard links, it costs little."""

    def __init__(self, local: Path, fill: Callable[[Path], None]) -> None:
        parent = local / "snapshots"
        parent.mkdir(parents=True, exist_ok=True)
        _sweep(parent)
        self.path = parent / uuid.uuid4().hex
        in_use = _lock(self.path)
        in_use.acquire()
        weakref.finalize(self, _remove, self.path, in_use)
        fill(self.path)


def answer_at(path: str, request: Request) -> tuple[str, bytes]:
    return answer_from(_opened(path), request)


_opened = functools.lru_cache(maxsize=1)(ox.Store.read_only)


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), thread_local=False)


def _remove(path: Path, in_use: FileLock) -> None:
    for folder in (path, path.with_suffix(".tmp")):  # the store fills the second, and renames it
        shutil.rmtree(folder, ignore_errors=True)
    in_use.release()
    path.with_suffix(".lock").unlink(missing_ok=True)


def _sweep(parent: Path) -> None:
    """Remove what a killed process left behind."""
    for name in {path.stem for path in parent.glob("[!.]*")}:
        in_use = _lock(parent / name)
        try:
            in_use.acquire(blocking=False)
        except Timeout:
            continue
        _remove(parent / name, in_use)
