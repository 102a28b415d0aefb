"""K-means: restarts of Hartigan's method, then attempts to found the best one's clusters anew."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.parallel import parallel_map
from dileo_mining.patterns import inputs
from dileo_mining.patterns.kernels.layouts import WIDTH, Clusters, Labels, Rows
from dileo_mining.patterns.result import Integers
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream

TASK_SIZE = 1_000_000  # entries × restarts worth a task of their own
TASK_RESTARTS = 5  # and the fewest restarts that one gets
SWAPS = 50  # at most; after 200 restarts, 150 more would lower the mean cost by under 0.1%


@dataclass(frozen=True, eq=False)
class Clustering:
    k: int
    cost: float  # the sum of squared distances from each row to its cluster's mean
    labels: Integers  # the largest cluster is 0


def kmeans_sweep(
    X: Any, ks: Iterable[int], restarts: int = 200, random_state: int | None = 0
) -> list[Clustering]:
    """Cluster the rows of a dense or sparse matrix, once for each K in `ks`.

    Equal rows stay together, so a K above the number of distinct rows gives fewer clusters, at no
    cost. The result depends neither on the number of threads nor on the other values in `ks`.
    """
    ks = [inputs.positive("K", k) for k in ks]
    papers, columns, values, shape = inputs.entries(X)
    if ks and max(ks) > shape[0]:
        raise MiningError(f"K is {max(ks)}, but the matrix has only {shape[0]} rows.")
    # Centring the columns that have no zeros changes no distance, and saves single precision.
    full = np.bincount(columns, minlength=shape[1]) == shape[0]
    vectors = Vectors.of_entries(papers, columns, values, shape)
    if full.any():
        means = np.bincount(vectors.columns, vectors.values, shape[1]) / vectors.distinct
        vectors = vectors._replace(values=vectors.values - (means * full)[vectors.columns])
    return sweep(vectors, ks, inputs.positive("restarts", restarts), inputs.seed(random_state))


def sweep(
    vectors: Vectors,
    ks: Sequence[int],
    restarts: int,
    seed: int,
    progress: Callable[[int, int], object] | None = None,
) -> list[Clustering]:
    rows = vectors.rows()
    parts = max(1, min(restarts * len(rows.values) // TASK_SIZE, restarts // TASK_RESTARTS))
    tasks = [(k, part, len(range(part, restarts, parts))) for k in ks for part in range(parts)]
    found = parallel_map(partial(_search, rows, seed), tasks, progress=progress)
    clusterings = []
    for place, k in enumerate(ks):
        _, best = min(found[place * parts : (place + 1) * parts], key=lambda pair: pair[0])
        ranks = np.argsort(np.argsort(-np.bincount(best, rows.weights), kind="stable"))
        labels = ranks[best][vectors.row_of]
        clusterings.append(Clustering(k, vectors.cost(labels), labels))
    return clusterings


def search(
    rows: Rows, k: int, random: np.random.Generator, restarts: int, swaps: int
) -> tuple[float, Labels]:
    """The cheapest labels found for the distinct rows, and their cost on the rows' own scale."""
    # Importing numba takes longer than the default method, which needs no k-means.
    from dileo_mining.patterns.kernels.hartigan import hartigan

    count = len(rows.weights)
    if k >= count:
        return 0.0, np.arange(count, dtype=np.int32)
    lanes = -(-k // WIDTH) * WIDTH
    clusters = Clusters(
        np.empty(count, np.int32),
        np.empty(1, np.uint64),
        np.empty(lanes),
        np.empty(lanes * rows.width, np.float32),
        *np.empty((5, lanes), np.float32),
    )
    labels, cost = np.zeros(count, np.int32), np.array([np.inf])
    dropped = np.repeat([k, 1, 0], [restarts, swaps, 1] if k > 1 else [1, 0, 0])
    seeds = random.integers(2**63, size=len(dropped))
    hartigan(rows, clusters, k, seeds, dropped, labels, cost)
    return float(cost[0]), labels


def _search(rows: Rows, seed: int, task: tuple[int, int, int]) -> tuple[float, Labels]:
    k, part, restarts = task
    return search(rows, k, stream(seed, "k-means", k, part), restarts, swaps=min(restarts, SWAPS))
