"""The names of raters and coders, which ignore case and spacing."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from dileo.errors import DileoError

if TYPE_CHECKING:
    from dileo.study import Study


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    return " ".join(name.casefold().split())


def named(study: Study, names: Iterable[str]) -> set[str]:
    """The raters and coders that go by `names`, as the study spells them."""
    known, found = sorted({*study.screening.raters(), *study.adjudication.coders()}), set()
    for name in names:
        if not (same := {person for person in known if name_key(person) == name_key(name)}):
            listed = ", ".join(known) or "none"
            raise DileoError(f"no rater or coder is named {name!r}; the study has {listed}")
        found |= same
    return found
