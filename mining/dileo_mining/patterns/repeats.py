"""Papers that were entered more than once, which would vouch for each other in every test."""

import numpy as np

from dileo_mining.patterns import search
from dileo_mining.patterns.models import Answers
from dileo_mining.patterns.result import Floats, Integers
from dileo_mining.patterns.seeds import stream

MOST_COPIES = 4  # more papers than this that are coded alike show a common way of working
RARE = 0.5  # a coding is rare if fewer other papers than this are expected to have it
PENALTY = 1.4  # for each parameter; above AIC, as repeats make any fit look better
LEVEL = 0.02
EXCESS = 0.04  # of the papers


def repeated(answers: Answers, blocks: Integers, row_of: Integers, seed: int) -> list[Integers]:
    """Sets of papers with one rare coding, if there are more such sets than chance gives.

    How rare a coding is comes from a mixture of types, since the papers of one type are often
    alike.
    """
    copies = np.bincount(row_of)[row_of]
    twins = (copies > 1) & (copies <= MOST_COPIES)
    best, suspects = -np.inf, twins
    scale = answers.papers * _count_ratios(answers, blocks)
    for k, model in enumerate(search.grown_types(answers, stream(seed, "repeats")), start=1):
        likelihoods = model.posterior(answers)[1][0].astype(np.float64)
        score = likelihoods.sum() - k * PENALTY * search.parameters(answers)
        if score <= best:
            break
        best, suspects = score, _beyond_chance(scale * np.exp(likelihoods), twins)
        if not suspects.any():
            break
    return [np.flatnonzero(row_of == row) for row in np.unique(row_of[suspects])]


def _count_ratios(answers: Answers, blocks: Integers) -> Floats:
    """How much commoner each paper's numbers of marks are than independence would make them."""
    ratios = np.ones(answers.papers)
    for block in np.unique(blocks[answers.mark]):
        marks, chances = answers.mark & (blocks == block), np.ones(1)
        for rate in answers.X[:, marks].mean(axis=0):
            chances = np.convolve(chances, [1 - rate, rate])
        counts = answers.X[:, marks].sum(axis=1, dtype=np.int64)
        ratios *= np.bincount(counts)[counts] / answers.papers / (chances[counts] + 1e-12)
    return ratios


def _beyond_chance(expected: Floats, twins: np.ndarray) -> np.ndarray:
    """`expected` is, for each paper, the number of others that chance gives its coding."""
    for limit in RARE, RARE / 200:
        rare = expected < limit
        pairs, mean = (twins & rare).sum() // 2, -np.expm1(-expected[rare]).sum() / 2 + 1e-12
        # No mixture fits a real study exactly, so a modest excess of twins shows only that.
        if pairs - mean < min(2 * mean, EXCESS * len(twins)):
            continue
        fewer = np.cumsum(np.log(mean / np.arange(1, max(pairs, 1))))
        if 1 - np.exp(np.r_[0, fewer] - mean).sum() < LEVEL:  # the Poisson tail
            return np.asarray(twins & rare)
    return np.zeros_like(twins)
