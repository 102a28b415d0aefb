"""Mining from end to end: weigh the evidence, group the papers, describe the groups."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dileo_mining.details import Details, Status
from dileo_mining.patterns import associations, describe, inputs, partition, published, stable
from dileo_mining.patterns.corpus import Corpus, Link
from dileo_mining.patterns.describe import ALPHA, Groups
from dileo_mining.patterns.evidence import Evidence
from dileo_mining.patterns.frequency import increase_in, most_specific, quality, reaches
from dileo_mining.patterns.preparation import checked_k, prepare
from dileo_mining.patterns.result import Integers, Method, Note, Progress, Result, Trait, Weighting
from dileo_mining.patterns.stability import SAMPLE, Stability
from dileo_mining.patterns.variables import Variables


def mine(
    X: Any,
    *,
    facets: Sequence[Hashable] | None = None,
    ancestors: Sequence[Iterable[int]] | None = None,
    inferred: Mapping[int, Iterable[int]] | None = None,
    missing: Any = None,
    links: Sequence[Link] | None = None,
    rules: Sequence[tuple[int, int]] = (),
    groups: Sequence[int] | None = None,
    method: Method = "stable",
    k: int | None = None,
    weighting: Weighting | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Find what structure a 0/1 matrix of papers by asserted features has.

    Args:
        X: The matrix, dense or sparse. The order of its rows does not matter.
        facets: The facet of each column. Single choices are also recognised without it. Of two
            facets that say the same, the first or the lower-numbered is mined.
        ancestors: For each column, the columns that it implies.
        inferred: For each column that follows from others, those others. It is never tested, and
            describes a pattern only where none of them does.
        missing: A 0/1 matrix like `X`, of the cells for which a paper gave no answer.
        links: When whole links are mined, the subject, property and object of each column.
        rules: Pairs of columns that exclude one another by design. Neither they nor the pairs
            that follow from them are findings.
        groups: A group for each paper, to be described in place of those that would be found.
        method: "stable" is ours, and "paper" that of the 2012 study.
        k: Make so many clusters, by k-means.
        weighting: Make the clusters by k-means on "binary" or "tfidf" vectors.
        seed: The same seed and input give the same result.
        progress: Is called with a stage's name, its steps done, and all its steps.
    """
    inputs.one_of("method", method, Method)
    inputs.one_of("weighting", weighting or "binary", Weighting)
    seed, progress = inputs.seed(seed), progress or (lambda stage, done, total: None)
    corpus, labels, rows = prepare(X, facets, ancestors, inferred or {}, missing, links, groups)
    corpus = replace(corpus, rules=inputs.pairs("rules", rules, corpus.asserted.shape[1]))
    k = checked_k(k, corpus, labels)
    # The matrices are small: more threads would only spin, and could change the last digits.
    with threadpool_limits(1, "blas"):
        evidence = Evidence.of(corpus, seed, progress)
        if weighting and evidence.chosen and evidence.structure == "types" and method == "stable":
            k = k or len(evidence.chosen.candidate.model.profiles())
        if method == "stable" and k is None:
            return _as_found(corpus, rows, evidence, progress)
        return _as_asked(corpus, rows, evidence, labels, method, k, weighting, progress)


def layout(
    X: Any, *, facets: Sequence[Hashable], ancestors: Sequence[Iterable[int]]
) -> tuple[Note, ...]:
    """The choices, restated columns and skip logic of a matrix, as `mine` would note them."""
    corpus = prepare(X, facets, ancestors, {}, None, None, None)[0]
    return tuple(Variables.of(corpus).notes)


def _as_found(corpus: Corpus, rows: Integers, evidence: Evidence, progress: Progress) -> Result:
    width, gradient, details = corpus.asserted.shape[1], None, Details()
    empty = np.zeros((0, width))
    groups = Groups(np.zeros((0, len(rows)), bool), empty > 0, Stability(np.zeros(0), empty, 0))
    scores = np.zeros((0, len(rows)), np.float32)
    if evidence.chosen:
        found, belonging = stable.found_groups(corpus, evidence.chosen, progress)
        ranked = sorted(
            evidence.chosen.candidate.scores, key=lambda score: (score[0] < 2, -score[1])
        )
        details = Details(
            candidates=[(k, score, None) for k, score in ranked],
            resamples=found.stability.resamples,
        )
        if evidence.structure == "gradient":
            low, high = describe.clusters(corpus, found, rows, "solid")
            gradient = Trait(belonging[1, np.argsort(rows)].astype(float).round(3), (low, high))
        else:
            groups, scores = found, belonging
    likeliest = np.vstack([np.where(groups.members, scores, -1), np.zeros(len(rows))]).argmax(
        axis=0
    )
    best: Status = "chance" if evidence.structure == "none" else "solid"
    groups = stable.with_the_rest(groups)
    result = _result(corpus, rows, evidence, groups, likeliest, best, ALPHA, details)
    return replace(result, gradient=gradient)


def _as_asked(
    corpus: Corpus,
    rows: Integers,
    evidence: Evidence,
    labels: Integers | None,
    method: Method,
    k: int | None,
    weighting: Weighting | None,
    progress: Progress,
) -> Result:
    """A partition is made whatever the evidence, but is solid only where that shows groups."""
    seed, p_value = evidence.sample.seed, evidence.p_value
    if labels is not None:
        alpha = ALPHA if method == "stable" else None
        made = partition.supplied(corpus, labels, weighting or "binary", alpha, seed, progress)
        # The groups may have been fitted to the data, or may ignore it, so both tests must pass.
        p_value = max(p_value, partition.grouping_p_value(corpus, labels, seed))
    elif method == "paper":
        made = published.choose(corpus, k, weighting, seed, progress)
    else:
        usable = evidence.sample.features.usable
        made = partition.by_kmeans(corpus, usable, k or 1, weighting or "binary", seed, progress)
    members = made.labels == np.arange(made.labels.max() + 1)[:, None]
    if method == "paper":
        described = most_specific(
            reaches(increase_in(corpus.features, members), made.alpha), corpus
        )
    else:
        describing = stable.of_kmeans if labels is None else stable.of_supplied
        described = describing(corpus, evidence, members, made.stability)
    best: Status = "solid" if evidence.structure in ("types", "practices") else "tentative"
    best = best if p_value <= associations.LEVEL else "chance"
    last = ~described.any(axis=1) & (labels is None) & (best != "chance")
    order, stability = np.argsort(last, kind="stable"), made.stability
    stability = Stability(stability.clusters[order], stability.features[order], stability.resamples)
    groups = Groups(members[order], described[order], stability)
    details = replace(made.details, resamples=stability.resamples)
    labels = np.argsort(order)[made.labels]
    result = _result(corpus, rows, evidence, groups, labels, best, made.alpha, details)
    return replace(result, weighting=made.weighting, p_value=p_value)


def _result(
    corpus: Corpus,
    rows: Integers,
    evidence: Evidence,
    groups: Groups,
    labels: Integers,
    best: Status,
    alpha: float,
    details: Details,
) -> Result:
    feature_count = int(corpus.features.any(axis=0).sum())
    features = associations.Features.of(corpus, evidence.sample.variables)
    return Result(
        structure=evidence.structure,
        fits=tuple(evidence.fits),
        associations=associations.associations(evidence.pairs, features),
        labels=labels[np.argsort(rows)],
        clusters=tuple(describe.clusters(corpus, groups, rows, best)),
        gradient=None,
        notes=(*evidence.sample.notes(rows), *evidence.pairs.notes),
        weighting="binary",
        **quality(groups.described, alpha, feature_count)._asdict(),
        p_value=evidence.p_value,
        significant=best != "chance",
        feature_count=feature_count,
        details=replace(
            details,
            shuffles=associations.SHUFFLES,
            sample=SAMPLE if len(rows) > SAMPLE else None,
            pairs=evidence.pairs.tested,
            associations=len(evidence.pairs.found),
        ),
    )
