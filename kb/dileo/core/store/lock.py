"""Taking turns at a study, among threads and among processes."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_POLL_SECONDS = 0.003


class TurnLock:
    """A re-entrant lock on a folder, which the system releases if its holder dies."""

    def __init__(self, folder: Path) -> None:
        self._threads = threading.RLock()
        self._held = FileLock(folder / "held.lock", thread_local=False)
        self._next = FileLock(folder / "next.lock", thread_local=False)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._threads:
            if self._held.is_locked:
                yield
                return
            # Whoever waits holds the second lock, so a busy server cannot push in again.
            with self._next.acquire(poll_interval=_POLL_SECONDS):
                self._held.acquire(poll_interval=_POLL_SECONDS)
            try:
                yield
            finally:
                self._held.release()


_locks: weakref.WeakValueDictionary[Path, TurnLock] = weakref.WeakValueDictionary()
_making = threading.Lock()


def lock_for(folder: Path) -> TurnLock:
    """One lock a folder, so that two Study objects in one thread do not wait for each other."""
    with _making:
        return _locks.setdefault(folder.resolve(), TurnLock(folder.resolve()))
