"""From what a caller passes to a checked corpus, whose papers have an order of their own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.patterns import inputs
from dileo_mining.patterns.corpus import Corpus, Hierarchy, Link
from dileo_mining.patterns.result import Integers
from dileo_mining.patterns.rows import Vectors

MOST_CLUSTERS = 500


def prepare(
    X: Any,
    facets: Sequence[Hashable] | None,
    ancestors: Sequence[Iterable[int]] | None,
    inferred: Mapping[int, Iterable[int]],
    missing: Any,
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
    missing = np.zeros_like(X) if missing is None else inputs.binary(missing)
    if missing.shape != X.shape:
        raise MiningError(f"missing has the shape {missing.shape}, but the matrix {X.shape}.")
    premises = {column: np.array(list(others), np.int64) for column, others in inferred.items()}
    if not all(0 <= c < X.shape[1] for own, others in premises.items() for c in (own, *others)):
        raise MiningError("inferred names a column that the matrix does not have.")
    hierarchy = Hierarchy.of(() if ancestors is None else ancestors)
    if links is not None and hierarchy.descendants:
        raise MiningError("Links are mined as they were coded; give them no ancestors.")
    X &= ~hierarchy.implied(X)
    labels = np.unique([0] * len(X) if groups is None else groups, return_inverse=True)[1]
    rows = np.lexsort((labels, *(Vectors.of_features(cells).row_of for cells in (missing, X))))
    facets = [0] * X.shape[1] if facets is None else list(facets)
    numbered = inputs.codes(facets)
    if all(isinstance(facet, Integral) for facet in facets):
        numbered = np.unique(np.array(facets), return_inverse=True)[1]
    corpus = Corpus(X[rows], numbered, hierarchy, missing[rows] > 0, premises, links)
    return corpus, None if groups is None else labels[rows], rows


def checked_k(k: int | None, corpus: Corpus, labels: Integers | None) -> int | None:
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
