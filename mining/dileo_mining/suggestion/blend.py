"""One logistic regression for all classes, which weighs the signals.

It is fitted to signals that were computed with each text left out, so cross-validation sets the
weights. They are drawn towards the starting weights, which rule while few texts are coded.
"""

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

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
_PRIOR_SIGNAL = 0.1  # so small that the prior is all but normal


class Blend:
    """Scores each class alone, and then again in the light of the text's other classes."""

    def __init__(self, context: Context, examples: Shortlist) -> None:
        self._context = context
        start = _starting_weights(len(examples.own))
        self._first, self._second = start[: examples.direct.shape[-1]], start
        if len(examples.own):
            self._first = _fit(examples.direct, examples.own, self._first)
            self._second = _fit(self._with_context(examples), examples.own, start)
        numbers = examples.own.sum(axis=1)
        self._most = float(numbers.max() * (1 + 3 / len(numbers))) if numbers.any() else np.inf

    def refitted(self, examples: Shortlist) -> "Blend":
        return Blend(self._context, examples)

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


def _fit(signals: Floats, outcomes: Floats, start: Floats) -> Floats:
    """Logistic regression with a prior that is centred on `start`.

    scikit-learn's penalty pulls towards 0, so the prior is given as data: for each weight, a
    success and a failure in the proportion that its starting value predicts.
    """
    from sklearn.linear_model import LogisticRegression  # a kept fit does without

    # Of few texts, leaving one out changes the signals in ways that give its classes away.
    precision = np.full(len(start), 2 + 100 / len(outcomes))
    precision[_CONSTANT] = 0.5
    precision[_COMMONNESS] += 30  # or one odd example could teach that rare classes are likely
    prior, chance = _PRIOR_SIGNAL * np.eye(len(start)), expit(_PRIOR_SIGNAL * start)
    trials = precision / (_PRIOR_SIGNAL**2 * chance * (1 - chance))
    model = LogisticRegression(C=1e6, fit_intercept=False, solver="newton-cholesky", tol=1e-6)
    with threadpool_limits(1, "blas"):  # on so narrow a matrix, threads mostly wait for each other
        model.fit(
            np.vstack([signals.reshape(-1, len(start)), prior, prior]),
            np.concatenate([outcomes.ravel(), np.repeat([1, 0], len(start))]),
            np.concatenate([np.ones(outcomes.size), trials * chance, trials * (1 - chance)]),
        )
    weights: Floats = model.coef_[0].astype(np.float32)
    return weights
