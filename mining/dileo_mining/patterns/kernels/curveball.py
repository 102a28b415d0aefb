"""The curveball shuffle: two papers pool the classes that they do not share, and deal them anew."""

import numpy as np

from dileo_mining.patterns.kernels.jit import inlined, kernel
from dileo_mining.patterns.kernels.layouts import Columns, Trade
from dileo_mining.patterns.kernels.splitmix import below
from dileo_mining.patterns.result import Binary, Integers


@inlined
def pool_unshared(
    columns: Columns,
    start: int,
    stop: int,
    other_start: int,
    other_stop: int,
    work: Trade,
    count: int,
) -> int:
    """List the places from `start` to `stop` whose class the other paper lacks."""
    for place in range(other_start, other_stop):
        work.held[columns[place]] = 1
    for place in range(start, stop):
        work.places[count] = place
        count += 1 - work.held[columns[place]]
    for place in range(other_start, other_stop):
        work.held[columns[place]] = 0
    return count


@inlined
def clashes(columns: Columns, start: int, stop: int, related: Binary) -> bool:
    """Whether a paper holds a class together with one that it implies."""
    for place in range(start, stop):
        for other in range(start, place):
            if related[columns[place], columns[other]]:
                return True
    return False


@inlined
def trade(starts: Integers, columns: Columns, related: Binary, a: int, b: int, work: Trade) -> None:
    a0, a1, b0, b1 = starts[a], starts[a + 1], starts[b], starts[b + 1]
    own = pool_unshared(columns, a0, a1, b0, b1, work, np.int64(0))
    count = pool_unshared(columns, b0, b1, a0, a1, work, own)
    for i in range(count):
        work.before[i] = columns[work.places[i]]
    for i in range(own):
        here, there = work.places[i], work.places[i + below(work.random, count - i)]
        columns[here], columns[there] = columns[there], columns[here]
    if len(related) and (clashes(columns, a0, a1, related) or clashes(columns, b0, b1, related)):
        for i in range(count):
            columns[work.places[i]] = work.before[i]


@kernel
def curveball(
    starts: Integers, columns: Columns, bounds: Integers, related: Binary, rounds: int, work: Trade
) -> None:
    """Shuffle `columns` in place.

    A hand is one paper's classes in one facet: hand h runs from starts[h] to starts[h + 1].
    Facet f holds the hands from bounds[f] to bounds[f + 1].
    """
    for facet in range(len(bounds) - 1):
        first, hands = bounds[facet], bounds[facet + 1] - bounds[facet]
        for _ in range(rounds * hands // 2):
            a, b = first + below(work.random, hands), first + below(work.random, hands)
            trade(starts, columns, related, a, b, work)
