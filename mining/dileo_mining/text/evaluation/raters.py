"""Agreement among people, and with the extractor as one more rater.

Keywords are compared by word (part of a keyword or not), and definitions by sentence.
"""

import bisect
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dileo_mining.agreement import Agreement, agreement_of_codes
from dileo_mining.errors import MiningError
from dileo_mining.text.detection import language_of
from dileo_mining.text.document import Document
from dileo_mining.text.segmentation import sentence_spans, token_spans

TOOL = "dileo"
Mark = TypeVar("Mark")
Marks = Mapping[str, Sequence[str]]  # a rater -> what they marked in one document
_Items = dict[str, NDArray[np.int8]]  # a rater -> 0 or 1 for each item of one document


@dataclass(frozen=True)
class RaterAgreement:
    people: Agreement | None  # None for a single person
    with_tool: Agreement


class Words:
    """A document's words, in which a phrase is found under any of its inflections."""

    def __init__(self, document: Document) -> None:
        self._key = language_of(document).key
        keyed = (
            (span, self._key(document.text[slice(*span)])) for span in token_spans(document.text)
        )
        kept = [(span, key) for span, key in keyed if key]
        self.spans = [span for span, _ in kept]
        self._keys = f" {' '.join(key for _, key in kept)} "
        self._offsets = list(itertools.accumulate((len(key) + 1 for _, key in kept), initial=0))

    def find(self, phrase: str) -> list[range]:
        """The numbers of the words in each occurrence."""
        key = self._key(phrase)
        starts = (found.start() for found in re.finditer(f" (?={re.escape(key)} )", self._keys))
        return [range(self._at(start), self._at(start + len(key)) + 1) for start in starts if key]

    def _at(self, offset: int) -> int:
        return bisect.bisect_right(self._offsets, offset) - 1


def typical_number(marks: Marks) -> int:
    """The mean number of keywords that people chose, which is how many the extractor gives."""
    return int(fmean(map(len, marks.values())) + 0.5)


def keyword_agreement(
    documents: Sequence[Document], marks: Sequence[Marks], ranked: Sequence[Sequence[str]]
) -> RaterAgreement:
    """`ranked` has the extractor's keywords for each document, best first."""
    items = []
    for document, own, proposed in zip(documents, marks, ranked, strict=True):
        words = Words(document)
        chosen = _with_tool(own, proposed[: typical_number(own)])
        items.append(
            {
                rater: _flags(
                    len(words.spans), [n for p in phrases for r in words.find(p) for n in r]
                )
                for rater, phrases in chosen.items()
            }
        )
    return _agreement(items)


def definition_agreement(
    documents: Sequence[Document],
    marks: Sequence[Marks],
    found: Sequence[Sequence[tuple[int, int]]],
) -> RaterAgreement:
    """People's marks are quotations, and `found` has the places of the extractor's definitions."""
    items = []
    for document, own, places in zip(documents, marks, found, strict=True):
        words = Words(document)
        given = [(sentence[0].start, sentence[-1].end) for sentence in document.tagged if sentence]
        sentences = given or sentence_spans(document.text, language_of(document))
        quoted = {
            rater: [
                (words.spans[run[0]][0], words.spans[run[-1]][1])
                for quote in quotes
                for run in words.find(quote)[:1]
            ]
            for rater, quotes in own.items()
        }
        chosen = _with_tool(quoted, places)
        items.append({rater: _overlapped(sentences, spans) for rater, spans in chosen.items()})
    return _agreement(items)


def _with_tool(
    people: Mapping[str, Sequence[Mark]], tool: Sequence[Mark]
) -> dict[str, Sequence[Mark]]:
    if TOOL in people:
        raise MiningError(f"'{TOOL}' is the extractor's name; give the rater another")
    return {**people, TOOL: tool}


def _flags(size: int, marked: list[int]) -> NDArray[np.int8]:
    flags = np.zeros(size, np.int8)
    flags[marked] = 1
    return flags


def _overlapped(
    sentences: list[tuple[int, int]], spans: Sequence[tuple[int, int]]
) -> NDArray[np.int8]:
    starts, ends = np.array(sentences).reshape(-1, 2).T
    marked = [
        int(n) for start, end in spans for n in np.flatnonzero((starts < end) & (ends > start))
    ]
    return _flags(len(sentences), marked)


def _agreement(items: list[_Items]) -> RaterAgreement:
    """A rater who marked nothing in a document, not even an empty row, did not read it."""
    people = sorted({rater for own in items for rater in own} - {TOOL})
    raters = [*people, TOOL]
    codes = np.concatenate(
        [
            np.stack([own.get(r, np.full(len(own[TOOL]), -1)) for r in raters], axis=1)
            for own in items
        ]
    )
    shared = any(len(own) > 2 for own in items)
    among_people = agreement_of_codes(codes[:, :-1], people) if shared else None
    return RaterAgreement(among_people, agreement_of_codes(codes, raters))
