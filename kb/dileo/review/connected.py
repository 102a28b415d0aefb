"""The groups that pairs join."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def connected(pairs: Iterable[tuple[T, T]]) -> list[list[T]]:
    groups: dict[T, list[T]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(each, [each]) for each in pair), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    return list({id(group): group for group in groups.values()}.values())
