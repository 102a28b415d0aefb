"""What a method hands on to be described: a grouping, and how it was reached."""

from dataclasses import dataclass

from dileo_mining.patterns.frequency import Quality
from dileo_mining.patterns.result import Integers, Weighting
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.stability import Stability

RESTARTS = 200
FEWEST_RESTARTS = 10
EFFORT = 10_000_000  # distinct rows × restarts × clusterings


@dataclass(frozen=True, eq=False)
class Choice:
    labels: Integers
    weighting: Weighting
    alpha: float
    stability: Stability
    costs: dict[str, list[tuple[int, float]]]
    alphas: dict[str, list[Quality]]
    candidates: list[tuple[int, float, float | None]]
    restarts: int


def restarts_for(vectors: Vectors, clusterings: int) -> int:
    """The published 200, or fewer on many distinct rows, where restarts differ far less."""
    affordable = EFFORT // (vectors.distinct * clusterings)
    return max(FEWEST_RESTARTS, min(RESTARTS, affordable))
