"""Coverage and width of estimated shares on fully coded sets, beside ppi-python.

Usage: python benchmarks/estimates.py PEER_PYTHON [SET...]

PEER_PYTHON has benchmarks/peers/estimates.txt installed.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import sem

from dileo.assistance.estimates.predictions import cross_fitted
from dileo_mining.estimation import Sample
from measure import cpu_seconds, process, table
from suggestions import SETS

PEER = Path(__file__).with_name("peers") / "estimates_ppi.py"
SIZES, COMMON, RARE = (50, 100, 300), 25, 10


def field(name):
    """The commonest classes, and then some from all over the rest."""
    task = SETS[name]()
    order = np.argsort(-task.truth.sum(axis=0), kind="stable")
    rest = order[COMMON:][task.truth[:, order[COMMON:]].any(axis=0)]
    chosen = [*order[:COMMON], *rest[:: max(1, len(rest) // RARE)][:RARE]]
    concepts = [replace(task.concepts[column], parents=()) for column in chosen]
    return concepts, task.texts, task.truth[:, chosen].astype(float)


def predictors(concepts, texts, truth, random):
    """By name, the number of trials and a function from a sample's rows to everyone's scores."""

    def biased(rows):
        """It misses a fifth of a class's papers, and claims a fifth of the others."""
        return np.abs(truth - (random.random(truth.shape) < 0.2))

    return {
        "suggester": (30, lambda rows: cross_fitted(concepts, texts, rows, truth[rows])),
        "useless": (100, lambda rows: random.random(truth.shape)),
        "biased": (100, biased),
    }


def ours(truth, scores, sampled):
    trials = zip(scores, sampled, strict=True)
    found = (Sample(each, np.flatnonzero(rows), truth[rows]).shares() for each, rows in trials)
    return np.array([np.column_stack(each[1:]) for each in found])


def peers(peer_python, truth, scores, sampled):
    with tempfile.TemporaryDirectory() as folder:
        trials, intervals = Path(folder, "trials.npz"), Path(folder, "intervals.npy")
        np.savez(trials, truth=truth, scores=scores, sampled=sampled)
        cpu = float(process(peer_python, PEER, trials, intervals).stdout)
        return cpu, np.load(intervals)


def measure_set(name, peer_python):
    concepts, texts, truth = field(name)
    random, shares = np.random.default_rng(2027), truth.mean(axis=0)
    cases, sampled, scores = [], [], []
    for predictor, (trials, predict) in predictors(concepts, texts, truth, random).items():
        for size in np.repeat(SIZES, trials).tolist():
            cases.append((predictor, size))
            sampled.append(random.permutation(len(truth)) < size)
            scores.append(predict(np.flatnonzero(sampled[-1])))
    cpu, found = cpu_seconds(lambda: ours(truth, scores, sampled))
    peer_cpu, peer = peers(peer_python, truth, scores, sampled)
    alone = ours(truth, np.zeros_like(scores), sampled)

    def covers(bounds):
        return (bounds[..., 0] <= shares + 1e-12) & (shares <= bounds[..., 1] + 1e-12)

    def coverage(bounds):
        """The classes of one trial share a sample, so the error is taken over the trials."""
        covered = 100 * covers(bounds)
        error = sem(covered.mean(axis=1))
        return f"{covered.mean():.1f} ± {error:.1f} ({covered[:, shares >= 0.05].mean():.1f})"

    def row(case):
        own = [each == case for each in cases]
        ours, peers, samples = (np.diff(each[own, :COMMON]).mean() for each in (found, peer, alone))
        widths = f"{ours / samples:.3f}", f"{peers / samples:.2f}"
        return *case, coverage(found[own]), coverage(peer[own]), *widths

    print(f"{name}: {len(truth):,} papers, {len(shares)} classes, {sum(shares >= 0.05)} over 5%")
    print(f"CPU seconds for the intervals: {cpu:.2f}, and ppi-python {peer_cpu:.2f}")
    real = [predictor == "suggester" for predictor, _ in cases]
    worst, peers_worst = (covers(each[real]).mean(axis=0).min() for each in (found, peer))
    print(f"The worst class with the suggester: {worst:.1%}, and ppi-python {peers_worst:.1%}")
    header = ("Predictor", "Coded", "Coverage", "ppi-python's", "Width", "ppi-python's")
    table(header, map(row, dict.fromkeys(cases)))


if __name__ == "__main__":
    for name in sys.argv[2:] or ("inspec-keywords", "acl21"):
        measure_set(name, sys.argv[1])
