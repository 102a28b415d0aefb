"""A grouping that the user supplies, which is described and not searched for."""

from dileo_mining.patterns.choice import Choice
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.frequency import alpha_sweep, best
from dileo_mining.patterns.result import Integers, Progress, Weighting
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.stability import bootstrap, within_groups


def accept(
    corpus: Corpus,
    labels: Integers,
    weighting: Weighting,
    alpha: float | None,
    seed: int,
    progress: Progress,
) -> Choice:
    """A group's stability says how well k-means finds it again; no `alpha` means the best one."""
    k, vectors = int(labels.max()) + 1, Vectors.of_features(corpus.features, weighting)
    alphas = alpha_sweep(corpus, labels)
    alpha = best(alphas).alpha if alpha is None else alpha
    stability = bootstrap(vectors, labels, alpha, seed, progress)
    stability = stability._replace(features=within_groups(corpus.features, labels, alpha, seed))
    costs = [(k, vectors.cost(labels))]
    return Choice(
        labels, weighting, alpha, stability, {weighting: costs}, {weighting: alphas}, [], 0
    )
