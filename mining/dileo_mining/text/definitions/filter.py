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
# No labelled set has layout, so its evidence is set by judgement, as log-odds.
_MARKED_BY_LAYOUT = 1.5


@dataclass(frozen=True)
class Filter:
    weights: Mapping[str, float]

    def score(self, candidate: Candidate) -> float:
        """From 0 to 1; the higher, the likelier a definition."""
        odds = math.fsum(self.weights.get(name, 0.0) for name in (BIAS, *features(candidate)))
        return (1 + math.tanh((odds + _MARKED_BY_LAYOUT * candidate.marked) / 2)) / 2

    def table(self) -> str:
        return "".join(f"{name}\t{weight}\n" for name, weight in sorted(self.weights.items()))


@functools.cache
def shipped_filter() -> Filter:
    rows = (line.split("\t") for line in SHIPPED.read_text(encoding="utf-8").splitlines())
    return Filter({name: float(weight) for name, weight in rows})
