"""What is worked out from a study and kept. It can be done again, so a failure costs only time."""

import contextlib
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from dileo.core.workspace import Workspace
from dileo.model import files
from dileo.model.errors import DileoError

T = TypeVar("T")


class Stored(NamedTuple, Generic[T]):
    """How a value is kept between commands: as JSON and arrays, in a file of the cache."""

    name: str
    encode: Callable[[T], tuple[object, Mapping[str, Any]]]
    decode: Callable[[Any, dict[str, Any]], T]


class Derived(Generic[T]):
    """A value that follows every write, undo, sync and edit of the ontology.

    `update` gets the old value and the papers that have changed since. Without it, when it returns
    None, or when too much has changed, `build` starts again. Both run within a session.
    """

    def __init__(
        self,
        workspace: Workspace,
        build: Callable[[], T],
        update: Callable[[T, set[str]], T | None] | None = None,
        file: Stored[T] | None = None,
    ) -> None:
        self._workspace, self._build, self._update, self._file = workspace, build, update, file
        self._known: tuple[str, T] | None = None

    def get(self) -> T:
        db, file = self._workspace.db, self._file
        with db.session():
            revision, known = db.revision(), self._known
            if known is None and file and (kept := load(self._workspace.cache / file.name)):
                known = kept[0][0], file.decode(kept[0][1], kept[1])
            value = None
            if known and (changed := db.changed_since(known[0])) is not None:
                if known[0] == revision:
                    value = known[1]
                elif self._update:
                    value = self._update(known[1], changed)
            value = self._build() if value is None else value
            self._known = revision, value
            if file and (known is None or known[1] is not value):
                header, arrays = file.encode(value)
                save(self._workspace.cache / file.name, [revision, header], arrays)
        return value


def save(path: Path, header: object, arrays: Mapping[str, Any]) -> None:
    """`header` is any JSON value. A new layout of either takes a new file name."""
    import numpy as np  # not for values that are only kept in memory

    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with contextlib.suppress(DileoError), files.replacing(path) as scratch:
        np.savez(scratch, text=text, **arrays)


def load(path: Path) -> tuple[Any, dict[str, Any]] | None:
    """The header and the arrays; None if the file is missing or damaged."""
    import numpy as np

    unusable = contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with unusable, np.load(path) as kept:
        arrays = dict(kept)
        return json.loads(arrays.pop("text").tobytes()), arrays
    return None
