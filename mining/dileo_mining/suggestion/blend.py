"""One logistic regression for all classes, which weighs the signals.

It is fitted to signals that were computed with each text left out, so cross-validation sets the
weights. They are drawn towards the starting weights, which rule while few texts are coded.
"""

import numpy as np
from scipy.special import expit

from dileo_mining.suggestion.model import Floats
from dileo_mining.suggestion.signals import (
    CONTEXT_WEIGHTS,
    EXAMPLE_WEIGHTS,
    PRODUCTS,
    SCHEME_WEIGHTS,
    Shortlist,
    Signals,
)

_PULL = 3.0
_FEWEST_TO_LEARN = 8  # with fewer, leaving one out changes the signals too much
_STEPS, _SETTLED = 50, 0.005


class Blend:
    """Scores each class alone, and then again in the light of the text's other classes."""

    def __init__(self, signals: Signals, examples: Shortlist) -> None:
        self._signals = signals
        trust = len(examples.own) / (len(examples.own) + _FEWEST_TO_LEARN)
        direct = [*SCHEME_WEIGHTS.values(), *(trust * w for w in EXAMPLE_WEIGHTS.values())]
        direct += [0.0] * len(PRODUCTS)
        start = np.array([*direct, *CONTEXT_WEIGHTS.values()], np.float32)
        self._first = _fit(examples.direct, examples.own, start[: len(direct)])
        self._second = _fit(self._with_context(examples), examples.own, start)

    def scores(self, shortlist: Shortlist) -> Floats:
        chances: Floats = expit(self._with_context(shortlist) @ self._second)
        return chances

    def _with_context(self, shortlist: Shortlist) -> Floats:
        context = self._signals.context(shortlist, shortlist.direct @ self._first)
        return np.concatenate([shortlist.direct, context], axis=-1)


def _fit(signals: Floats, outcomes: Floats, start: Floats) -> Floats:
    """Newton's method, with steps halved until the loss falls."""
    if len(outcomes) < _FEWEST_TO_LEARN:
        return start
    x, y = signals.reshape(-1, len(start)), outcomes.ravel()
    pull = np.full(len(start), _PULL, np.float32)
    pull[0] = 0.1  # the constant

    def loss(weights: Floats) -> float:
        odds = x @ weights
        misfit = (np.log1p(np.exp(-abs(odds))) + odds.clip(min=0) - y * odds).sum(dtype=float)
        return float(misfit + pull @ (weights - start) ** 2 / 2)

    weights = start
    for _ in range(_STEPS):
        chances = expit(x @ weights)
        curvature = (x.T * (chances * (1 - chances))) @ x + np.diag(pull)
        step = np.linalg.solve(curvature, (chances - y) @ x + pull * (weights - start))
        before = loss(weights)
        while abs(step).max() > _SETTLED and loss(weights - step) > before:
            step /= 2
        weights = weights - step
        if abs(step).max() <= _SETTLED:
            break
    return weights
