"""How well clusters and their features survive bootstrap resampling of the papers."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns.chance import SAMPLE
from dileo_mining.patterns.frequency import Descriptions, counts, increase, reaches
from dileo_mining.patterns.kmeans import search
from dileo_mining.patterns.result import Binary, Floats, Integers, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream

RESAMPLES = 100
MOST_RESAMPLES = 2000
RESTARTS = 5
SWAPS = 10
BATCH = 10  # resamples in one task
SOLID = 0.75


class Stability(NamedTuple):
    clusters: Floats  # mean best Jaccard overlap with a cluster of the resample
    features: Floats  # clusters × features: how often its FI in that cluster reaches α
    resamples: int


def bootstrap(
    vectors: Vectors,
    labels: Integers,
    alpha: float,
    seed: int,
    progress: Progress,
    threshold: float | None = None,
) -> Stability:
    """Resample, and go on while it is in doubt on which side of `threshold` the mean lies."""
    task = partial(_batch, vectors, labels, alpha, seed)
    stage = partial(progress, f"Resampling at K = {labels.max() + 1}")
    overlaps: list[Floats] = []
    features = np.zeros((labels.max() + 1, vectors.width))
    while not overlaps or (len(overlaps) < MOST_RESAMPLES and _in_doubt(overlaps, threshold)):
        starts = range(len(overlaps), len(overlaps) + RESAMPLES, BATCH)
        for more_overlaps, more_features in parallel_map(task, starts, progress=stage):
            overlaps += more_overlaps
            features += more_features
    return Stability(np.mean(overlaps, axis=0), features / len(overlaps), len(overlaps))


def within_groups(X: Binary, labels: Integers, alpha: float, seed: int) -> Floats:
    """How often each feature reaches α in a resample drawn inside each given group."""
    sizes, random = np.bincount(labels), stream(seed, "groups")
    shares = counts(X, labels) / sizes[:, None]
    drawn = (random.binomial(sizes[:, None], shares) for _ in range(RESAMPLES))
    often: Floats = np.mean([reaches(increase(inside, sizes), alpha) for inside in drawn], axis=0)
    return often


def _in_doubt(overlaps: list[Floats], threshold: float | None) -> bool:
    means = np.mean(overlaps, axis=1)
    error = means.std() / np.sqrt(len(means))
    return threshold is not None and bool(abs(means.mean() - threshold) < 2.5 * error)


def _batch(
    vectors: Vectors, labels: Integers, alpha: float, seed: int, start: int
) -> tuple[list[Floats], Floats]:
    streams = (stream(seed, "resample", number) for number in range(start, start + BATCH))
    overlaps, features = zip(*(_resample(vectors, labels, alpha, s) for s in streams), strict=True)
    return list(overlaps), np.sum(features, axis=0)


def _resample(
    vectors: Vectors, labels: Integers, alpha: float, random: np.random.Generator
) -> tuple[Floats, Descriptions]:
    """Cluster one resample, and match each cluster. One that was not drawn overlaps with none."""
    k = int(labels.max()) + 1
    papers = random.integers(len(labels), size=min(len(labels), SAMPLE))
    copies = np.bincount(vectors.row_of[papers], minlength=vectors.distinct)
    rows = vectors.rows(copies)
    found = search(rows, k, random, RESTARTS, SWAPS)[1].astype(np.int64)
    sizes = np.bincount(found, rows.weights)

    found_for_papers = found[np.cumsum(copies > 0)[vectors.row_of[papers]] - 1]
    shared = np.bincount(labels[papers] * len(sizes) + found_for_papers, minlength=k * len(sizes))
    shared = shared.reshape(k, -1)
    overlap = shared / (shared.sum(axis=1, keepdims=True) + sizes - shared)

    lengths = vectors.lengths[copies > 0]
    cells = np.repeat(found, lengths) * rows.width + rows.columns
    inside = np.bincount(cells, np.repeat(rows.weights, lengths), len(sizes) * rows.width)
    represents = reaches(increase(inside.reshape(len(sizes), -1), sizes), alpha)
    matched = represents[overlap.argmax(axis=1)] & overlap.any(axis=1, keepdims=True)
    return overlap.max(axis=1), matched
