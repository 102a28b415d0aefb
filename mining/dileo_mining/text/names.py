"""The ways in which a text may write a class's name."""

import re

_ASIDE = re.compile(r"\(([^()]*)\)")
_ACRONYM = re.compile(r"\(([^()\s]+[A-Z]s?)\)")


def variants(name: str) -> list[str]:
    """The name without what is in brackets, and an acronym that is.

    >>> variants("Named entity (NE)"), variants("Accuracy (any kind)")
    (['Named entity', 'NE'], ['Accuracy'])
    """
    return [" ".join(_ASIDE.sub(" ", name).split()), *_ACRONYM.findall(name)]
