"""The few pairs of records that are worth comparing. Their number grows as that of the records."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import compress, count

from rapidfuzz import fuzz, process

from dileo.corpus.citations import Citation, name_parts

_WINDOW = 6  # each record is compared with this many neighbours in each order
Pair = tuple[Citation, Citation]


def _place(citation: Citation) -> Hashable:
    if citation.pages and citation.pages.first > 1:
        return citation.volume or citation.paper.year, citation.pages.first
    return None


def _first_author(citation: Citation) -> Hashable:
    authors = citation.paper.authors
    return max(sorted(name_parts(authors[0])), key=len, default=None) if authors else None


# Two titles that differ at one end still lie close together in one of these orders.
_ORDERS: tuple[Callable[[Citation], str], ...] = (
    lambda citation: citation.letters,
    lambda citation: citation.letters[::-1],
    lambda citation: " ".join(sorted(citation.words, key=len, reverse=True)[:4]),
)


def candidates(citations: list[Citation]) -> list[Pair]:
    """Each pair once, by id."""
    citations = sorted(
        citations, key=lambda c: (c.letters, c.paper.year or 0, c.volume or 0, c.paper.id)
    )
    titled = [citation for citation in citations if citation.letters]
    found = [*_in_blocks(citations, lambda citation: citation.doi)]
    found += (
        (one, other)
        for one, other in _in_blocks(citations, _place)
        if abs((one.paper.year or 0) - (other.paper.year or 0)) <= 1
        or not (one.paper.year and other.paper.year)
    )
    by_author = list(
        _in_blocks(titled, lambda c: (name := _first_author(c)) and (name, c.paper.year))
    )
    letters = [one.letters for one, _ in by_author], [other.letters for _, other in by_author]
    found += (by_author[at] for at in _alike(*letters, least=60))
    for order in _ORDERS:
        line = sorted(titled, key=order)
        titles = [citation.letters for citation in line]
        for distance in range(1, min(_WINDOW + 1, len(line))):
            earlier, later = titles[:-distance], titles[distance:]
            places = _alike(earlier, later, least=85)
            if order is _ORDERS[0]:
                cut_short = compress(count(), map(str.startswith, later, earlier))
                places += (at for at in cut_short if line[at].distinctive)
            found += ((line[at], line[at + distance]) for at in places)
    return list({(a, b) if a.paper.id < b.paper.id else (b, a) for a, b in found})


def _in_blocks(citations: list[Citation], key: Callable[[Citation], Hashable]) -> Iterator[Pair]:
    blocks = defaultdict(list)
    for citation in citations:
        if value := key(citation):
            blocks[value].append(citation)
    for block in blocks.values():
        for distance in range(1, min(_WINDOW + 1, len(block))):
            yield from zip(block, block[distance:], strict=False)


def _alike(ones: list[str], others: list[str], least: int) -> list[int]:
    """The places at which the two titles are at least `least` per cent alike."""
    scores = process.cpdist(ones, others, scorer=fuzz.ratio, score_cutoff=least)
    return list(scores.nonzero()[0].tolist())
