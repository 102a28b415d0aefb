"""Whether two titles, authors or venues differ only in how they are written."""

from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from dileo.corpus.citations import venue_names

_FILLERS = frozenset("a an the of and in on for with to".split())
_ALIKE = str.maketrans("eiouyzk", "aaaaasc")
_OPPOSITES = ("un", "non", "in", "im", "ir", "dis", "a", "anti", "fe", "wo")


def misspelt(one: list[str], other: list[str]) -> bool:
    """Whether the titles differ by slips of the pen, and not by a word such as "male"."""
    left, right = (
        [w for w in a if w not in b and w not in _FILLERS] for a, b in ((one, other), (other, one))
    )
    first, second = sorted(("".join(left), "".join(right)), key=len)
    if first == second:
        return sorted(one) != sorted(other)  # "A on B" is not "B on A"
    if len(first) < 5 or any(second == prefix + first for prefix in _OPPOSITES):
        return False
    if any((stem in first) != (stem in second) for stem in ("hyper", "micro", "intra", "peri")):
        return False
    # A letter more or less is a slip, but another consonant may be another word: Gambia and Zambia.
    distance = Indel.distance(first.translate(_ALIKE), second.translate(_ALIKE))
    return distance <= max(1, len(first) // 8)


def one_name(one: frozenset[str], other: frozenset[str]) -> bool:
    return not one.isdisjoint(other) or any(
        min(len(a), len(b)) > 4 and fuzz.ratio(a, b) >= 80 for a in one for b in other
    )


@lru_cache(maxsize=50_000)
def one_venue(one: str, other: str) -> bool:
    """A whole name or its first part may match any part of the other; two subtitles may not."""
    first, second = venue_names(one), venue_names(other)
    pairs = ((a, b) for x, y in ((first, second), (second, first)) for a in x[:2] for b in y)
    return any(_abbreviates(a, b) or _abbreviates(b, a) for a, b in pairs)


def _abbreviates(short: list[str], long: list[str]) -> bool:
    """ "J Natl Cancer Inst" and "JNCI" do, for the Journal of the National Cancer Institute."""
    if "".join(short) in ("".join(long), "".join(word[0] for word in long) * (len(long) > 2)):
        return True
    return len(short) == len(long) and all(map(_contracts, short, long))


def _contracts(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
