"""How adequate people rate the best keywords or definitions. Lower is better."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

SCALE = {
    1: "very relevant",
    2: "quite relevant",
    3: "not relevant",
    4: "not a valid term",
    5: "unsure",
}
UNSURE = 5
DEPTHS = (5, 10, 20)


@dataclass(frozen=True)
class Adequacy:
    means: dict[int, float | None]  # of the top 5, 10 and 20, without "unsure"
    counts: dict[int, int]  # of each point of the scale
    unrated: int
    added: dict[str, list[str]]  # by document


def adequacy(ratings: Sequence[tuple[int, int | None]], added: dict[str, list[str]]) -> Adequacy:
    """`ratings` are pairs of a rank, from 1, and its rating or None."""
    sure = [(rank, rating) for rank, rating in ratings if rating and rating != UNSURE]
    tops = {depth: [rating for rank, rating in sure if rank <= depth] for depth in DEPTHS}
    counts = Counter(rating for _, rating in ratings)
    return Adequacy(
        {depth: fmean(top) if top else None for depth, top in tops.items()},
        {point: counts[point] for point in SCALE},
        counts[None],
        added,
    )
