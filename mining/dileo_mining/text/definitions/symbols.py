"""A sentence as a row of symbols: one for each cue phrase, mark or other word."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dileo_mining.text.document import Word
from dileo_mining.text.language import Language

_LONGEST_ASIDE = 12
_BRACES = re.compile(r"\{([^{}]*)\}")
_CITATION = re.compile(r"\[[\d\s,;–-]+\]|[\[\]]|(?<=\w )['’]s\b")


class Unit(NamedTuple):
    symbol: str
    start: int
    end: int
    text: str = ""  # as written
    cue: str = ""  # the phrase, if the grammar lists it


class Lexicon:
    """One language's cue phrases."""

    def __init__(self, language: Language, facts: Mapping[str, Mapping[str, str]]) -> None:
        self._fold = language.fold
        self._marks = {mark: name for name, some in facts["marks"].items() for mark in some.split()}
        self._verb_forms, self._endings = (
            [(symbol, re.compile(form)) for symbol, form in facts.get(table, {}).items()]
            for table in ("verb_forms", "endings")
        )
        self._phrases: dict[tuple[str, ...], str] = {}
        self._longest: dict[str, int] = {}
        for symbol, patterns in facts["words"].items():
            for pattern in re.sub(r",\n\s*", ",", patterns).split("|"):
                for phrase in expand(pattern):
                    tokens = tuple(map(self._fold, phrase.split()))
                    self._phrases.setdefault(tokens, symbol)
                    self._longest[tokens[0]] = max(len(tokens), self._longest.get(tokens[0], 0))

    def units(self, text: str, sentence: Sequence[Word]) -> list[Unit]:
        """Cue phrases are taken longest first. Square brackets and citations are left out."""
        words = _without_citations(text, sentence)
        folded = tuple(self._fold(text[word.start : word.end]) for word in words)
        units, index = [], 0
        while index < len(words):
            word, length = words[index], self._longest.get(folded[index], 0)
            while length and folded[index : index + length] not in self._phrases:
                length -= 1
            phrase = folded[index : index + length]
            symbol = self._phrases.get(phrase) or self._symbol(folded[index], word.upos)
            index += len(phrase) or 1
            end = words[index - 1].end
            units.append(Unit(symbol, word.start, end, text[word.start : end], " ".join(phrase)))
        return _with_short_brackets(units)

    def _symbol(self, word: str, upos: str) -> str:
        if upos in ("VERB", "NOUN", "PROPN"):
            forms = self._verb_forms if upos == "VERB" else self._endings
            return next((symbol for symbol, form in forms if form.search(word)), upos)
        return self._marks.get(word) or upos or "X"


def expand(pattern: str) -> Iterator[str]:
    """Every phrase that a pattern's braces allow.

    >>> list(expand("{is,are} called"))
    ['is called', 'are called']
    """
    braces = _BRACES.search(pattern)
    if not braces:
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from expand(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _with_short_brackets(units: list[Unit]) -> list[Unit]:
    """Keep only the start of a long aside, and none of the brackets inside it."""
    kept: list[Unit] = []
    opened: list[int] = []
    for unit in units:
        if unit.symbol == "CLOSE" and opened:
            start = opened.pop()
            del kept[start if opened else start + _LONGEST_ASIDE :]
            if opened:
                continue
        elif unit.symbol == "OPEN":
            opened.append(len(kept))
        kept.append(unit)
    return kept


def _without_citations(text: str, sentence: Sequence[Word]) -> Sequence[Word]:
    found = _CITATION.finditer(text, sentence[0].start, sentence[-1].end)
    skipped = {place for each in found for place in range(*each.span())}
    return [word for word in sentence if word.start not in skipped] if skipped else sentence
