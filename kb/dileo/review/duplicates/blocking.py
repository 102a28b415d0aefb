"""The few pairs of records that are worth comparing. Their number grows as that of the records."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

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
    found += _with_like_titles(by_author, 60)
    for order in _ORDERS:
        line = sorted(titled, key=order)
        for distance in range(1, _WINDOW + 1):
            neighbours = list(zip(line, line[distance:], strict=False))
            found += _with_like_titles(neighbours, 85)
            if order is _ORDERS[0]:
                found += (
                    p
                    for p in neighbours
                    if p[1].letters.startswith(p[0].letters) and p[0].distinctive
                )
    return list({(a, b) if a.paper.id < b.paper.id else (b, a) for a, b in found})


def _in_blocks(citations: list[Citation], key: Callable[[Citation], Hashable]) -> Iterator[Pair]:
    blocks = defaultdict(list)
    for citation in citations:
        if value := key(citation):
            blocks[value].append(citation)
    for block in blocks.values():
        for distance in range(1, min(_WINDOW + 1, len(block))):
            yield from zip(block, block[distance:], strict=False)


def _with_like_titles(pairs: list[Pair], least: int) -> list[Pair]:
    if not pairs:
        return []
    ones, others = [one.letters for one, _ in pairs], [other.letters for _, other in pairs]
    alike = process.cpdist(ones, others, scorer=fuzz.ratio, score_cutoff=least)
    return [pairs[at] for at in alike.nonzero()[0].tolist()]
