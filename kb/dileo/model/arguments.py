"""What scripts pass to the Python API."""

import os
from collections.abc import Iterable
from typing import TypeVar, cast

T = TypeVar("T")


def several(given: Iterable[T] | os.PathLike[str]) -> list[T]:
    """A lone name or path is a list of one, and not of its letters."""
    return list(cast(Iterable[T], [given] if isinstance(given, str | os.PathLike) else given))
