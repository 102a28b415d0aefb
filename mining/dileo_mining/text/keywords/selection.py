"""From scored candidates to each document's list: the best ones, each in one written form."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from dileo_mining.text.keywords.candidates import Candidates
from dileo_mining.text.keywords.settings import Keyword
from dileo_mining.text.keywords.stream import Array

_OCCURRENCES_COMPARED = 24
_WEIGHT_PER_LETTER = 0.75  # the shorter inflection is more often the dictionary form


def select(found: Candidates, scores: Array, top: int, repeat: float) -> list[list[Keyword]]:
    """A phrase inside or around a better one has its score multiplied by `repeat`."""
    weights = _occurrence_weights(found)
    lists = []
    for rows in found.by_document():
        # Among equals, the earlier and then the longer phrase wins.
        best = rows[np.lexsort((-found.words[rows], found.first[rows], -scores[rows]))]
        ranked = islice(_discounted(found, best, scores, repeat), top)
        lists.append([_written(found, row, score, weights) for row, score in ranked])
    return lists


def _discounted(
    found: Candidates, rows: Array, scores: Array, repeat: float
) -> Iterator[tuple[int, float]]:
    """The rows in order of discounted score. A score is updated only when it reaches the top."""
    stream = found.stream
    waiting = list(zip((-scores[rows]).tolist(), range(len(rows)), [0] * len(rows), strict=True))
    taken: list[set[int]] = []
    while waiting:
        cost, place, compared = heapq.heappop(waiting)
        row = int(rows[place])
        tokens = stream.word[found.first[row] : found.last[row] + 1]
        words = set(stream.vocabulary.fingerprint[tokens].tolist())
        repeats = sum(words <= other or words >= other for other in taken[compared:])
        if repeats and repeat < 1:
            heapq.heappush(waiting, (cost * repeat**repeats, place, len(taken)))
        else:
            taken.append(words)
            yield row, -cost


def _occurrence_weights(found: Candidates) -> Array:
    """Prefer nouns, and places where a capital letter belongs to the word itself."""
    stream = found.stream
    heads = found.firsts if stream.language.head_first else found.lasts
    forced = stream.opens_sentence() | stream.layout["title"] | stream.layout["heading"]
    weights: Array = 0.05 + stream.odds[0][heads] + stream.odds[1][heads]
    return np.where(forced[found.firsts], 0.4 * weights, weights)


def _written(found: Candidates, row: int, score: float, weights: Array) -> Keyword:
    stream, count = found.stream, int(found.count[row])
    text = stream.documents[found.doc[row]].text
    own = slice(found.offset[row], found.offset[row] + min(count, _OCCURRENCES_COMPARED))
    starts, ends = stream.start[found.firsts[own]].tolist(), stream.end[found.lasts[own]].tolist()
    votes: dict[str, float] = defaultdict(float)
    places: dict[str, tuple[int, int]] = {}
    for start, end, weight in zip(starts, ends, weights[own].tolist(), strict=True):
        form = " ".join(text[start:end].split())
        votes[form] += weight * _WEIGHT_PER_LETTER ** len(form.replace(" ", ""))
        places.setdefault(form, (start, end))
    form = max(votes, key=votes.__getitem__)
    return Keyword(form, round(score, 6) + 0.0, *places[form], count)
