"""What a fit of types must pay for its rates, if each type stands out in only a few columns."""

from math import lgamma

import numpy as np

from dileo_mining.patterns.models import TINY, Answers, Types

OWN = 0.3  # the chance that a type has a rate of its own in a column, and not the shared one
SHARED = np.sin(np.linspace(0, np.pi / 2, 129)[1::2]) ** 2  # Jeffreys's prior, on a grid

_lgamma = np.vectorize(lgamma, otypes=[float])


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
