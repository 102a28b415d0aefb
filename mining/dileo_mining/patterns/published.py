"""The 2012 study's method: K near the knee of the cost curve, the rest by the best FI-measure."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dileo_mining.details import Details
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.frequency import Quality, alpha_sweep, best
from dileo_mining.patterns.kmeans import Clustering, sweep
from dileo_mining.patterns.partition import Partition, restarts_for
from dileo_mining.patterns.result import Progress, Weighting
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.stability import of_kmeans

LARGEST_K = 25
NEAR_KNEE = 2


class _Candidate(NamedTuple):
    clustering: Clustering
    alphas: list[Quality]

    @property
    def score(self) -> float:
        return round(best(self.alphas).fi_measure, 12)


def choose(
    corpus: Corpus, k: int | None, weighting: Weighting | None, seed: int, progress: Progress
) -> Partition:
    weightings: list[Weighting] = [weighting] if weighting else ["binary", "tfidf"]
    vectors = {name: Vectors.of_features(corpus.features, name) for name in weightings}
    restarts = restarts_for(vectors[weightings[0]], 2 * LARGEST_K)
    ks = sorted({*range(1, min(LARGEST_K, vectors[weightings[0]].distinct) + 1), k or 1})
    costs: dict[str, list[tuple[int, float]]] = {}
    ranked: dict[Weighting, list[_Candidate]] = {}
    for name in weightings:
        found = sweep(vectors[name], ks, restarts, seed, partial(progress, f"Clustering ({name})"))
        costs[name] = [(clustering.k, clustering.cost) for clustering in found]
        middle, reach = (k, 0) if k else (knee(costs[name]), NEAR_KNEE)
        near = [c for c in found if abs(c.k - middle) <= reach]
        candidates = [_Candidate(c, alpha_sweep(corpus, c.labels)) for c in near]
        ranked[name] = sorted(candidates, key=lambda candidate: -candidate.score)

    winner = max(weightings, key=lambda name: ranked[name][0].score)
    first, *others = ranked[winner]
    labels, alpha = first.clustering.labels, best(first.alphas).alpha
    stability = of_kmeans(vectors[winner], labels, alpha, seed, progress)
    scores: list[tuple[int, float, float | None]] = [
        (first.clustering.k, first.score, float(stability.clusters.mean())),
        *((other.clustering.k, other.score, None) for other in others),
    ]
    alphas = {str(name): [(*step,) for step in ranked[name][0].alphas] for name in weightings}
    return Partition(labels, winner, alpha, stability, Details(costs, alphas, scores, restarts))


def knee(curve: Sequence[tuple[int, float]]) -> int:
    """The K whose cost lies farthest below the curve's chord."""
    ks, costs = np.array(curve).T
    chord = np.interp(ks, ks[[0, -1]], costs[[0, -1]])
    return int(ks[np.argmax(chord - costs)])
