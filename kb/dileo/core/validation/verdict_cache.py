"""Verdicts worth keeping between commands.

They are facts about the rules, not about the stored data, so no crash can make them wrong.
"""

import contextlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from dileo.model import files
from dileo.model.errors import DileoError


class VerdictCache:
    def __init__(self, path: Path | None = None, digest: str = "") -> None:
        """Without a path, it starts empty and lasts as long as this object."""
        self._path, self._digest = path, digest
        self._kept: object = None

    def load(self) -> Any:
        if self._path:
            with contextlib.suppress(OSError, ValueError):
                return json.loads(self._path.read_bytes()).get(self._digest)
        return self._kept

    def save(self, verdicts: object) -> None:
        self._kept = verdicts
        if self._path:
            with contextlib.suppress(DileoError):  # a full disk costs only time
                files.write_text(self._path, json.dumps({self._digest: verdicts}))


class VerdictCaches(NamedTuple):
    kinds: VerdictCache
    summary: VerdictCache

    @classmethod
    def fresh(cls) -> "VerdictCaches":
        return cls(VerdictCache(), VerdictCache())

    @classmethod
    def in_folder(cls, folder: Path, digest: str) -> "VerdictCaches":
        return cls(
            VerdictCache(folder / "kinds.json", digest),
            VerdictCache(folder / "summary.json", digest),
        )
