"""Groupings that are asked for: the user's own, or k-means with a given K or weighting."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dileo_mining.details import Details
from dileo_mining.patterns import stability
from dileo_mining.patterns.associations import SHUFFLES
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.describe import ALPHA
from dileo_mining.patterns.frequency import alpha_sweep, best, counts
from dileo_mining.patterns.kmeans import sweep
from dileo_mining.patterns.result import Integers, Progress, Weighting
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream

RESTARTS = 200
FEWEST_RESTARTS = 10
EFFORT = 10_000_000  # distinct rows × restarts × clusterings


@dataclass(frozen=True, eq=False)
class Partition:
    labels: Integers
    weighting: Weighting
    alpha: float
    stability: stability.Stability
    details: Details


def restarts_for(vectors: Vectors, clusterings: int) -> int:
    """The published 200, or fewer on many distinct rows, where restarts differ far less."""
    affordable = EFFORT // (vectors.distinct * clusterings)
    return max(FEWEST_RESTARTS, min(RESTARTS, affordable))


def by_kmeans(
    corpus: Corpus, usable: np.ndarray, k: int, weighting: Weighting, seed: int, progress: Progress
) -> Partition:
    """Only the `usable` columns count, unless they tell too few papers apart."""
    vectors = Vectors.of_features(corpus.features & usable, weighting)
    if vectors.distinct < k:
        vectors = Vectors.of_features(corpus.features, weighting)
    restarts = restarts_for(vectors, 10)
    [found] = sweep(vectors, [k], restarts, seed, partial(progress, "Clustering"))
    stable = stability.of_kmeans(vectors, found.labels, ALPHA, seed, progress)
    return Partition(found.labels, weighting, ALPHA, stable, Details(restarts=restarts))


def supplied(
    corpus: Corpus,
    labels: Integers,
    weighting: Weighting,
    alpha: float | None,
    seed: int,
    progress: Progress,
) -> Partition:
    """A group's stability says how well k-means finds it again; no `alpha` means the best one."""
    vectors, details = Vectors.of_features(corpus.features, weighting), Details()
    if alpha is None:
        alphas = alpha_sweep(corpus, labels)
        alpha, details = best(alphas).alpha, Details(alphas={weighting: [(*a,) for a in alphas]})
    stable = stability.of_kmeans(vectors, labels, alpha, seed, progress)
    features = stability.within_groups(corpus.features, labels, alpha, seed)
    return Partition(labels, weighting, alpha, stable._replace(features=features), details)


def grouping_p_value(corpus: Corpus, labels: Integers, seed: int) -> float:
    """How often the same groups, dealt at random, fit the papers as well."""
    random = stream(seed, "grouping")
    papers = random.permutation(len(labels))[: stability.SAMPLE]
    X, labels = corpus.features[papers], np.unique(labels[papers], return_inverse=True)[1]
    sizes = np.bincount(labels)[:, None]
    groupings = [labels, *(random.permutation(labels) for _ in range(SHUFFLES))]
    fits = np.array([(counts(X, grouping) ** 2 / sizes).sum() for grouping in groupings])
    return float(np.mean(fits >= fits[0] - 1e-9))
