"""Replaying a finished review, to measure the reading that the order saves."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.screening.features import Features
from dileo_mining.screening.ranking import DEFAULTS, Settings, rank

_GROWTH = 20  # a replay learns again whenever the decisions have grown by one part in this many


def simulate(
    features: Features, labels: Sequence[bool], *, seed: int = 0, settings: Settings = DEFAULTS
) -> Iterator[int]:
    """All rows in the order in which they are screened, from a random included and excluded one.

    After those two, a row's label is read only once the row has been chosen.
    """
    truth = np.array(labels, bool)
    if truth.all() or not truth.any():
        raise MiningError("a replay needs at least one included and one excluded record")
    rng = np.random.default_rng(seed)
    decisions = {int(rng.choice(np.flatnonzero(truth == kind))): kind for kind in (True, False)}
    yield from decisions
    while len(decisions) < len(truth):
        ranked = rank(features, decisions, seed=seed, settings=settings)
        chosen = ranked[~np.isin(ranked, list(decisions))][: 1 + len(decisions) // _GROWTH]
        yield from chosen.tolist()
        decisions.update(zip(chosen.tolist(), truth[chosen].tolist(), strict=True))


def work_saved(order: Sequence[int], labels: Sequence[bool], recall: float = 0.95) -> float:
    """WSS: the share of records left unread on reaching `recall`, beyond that of a random order."""
    found = np.flatnonzero(np.array(labels, bool)[list(order)])
    read = int(found[ceil(recall * sum(labels) - 1e-9) - 1]) + 1
    return recall - read / len(labels)
