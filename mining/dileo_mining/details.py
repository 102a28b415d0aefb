"""The parts of a mining result that a study stores as they are. Reading them needs no numpy."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["solid", "tentative", "leftover", "chance"]


@dataclass(frozen=True)
class Details:
    """How the method reached its result, for the charts and the methods paragraph."""

    costs: dict[str, list[tuple[int, float]]]  # by weighting: (K, cost)
    alphas: dict[str, list[tuple[float, float, float, float]]]  # α, coverage, dissimilarity, FI-m.
    candidates: list[tuple[int, float, float | None]]  # K, score, stability; the chosen K first
    restarts: int
    shuffles: int
    resamples: int
    sample: int | None  # papers in the shuffles and resamples, if not all
