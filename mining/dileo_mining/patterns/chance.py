"""The chance test: does k-means fit the papers better than it fits shuffles of them?"""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns import inputs
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.frequency import counts
from dileo_mining.patterns.kmeans import search
from dileo_mining.patterns.result import Binary, Floats, Integers, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.shuffle import Deck

LEVEL = 0.05
SHUFFLES = 199
SAMPLE = 2000  # papers, at most, in a shuffle or a resample
KS = (2, 3, 5, 8)
RESTARTS = 3
BATCH = 10  # shuffles in one task


def p_value(corpus: Corpus, seed: int, progress: Progress) -> float:
    """How often chance does as well.

    Links that share a class go together by construction, and so do the two classes of a link. So
    links must beat both a shuffle of the links and a shuffle of the classes at their ends.
    """
    corpus = corpus.sample(SAMPLE, stream(seed, "sample"))
    p = _against_shuffles(corpus, seed, partial(progress, "Testing against chance"))
    if corpus.links is None:
        return p
    classes = _link_ends(corpus)
    return max(p, _against_shuffles(classes, seed, partial(progress, "Testing the links' classes")))


def grouping_p_value(corpus: Corpus, labels: Integers, seed: int) -> float:
    """How often the same groups, dealt at random, fit the papers as well."""
    random = stream(seed, "grouping")
    papers = random.permutation(len(labels))[:SAMPLE]
    X, labels = corpus.features[papers], np.unique(labels[papers], return_inverse=True)[1]
    sizes = np.bincount(labels)[:, None]
    groupings = [labels, *(random.permutation(labels) for _ in range(SHUFFLES))]
    return _rank(np.array([(counts(X, grouping) ** 2 / sizes).sum() for grouping in groupings]))


def _against_shuffles(corpus: Corpus, seed: int, progress: Callable[[int, int], object]) -> float:
    # Shuffles branch from one shuffle of the data, which makes the data exchangeable with them
    # however slowly the trades mix (Besag and Clifford's parallel method).
    hub = Deck.of(corpus).shuffled(stream(seed, "hub"))
    batches = [range(start, min(start + BATCH, SHUFFLES)) for start in range(0, SHUFFLES, BATCH)]
    task = partial(_shuffled_costs, hub, corpus.hierarchy, seed)
    shuffled = parallel_map(task, batches, progress=progress)
    costs = np.vstack([_costs(corpus.features, seed), *shuffled]).round(6)
    gaps = (costs.mean(axis=0) - costs) / np.maximum(costs.std(axis=0), 1e-9)
    return _rank(gaps[:, np.ptp(costs, axis=0) > 0].max(axis=1, initial=-1e9))


def _shuffled_costs(hub: Deck, hierarchy: Hierarchy, seed: int, batch: range) -> list[list[float]]:
    shuffles = (hub.shuffled(stream(seed, "shuffle", number)).matrix() for number in batch)
    return [_costs(X | hierarchy.implied(X), seed) for X in shuffles]


def _costs(X: Binary, seed: int) -> list[float]:
    """The same seed serves every shuffle, so one that changes nothing ties with the data."""
    rows, random = Vectors.of_features(X).rows(), stream(seed, "costs")
    return [search(rows, k, random, RESTARTS, swaps=0)[0] for k in KS]


def _rank(statistics: Floats) -> float:
    """The share of the statistics that reach the first, which is the data's."""
    return float(np.mean(statistics >= statistics[0] - 1e-9))


def _link_ends(corpus: Corpus) -> Corpus:
    """The classes that each paper links. Those that can stand at the same end form a facet."""
    ends = [
        (column, link[side], (int(corpus.facets[column]), link[1], side))
        for column, link in enumerate(corpus.links or ())
        for side in (0, 2)
    ]
    classes = inputs.codes(name for _, name, _ in ends)
    X = np.zeros((len(corpus.asserted), classes.max() + 1), np.uint8)
    facets = np.arange(X.shape[1])
    first_at: dict[Hashable, int] = {}
    for (column, _, role), number in zip(ends, classes, strict=True):
        X[:, number] |= corpus.asserted[:, column]
        facets[facets == facets[number]] = facets[first_at.setdefault(role, number)]
    return Corpus(X, facets, Hierarchy({}))
