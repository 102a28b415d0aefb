"""From a grouping to clusters with their features and a status."""

import numpy as np

from dileo_mining.details import Status
from dileo_mining.patterns.choice import Choice
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.frequency import Descriptions, counts, increase, most_specific, reaches
from dileo_mining.patterns.result import Cluster, Feature, Integers, Method
from dileo_mining.patterns.stability import SOLID

MOST_FEATURES = 8
SURVIVES = 0.6  # the share of resamples in which a feature of the stable method must represent


def descriptions(corpus: Corpus, choice: Choice, method: Method) -> Descriptions:
    """Which features represent which cluster."""
    fi = increase(counts(corpus.features, choice.labels), np.bincount(choice.labels))
    chosen = reaches(fi, choice.alpha)
    if method == "paper":
        return most_specific(chosen, corpus.hierarchy)
    chosen = most_specific(chosen & (choice.stability.features >= SURVIVES), corpus.hierarchy)
    ranks = np.argsort(np.argsort(np.where(chosen, -fi, np.inf), kind="stable"))
    return chosen & (ranks < MOST_FEATURES)


def clusters(
    corpus: Corpus, choice: Choice, described: Descriptions, significant: bool, rows: Integers
) -> list[Cluster]:
    """`rows` gives each paper's row in the caller's matrix."""
    inside = counts(corpus.features, choice.labels)
    outside, fi = inside.sum(axis=0) - inside, increase(inside, np.bincount(choice.labels))
    found = []
    for n, stability in enumerate(choice.stability.clusters.tolist()):
        features = tuple(
            Feature(
                column,
                float(fi[n, column]),
                int(inside[n, column]),
                int(outside[n, column]),
                float(choice.stability.features[n, column]),
            )
            for column in np.argsort(-fi[n], kind="stable").tolist()
            if described[n, column]
        )
        members = tuple(np.sort(rows[choice.labels == n]).tolist())
        found.append(
            Cluster(members, _status(significant, features, stability), stability, features)
        )
    return found


def _status(significant: bool, features: tuple[Feature, ...], stability: float) -> Status:
    if not significant:
        return "chance"
    if not features:
        return "leftover"
    return "solid" if stability >= SOLID else "tentative"
