"""Verdicts worth keeping between commands.

They are facts about the rules, not about the stored data, so no crash can make them wrong.
"""

import contextlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from dileo import files
from dileo.errors import DileoError


class Memory:
    def __init__(self, path: Path | None = None, digest: str = "") -> None:
        """Without a path, it starts empty and lasts as long as this object."""
        self._path, self._digest = path, digest
        self._kept: object = None

    def recall(self) -> Any:
        if self._path:
            with contextlib.suppress(OSError, ValueError):
                return json.loads(self._path.read_bytes()).get(self._digest)
        return self._kept

    def keep(self, verdicts: object) -> None:
        self._kept = verdicts
        if self._path:
            with contextlib.suppress(DileoError):  # a full disk costs only time
                files.write_text(self._path, json.dumps({self._digest: verdicts}))


class Memories(NamedTuple):
    kinds: Memory
    summary: Memory

    @classmethod
    def fresh(cls) -> "Memories":
        return cls(Memory(), Memory())

    @classmethod
    def kept_in(cls, folder: Path, digest: str) -> "Memories":
        return cls(Memory(folder / "kinds.json", digest), Memory(folder / "summary.json", digest))
