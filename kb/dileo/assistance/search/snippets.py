"""The stretch of a paper that shows best why it was found."""

from collections import defaultdict
from typing import NamedTuple

from dileo.assistance.search.index import Entry
from dileo.assistance.search.query import Phrase
from dileo.assistance.search.words import stemmed
from dileo_mining.text.words import find_words

_LEAD, _LENGTH = 60, 200  # characters
_MATCHES_TRIED = 200

Marks = tuple[tuple[int, int], ...]


class _Match(NamedTuple):
    start: int
    end: int
    phrase: Phrase


def snippet(entry: Entry, typed: set[Phrase], related: set[Phrase]) -> tuple[str, Marks] | None:
    """A line of text and the places of the matches in it; None if no word matches."""
    best, best_worth = None, 0.0
    for field in (entry.text, entry.definitions, entry.keywords, entry.title, entry.source):
        text = " ".join(field.split())
        matches = _matches(text, entry.lang, typed | related)[:_MATCHES_TRIED]
        for number, first in enumerate(matches):
            near = [m for m in matches[number:] if m.end <= first.end + _LENGTH - _LEAD]
            worth = sum(1 if phrase in typed else 0.1 for phrase in {m.phrase for m in near})
            if worth > best_worth:
                best, best_worth = (text, matches, near), worth
    return best and _cut(*best)


def opening(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LENGTH else line[:_LENGTH].rsplit(" ", 1)[0] + " …"


def _matches(text: str, lang: str, phrases: set[Phrase]) -> list[_Match]:
    """In order and without overlap; of two that start together, the longer."""
    by_first_stem = defaultdict(list)
    for phrase in sorted(phrases, key=len, reverse=True):
        by_first_stem[phrase[0]].append(phrase)
    places = find_words(text)
    stems = tuple(stemmed(place[0], lang) for place in places)
    found: list[_Match] = []
    for at, first in enumerate(stems):
        for phrase in by_first_stem.get(first, ()):
            is_free = not found or found[-1].end <= places[at].start()
            if is_free and stems[at : at + len(phrase)] == phrase:
                found.append(_Match(places[at].start(), places[at + len(phrase) - 1].end(), phrase))
    return found


def _cut(text: str, matches: list[_Match], shown: list[_Match]) -> tuple[str, Marks]:
    first, last = shown[0].start, shown[-1].end
    start = 0 if first <= _LEAD else text.find(" ", first - _LEAD, first) + 1 or first
    end = len(text) if len(text) <= start + _LENGTH else text.rfind(" ", last, start + _LENGTH)
    end = max(end, last)
    before, after = "… " if start else "", " …" if end < len(text) else ""
    shift = len(before) - start
    marks = tuple(
        (m.start + shift, m.end + shift) for m in matches if start <= m.start < m.end <= end
    )
    return before + text[start:end] + after, marks
