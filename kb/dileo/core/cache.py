"""What is worked out from a study and kept. It can be done again, so a failure costs only time."""

from __future__ import annotations

import contextlib
import json
import threading
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from dileo.core.store.database import writes_between
from dileo.core.workspace import Workspace
from dileo.model import files
from dileo.model.errors import DileoError

T = TypeVar("T")

_MOST_WRITES_BEHIND = 100  # for a file; well before the log forgets them


class Cache(ABC, Generic[T]):
    """The one way in which anything follows every write, undo, sync and edit of the ontology.

    It remembers the revision that it shows, and the store's log says which papers changed since.
    A `slow` one is built outside any session, so that others can work meanwhile. It counts as of
    the revision at which it began, and so takes in their work at its next use.
    """

    def __init__(self, workspace: Workspace, *, slow: bool) -> None:
        self._workspace = workspace
        self._lock = threading.RLock() if slow else None

    def get(self, usable: Callable[[T], bool] = lambda _: True) -> T:
        """The value, which is built again unless it is `usable` once it is up to date."""
        if self._lock and (value := self.peek()) is not None and usable(value):
            return value  # without waiting for a thread that builds a newer one
        with self._building():
            value = self.peek()
            return value if value is not None and usable(value) else self.rebuild()

    def peek(self) -> T | None:
        """The value, brought up to date; None if it would have to be built."""
        db = self._workspace.db
        with db.session():
            if (kept := self._kept()) is None:
                return None
            shown, value = kept
            if shown == (revision := db.revision()):
                return value
            changed = db.changed_since(shown)
            return None if changed is None else self._updated(value, changed, revision)

    def rebuild(self) -> T:
        with self._building():
            return self._built(self._workspace.db.revision())

    def _building(self) -> AbstractContextManager[object]:
        return self._lock or self._workspace.session()

    @abstractmethod
    def _kept(self) -> tuple[str, T] | None:
        """The revision that is shown, and the value."""

    @abstractmethod
    def _updated(self, value: T, papers: set[str], revision: str) -> T | None:
        """Take in these papers' changes, within a session. None asks for a new start."""

    @abstractmethod
    def _built(self, revision: str) -> T: ...


class Stored(NamedTuple, Generic[T]):
    """How a value is kept between commands: as JSON and arrays, in a file of the cache."""

    name: str
    encode: Callable[[T], tuple[object, Mapping[str, Any]]]
    decode: Callable[[Any, dict[str, Any]], T | None]  # None for a file that is of no use
    updates: bool = True  # False if updating again is always cheaper than writing the file
    slack: int = 0  # how many papers it is cheaper to update again


class Derived(Cache[T]):
    """A cache in memory, and in a file if one is given.

    `update` gets the old value and the papers that have changed since. Without it, when it returns
    None, or when too much has changed, `build` starts again.
    """

    def __init__(
        self,
        workspace: Workspace,
        build: Callable[[], T],
        update: Callable[[T, set[str]], T | None] | None = None,
        file: Stored[T] | None = None,
        *,
        slow: bool = False,
    ) -> None:
        super().__init__(workspace, slow=slow)
        self._build, self._update, self._file = build, update, file
        self._known: tuple[str, T] | None = None
        self._saved = ""  # the revision that the file shows

    @property
    def last(self) -> T | None:
        """The value as it was left, however old, for a `build` that can use parts of it."""
        return self._known[1] if self._known else None

    def _kept(self) -> tuple[str, T] | None:
        file = self._file
        if self._known is None and file and (kept := load(self._workspace.cache / file.name)):
            (revision, header), arrays = kept
            if (value := file.decode(header, arrays)) is not None:
                self._known, self._saved = (revision, value), revision
        return self._known

    def _updated(self, value: T, papers: set[str], revision: str) -> T | None:
        if (new := self._update(value, papers) if self._update else None) is not None:
            self._known = revision, new
            if (file := self._file) and file.updates:
                behind = writes_between(self._saved, revision) > _MOST_WRITES_BEHIND
                if behind or (new is not value and (not file.slack or len(papers) > file.slack)):
                    self._save(revision, new)
        return new

    def _built(self, revision: str) -> T:
        value = self._build()
        with self._workspace.session():  # or an update of the old value could take its place
            self._known = revision, value
        self._save(revision, value)
        return value

    def _save(self, revision: str, value: T) -> None:
        if self._file:
            header, arrays = self._file.encode(value)
            save(self._workspace.cache / self._file.name, [revision, header], arrays)
        self._saved = revision


def save(path: Path, header: object, arrays: Mapping[str, Any]) -> None:
    """`header` is any JSON value. A new layout of either takes a new file name.

    A file named .json has no arrays, and spares a command the import of numpy.
    """
    if path.suffix == ".json":
        with contextlib.suppress(DileoError):
            files.write_text(path, json.dumps(header))
        return
    import numpy as np  # not for values that are only kept in memory

    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with contextlib.suppress(DileoError), files.replacing(path) as scratch:
        np.savez(scratch, text=text, **arrays)


def load(path: Path) -> tuple[Any, dict[str, Any]] | None:
    """The header and the arrays; None if the file is missing or damaged."""
    if path.suffix == ".json":
        with contextlib.suppress(OSError, ValueError):
            return json.loads(path.read_bytes()), {}
        return None
    import numpy as np

    unusable = contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with unusable, np.load(path) as kept:
        arrays = dict(kept)
        return json.loads(arrays.pop("text").tobytes()), arrays
    return None


def replaced(by_paper: dict[str, T], changed: Iterable[str], now: Mapping[str, T]) -> dict[str, T]:
    """A copy in which the `changed` papers have their values of `now`, or none."""
    copy = by_paper.copy()
    for paper in changed:
        copy.pop(paper, None)
    copy.update(now)
    return copy
