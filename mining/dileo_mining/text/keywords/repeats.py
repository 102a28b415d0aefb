"""Marking down a phrase that adds little to the better keywords of its document."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from dileo_mining.text.abbreviations import find_abbreviations
from dileo_mining.text.keywords.candidates import Candidates
from dileo_mining.text.keywords.stream import Array, Stream
from dileo_mining.text.segmentation import token_spans

_PAPER_TOKENS = 1000
_SHARE_OF_A_FRAGMENT = 0.75  # of its uses, that lie inside better keywords


class _Discounts(NamedTuple):
    """What is left of the score of a phrase that is so related to a better one."""

    duplicate: float
    part: float
    extension: float


# A full paper has more else to say.
_IN_AN_ABSTRACT, _IN_A_PAPER = _Discounts(0.4, 0.7, 0.9), _Discounts(0.05, 0.7, 0.5)


class _Phrase(NamedTuple):
    words: frozenset[str]  # the keys of its content words
    spelt_out: frozenset[str]  # the same, with the long forms of abbreviations
    uses: int


def discounted(found: Candidates, rows: Array, scores: Array) -> Iterator[tuple[int, float]]:
    """One document's rows, best first, in order of discounted score.

    A score is updated only when it reaches the top.
    """
    if not len(rows):
        return
    stream, doc = found.stream, int(found.doc[rows[0]])
    words, long_forms = stream.vocabulary, _long_forms(stream, doc)
    discounts = _IN_A_PAPER if stream.doc_length[doc] > _PAPER_TOKENS else _IN_AN_ABSTRACT
    waiting = list(zip((-scores[rows]).tolist(), range(len(rows)), [0] * len(rows), strict=True))
    taken: list[_Phrase] = []
    while waiting:
        cost, place, compared = heapq.heappop(waiting)
        row = int(rows[place])
        tokens = stream.word[found.first[row] : found.last[row] + 1].tolist()
        keys = " ".join(words.keys[word] for word in tokens if not words.is_link[word]).split()
        spelt_out = frozenset(word for key in keys for word in long_forms.get(key, [key]))
        phrase = _Phrase(frozenset(keys), spelt_out, int(found.count[row]))
        if compared < len(taken) and (kept := _kept(phrase, taken, discounts)) < 1:
            heapq.heappush(waiting, (-float(scores[row]) * kept, place, len(taken)))
        else:
            taken.append(phrase)
            yield row, -cost


def _kept(phrase: _Phrase, better: list[_Phrase], discounts: _Discounts) -> float:
    around = [other.uses for other in better if phrase.words < other.words]
    inside = sum(phrase.words > other.words for other in better)
    is_same = any(phrase.spelt_out == other.spelt_out for other in better)
    is_duplicate = is_same or sum(around) >= _SHARE_OF_A_FRAGMENT * phrase.uses
    kept = discounts.part ** len(around) * discounts.extension**inside
    return kept * discounts.duplicate if is_duplicate else kept


def _long_forms(stream: Stream, doc: int) -> dict[str, list[str]]:
    text, language = stream.documents[doc].text, stream.language
    return {
        language.key(short): [
            key
            for first, past in token_spans(text, start, end)
            if language.fold(text[first:past]) not in language.stop_words
            for key in language.key(text[first:past]).split()
        ]
        for short, start, end, _ in find_abbreviations(text, language)
    }
