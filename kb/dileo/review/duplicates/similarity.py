"""Pairs of papers that may be one, for a person to decide on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from dileo.model.identity import doi_key, folded, surname
from dileo.model.records import Paper

_SIMILAR = 0.9
_WINDOW = 4  # each paper is compared with this many neighbours in each order
DISTINCTIVE_WORDS = 4  # "Editorial" or "Keynote address" names many different papers
_YEARS_APART = 2  # a preprint, an early-access version and the printed issue
_LETTERS_COMPARED = 400


@dataclass(frozen=True, slots=True)
class Duplicate:
    first: Paper
    second: Paper
    similarity: float  # of the titles, from 0 to 1
    reason: str


class _Key(NamedTuple):
    letters: str
    words: tuple[str, ...]  # each once, in alphabetical order
    doi: str
    paper: Paper


# Two titles that differ at one end still lie close together in one of these orders.
_ORDERS: tuple[Callable[[_Key], str], ...] = (
    lambda key: key.letters,
    lambda key: key.letters[::-1],
    lambda key: " ".join(sorted(key.words, key=len, reverse=True)),
    lambda key: key.letters[8:],
)


def near_duplicates(papers: Iterable[Paper]) -> list[Duplicate]:
    """The likeliest first. Time grows with the number of papers, not with its square."""
    keys = []
    for paper in sorted(papers, key=lambda paper: (paper.year or 0, paper.authors, paper.id)):
        words = folded((paper.title or "")[:_LETTERS_COMPARED]).split()
        keys.append(_Key("".join(words), tuple(sorted(set(words))), doi_key(paper) or "", paper))
    pairs = {}
    for pair in _candidates(keys):
        one, other = sorted(pair, key=lambda key: key.paper.id)
        pairs[one.paper.id, other.paper.id] = one, other
    found = filter(None, (_judged(*pair) for pair in pairs.values()))
    return sorted(found, key=lambda pair: (-pair.similarity, pair.first.id, pair.second.id))


def _candidates(keys: list[_Key]) -> Iterator[tuple[_Key, _Key]]:
    from rapidfuzz import fuzz, process

    by_doi = sorted((key for key in keys if key.doi), key=attrgetter("doi"))
    titled = [key for key in keys if key.letters]
    for distance in range(1, _WINDOW + 1):
        yield from (
            (a, b) for a, b in zip(by_doi, by_doi[distance:], strict=False) if a.doi == b.doi
        )
    for order in _ORDERS:
        line = sorted(titled, key=order)
        letters = [key.letters for key in line]
        for distance in range(1, min(_WINDOW + 1, len(line))):
            earlier, later = letters[:-distance], letters[distance:]
            alike = process.cpdist(earlier, later, scorer=fuzz.ratio, score_cutoff=100 * _SIMILAR)
            if order is _ORDERS[0]:
                alike += list(map(str.startswith, later, earlier))
            yield from ((line[at], line[at + distance]) for at in alike.nonzero()[0].tolist())


def _judged(one: _Key, other: _Key) -> Duplicate | None:
    from rapidfuzz import fuzz

    same_doi = bool(one.doi) and one.doi == other.doi
    if not same_doi and _contradicted(one, other):
        return None
    similarity = round(fuzz.ratio(one.letters, other.letters) / 100, 3)
    shorter, longer = sorted((one, other), key=lambda key: len(key.letters))
    if same_doi:
        reason = "same DOI"
    elif one.letters == other.letters:
        reason = "same title"
    elif similarity >= _SIMILAR:
        reason = "similar title"
    elif len(shorter.words) >= DISTINCTIVE_WORDS and longer.letters.startswith(shorter.letters):
        reason = "title cut short"
    else:
        return None
    return Duplicate(one.paper, other.paper, similarity, reason)


def _contradicted(one: _Key, other: _Key) -> bool:
    first, second = one.paper, other.paper
    apart = abs(first.year - second.year) if first.year and second.year else 0
    vague = min(len(one.words), len(other.words)) < DISTINCTIVE_WORDS
    if apart > _YEARS_APART or (vague and (apart > 1 or (one.doi and other.doi))):
        return True
    if not (first.authors and second.authors):
        return False
    return not (_names_an_author(first, second) or _names_an_author(second, first))


def _names_an_author(paper: Paper, other: Paper) -> bool:
    names = folded(" ".join(other.authors)).replace(" ", "")
    return any(surname(author).replace(" ", "") in names for author in paper.authors[:10])
