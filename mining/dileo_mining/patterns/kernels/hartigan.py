"""Hartigan's k-means on sparse weighted rows: a row moves whenever that lowers the cost.

Clusters are kept as column sums, so that a move touches only the row's own columns, and one row is
priced against eight clusters at a time. Indices are unsigned where that saves numba a sign check.
"""

import numpy as np
from numpy import float32, uint64

from dileo_mining.patterns.kernels.jit import inlined, kernel
from dileo_mining.patterns.kernels.layouts import WIDTH, Clusters, Labels, Rows
from dileo_mining.patterns.kernels.simd import (
    find,
    least,
    lesser,
    load,
    spread,
    store,
    without,
)
from dileo_mining.patterns.kernels.splitmix import below, uniform
from dileo_mining.patterns.result import Floats, Integers

NOWHERE = -1
DRAWS = 6  # rows from which each first member is picked
SWEEPS = 300
# A trial ends when a sweep gains less than about two rows' share of the cost, within these bounds.
ROUGH_LEAST, ROUGH_MOST = 1e-4, 1e-3
FINE = 1e-6  # the same, for the last descent
ONE = float32(1)
# A trial's first sweep prices each row as if it were this much heavier. That favours small
# clusters, lets new ones grow, and ends two to five times closer to the lowest cost known.
BOOST = float32(3)


@inlined
def move_cost(rows: Rows, work: Clusters, row: uint64, copies: float32) -> float32:
    """The least that each of these copies of a row would add to a cluster not its own."""
    lanes = len(work.sizes)
    norm, weight = spread(rows.norms[row]), spread(copies)
    own = work.labels[row]
    best = spread(np.inf)
    for first in range(0, lanes, WIDTH):
        dot = spread(0.0)
        for entry in range(rows.starts[row], rows.starts[row + uint64(1)]):
            sums = load(work.sums, rows.columns[entry] * lanes + first)
            dot = dot + spread(rows.values[entry]) * sums
        sizes = load(work.sizes, first)
        distance = norm + load(work.centres, first) - dot * load(work.scales, first)
        prices = without(distance * (sizes / (sizes + weight)), own - first)
        store(work.dots, first, dot)
        store(work.prices, first, prices)
        best = lesser(prices, best)
    return float32(least(best))


@inlined
def cheapest_cluster(work: Clusters, value: float32) -> uint64:
    """The cluster for which `move_cost` last returned `value`."""
    cluster = 0
    for first in range(0, len(work.sizes), WIDTH):
        place = find(load(work.prices, first), value)
        cluster = first + place if place < WIDTH else cluster
    return uint64(cluster)


@inlined
def add(
    rows: Rows, work: Clusters, row: uint64, cluster: uint64, weight: float32, dot: float32
) -> None:
    """Add a row to a cluster, or remove it with a negative weight; `dot` is row · sums."""
    lanes = uint64(len(work.sizes))
    for entry in range(rows.starts[row], rows.starts[row + uint64(1)]):
        work.sums[rows.columns[entry] * lanes + cluster] += weight * rows.values[entry]
    work.squares[cluster] += weight * (2.0 * dot + np.float64(weight) * rows.norms[row])
    work.sizes[cluster] += weight
    share = 1.0 / work.sizes[cluster]
    work.scales[cluster] = 2.0 * share
    work.centres[cluster] = work.squares[cluster] * share * share


@inlined
def rebuild_clusters(rows: Rows, work: Clusters) -> None:
    """Rebuild the clusters from the labels. An empty one is infinitely far from every row."""
    lanes = uint64(len(work.sizes))
    for place in range(len(work.sums)):
        work.sums[place] = 0
    for lane in range(lanes):
        work.sizes[lane] = work.squares[lane] = work.scales[lane] = 0
        work.centres[lane] = np.inf
    for row in range(uint64(len(work.labels))):
        if work.labels[row] != NOWHERE:
            cluster = uint64(work.labels[row])
            dot = float32(0)
            for entry in range(rows.starts[row], rows.starts[row + uint64(1)]):
                dot += rows.values[entry] * work.sums[rows.columns[entry] * lanes + cluster]
            add(rows, work, row, cluster, rows.weights[row], dot)


@inlined
def seed_cluster(rows: Rows, work: Clusters, cluster: int) -> None:
    """Start an empty cluster with a free row, drawn by its squared distance as in k-means++."""
    chosen, total = uint64(0), 0.0
    for _ in range(DRAWS):
        row = uint64(rows.tickets[below(work.random, len(rows.tickets))])
        while work.labels[row] != NOWHERE and work.sizes[work.labels[row]] == rows.weights[row]:
            row = uint64((np.int64(row) + 1) % len(work.labels))
        odds = min(max(move_cost(rows, work, row, ONE), 1e-20), 1e20)
        total += odds
        chosen = row if uniform(work.random) * total <= odds else chosen
    if work.labels[chosen] != NOWHERE:
        move_cost(rows, work, chosen, ONE)
        own = uint64(work.labels[chosen])
        add(rows, work, chosen, own, -rows.weights[chosen], work.dots[own])
    add(rows, work, chosen, uint64(cluster), rows.weights[chosen], float32(0))
    work.labels[chosen] = cluster


@inlined
def sweep(rows: Rows, work: Clusters, boost: float32) -> None:
    """Offer every row a move; a row without a cluster takes the cheapest."""
    count = uint64(len(work.labels))
    row = uint64(below(work.random, count))
    for _ in range(count):
        row = row + uint64(1) if row + uint64(1) < count else uint64(0)
        weight = rows.weights[row]
        best = move_cost(rows, work, row, weight * boost)
        if work.labels[row] != NOWHERE:
            own = uint64(work.labels[row])
            size, norm = work.sizes[own], rows.norms[row]
            distance = norm + work.centres[own] - work.dots[own] * work.scales[own]
            # The margin keeps rounding errors from moving a row back and forth.
            if (best + float32(2e-6) * norm) * (size - weight) >= distance * size or size == weight:
                continue
            add(rows, work, row, own, -weight, work.dots[own])
        cluster = cheapest_cluster(work, best)
        add(rows, work, row, cluster, weight, work.dots[cluster])
        work.labels[row] = cluster


@inlined
def descend(rows: Rows, work: Clusters, k: int, trial: bool) -> float:
    """Sweep until little more is gained, and return the cost."""
    cost, rough = np.inf, min(max(2 / len(work.labels), ROUGH_LEAST), ROUGH_MOST)
    for number in range(SWEEPS):
        sweep(rows, work, BOOST if trial and number == 0 else ONE)
        before, cost = cost, rows.total
        for cluster in range(k):
            cost -= work.squares[cluster] / work.sizes[cluster]
        if before - cost <= (rough if trial else FINE) * abs(cost):
            break
    return cost


@kernel
def hartigan(
    rows: Rows,
    work: Clusters,
    k: int,
    seeds: Integers,
    dropped: Integers,
    best: Labels,
    lowest: Floats,
) -> None:
    """Descend once for each seed; keep the cheapest labels in `best` and their cost in `lowest`.

    A descent starts from `best`, less its number of `dropped` clusters, which are founded anew:
    all of them for a restart, one for a swap, and none to finish.
    """
    for step in range(len(seeds)):
        work.random[0] = seeds[step]
        first = below(work.random, k)
        for row in range(len(best)):
            turn = best[row] - first + (k if best[row] < first else 0)
            work.labels[row] = NOWHERE if turn < dropped[step] else best[row]
        rebuild_clusters(rows, work)
        for cluster in range(k):
            if work.sizes[cluster] == 0:
                seed_cluster(rows, work, cluster)
        cost = descend(rows, work, k, dropped[step] > 0)
        if cost < lowest[0]:
            lowest[0] = cost
            for row in range(len(best)):
                best[row] = work.labels[row]
