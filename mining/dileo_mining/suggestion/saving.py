"""Fitted objects as named arrays, and back."""

import hashlib
import io
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

_OTHER_CLASSES = {(sparse.csr_array.__module__, "csr_array"), ("collections", "Counter")}


def layout() -> str:
    """Changes with the code and the languages. Arrays made under another layout are of no use."""
    root = Path(__file__).parent.parent
    sources = sorted([*root.glob("suggestion/*.py"), *root.glob("text/languages/*.toml")])
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def to_arrays(fitted: object) -> dict[str, Any]:
    arrays: dict[str, Any] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            if not isinstance(value, np.ndarray | np.generic):
                return None
            arrays[name := str(len(arrays))] = value
            return name

    Packer(frame := io.BytesIO()).dump(fitted)
    return arrays | {"frame": np.frombuffer(frame.getvalue(), np.uint8)}


def from_arrays(arrays: Mapping[str, Any]) -> Any:
    """The arrays may be a stranger's, so they can name only classes that compute and do no more."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return arrays[name][()]

        def find_class(self, module: str, name: str) -> Any:
            if module.startswith(f"{__package__}.") or (module, name) in _OTHER_CLASSES:
                found = super().find_class(module, name)
                if isinstance(found, type) and (found.__module__, found.__name__) == (module, name):
                    return found
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a suggester")

    return Unpacker(io.BytesIO(arrays["frame"].tobytes())).load()
