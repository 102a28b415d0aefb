"""Splitting text into words, for search, suggestions and screening alike.

`segmentation.TOKEN` serves the tagger instead, which also needs marks and whole compounds.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

# Letters and digits, with any combining accents and soft hyphens; "C++" and "C#" keep their ends.
_WORD = re.compile(r"[^\W_]+(?:[\u0300-\u036f\u00ad]+[^\W_]*)*[+#]*")
_POSSESSIVE = re.compile(r"['’](?<=\w.)s\b")


def split_words(text: str) -> list[str]:
    """The words as they are written, without a possessive ending.

    >>> split_words("The user's real-time C++ code")
    ['The', 'user', 'real', 'time', 'C++', 'code']
    """
    return _WORD.findall(_POSSESSIVE.sub("", text))


def find_words(text: str) -> list[re.Match[str]]:
    """The same words with their places."""
    return list(_WORD.finditer(_POSSESSIVE.sub("  ", text)))


def singular(acronym: str) -> str:
    """
    >>> singular("LMWHs"), singular("QoS")
    ('LMWH', 'QoS')
    """
    return acronym[:-1] if acronym.endswith("s") and acronym[-2:-1].isupper() else acronym


def bigrams(words: Sequence[str]) -> list[str]:
    return list(map(" ".join, pairwise(words)))
