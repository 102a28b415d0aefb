"""Columns that exclude one another, and so are the answers to one question."""

import numpy as np

from dileo_mining.patterns.fisher import log_choose
from dileo_mining.patterns.result import Binary, Integers

SURPRISE = 4.0  # the log odds by which a layout must beat chance, after allowing for the search
SEEDS = 300  # pairs of columns from which a set is grown
STRAY = 0.06  # of the papers that two independent columns would share, so many may be slips
SEVERAL = 0.1  # of a single-choice facet's papers, so many may have been given two answers


def is_single_choice(X: Binary) -> bool:
    """Whether a facet's papers have one class each, or so nearly that chance cannot explain it."""
    counts, totals = X.sum(axis=0, dtype=np.int64), X.sum(axis=1, dtype=np.int64)
    if totals.max() <= 1:
        return bool(np.count_nonzero(counts) > 1)
    expected = (counts.sum() ** 2 - (counts**2).sum()) / 2 / len(X)
    observed = (totals * (totals - 1)).sum() / 2
    few = (totals > 1).sum() <= SEVERAL * (totals > 0).sum()
    return bool(few and observed < expected / 2 and expected > 2 * SURPRISE)


def exclusive_sets(X: Binary) -> list[Integers]:
    """Disjoint sets of columns that share (almost) no paper, where chance does not explain that."""
    counts = X.sum(axis=0, dtype=np.int64)
    left = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    shared = X.T.astype(np.float32) @ X.astype(np.float32)
    expected = np.outer(counts, counts) / len(X)
    # Where papers have few classes each, any two of them seldom meet.
    meeting = min(1, np.triu(shared, 1).sum() / (np.triu(expected, 1).sum() or 1))
    found: list[Integers] = []
    while len(left) > 1:
        among = np.ix_(left, left)
        apart = shared[among] <= STRAY * expected[among]
        cliques = [left[list(clique)] for clique in _cliques(apart, expected[among])]
        scores = [
            meeting * _log_odds_against(X[:, clique]) - log_choose(len(left), len(clique))
            for clique in cliques
        ]
        before = len(found)
        for place in np.argsort(scores, kind="stable")[::-1]:
            if scores[place] < SURPRISE or not np.isin(cliques[place], left).all():
                break
            found.append(np.sort(cliques[place]))
            left = left[~np.isin(left, cliques[place])]
        if len(found) == before:
            break
    return found


def _cliques(apart: np.ndarray, expected: np.ndarray) -> list[tuple[int, ...]]:
    """Grow each of the least likely exclusive pairs, always by the commonest column that fits."""
    masks = [int.from_bytes(np.packbits(row, bitorder="little"), "little") for row in apart]
    firsts, seconds = np.nonzero(np.triu(apart, 1))
    cliques = set()
    for place in np.argsort(-expected[firsts, seconds], kind="stable")[:SEEDS]:
        clique = [int(firsts[place]), int(seconds[place])]
        fitting = masks[clique[0]] & masks[clique[1]]
        while fitting:
            clique.append((fitting & -fitting).bit_length() - 1)
            fitting &= masks[clique[-1]]
        cliques.add(tuple(sorted(clique)))
    return sorted(cliques)


def _log_odds_against(X: Binary) -> float:
    """Minus the log chance that independent columns of these sizes share so few papers."""
    counts = X.sum(axis=0, dtype=np.int64)
    covered = np.maximum.accumulate(X, axis=1).sum(axis=0, dtype=np.int64)
    before = np.r_[0, covered[:-1]]
    new = covered - before
    ways = log_choose(len(X) - before, new) + log_choose(before, counts - new)
    return float((log_choose(len(X), counts) - ways).sum())
