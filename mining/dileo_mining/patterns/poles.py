"""Two types, written as a gradient whose papers all lie at two places."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dileo_mining.patterns.models import NODES, Answers, Array, Gradient, Types

POLES = [4, 10]  # among the nodes


@dataclass(frozen=True, eq=False)
class Poles(Gradient):
    """A gradient's prior smooths many small rates better than that of types, and can win by that
    alone. This has the same prior, so the two differ only in where the papers lie."""

    sizes: Array  # fits × 2

    @classmethod
    def like(cls, types: Types, answers: Answers) -> Self:
        rates = types.type_rates[:, None]
        low, high = np.moveaxis(np.log(rates / (1 - rates * answers.mark)), 2, 0)
        return cls((low + high) / 2, (high - low) / np.ptp(NODES[POLES]), types.sizes)

    def log_shares(self) -> Array:
        log_shares = np.full((len(self.sizes), len(NODES)), -1e4, np.float32)
        log_shares[:, POLES] = np.log(self.sizes / self.sizes.sum(axis=1, keepdims=True))
        return log_shares

    def improved(self, answers: Answers, weights: Array) -> Self:
        sizes = weights[:, POLES].sum(axis=2) + 0.5
        return replace(super().improved(answers, weights), sizes=sizes)
