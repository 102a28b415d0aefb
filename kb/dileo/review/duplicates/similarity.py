"""Pairs of papers that may be one, and which of them certainly are."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from dileo.corpus.citations import Citation
from dileo.corpus.evidence import Evidence, Title
from dileo.model import progress
from dileo.model.records import Paper
from dileo.review.duplicates.blocking import candidates

_YEARS_APART = 2  # a preprint, an early-access version and the printed issue
_YEARS_APART_BY_THE_SAME_AUTHORS = 6  # a conference abstract and its article, or an update
_COMPARED = 12  # members of each group that must not contradict the other's
_TITLES = {
    Title.SAME: "same title",
    Title.MISSPELT: "similar title",
    Title.CUT: "title cut short",
    Title.SIMILAR: "similar title",
}


@dataclass(frozen=True, slots=True)
class Duplicate:
    first: Paper
    second: Paper
    similarity: float  # of the titles, from 0 to 1
    reason: str
    certain: bool
    evidence: str  # the other details that agree, and those that differ


@progress.stage("Comparing the papers")
def near_duplicates(
    papers: Iterable[Paper], apart: Collection[frozenset[str]] = ()
) -> list[Duplicate]:
    """The certain pairs first, then the likeliest. `apart` has the pairs that were decided on."""
    found = (Evidence(*pair) for pair in candidates([Citation(paper) for paper in papers]))
    pairs = [e for e in found if _ids(e) not in apart and _alike(e)]
    pairs.sort(key=lambda e: (-e.similarity, e.one.paper.id, e.other.paper.id))
    groups = _groups([e for e in pairs if _certain(e)], apart)
    described = (_described(e, e.other in groups.get(e.one, ())) for e in pairs)
    return sorted(described, key=lambda pair: not pair.certain)


def _alike(e: Evidence) -> bool:
    """Whether a person should look."""
    if e.doi:  # the chapters of a book, and the abstracts of a meeting, may share one
        return e.title >= Title.SIMILAR or not (e.pages is False or e.authors is False)
    if e.same_place and (e.title >= Title.SIMILAR or e.authors or (e.same_range and e.venue)):
        return True
    if e.authors is False or e.title < Title.RELATED:
        return e.title >= Title.MISSPELT and e.long_title and bool(e.year and (e.venue or e.volume))
    if e.title == Title.RELATED:
        one_place = e.volume or e.venue or not (e.one.paper.venue or e.other.paper.venue)
        return bool(e.authors and e.year and one_place) and False not in (e.pages, e.volume)
    if not e.distinctive:
        recurs = e.other_issue and not (e.authors and len(e.one.words) > 1)
        return e.years_apart <= 1 and False not in (e.doi, e.volume, e.pages) and not recurs
    return e.years_apart <= (_YEARS_APART_BY_THE_SAME_AUTHORS if e.authors else _YEARS_APART)


def _certain(e: Evidence) -> bool:
    """The title is never enough where the records say where they were published."""
    if e.contradicted:
        return False
    if e.doi:
        return e.one_by_doi
    if not e.titled:
        return False
    if e.same_place or e.same_range:
        # One page may hold two abstracts of a team, of which the second adds a subtitle.
        short, long = sorted((e.one.letters, e.other.letters), key=len)
        extended = e.title == Title.CUT and (
            long.endswith(short) or (e.own_range if e.same_range else not e.on_a_shared_page)
        )
        if e.title >= Title.MISSPELT or extended:
            return bool(e.authors or (e.distinctive + bool(e.venue) + e.same_range) > 1)
        reworded = e.title >= Title.SIMILAR or (
            (e.venue or e.title == Title.RELATED) and e.like_a_translation
        )
        return bool(e.authors and e.same_place and e.own_range and reworded)
    if not (e.title >= Title.MISSPELT and e.distinctive and (e.year or e.volume)):
        return False
    if e.venue:
        if e.on_a_shared_page and not e.volume:  # an abstract, and its article in press
            return False
        return bool(e.authors or (e.volume and e.long_title))
    unplaced = not (e.one.paper.venue or e.other.paper.venue)
    if unplaced and e.title == Title.SAME and not (e.one.authors and e.other.authors):
        return True
    return bool(e.authors and (e.volume or e.pages or (unplaced and e.title == Title.SAME)))


def _groups(
    pairs: list[Evidence], apart: Collection[frozenset[str]]
) -> dict[Citation, list[Citation]]:
    """A record with few details must not join two that contradict each other."""
    groups: dict[Citation, list[Citation]] = {}
    decided = {id_ for pair in apart for id_ in pair}
    for pair in sorted(pairs, key=lambda e: not (e.doi or e.same_place)):
        small, large = sorted((groups.setdefault(c, [c]) for c in (pair.one, pair.other)), key=len)
        if small is large:
            continue
        ones, others = (
            [c for n, c in enumerate(group) if n < _COMPARED or c.paper.id in decided]
            for group in (small, large)
        )
        across = (Evidence(one, other) for one in ones for other in others)
        if len(large) == 1 or not any(_ids(e) in apart or e.contradicted for e in across):
            large += small
            groups.update(dict.fromkeys(small, large))
    return groups


def _ids(e: Evidence) -> frozenset[str]:
    return frozenset((e.one.paper.id, e.other.paper.id))


def _described(e: Evidence, certain: bool) -> Duplicate:
    reason = (
        "same DOI" if e.doi else _TITLES.get(e.title, "same pages" if e.pages else "similar title")
    )
    details = {
        "authors": e.authors,
        "year": e.year,
        "venue": e.venue,
        "volume": e.volume,
        "issue": False if e.other_issue else None,
        "pages": e.pages,
        "DOI": e.doi and None,
        "kind": e.kind and None,
        "number in the title": False if e.other_numbers else None,
        "role (a correction or reply)": False if e.other_role else None,
    }
    lists = (
        (word, [name for name, agrees in details.items() if agrees is wanted])
        for word, wanted in (("same", True), ("different", False))
    )
    evidence = "; ".join(f"{word} {', '.join(names)}" for word, names in lists if names)
    return Duplicate(e.one.paper, e.other.paper, round(e.similarity, 3), reason, certain, evidence)
