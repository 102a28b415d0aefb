"""Whether the standard error of Krippendorff's alpha is its spread over repeated studies.

python benchmarks/agreement.py
"""

import numpy as np

from dileo_mining.agreement.coefficients import Pooled
from measure import table

STUDIES, ITEMS, RATERS = 4000, 200, 6


def ratings(random, shares):
    """Each rater gives an item's true category six times in ten, and otherwise guesses."""
    truth = random.choice(len(shares), (ITEMS, 1), p=shares)
    guesses = random.choice(len(shares), (ITEMS, RATERS), p=shares)
    return np.where(random.random(guesses.shape) < 0.6, truth, guesses)


def without_the_factor(codes, alpha):
    """The standard error, for complete ratings, if chance agreement counts once and not twice."""
    votes = (codes[:, :, None] == np.unique(codes)).sum(axis=1)
    shares, slack = votes.mean(axis=0) / RATERS, 1 - 1 / codes.size
    observed = slack * (votes * (votes - 1)).sum(axis=1) / (RATERS * (RATERS - 1))
    parts = (observed - (1 - alpha) * (votes @ shares) / RATERS) / (1 - shares @ shares)
    return parts.std(ddof=1) / ITEMS**0.5


def row(shares):
    random, found = np.random.default_rng(0), []
    for _ in range(STUDIES):
        alpha = Pooled(codes := ratings(random, shares)).alpha()
        found.append((alpha.value, alpha.se, without_the_factor(codes, alpha.value)))
    values, ours, theirs = np.transpose(found)
    return ", ".join(map(str, shares)), values.std(), ours.mean(), theirs.mean()


if __name__ == "__main__":
    header = ["Shares of the categories", "Spread of alpha", "Mean SE", "Without the factor"]
    table(header, map(row, [(0.5, 0.5), (0.6, 0.3, 0.1), (0.8, 0.2), (0.9, 0.1)]))
