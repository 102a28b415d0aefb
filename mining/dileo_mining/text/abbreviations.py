"""Abbreviations with their long forms, found by aligning letters with the words beside them.

The idea is that of Schwartz and Hearst (2003). Here the cheapest alignment wins instead of the
first, and a dear one is refused. It needs only a language's function words.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from dileo_mining.text.language import Language
from dileo_mining.text.words import singular

_SHORT = r"[^\W_](?:[-&/.]?[^\W_]){1,11}+"
_QUOTE = "[\"'“”„‘’«»]?"
_BRACKETS = re.compile(r"\(([^()]{2,150})\)")
# "(DVT)", "(kurz: TEI)", "(DVT; see below)", "(ang. neural network, NN)"
_IN_BRACKETS = re.compile(
    rf"(?:^|(?<=[\s,;:])){_QUOTE}({_SHORT}){_QUOTE}(?:$|[,;]|(?: [a-z]+){{1,2}}$| \[)"
)
_BEFORE_BRACKETS = re.compile(rf"(?<![\w-])({_SHORT}){_QUOTE}\s?$")
_LISTED = re.compile(rf"(?:^|[;:.] )({_SHORT})(?:[:,\t]| [-–—=]) ?([^\n\t;:.()]{{4,100}})", re.M)
_PHRASE_END = re.compile(rf"(?:\s?\[[\d,\s–-]+\])?{_QUOTE}[\s,;:–—-]*$")
_BOUNDARY = re.compile(r"[;:!?()\[\]=•\t]|\.\s|\n\n")
_PART = re.compile(r"[^\W_]+(?:['’\"]s\b)?")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_FOOTNOTE = re.compile(r"(?<=[a-z]{5})\d\d?$")
_REACH, _SHORTEST_COMPOUND = 150, 9  # characters
_INNER_LETTER, _SKIPPED_WORD, _SKIPPED_PART, _COMMA, _DEAREST = 0.5, 1.0, 0.3, 0.6, 1.6


class Abbreviation(NamedTuple):
    short: str  # in the singular
    start: int  # of the long form
    end: int
    cost: float  # 0 if the letters are just the initials


def find_abbreviations(text: str, language: Language) -> list[Abbreviation]:
    """The best long form of each abbreviation, in the order of the text."""
    best: dict[str, Abbreviation] = {}
    for found in sorted(filter(None, _pairs(text, language)), key=lambda a: (a.cost, a.start)):
        best.setdefault(found.short, found)
    return sorted(best.values(), key=lambda found: found.start)


def _pairs(text: str, language: Language) -> Iterator[Abbreviation | None]:
    aligned = functools.partial(_aligned, text, language)
    for brackets in _BRACKETS.finditer(text):
        start = brackets.start(1)
        reach = max(0, start - _REACH)
        for inside in _IN_BRACKETS.finditer(brackets[1]):
            lead = brackets[1][: inside.start()]
            if lead.count(" ") <= 2 and lead == lead.lower() and "," not in lead:
                yield aligned(inside[1], reach, start - 1)
            yield aligned(inside[1], start, start + inside.start())
        if before := _BEFORE_BRACKETS.search(text, max(0, start - 25), start - 1):
            first_part = re.split("[,;]|\\s\\[", brackets[1])[0]
            yield aligned(before[1], start, start + len(first_part), spare=2)
    for row in _LISTED.finditer(text):
        found = aligned(row[1], *row.span(2), spare=0)
        yield found if found and found.cost <= _INNER_LETTER else None


def _is_short_form(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and 3 * capitals >= len(word)


def _aligned(
    text: str, language: Language, short: str, start: int, end: int, spare: int = _REACH
) -> Abbreviation | None:
    """The long form that ends at `end`, and leaves at most `spare` words after `start` unused."""
    if not _is_short_form(short := singular(short)):
        return None
    end = start + len(_PHRASE_END.sub("", text[start:end]))
    start = max((mark.end() for mark in _BOUNDARY.finditer(text, start, end)), default=start)
    parts = list(_PART.finditer(text, start, end))
    if not parts or parts[-1].end() < end or language.fold(parts[-1][0]) in language.stop_words:
        return None
    letters = "".join(filter(str.isalnum, _bare(short)))
    words = [_word(part, language) for part in parts]
    cost, first = min(
        (
            (_cost(letters, words[first:]), -first)
            for first in range(max(0, len(words) - len(letters) - 5), min(len(words), spare + 1))
            if words[first].letters[0] == letters[0] and words[first].skipping
        ),
        default=(inf, 0),
    )
    if cost > _DEAREST:
        return None
    start = parts[-first].start()
    while start > 1 and text[start - 1] == "-" and text[start - 2].isalpha():
        start -= len(re.findall(r"\w+-$", text[max(0, start - _REACH) : start])[0])
        cost += _SKIPPED_WORD
    long = _FOOTNOTE.sub("", text[start:end]) if short[-1].isalpha() else text[start:end]
    is_label = long.isalpha() and len(long) < _SHORTEST_COMPOUND  # "all topics (TOP)"
    if cost > _DEAREST or is_label or short in _PART.findall(long) or len(long) < 2 * len(letters):
        return None
    return Abbreviation(short, start, start + len(long), round(cost, 2))


class _Word(NamedTuple):
    letters: str
    initials: frozenset[int]  # the places of its capitals in camel case, and 0
    skipping: float  # what it costs to take no letter of it
    reaching: float  # what it costs to go on from the word before


def _word(part: re.Match[str], language: Language) -> _Word:
    before = part.string[max(0, part.start() - 2) : part.start()]
    skipping = _SKIPPED_PART if before.endswith("-") else _SKIPPED_WORD
    is_function_word = language.fold(part[0]) in language.stop_words
    opens_compound = part.string.startswith("-", part.end())
    return _Word(
        _bare(part[0]),
        frozenset({0, *(hump.start() for hump in _CAMEL.finditer(part[0]))}),
        (0.01 if opens_compound or part[0].istitle() else 0) if is_function_word else skipping,
        _COMMA * ("," in before),
    )


def _cost(letters: str, words: Sequence[_Word]) -> float:
    """Of the cheapest way to spell `letters`. A word gives its initial before any other letter."""
    costs = [0.0] + [inf] * len(letters)  # by the number of letters spelt
    for number, word in enumerate(words):
        inside = [inf] + [
            cost if letter == word.letters[0] else inf
            for cost, letter in zip(costs, letters, strict=False)
        ]
        for place, own in enumerate(word.letters[1:], 1):
            step = 0 if place in word.initials else _INNER_LETTER
            for spelt in range(len(letters) - 1, 0, -1):
                if letters[spelt] == own:
                    inside[spelt + 1] = min(inside[spelt + 1], inside[spelt] + step)
        skipping, reaching = (word.skipping, word.reaching) if number else (inf, 0)
        costs = [min(a + skipping, b) + reaching for a, b in zip(costs, inside, strict=True)]
    return costs[-1]


def _bare(word: str) -> str:
    """Each letter in lower case and without its accent."""
    return "".join(unicodedata.normalize("NFD", letter)[0].lower()[0] for letter in word)
