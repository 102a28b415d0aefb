"""From scored candidates to each document's list: the best ones, each in one written form."""

from collections import defaultdict
from itertools import islice

import numpy as np

from dileo_mining.text.keywords.candidates import Candidates
from dileo_mining.text.keywords.repeats import discounted
from dileo_mining.text.keywords.settings import Keyword
from dileo_mining.text.keywords.stream import Array

_OCCURRENCES_COMPARED = 24
_WEIGHT_PER_LETTER = 0.75  # the shorter inflection is more often the dictionary form


def select(found: Candidates, scores: Array, top: int, *, varied: bool) -> list[list[Keyword]]:
    """In a `varied` list, a phrase that repeats a better one is marked down."""
    weights = _occurrence_weights(found)
    lists = []
    for rows in found.by_document():
        # Among equals, the earlier and then the longer phrase wins.
        best = rows[np.lexsort((-found.words[rows], found.first[rows], -scores[rows]))]
        plain = ((int(row), float(scores[row])) for row in best)
        ranked = islice(discounted(found, best, scores) if varied else plain, top)
        lists.append([_written(found, row, score, weights) for row, score in ranked])
    return lists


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
