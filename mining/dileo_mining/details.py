"""The parts of a mining result that a study stores as they are. Reading them needs no numpy."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["solid", "tentative", "leftover", "chance"]
Structure = Literal["none", "associations", "gradient", "types", "practices"]
NoteKind = Literal[
    "one choice",
    "restated",
    "skip logic",
    "implied",
    "ranked",
    "missing",
    "missing together",
    "repeated",
    "bookkeeping",
]


@dataclass(frozen=True)
class Fit:
    """How well one structure predicts papers that were held out from its fit."""

    structure: Structure
    gain: float  # over independent classes, in bits a paper
    error: float  # the standard error of its difference from the chosen structure
    k: int | None = None  # its types or practices


@dataclass(frozen=True)
class Details:
    """How the method reached its result, for the charts and the methods paragraph."""

    costs: dict[str, list[tuple[int, float]]] = field(default_factory=dict)  # by weighting: K, cost
    # By weighting: α, coverage, dissimilarity, FI-measure.
    alphas: dict[str, list[tuple[float, float, float, float]]] = field(default_factory=dict)
    # K, score, stability; the chosen K first.
    candidates: list[tuple[int, float, float | None]] = field(default_factory=list)
    restarts: int = 0  # of k-means, if it made the groups
    shuffles: int = 0
    resamples: int = 0
    sample: int | None = None  # papers in the tests and fits, if not all
    pairs: int = 0  # of classes, that were tested
    associations: int = 0  # that were found; a study keeps only the strongest
