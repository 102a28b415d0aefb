"""Arrays kept in a study's cache. They can be worked out again, so a failure costs only time."""

import contextlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dileo.model import files
from dileo.model.errors import DileoError


def save(path: Path, header: object, arrays: Mapping[str, Any]) -> None:
    """`header` is any JSON value. A new layout of either takes a new file name."""
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with contextlib.suppress(DileoError), files.replacing(path) as scratch:
        np.savez(scratch, text=text, **arrays)


def load(path: Path) -> tuple[Any, dict[str, Any]] | None:
    """The header and the arrays; None if the file is missing or damaged."""
    unusable = contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with unusable, np.load(path) as kept:
        arrays = dict(kept)
        return json.loads(arrays.pop("text").tobytes()), arrays
    return None
