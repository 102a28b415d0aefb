"""One logistic regression for all classes, which weighs the signals.

It is fitted to signals that were computed with each text left out, so cross-validation sets the
weights. They are drawn towards the starting weights, which rule while few texts are coded.
"""

import numpy as np
from scipy.special import expit

from dileo_mining.suggestion.context import CONTEXT_WEIGHTS, Context
from dileo_mining.suggestion.model import Floats
from dileo_mining.suggestion.signals import (
    EXAMPLE_WEIGHTS,
    PRODUCT_WEIGHTS,
    SCHEME_WEIGHTS,
    Shortlist,
)

_HALF_TRUSTED = 8  # the number of examples at which their signals start at half weight
_CONSTANT, _COMMONNESS = map([*SCHEME_WEIGHTS, *EXAMPLE_WEIGHTS].index, ("constant", "commonness"))
_STEPS, _SETTLED = 50, 0.01


class Blend:
    """Scores each class alone, and then again in the light of the text's other classes."""

    def __init__(self, context: Context, examples: Shortlist, near: "Blend | None" = None) -> None:
        """The search for the weights begins at those of `near`, which only makes it shorter."""
        self._context = context
        start = _starting_weights(len(examples.own))
        direct = start[: examples.direct.shape[-1]]
        first, second = (near._first, near._second) if near else (direct, start)
        self._first: Floats = _fit(examples.direct, examples.own, direct, first)
        self._second: Floats = _fit(self._with_context(examples), examples.own, start, second)
        numbers = examples.own.sum(axis=1)
        self._most = float(numbers.max() * (1 + 3 / len(numbers))) if numbers.any() else np.inf

    def refitted(self, examples: Shortlist) -> "Blend":
        return Blend(self._context, examples, near=self)

    def scores(self, shortlist: Shortlist) -> Floats:
        """However odd a text is, they add up to little more than the most classes of an example."""
        chances: Floats = expit(self._with_context(shortlist) @ self._second)
        chances /= (chances.sum(axis=1, keepdims=True) / self._most).clip(min=1)
        return chances

    def _with_context(self, shortlist: Shortlist) -> Floats:
        context = self._context.signals(shortlist, shortlist.direct @ self._first)
        return np.concatenate([shortlist.direct, context], axis=-1)


def _starting_weights(examples: int) -> Floats:
    trust = examples / (examples + _HALF_TRUSTED)
    learnt = {name: trust * weight for name, weight in EXAMPLE_WEIGHTS.items()}
    learnt["commonness"] = examples / (examples + 1)  # it is smoothed already
    others = (trust * weight for weight in (*PRODUCT_WEIGHTS.values(), *CONTEXT_WEIGHTS.values()))
    return np.array([*SCHEME_WEIGHTS.values(), *learnt.values(), *others], np.float32)


def _fit(signals: Floats, outcomes: Floats, start: Floats, weights: Floats) -> Floats:
    """Newton's method, with steps halved until the loss falls."""
    if not len(outcomes):
        return start
    x, y = signals.reshape(-1, len(start)), outcomes.ravel()
    # Of few texts, leaving one out changes the signals in ways that give its classes away.
    pull = np.full(len(start), 2 + 100 / len(outcomes), np.float32)
    pull[_CONSTANT] = 0.5
    pull[_COMMONNESS] += 30  # or one odd example could teach that rare classes are likely

    def loss(weights: Floats) -> float:
        odds = x @ weights
        misfit = (np.log1p(np.exp(-abs(odds))) + odds.clip(min=0) - y * odds).sum(dtype=float)
        return float(misfit + pull @ (weights - start) ** 2 / 2)

    least = loss(weights)
    for _ in range(_STEPS):
        chances = expit(x @ weights)
        curvature = (x.T * (chances * (1 - chances))) @ x + np.diag(pull)
        step = np.linalg.solve(curvature, (chances - y) @ x + pull * (weights - start))
        while abs(step).max() > _SETTLED and (reached := loss(weights - step)) > least:
            step /= 2
        weights = weights - step
        if abs(step).max() <= _SETTLED:
            break
        least = reached
    return weights
