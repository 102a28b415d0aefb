"""What is known of each distinct word, as arrays."""

from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from dileo_mining.text.frequencies import RARE, zipf_frequencies
from dileo_mining.text.language import Language
from dileo_mining.text.tagger import OPEN_TAGS, closed_tag
from dileo_mining.text.words import singular

_BASE = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_WORD = 64


def fingerprints(keys: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """A polynomial hash of each key, and the factor by which it shifts a following key's hash.

    Spaces do not count, so "data set", "data-set" and "dataset" are one keyword.
    """
    letters = [key.replace(" ", "") or "." for key in keys]
    lengths = np.fromiter(map(len, letters), np.int64)
    starts = np.cumsum(lengths) - lengths
    codes = np.frombuffer("".join(letters).encode("utf-32-le", "replace"), np.uint32)
    powers = np.cumprod(np.full(lengths.max(initial=1), _BASE), dtype=np.uint64)
    terms = codes * powers[np.arange(len(codes)) - np.repeat(starts, lengths)]
    return np.add.reduceat(terms, starts), powers[lengths - 1]


class Vocabulary:
    """An entry is a word as written, or (word, lemma, tag) from the user's own tagger."""

    def __init__(self, entries: Sequence[str | tuple[str, str, str]], language: Language) -> None:
        self.forms = [entry if isinstance(entry, str) else entry[0] for entry in entries]
        self.folded = list(map(language.fold, self.forms))
        tags = list(map(closed_tag, self.forms, self.folded, repeat(language)))
        self._numbers = {word: number for number, word in enumerate(dict.fromkeys(self.folded))}
        self._number = np.fromiter(map(self._numbers.__getitem__, self.folded), np.int64)
        lemmas = [language.fold(singular(form)) for form in self.forms]
        self.given_tag = np.full(len(entries), -1)
        for number, entry in enumerate(entries):
            if not isinstance(entry, str):
                _, lemma, tag = entry
                lemmas[number] = lemma or lemmas[number]
                if tag in OPEN_TAGS:
                    self.given_tag[number] = OPEN_TAGS.index(tag)
                if tag not in ("", "X"):
                    tags[number] = None if tag in OPEN_TAGS else tag
        self.tag = np.array([tag or "" for tag in tags])
        self.length = np.fromiter(map(len, self.forms), np.int64)
        self.is_content = (self.tag == "") & (self.length <= _LONGEST_WORD)
        self.is_number = (self.tag == "NUM") & (self.length <= 4) & ~self.where(str.isalpha)
        self.is_link = ~self.is_content & self.among(language.links)
        keys = {lemma: language.key(lemma[:_LONGEST_WORD]) for lemma in set(lemmas)}
        self.keys = [keys[lemma] for lemma in lemmas]
        self.fingerprint, self.shift = fingerprints(self.keys)
        self.zipf = np.array(_frequencies(list(self._numbers), language), np.float32)[self._number]

    def among(self, words: frozenset[str] | set[str]) -> NDArray[np.bool_]:
        found = np.zeros(len(self._numbers), bool)
        found[[self._numbers[word] for word in words & self._numbers.keys()]] = True
        return found[self._number]

    def where(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """Which written forms pass a test such as `str.isupper`."""
        return np.fromiter(map(test, self.forms), bool)


def _frequencies(words: list[str], language: Language) -> list[float]:
    """A hyphenated word counts as ten times rarer than its rarest part."""
    zipf = zipf_frequencies(language.code).get
    return [
        max(RARE, min(zipf(part, RARE) for part in word.split("-")) - 1)
        if "-" in word
        else zipf(word, RARE)
        for word in map(str.casefold, words)
    ]
