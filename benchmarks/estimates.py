"""Coverage and width of estimated shares on fully coded sets, beside ppi-python.

Usage: python benchmarks/estimates.py PEER_PYTHON [SET...]

PEER_PYTHON has benchmarks/peers/estimates.txt installed.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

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
        "suggester": (20, lambda rows: cross_fitted(concepts, texts, rows, truth[rows])),
        "useless": (100, lambda rows: random.random(truth.shape)),
        "biased": (100, biased),
    }


def ours(truth, scores, samples):
    found = (Sample(s, rows, truth[rows]).shares() for s, rows in zip(scores, samples, strict=True))
    return np.array([np.column_stack(each[1:]) for each in found])


def peers(peer_python, truth, scores, samples):
    with tempfile.TemporaryDirectory() as folder:
        trials, intervals = Path(folder, "trials.npz"), Path(folder, "intervals.npy")
        np.savez(trials, truth=truth, scores=scores, rows=samples)
        cpu = float(process(peer_python, PEER, trials, intervals).stdout)
        return cpu, np.load(intervals)


def rows_of(name, peer_python):
    concepts, texts, truth = field(name)
    random, shares = np.random.default_rng(2027), truth.mean(axis=0)

    def coverage(bounds):
        covered = (bounds[..., 0] <= shares + 1e-12) & (shares <= bounds[..., 1] + 1e-12)
        return f"{covered[:, :COMMON].mean():.1%}, {covered[:, COMMON:].mean():.1%}"

    def width(bounds):
        return float(np.diff(bounds[:, :COMMON]).mean())

    for predictor, (trials, predict) in predictors(concepts, texts, truth, random).items():
        for size in SIZES:
            samples = [random.choice(len(truth), size, replace=False) for _ in range(trials)]
            scores = np.array([predict(rows) for rows in samples])
            cpu, found = cpu_seconds(lambda: ours(truth, scores, samples))  # noqa: B023
            peer_cpu, peer = peers(peer_python, truth, scores, samples)
            alone = width(ours(truth, 0 * scores, samples))
            widths = (f"{width(bounds) / alone:.2f}" for bounds in (found, peer))
            row = (f"{name} ({len(truth):,})", predictor, size, coverage(found), coverage(peer))
            yield *row, *widths, f"{peer_cpu / cpu:.0f}×"


if __name__ == "__main__":
    header = ("Set", "Predictor", "Coded", "Covers: common, rare", "ppi-python covers")
    names = sys.argv[2:] or ("jcdl-keywords", "inspec-keywords", "acl21")
    rows = (row for name in names for row in rows_of(name, sys.argv[1]))
    table((*header, "Width", "ppi-python's width", "Its CPU time"), rows)
