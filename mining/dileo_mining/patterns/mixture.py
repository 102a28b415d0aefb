"""How well a mixture of K kinds of paper, each with its own class rates, explains the data."""

import numpy as np

from dileo_mining.patterns.result import Binary, Integers

PENALTY = 1.5  # for each parameter
STEPS = 20
PRIOR = 0.1  # papers' worth, so that no rate is 0 or 1


def score(X: Binary, labels: Integers) -> float:
    """The penalised log-likelihood of a Bernoulli mixture, fitted by EM from this grouping."""
    data = X[:, X.any(axis=0)].astype(np.float64)
    shares = (labels == np.unique(labels)[:, None]).astype(np.float64)
    for _ in range(STEPS):
        sizes = shares.sum(axis=1, keepdims=True)
        rates = (shares @ data + PRIOR) / (sizes + 2 * PRIOR)
        none = np.log1p(-rates).sum(axis=1, keepdims=True) + np.log((sizes + 1e-9) / len(data))
        joint = np.log(rates / (1 - rates)) @ data.T + none
        peak = joint.max(axis=0)
        shares = np.exp(joint - peak)
        totals = shares.sum(axis=0)
        shares /= totals
    likelihood = float((peak + np.log(totals)).sum())
    # Rounding hides the last digits, which vary with the linear algebra library.
    return round(likelihood - PENALTY * (int(labels.max()) + 1) * (data.shape[1] + 1), 3)
