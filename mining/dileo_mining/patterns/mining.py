"""Mining from end to end: test against chance, group the papers, describe the groups."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from dileo_mining.details import Details
from dileo_mining.errors import MiningError
from dileo_mining.patterns import chance, describe, inputs, published, stable, supplied
from dileo_mining.patterns.choice import Choice
from dileo_mining.patterns.corpus import Corpus, Hierarchy, Link
from dileo_mining.patterns.frequency import quality
from dileo_mining.patterns.result import Integers, Method, Progress, Result, Weighting
from dileo_mining.patterns.rows import Vectors

MOST_CLUSTERS = 500


def mine(
    X: Any,
    *,
    facets: Sequence[Hashable],
    ancestors: Sequence[Iterable[int]] | None = None,
    links: Sequence[Link] | None = None,
    groups: Sequence[int] | None = None,
    method: Method = "stable",
    k: int | None = None,
    weighting: Weighting | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Find the patterns in a 0/1 matrix, dense or sparse, of papers by asserted features.

    For each column, `facets` gives its facet, `ancestors` the columns that it implies and, when
    whole links are mined, `links` its subject, property and object. `groups` gives each paper a
    group, to be described in place of clusters. The order of the rows does not matter.
    """
    inputs.one_of("method", method, Method)
    inputs.one_of("weighting", weighting or "binary", Weighting)
    seed, progress = inputs.seed(seed), progress or (lambda stage, done, total: None)
    corpus, labels, rows = _prepare(X, facets, ancestors, links, groups)
    k = _checked_k(k, corpus, labels)

    p_value = chance.p_value(corpus, seed, progress)
    if labels is not None:
        # The groups may have been fitted to the data, or may ignore it, so both tests must pass.
        p_value = max(p_value, chance.grouping_p_value(corpus, labels, seed))
    significant = p_value <= chance.LEVEL

    if labels is not None:
        alpha = stable.ALPHA if method == "stable" else None
        choice = supplied.accept(corpus, labels, weighting or "binary", alpha, seed, progress)
    elif method == "paper":
        choice = published.choose(corpus, k, weighting, seed, progress)
    else:
        k = k or (None if significant else 1)
        choice = stable.choose(corpus, k, weighting or "binary", seed, progress)

    described = describe.descriptions(corpus, choice, method)
    described &= significant or method == "paper" or labels is not None
    clusters = describe.clusters(corpus, choice, described, significant, rows)
    if labels is None:
        clusters.sort(key=lambda cluster: cluster.status == "leftover")
    numbers = np.empty(len(rows), np.int64)
    for number, cluster in enumerate(clusters):
        numbers[list(cluster.members)] = number
    feature_count = int(corpus.features.any(axis=0).sum())
    return Result(
        labels=numbers,
        clusters=tuple(clusters),
        weighting=choice.weighting,
        **quality(described, choice.alpha, feature_count)._asdict(),
        p_value=p_value,
        significant=significant,
        feature_count=feature_count,
        details=_details(choice, len(rows)),
    )


def _details(choice: Choice, papers: int) -> Details:
    return Details(
        costs=choice.costs,
        alphas={name: [(*step,) for step in steps] for name, steps in choice.alphas.items()},
        candidates=choice.candidates,
        restarts=choice.restarts,
        shuffles=chance.SHUFFLES,
        resamples=choice.stability.resamples,
        sample=chance.SAMPLE if papers > chance.SAMPLE else None,
    )


def _prepare(
    X: Any,
    facets: Sequence[Hashable],
    ancestors: Sequence[Iterable[int]] | None,
    links: Sequence[Link] | None,
    groups: Sequence[int] | None,
) -> tuple[Corpus, Integers | None, Integers]:
    """The papers in an order of their own, their groups from 0, and the row of each in `X`."""
    X = inputs.binary(X)
    if not X.any():
        raise MiningError("There is nothing to mine: no paper has any feature.")
    for name, values in ("facets", facets), ("ancestors", ancestors), ("links", links):
        inputs.one_each(name, values, X.shape[1], "columns")
    inputs.one_each("groups", groups, len(X), "rows")
    hierarchy = Hierarchy.of(() if ancestors is None else ancestors)
    if links is not None and hierarchy.descendants:
        raise MiningError("Links are mined as they were coded; give them no ancestors.")
    X &= ~hierarchy.implied(X)
    labels = np.unique([0] * len(X) if groups is None else groups, return_inverse=True)[1]
    rows = np.lexsort((labels, Vectors.of_features(X).row_of))
    corpus = Corpus(X[rows], inputs.codes(facets), hierarchy, links)
    return corpus, None if groups is None else labels[rows], rows


def _checked_k(k: int | None, corpus: Corpus, labels: Integers | None) -> int | None:
    if labels is not None:
        if k not in (None, count := int(labels.max()) + 1):
            raise MiningError(f"K is {k}, but the grouping has {count} groups; leave K out.")
        k = count
    elif k is not None:
        k = inputs.positive("K", k)
        if k > (kinds := Vectors.of_features(corpus.asserted).distinct):
            raise MiningError(f"K is {k}, but only {kinds} of the papers' codings differ; lower K.")
    if k and k > MOST_CLUSTERS:
        raise MiningError(f"{k} clusters are too many; the limit is {MOST_CLUSTERS}.")
    return k
