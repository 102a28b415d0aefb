"""Finding a quote in its paper's text."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dileo_mining.text.document import Document

_WORD = re.compile(r"[\w\u0300-\u036f]+")
_OMISSION = re.compile(r"\[[^\[\]]{0,80}\]|\.\.\.|…")
_CONTEXT = 32  # characters on either side
_LONGEST_OMISSION = 2_000  # letters


class Anchor(NamedTuple):
    start: int
    end: int
    prefix: str
    suffix: str
    page: int | None


class Passages:
    """Only letters and digits are compared, so a copy's hyphens, ligatures and gaps don't count."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._words = list(_WORD.finditer(document.text))
        folded = [_folded(word[0]) for word in self._words]
        self._letters = "".join(folded)
        self._offsets = [0, *accumulate(map(len, folded))]
        self._pages = [span.start for span in document.layout if span.kind == "page"]

    def find(self, quote: str, page: int | None = None) -> Anchor | None:
        """The first place that has the quote, or the first on `page`; "..." skips some text."""
        for parts in ([quote], _OMISSION.split(quote)):
            pieces = ["".join(map(_folded, _WORD.findall(part))) for part in parts]
            if found := self._occurrences(list(filter(None, pieces))):
                return next((anchor for anchor in found if anchor.page == page), found[0])
        return None

    def _occurrences(self, pieces: list[str]) -> list[Anchor]:
        found: list[Anchor] = []
        start = self._letters.find(pieces[0]) if pieces else -1
        while start >= 0 and len(found) < 100:
            end = start + len(pieces[0])
            for piece in pieces[1:]:
                at = self._letters.find(piece, end, end + _LONGEST_OMISSION + len(piece))
                if (end := at + len(piece) if at >= 0 else -1) < 0:
                    break
            first = bisect_right(self._offsets, start) - 1
            if end > 0 and self._offsets[first] == start:
                last = bisect_right(self._offsets, end - 1) - 1
                found.append(self._anchor(self._words[first].start(), self._words[last].end()))
            start = self._letters.find(pieces[0], start + 1)
        return found

    def _anchor(self, start: int, end: int) -> Anchor:
        text = self._document.text
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        return Anchor(start, end, before, after, bisect_right(self._pages, start) or None)


def _folded(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
