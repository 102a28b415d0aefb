"""Texts as hashed word stems. Arrays of characters make this thrice as quick as a regex."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_TAG = re.compile(r"</?[a-z][^<>]{0,20}>")
_STEM_LETTERS = 7  # cutting words short needs no knowledge of their language
_UNSPACED = (0x3040, 0x9FFF)  # Chinese and Japanese go character by character
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)
_TEXTS_AT_ONCE = 500


class Tokens(NamedTuple):
    record: NDArray[np.uint32]
    term: Hashes

    def phrases(self) -> "Tokens":
        """Each two words in a row."""
        inside = self.record[1:] == self.record[:-1]
        return Tokens(self.record[1:][inside], _joined(self.term[:-1], self.term[1:])[inside])


def tokenise(texts: Sequence[str]) -> Tokens:
    """The words of two or more letters, in lower case, without a final s and cut short."""
    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    blocks = [_block(texts[start : start + _TEXTS_AT_ONCE], start) for start in starts]
    return Tokens(*map(np.concatenate, zip(*blocks, strict=True)))


def _block(texts: Sequence[str], first: int) -> Tokens:
    texts = [_TAG.sub(" ", text.lower()) + " " for text in texts]
    characters = np.array(["".join(texts)]).view(np.uint32)
    alone = (characters >= _UNSPACED[0]) & (characters <= _UNSPACED[1])
    letter = np.strings.isalnum(characters.view("U1"))
    goes_on = (letter & ~alone)[:-1] & (letter & ~alone)[1:]
    starts = np.flatnonzero(letter & np.append(True, ~goes_on))
    stops = np.flatnonzero(letter[:-1] & ~goes_on) + 1
    kept = (stops - starts > 1) | alone[starts]
    starts, stops = starts[kept], stops[kept]
    lengths = stops - starts - (characters[stops - 1] == ord("s"))
    terms = np.zeros(len(starts), np.uint64)
    for place in range(_STEM_LETTERS):
        terms = _joined(terms, characters.take(starts + place, mode="clip") * (place < lengths))
    words = np.diff(np.searchsorted(starts, np.cumsum(list(map(len, texts)))), prepend=0)
    return Tokens(np.repeat(np.arange(first, first + len(texts), dtype=np.uint32), words), terms)


def _joined(first: Hashes, second: NDArray[np.unsignedinteger]) -> Hashes:
    joined: Hashes = ((first ^ (first >> 29)) * _SCRAMBLER + second) * _SCRAMBLER
    return joined
