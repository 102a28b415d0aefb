"""From sets of papers to clusters, each with its features and a status."""

from typing import NamedTuple

import numpy as np

from dileo_mining.details import Status
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.frequency import Descriptions, increase_in, most_specific, tally
from dileo_mining.patterns.result import Cluster, Feature, Integers
from dileo_mining.patterns.stability import SOLID, Stability
from dileo_mining.patterns.variables import Mask

ALPHA = 0.15
MOST_FEATURES = 8
SURVIVES = 0.6  # the share of resamples in which a feature of the stable method must represent


class Groups(NamedTuple):
    members: Mask  # groups × papers
    described: Descriptions
    stability: Stability


def strongest(corpus: Corpus, members: Mask, chosen: Descriptions) -> Descriptions:
    """The few features with the highest FI, less any that says nothing beside another."""
    chosen = most_specific(chosen, corpus)
    order = np.where(chosen, -increase_in(corpus.features, members), np.inf)
    return chosen & (np.argsort(np.argsort(order, kind="stable")) < MOST_FEATURES)


def clusters(corpus: Corpus, groups: Groups, rows: Integers, best: Status) -> list[Cluster]:
    """`rows` gives each paper's row in the caller's matrix, and `best` the highest status."""
    inside, fi = (
        tally(corpus.features, groups.members),
        increase_in(corpus.features, groups.members),
    )
    outside = corpus.features.sum(axis=0, dtype=np.int64) - inside
    found = []
    for n, stability in enumerate(groups.stability.clusters.tolist()):
        features = tuple(
            Feature(
                column,
                float(fi[n, column]),
                int(inside[n, column]),
                int(outside[n, column]),
                float(groups.stability.features[n, column]),
            )
            for column in np.argsort(-fi[n], kind="stable").tolist()
            if groups.described[n, column]
        )
        members = tuple(np.sort(rows[groups.members[n]]).tolist())
        found.append(Cluster(members, _status(best, features, stability), stability, features))
    return found


def _status(best: Status, features: tuple[Feature, ...], stability: float) -> Status:
    if best == "chance":
        return best
    if not features:
        return "leftover"
    return best if stability >= SOLID else "tentative"
