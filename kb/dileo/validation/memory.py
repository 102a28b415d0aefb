"""Verdicts worth keeping between commands.

They are facts about the rules, not about the stored data, so no crash can make them wrong.
"""

import contextlib
import json
from pathlib import Path
from typing import Any

from dileo import files
from dileo.errors import DileoError


class Memory:
    def __init__(self, path: Path | None = None, digest: str = "") -> None:
        """Without a path, nothing is remembered."""
        self._path, self._digest = path, digest

    def __bool__(self) -> bool:
        return self._path is not None

    def recall(self) -> Any:
        if self._path:
            with contextlib.suppress(OSError, ValueError):
                return json.loads(self._path.read_bytes()).get(self._digest)
        return None

    def keep(self, verdicts: object) -> None:
        if self._path:
            with contextlib.suppress(DileoError):  # a full disk costs only time
                files.write_text(self._path, json.dumps({self._digest: verdicts}))
