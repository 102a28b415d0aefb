"""Types that each stand out in only a few columns: their rates, and what a fit pays for them."""

from math import lgamma
from typing import Self

import numpy as np

from dileo_mining.patterns.models import TINY, Answers, Array, Types

OWN = 0.3  # the chance that a type has a rate of its own in a column, and not the shared one
SHARED = np.sin(np.linspace(0, np.pi / 2, 129)[1::2]) ** 2  # Jeffreys's prior, on a grid

_lgamma = np.vectorize(lgamma, otypes=[float])


class SparseTypes(Types):
    """A small type borrows its ordinary rates from the others, and so is told from them better."""

    @classmethod
    def improved(cls, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        """Each rate is its posterior mean."""
        grid, lacking = SHARED[1::2].astype(np.float32), np.maximum(trials - having, 0)
        shared = having[..., None] * np.log(grid) + lacking[..., None] * np.log(1 - grid)
        shared = np.exp(np.maximum(shared - shared.max(axis=-1, keepdims=True), -30))
        widths = np.sqrt(grid * (1 - grid))  # an own rate has a uniform prior
        own = OWN * (shared @ (widths / widths.sum()))[..., None]
        either = own + (1 - OWN) * shared
        chances = np.log(either).sum(axis=1, keepdims=True)
        chances = np.exp(np.maximum(chances - chances.max(axis=-1, keepdims=True), -30))
        is_own = chances * own / either
        rates = is_own.sum(axis=-1) * (having + 1) / (trials + 2) + (chances - is_own) @ grid
        return cls(answers.normalised(rates / chances.sum(axis=-1)), sizes + 0.5)


def occam_cost(model: Types, answers: Answers) -> float:
    """The log-likelihood less a variational bound on the marginal one.

    A true type that is small or weak costs little here, while one fitted to noise gains a little
    in every column and pays for each.
    """
    states = model.posterior(answers)[0][0].astype(np.float64)
    having, trials = answers.tally(states)
    lacking, sizes = np.maximum(trials - having, 0), states.sum(axis=1)
    rates = np.clip(model.type_rates[0], TINY, 1 - TINY)
    fitted = (having * np.log(rates) + lacking * np.log(1 - rates)).sum(axis=0)
    own = _lgamma(having + 1) + _lgamma(lacking + 1) - _lgamma(having + lacking + 2)
    shared = having[..., None] * np.log(SHARED) + lacking[..., None] * np.log(1 - SHARED)
    either = np.logaddexp(shared + np.log(1 - OWN), own[..., None] + np.log(OWN)).sum(axis=0)
    marginal = np.logaddexp.reduce(either, axis=1) - np.log(len(SHARED))
    # One rate of each choice follows from the others.
    free = 1 - ~answers.mark / np.maximum(answers.siblings.sum(axis=0), 1)
    k = len(sizes)
    dealt = _lgamma(sizes + 1).sum() + lgamma(k) - lgamma(answers.papers + k) + lgamma(k + 1)
    return float((fitted - marginal) @ free + sizes @ model.log_shares()[0] - dealt)
