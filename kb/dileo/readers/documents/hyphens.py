"""Deciding whether a hyphen at the end of a line belongs to the word."""

import re
from functools import cached_property

_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = frozenset(
    {"and", "or", "und", "oder", "bzw", "sowie", "nebo", "lub", "oraz", "или"}
)
_CONJUNCTION_SYLLABLES = frozenset({"or", "and", "und", "en", "of"})
_PREFIXES = frozenset({"self", "well", "cross", "non", "ad"})
_SHORTEST_PART = 4  # shorter words are mostly syllables too: "in-formation", "with-out"


class Hyphens:
    """Mends a document's broken words by how the document spells them elsewhere."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> frozenset[str]:
        """The words that no line end breaks. Each distinct run of characters is searched once."""
        runs = set(re.sub(r"-[ \t]*\n\s*\w+", "\0", self._text).lower().split())
        return frozenset(_WORD.findall(re.sub(r"\b\w+\0", " ", " ".join(runs))))

    def joint(self, before: str, after: str) -> str:
        """Return what stands between `before`, which ended in a hyphen, and the next line."""
        left = _WORD.findall(before[-60:])[-1:]
        right = _WORD.match(after)
        return self._joint(left[0], right[0]) if left and right else "-"

    def _joint(self, left: str, right: str) -> str:
        first, second = left.lower(), right.lower()
        if f"{first}-{second}" in self._words and first + second not in self._words:
            return "-"
        if first + second in self._words:
            return ""
        if second in _CONJUNCTIONS | _CONJUNCTION_SYLLABLES and (
            second not in _CONJUNCTION_SYLLABLES or self._is_whole(first) or left.istitle()
        ):
            return "- "  # "first- and second-order"
        if left.isupper() and right.isupper() and (left + right).isalpha():
            return ""
        if not (left[-1].islower() and right[0].islower()) or first in _PREFIXES:
            return "-"
        parts = first.rpartition("-")[2], second.partition("-")[0]
        if "-" in first + second and parts[1] in self._words:
            return "-"  # "state-of-the-art"
        return "-" if all(map(self._is_whole, parts)) else ""

    def _is_whole(self, word: str) -> bool:
        return len(word) >= _SHORTEST_PART and word in self._words


def ends_in_hyphen(line: str) -> bool:
    return line.endswith("-") and line[-2:-1].isalnum()
