"""Text for people to read: numbers and lists in a sentence, and users' text in XML."""

import re
from collections.abc import Iterable, Sequence

_NAMED = 5
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


def listed(items: Iterable[str]) -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} and {last}" if most else last


def some(items: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = len(items) - _NAMED
    return listed([*items[:_NAMED], f"{more:,} more"] if more > 1 else items)


def fit_for_xml(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return _NOT_IN_XML.sub(" ", text)
