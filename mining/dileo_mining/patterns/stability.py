"""How well clusters and their features survive bootstrap resampling of the papers."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns import search as starts
from dileo_mining.patterns.frequency import Descriptions, counts, increase, reaches
from dileo_mining.patterns.kmeans import search
from dileo_mining.patterns.models import Answers, Model, Practices, Types, fit
from dileo_mining.patterns.result import Binary, Floats, Integers, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.uneven import base_of, coded_like

SAMPLE = 2000  # papers, at most, in a test, a fit or a resample
RESAMPLES = 100  # of k-means
REFITS = 40  # of a model
RESTARTS = 5
SWAPS = 10
BATCH = 10  # resamples in one task
SOLID = 0.75


class Stability(NamedTuple):
    clusters: Floats  # mean best Jaccard overlap with a cluster of the resample
    features: Floats  # clusters × features: how often its FI in that cluster reaches α
    resamples: int


def of_kmeans(
    vectors: Vectors, labels: Integers, alpha: float, seed: int, progress: Progress
) -> Stability:
    return _bootstrap(partial(_batch, vectors, labels, alpha, seed), RESAMPLES, progress)


def of_model(
    model: Model, answers: Answers, X: Binary, alpha: float, seed: int, progress: Progress
) -> Stability:
    """`X` holds the features of the papers in `answers`."""
    return _bootstrap(partial(_refits, model, answers, X, alpha, seed), REFITS, progress)


def _bootstrap(
    task: Callable[[int], tuple[Floats, Floats]], resamples: int, progress: Progress
) -> Stability:
    batches = parallel_map(
        task, range(0, resamples, BATCH), progress=partial(progress, "Resampling")
    )
    overlaps, features = (np.sum(part, axis=0) / resamples for part in zip(*batches, strict=True))
    return Stability(overlaps.round(6), features, resamples)


def _refits(
    model: Model, answers: Answers, X: Binary, alpha: float, seed: int, start: int
) -> tuple[Floats, Floats]:
    """Fit each resample afresh and from the model, keep the likelier, and match the groups."""
    random, papers = stream(seed, "refit", start), answers.papers
    copies = random.multinomial(papers, np.full(papers, 1 / papers), BATCH).astype(np.float32)
    rivals, k = model.take([0] * BATCH), len(model.profiles())
    if isinstance(base_of(model), Types):
        fresh = starts.seeded_types(answers, k, 2 * BATCH, random)
        rivals = rivals.joined(coded_like(model, fresh, answers))
    elif isinstance(model, Practices):
        rivals = rivals.joined(starts.seeded_practices(answers, k, BATCH, random))
    weights = np.tile(copies, (len(rivals.rates(answers)) // BATCH, 1))
    rivals, likelihoods = fit(rivals, answers, 12, weights)
    best = (likelihoods * weights).sum(axis=1).reshape(-1, BATCH).argmax(axis=0)
    own, found = (
        fits.members(fits.profiles() @ fits.posterior(answers)[0])
        for fits in (model, rivals.take(best * BATCH + np.arange(BATCH)))
    )
    drawn, own = found * copies[:, None], own[0].astype(np.float32)
    shared, sizes = own @ drawn.transpose(0, 2, 1), drawn.sum(axis=2)
    either = (copies @ own.T)[..., None] + sizes[:, None] - shared
    overlap = shared.astype(np.float64) / np.maximum(either, 1)
    shares, overall = drawn @ X / np.maximum(sizes, 1)[..., None], copies @ X / papers
    represents = reaches(shares.astype(np.float64) ** 2 - overall[:, None] ** 2, alpha)
    matched = represents[np.arange(BATCH)[:, None], overlap.argmax(axis=2)]
    return overlap.max(axis=2).sum(axis=0), (matched & overlap.any(axis=2)[..., None]).sum(axis=0)


def within_groups(X: Binary, labels: Integers, alpha: float, seed: int) -> Floats:
    """How often each feature reaches α in a resample drawn inside each given group."""
    sizes, random = np.bincount(labels), stream(seed, "groups")
    shares = counts(X, labels) / sizes[:, None]
    drawn = (random.binomial(sizes[:, None], shares) for _ in range(RESAMPLES))
    often: Floats = np.mean([reaches(increase(inside, sizes), alpha) for inside in drawn], axis=0)
    return often


def _batch(
    vectors: Vectors, labels: Integers, alpha: float, seed: int, start: int
) -> tuple[Floats, Floats]:
    streams = (stream(seed, "resample", number) for number in range(start, start + BATCH))
    overlaps, features = zip(*(_resample(vectors, labels, alpha, s) for s in streams), strict=True)
    return np.sum(overlaps, axis=0), np.sum(features, axis=0)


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
