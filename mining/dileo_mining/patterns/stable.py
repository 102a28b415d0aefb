"""Our method: the likeliest number of patterns whose grouping survives resampling."""

from functools import partial

from dileo_mining.patterns import mixture
from dileo_mining.patterns.choice import Choice, restarts_for
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.frequency import alpha_sweep
from dileo_mining.patterns.kmeans import sweep
from dileo_mining.patterns.result import Progress, Weighting
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.stability import SOLID, Stability, bootstrap

ALPHA = 0.15
LARGEST_K = 10


def choose(
    corpus: Corpus, k: int | None, weighting: Weighting, seed: int, progress: Progress
) -> Choice:
    """Step down from the likeliest K until one is solid on average, or else take the stablest."""
    vectors = Vectors.of_features(corpus.features, weighting)
    restarts = restarts_for(vectors, LARGEST_K)
    ks = sorted({*range(1, min(LARGEST_K, vectors.distinct) + 1), k or 1})
    found = {c.k: c for c in sweep(vectors, ks, restarts, seed, partial(progress, "Clustering"))}
    scores = mixture.scores(corpus, vectors.row_of, found.values(), seed)
    ranked = sorted(ks, key=lambda n: -scores[n])

    stabilities: dict[int, Stability] = {}
    for n in [k] if k else [n for n in ranked if n > 1]:
        if n > min(stabilities, default=n):
            continue
        stabilities[n] = bootstrap(vectors, found[n].labels, ALPHA, seed, progress, SOLID)
        if stabilities[n].clusters.mean() >= SOLID:
            break
    means = {n: float(stability.clusters.mean()) for n, stability in stabilities.items()}
    chosen = max(means, key=lambda n: means[n])

    labels = found[chosen].labels
    return Choice(
        labels,
        weighting,
        ALPHA,
        stabilities[chosen],
        {weighting: [(n, found[n].cost) for n in ks]},
        {weighting: alpha_sweep(corpus, labels)},
        [(n, scores[n], means.get(n)) for n in sorted(ranked, key=lambda n: n != chosen)],
        restarts,
    )
