"""Telling a name from one that is taken, by a number."""

from collections.abc import Iterator
from itertools import count


def numbered(name: str, joint: str = "-") -> Iterator[str]:
    """The name, then name-2, name-3 and so on."""
    yield name
    yield from (f"{name}{joint}{number}" for number in count(2))
