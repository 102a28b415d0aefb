"""How well clusters and their features survive bootstrap resampling of the papers."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns.chance import SAMPLE
from dileo_mining.patterns.frequency import increase, reaches
from dileo_mining.patterns.kmeans import search
from dileo_mining.patterns.result import Floats, Integers, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream

RESAMPLES = 100
RESTARTS = 5
SWAPS = 10
BATCH = 10  # resamples in one task
SOLID = 0.75


class Stability(NamedTuple):
    clusters: Floats  # mean best Jaccard overlap with a cluster of the resample
    features: Floats  # clusters × features: how often its FI in that cluster reaches α


def bootstrap(
    vectors: Vectors, labels: Integers, alpha: float, seed: int, progress: Progress
) -> Stability:
    batches = [range(start, start + BATCH) for start in range(0, RESAMPLES, BATCH)]
    stage = partial(progress, f"Resampling at K = {labels.max() + 1}")
    done = parallel_map(partial(_batch, vectors, labels, alpha, seed), batches, progress=stage)
    return Stability(*(np.sum(part, axis=0) / RESAMPLES for part in zip(*done, strict=True)))


def _batch(vectors: Vectors, labels: Integers, alpha: float, seed: int, batch: range) -> Stability:
    done = [_resample(vectors, labels, alpha, stream(seed, "resample", n)) for n in batch]
    return Stability(*(np.sum(part, axis=0) for part in zip(*done, strict=True)))


def _resample(
    vectors: Vectors, labels: Integers, alpha: float, random: np.random.Generator
) -> Stability:
    """Cluster one resample, and match each cluster. One that was not drawn overlaps with none."""
    k = int(labels.max()) + 1
    papers = random.integers(len(labels), size=min(len(labels), SAMPLE))
    copies = np.bincount(vectors.row_of[papers], minlength=len(vectors.lengths))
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
    return Stability(overlap.max(axis=1), matched.astype(np.float64))
