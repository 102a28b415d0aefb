"""How well a mixture of K kinds of paper, each with its own class rates, explains the data."""

from collections.abc import Iterable

import numpy as np

from dileo_mining.patterns.chance import SAMPLE
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.kmeans import Clustering
from dileo_mining.patterns.result import Binary, Floats, Integers
from dileo_mining.patterns.seeds import stream

PENALTY = 1.1  # for each parameter
PRIOR = 2.0  # papers' worth of the overall rates, added to each kind
STEPS = 8
MOST_PAPERS = 20_000


def scores(
    corpus: Corpus, row_of: Integers, clusterings: Iterable[Clustering], seed: int
) -> dict[int, float]:
    """For each K, the penalised log-likelihood of a mixture fitted from that clustering.

    A large study counts as SAMPLE papers, or the slightest misfit would justify another pattern.
    """
    papers = stream(seed, "scoring").permutation(len(row_of))[:MOST_PAPERS]
    _, first, copies = np.unique(row_of[papers], return_index=True, return_counts=True)
    papers = papers[first]
    several, single = _by_kind_of_facet(corpus.asserted[papers], corpus.facets)
    parameters = corpus.asserted[papers].any(axis=0).sum() + 1
    data, scale = np.hstack([several, single], dtype=np.float64), min(1, SAMPLE / copies.sum())
    found = {}
    for clustering in clusterings:
        likelihood = _fit(data, several.shape[1], copies, clustering.labels[papers])
        # Rounding hides the last digits, which vary with the linear algebra library.
        found[clustering.k] = round(
            float(scale * likelihood - PENALTY * clustering.k * parameters), 3
        )
    return found


def _by_kind_of_facet(X: Binary, facets: Integers) -> tuple[Binary, Binary]:
    """The columns that vary, of facets in which a paper may have several classes, and of the rest.

    The rest gain a column for "none". As independent columns, their excluding one another would
    pass for structure.
    """
    several, single = [X[:, :0]], [X[:, :0]]
    for facet in np.unique(facets):
        columns = X[:, facets == facet]
        chosen = columns.sum(axis=1, keepdims=True)
        if chosen.max() > 1:
            several.append(columns)
        else:
            single += [columns, (chosen == 0).view(np.uint8)]
    a, b = np.hstack(several), np.hstack(single)
    return a[:, np.ptp(a, axis=0) > 0], b[:, np.ptp(b, axis=0) > 0]


def _fit(data: Floats, independent: int, copies: Integers, labels: Integers) -> float:
    """EM. The first `independent` columns are Bernoulli, and the others categorical."""
    overall = copies @ data / copies.sum()
    shares = (labels == np.unique(labels)[:, None]) * copies.astype(np.float64)
    for _ in range(STEPS):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-9
        rates = (shares @ data + PRIOR * overall) / (sizes + PRIOR)
        absent = np.log1p(-rates) * (np.arange(data.shape[1]) < independent)
        joint = (np.log(rates) - absent) @ data.T
        joint += absent.sum(axis=1, keepdims=True) + np.log(sizes / sizes.sum())
        peak = joint.max(axis=0)
        shares = np.exp(joint - peak)
        totals = shares.sum(axis=0)
        shares *= copies / totals
    return float(copies @ (peak + np.log(totals)))
