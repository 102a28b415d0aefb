"""Copies of a store to read or try things on, while others go on writing to the real one."""

import shutil
import uuid
import weakref
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout


class Snapshot:
    """A folder that lasts as long as this object. Its files are hard links, so it costs little."""

    def __init__(self, parent: Path, fill: Callable[[Path], None]) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        _sweep(parent)
        self.path = parent / uuid.uuid4().hex
        in_use = _lock(self.path)
        in_use.acquire()
        weakref.finalize(self, _remove, self.path, in_use)
        fill(self.path)


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), thread_local=False)


def _remove(path: Path, in_use: FileLock) -> None:
    shutil.rmtree(path, ignore_errors=True)
    in_use.release()
    path.with_suffix(".lock").unlink(missing_ok=True)


def _sweep(parent: Path) -> None:
    """Remove what a killed process left behind."""
    for path in parent.iterdir():
        if path.is_dir():
            in_use = _lock(path)
            try:
                in_use.acquire(blocking=False)
            except Timeout:
                continue
            _remove(path, in_use)
