"""The phrases that could be keywords, with all the places where each occurs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dileo_mining.text.keywords.stream import Array, Stream

Columns = Iterator[tuple[str, Array]]  # features by name, with an entry a candidate
_DOC_SALT = np.uint64(0xD6E8FEB86659FD93)


def group(doc: Array, fingerprint: Array) -> tuple[Array, Array]:
    """Number the distinct pairs of document and fingerprint, and count each."""
    order, count = _in_groups(doc, fingerprint)
    number = np.empty(len(order), np.int64)
    number[order] = np.repeat(np.arange(len(count)), count)
    return number, count


def _in_groups(doc: Array, fingerprint: Array) -> tuple[Array, Array]:
    """A stable order that brings equal pairs together, and the size of each group.

    Sorting hashes that carry their place in their low bits is far quicker than `argsort`.
    """
    salted = fingerprint + doc.astype(np.uint64) * _DOC_SALT
    low_bits = np.uint64((1 << len(doc).bit_length()) - 1)
    packed = salted & ~low_bits | np.arange(len(doc), dtype=np.uint64)
    order = (np.sort(packed) & low_bits).view(np.int64)
    ordered = salted[order]
    begins = np.flatnonzero(np.diff(ordered, prepend=~ordered[:1]))
    return order, np.diff(begins, append=len(order))


class Candidates:
    """Occurrences are sorted by candidate, then by place; `offset` is where each one's begin.

    `firsts`, `lasts` and `owner` have an entry an occurrence, and the rest an entry a candidate.
    """

    def __init__(
        self, stream: Stream, firsts: Array, lasts: Array, count: Array, fingerprint: Array
    ) -> None:
        self.stream, self.firsts, self.lasts = stream, firsts, lasts
        self.count, self.fingerprint = count, fingerprint
        self.owner = np.repeat(np.arange(len(count)), count)
        self.offset = np.cumsum(count) - count
        self.first, self.last = firsts[self.offset], lasts[self.offset]
        self.doc = stream.doc[self.first]
        self.words = self.last - self.first + 1

    def __len__(self) -> int:
        return len(self.count)

    def total(self, values: Array) -> Array:
        """Sum over each candidate's occurrences."""
        total: Array = np.add.reduceat(values, self.offset, dtype=np.float64)
        return total

    def mean(self, values: Array) -> Array:
        mean: Array = self.total(values) / self.count
        return mean

    def ends(self, first: Array, last: Array) -> tuple[Array, Array]:
        """The end with the head noun, and the other end."""
        return (first, last) if self.stream.language.head_first else (last, first)

    def over_words(self, values: Array) -> tuple[Array, Array, Array]:
        """The least, mean and greatest of a token's value over the content words of a candidate."""
        least = values[self.first].astype(np.float32)
        greatest, total, count = least.copy(), least.copy(), np.ones(len(self))
        for rows, places in self._later_words:
            value = values[places]
            least[rows] = np.minimum(least[rows], value)
            greatest[rows] = np.maximum(greatest[rows], value)
            total[rows] += value
            count[rows] += 1
        return least, total / count, greatest

    @cached_property
    def _later_words(self) -> list[tuple[Array, Array]]:
        """For the second token, the third and so on: where it is a content word, and its place."""
        is_content = self.stream.vocabulary.is_content[self.stream.word]
        steps = []
        for step in range(1, self.words.max(initial=1)):
            rows = np.flatnonzero(self.words > step)
            rows = rows[is_content[self.first[rows] + step]]
            steps.append((rows, self.first[rows] + step))
        return steps

    def by_document(self) -> list[Array]:
        """The candidates' numbers, for each document."""
        sizes = np.bincount(self.doc, minlength=len(self.stream.documents))
        return np.split(np.argsort(self.doc, kind="stable"), np.cumsum(sizes)[:-1])

    def only(self, keep: Array) -> "Candidates":
        kept = keep[self.owner]
        firsts, lasts = self.firsts[kept], self.lasts[kept]
        return Candidates(self.stream, firsts, lasts, self.count[keep], self.fingerprint[keep])

    def noun_phrase_odds(self) -> Array:
        """How likely each candidate is to have the shape of a noun phrase, at its best place."""
        nominal, running = self.stream.nominal_odds
        odds = nominal[self.lasts]
        if self.stream.language.head_first:
            odds = np.maximum(odds, nominal[self.firsts])
        odds = odds * np.exp(running[self.lasts] - running[self.firsts - 1])
        best: Array = np.maximum.reduceat(odds, self.offset)
        return best


def find_candidates(stream: Stream, max_words: int) -> Candidates:
    """Every run of content words, which may hold one link ("of") but no mark or other stop word."""
    words = stream.vocabulary
    is_edge = (words.is_content & (words.length > 1))[stream.word]
    is_link = words.is_link[stream.word]
    goes_on = (words.is_content | words.is_number | words.is_link)[stream.word]
    firsts = np.flatnonzero(words.is_content[stream.word])
    lasts, links = firsts, np.zeros(len(firsts), np.int8)
    fingerprint, shift = words.fingerprint[stream.word[firsts]], words.shift[stream.word[firsts]]
    found = []
    for _ in range(max_words):
        # A single letter may begin or end a phrase ("B cell", "vitamin D"), but not both.
        whole = ~is_link[lasts] & (is_edge[firsts] | is_edge[lasts])
        found.append((firsts[whole], lasts[whole], fingerprint[whole]))
        links = links + is_link[lasts + 1]
        longer = goes_on[lasts + 1] & (links <= 1)
        firsts, lasts, links, shift = (
            firsts[longer],
            lasts[longer] + 1,
            links[longer],
            shift[longer],
        )
        fingerprint = fingerprint[longer] + shift * words.fingerprint[stream.word[lasts]]
        shift = shift * words.shift[stream.word[lasts]]
    firsts, lasts, fingerprint = map(np.concatenate, zip(*found, strict=True))
    by_place = np.argsort(firsts, kind="stable")
    order, count = _in_groups(stream.doc[firsts[by_place]], fingerprint[by_place])
    order = by_place[order]
    each = fingerprint[order[np.cumsum(count) - count]]
    return Candidates(stream, firsts[order], lasts[order], count, each)
