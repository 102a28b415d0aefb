"""Over repeated studies: whether alpha's standard error is its spread, and intervals hold.

python benchmarks/agreement.py
"""

from itertools import product

import numpy as np
from scipy.special import stdtrit

from dileo_mining.agreement import agreement
from dileo_mining.agreement.coefficients import Pooled
from measure import table

STUDIES, ITEMS, RATERS = 4000, 200, 6


def ratings(random, shares, items=ITEMS, raters=RATERS, skill=0.6):
    """Each rater gives an item's true category with the chance `skill`, and otherwise guesses."""
    truth = random.choice(len(shares), (items, 1), p=shares)
    guesses = random.choice(len(shares), (items, raters), p=shares)
    return np.where(random.random(guesses.shape) < skill, truth, guesses)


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


def coverage(items):
    """Of two raters, over three scales and three levels of skill. Each coefficient is skill²."""
    random, held, widths = np.random.default_rng(1), [], []
    for shares, skill in product([(0.5, 0.5), (0.9, 0.1), (0.5, 0.3, 0.1, 0.1)], (0.5, 0.8, 0.95)):
        studies = [agreement(ratings(random, shares, items, 2, skill).tolist()) for _ in range(200)]
        for name in "cohen_kappa", "alpha", "weighted_kappa_quadratic":
            found = [e for study in studies if (e := getattr(study, name)) and e.se is not None]
            if found:
                value, se, low, high = np.transpose([(e.value, e.se, e.low, e.high) for e in found])
                margin, true = se * stdtrit(items - 1, 0.975), skill**2
                hits = (low <= true) & (true <= high), abs(value - true) <= margin
                held.append(np.mean(hits, axis=1))
                widths.append([np.mean(high - low), np.mean(2 * margin)])
    least, mean, wide = np.min(held, axis=0), np.mean(held, axis=0), np.mean(widths, axis=0)
    return items, *(f"{mean[n]:.0%}, at least {least[n]:.0%}; {wide[n]:.2f} wide" for n in (0, 1))


if __name__ == "__main__":
    table(["Items", "dileo's interval holds", "Student's t"], map(coverage, (20, 60, 200)))
    header = ["Shares of the categories", "Spread of alpha", "Mean SE", "Without the factor"]
    table(header, map(row, [(0.5, 0.5), (0.6, 0.3, 0.1), (0.8, 0.2), (0.9, 0.1)]))
