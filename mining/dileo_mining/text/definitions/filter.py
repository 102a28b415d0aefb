"""The learned filter: a logistic model, kept as a table of weights."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dileo_mining.text.definitions.candidates import Candidate
from dileo_mining.text.definitions.features import features

SHIPPED = Path(__file__).with_name("filter.tsv")
THRESHOLD = 0.3
BIAS = "bias"
# The labelled sets are loose sentences, so a document's evidence is set by judgement, as log-odds.
_MARKED_BY_LAYOUT = 1.5
_EACH_DOUBLING_OF_MENTIONS, _MOST_MENTIONS = -0.3, 15
_LOOSELY_WORDED, _OPENING = -0.5, 4000  # characters, over which this takes full effect
_EXPLICIT = frozenset({"DEFINED", "DEFINE", "MEANS", "CALLED", "CALL", "SO_CALLED"})


@dataclass(frozen=True)
class Filter:
    weights: Mapping[str, float]

    def score(self, candidate: Candidate) -> float:
        """From 0 to 1; the higher, the likelier a definition."""
        odds = math.fsum(self.weights.get(name, 0.0) for name in (BIAS, *features(candidate)))
        return (1 + math.tanh((odds + _in_its_document(candidate)) / 2)) / 2

    def table(self) -> str:
        return "".join(f"{name}\t{weight}\n" for name, weight in sorted(self.weights.items()))


def is_explicit(candidate: Candidate) -> bool:
    """Whether the wording says that it defines, as "is called" does and "is" does not."""
    match = candidate.matches[0]
    return any(unit.symbol in _EXPLICIT for unit in candidate.units[match.start : match.end])


def _in_its_document(candidate: Candidate) -> float:
    """A term is explained when it is new. Later, "X is a ..." mostly just says more about it."""
    if candidate.marked:
        return _MARKED_BY_LAYOUT
    if is_explicit(candidate):
        return 0
    doublings = math.log2(1 + min(candidate.mentions, _MOST_MENTIONS))
    depth = min(1, candidate.start / _OPENING) * candidate.matches[0].rule.loose
    return _EACH_DOUBLING_OF_MENTIONS * doublings + _LOOSELY_WORDED * depth


@functools.cache
def shipped_filter() -> Filter:
    return Filter(read_weights(SHIPPED))


def read_weights(path: Path) -> dict[str, float]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return {name: float(weight) for name, weight in rows}
