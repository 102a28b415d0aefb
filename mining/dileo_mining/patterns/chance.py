"""The chance test: does k-means fit the papers better than it fits shuffles of them?"""

from collections.abc import Callable
from functools import partial

import numpy as np

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.frequency import counts
from dileo_mining.patterns.kmeans import search
from dileo_mining.patterns.link_shuffles import Relabelling, Relinking
from dileo_mining.patterns.result import Binary, Floats, Integers, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.shuffle import Curveball

LEVEL = 0.05
SHUFFLES = 199
SAMPLE = 2000  # papers, at most, in a shuffle or a resample
KS = (2, 3, 5, 8)
RESTARTS = 3
BATCH = 10  # shuffles in one task

Shuffle = Curveball | Relinking | Relabelling


def p_value(corpus: Corpus, seed: int, progress: Progress) -> float:
    """How often chance does as well.

    Links must beat three shuffles. That of whole links keeps their frequencies exactly, but by
    itself would mistake links that share a class for a pattern.
    """
    corpus = corpus.sample(SAMPLE, stream(seed, "sample"))
    decks: dict[str, Shuffle] = {"Testing against chance": Curveball.of(corpus)}
    if corpus.links is not None:
        decks["Testing against relinked classes"] = Relinking.of(corpus)
        decks["Testing against relabelled links"] = Relabelling.of(corpus)
    return max(
        _against(deck, corpus, seed, partial(progress, stage)) for stage, deck in decks.items()
    )


def grouping_p_value(corpus: Corpus, labels: Integers, seed: int) -> float:
    """How often the same groups, dealt at random, fit the papers as well."""
    random = stream(seed, "grouping")
    papers = random.permutation(len(labels))[:SAMPLE]
    X, labels = corpus.features[papers], np.unique(labels[papers], return_inverse=True)[1]
    sizes = np.bincount(labels)[:, None]
    groupings = [labels, *(random.permutation(labels) for _ in range(SHUFFLES))]
    return _rank(np.array([(counts(X, grouping) ** 2 / sizes).sum() for grouping in groupings]))


def _against(
    deck: Shuffle, corpus: Corpus, seed: int, progress: Callable[[int, int], object]
) -> float:
    # Shuffles branch from one shuffle of the data, which makes the data exchangeable with them
    # however slowly the trades mix (Besag and Clifford's parallel method).
    hub = deck.shuffled(stream(seed, "hub"))
    batches = [range(start, min(start + BATCH, SHUFFLES)) for start in range(0, SHUFFLES, BATCH)]
    task = partial(_shuffled_costs, hub, corpus.hierarchy, seed)
    shuffled = parallel_map(task, batches, progress=progress)
    costs = np.vstack([_costs(corpus.features, seed), *shuffled]).round(9)
    gaps = (costs.mean(axis=0) - costs) / np.maximum(costs.std(axis=0), 1e-9)
    return _rank(gaps[:, np.ptp(costs, axis=0) > 0].max(axis=1, initial=-1e9))


def _shuffled_costs(
    hub: Shuffle, hierarchy: Hierarchy, seed: int, batch: range
) -> list[list[float]]:
    shuffles = (hub.sample(stream(seed, "shuffle", number)) for number in batch)
    return [_costs(X | hierarchy.implied(X), seed) for X in shuffles]


def _costs(X: Binary, seed: int) -> list[float]:
    """The cost at each K, as a share of the cost of one cluster.

    The same seed serves every shuffle, so one that changes nothing ties with the data.
    """
    shares = X.mean(axis=0)
    whole = float(len(X) * (shares * (1 - shares)).sum()) or 1.0
    rows, random = Vectors.of_features(X).rows(), stream(seed, "costs")
    return [search(rows, k, random, RESTARTS, swaps=0)[0] / whole for k in KS]


def _rank(statistics: Floats) -> float:
    """The share of the statistics that reach the first, which is the data's."""
    return float(np.mean(statistics >= statistics[0] - 1e-9))
