"""Any model, for papers that also differ in how thoroughly they were coded.

Without this, the well-marked and the thinly marked papers of one type would pass for two.
"""

# mypy: warn-return-any=False

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dileo_mining.patterns.models import TINY, Answers, Array, Model
from dileo_mining.patterns.variables import Mask

LEVELS = np.linspace(-2.4, 2.4, 7, dtype=np.float32)  # of thoroughness, which is normal
LOG_SHARES = -(LEVELS**2) / 2 - np.log(np.exp(-(LEVELS**2) / 2).sum())


@dataclass(frozen=True, eq=False)
class Uneven(Model):
    """Each state of `base` becomes one for each level, which shifts all marks' log-odds alike."""

    base: Model
    spread: Array  # of each fit: the shift at a level of one

    @classmethod
    def of(cls, base: Model, answers: Answers, spread: float = 0.7) -> Self:
        return cls(base, np.full(len(base.rates(answers)), spread, np.float32))

    def rates(self, answers: Answers) -> Array:
        rates = self._shifted(self.base.rates(answers), answers)
        return rates.reshape(len(rates), -1, answers.width)

    def _shifted(self, rates: Array, answers: Answers) -> Array:
        """Fits × the base's states × levels × columns."""
        factors = np.exp(self.spread[:, None, None, None] * LEVELS[:, None] * answers.mark)
        raised = rates[:, :, None] * factors
        return raised / (1 - rates[:, :, None] + raised)

    def log_shares(self) -> Array:
        log_shares = self.base.log_shares()
        return (log_shares[..., None] + LOG_SHARES).reshape(len(log_shares), -1)

    def improved(self, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        """A Newton step for the spread; the base is given the tally that even coding would give."""
        even = self.base.rates(answers)
        rates = self._shifted(even, answers)
        having, trials = having.reshape(rates.shape), trials.reshape(rates.shape)
        errors, curves = having - trials * rates, trials * rates * (1 - rates)
        slope = (errors @ answers.mark).sum(axis=1) @ LEVELS
        step = slope / ((curves @ answers.mark).sum(axis=1) @ LEVELS**2 + 1)
        asked = trials.sum(axis=2)
        scale = (asked * even * (1 - even) + TINY) / (curves.sum(axis=2) + TINY)
        having = np.clip(asked * even + scale * errors.sum(axis=2), 0, asked)
        base = self.base.improved(
            answers, having, asked, sizes.reshape(rates.shape[:3]).sum(axis=2)
        )
        return type(self)(base, self.spread + np.clip(step, -0.5, 0.5))

    def profiles(self) -> Array:
        return np.repeat(self.base.profiles(), len(LEVELS), axis=1)

    def members(self, scores: Array) -> Mask:
        return self.base.members(scores)

    def take(self, fits: Any) -> Self:
        return type(self)(self.base.take(fits), self.spread[fits])

    def joined(self, other: Self) -> Self:
        return type(self)(self.base.joined(other.base), np.r_[self.spread, other.spread])


def base_of(model: Model) -> Model:
    return model.base if isinstance(model, Uneven) else model


def coded_like(model: Model, base: Model, answers: Answers) -> Model:
    """Another start, for papers that are coded as unevenly as `model` has found."""
    return Uneven.of(base, answers, model.spread[0]) if isinstance(model, Uneven) else base
