"""Ranking records by ridge regression on the decisions so far, and replaying a finished review."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from dileo_mining.errors import MiningError
from dileo_mining.screening.features import Features, Floats, Integers

_COST = 0.07
_INCLUDED_WEIGHT = 10  # all the included records together, against all the excluded ones
_TELLING_WORDS = 0.3  # their say, beside the regression's 1
_BENEFIT_OF_DOUBT = 0.3  # standard deviations granted to a record that has no text to judge by
_STAND_INS = 100
_GROWTH = 25  # a replay learns again whenever the decisions have grown by one part in this many


def rank(features: Features, decisions: Mapping[int, bool], *, seed: int = 0) -> Integers:
    """Every row, the likeliest to be included first; at random while nothing is included."""
    shuffled = np.random.default_rng(seed).permutation(len(features.brevity))
    if not any(decisions.values()):
        return shuffled
    rows, included = np.array(list(decisions)), np.array(list(decisions.values()), bool)
    if included.all():  # most records are irrelevant, so random ones can stand in for exclusions
        others = shuffled[~np.isin(shuffled, rows)][:_STAND_INS]
        rows, included = np.append(rows, others), np.append(included, np.zeros(len(others), bool))
    scores = _standard(_regression(features, rows, included))
    scores += _TELLING_WORDS * _standard(_telling_words(features, rows[included]))
    scores += _BENEFIT_OF_DOUBT * features.brevity
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def _standard(scores: Floats) -> Floats:
    return scores / (float(scores.std()) or 1)


def _telling_words(features: Features, included: Integers) -> Floats:
    """Score records by the few words that the included ones share far more than chance would.

    The regression spreads its weight over all their words, and so passes over a record that has
    the one word that matters and is otherwise about something else.
    """
    words, commonness = features.words, features.commonness
    found = np.bincount(words[included].indices, minlength=len(commonness)).astype(np.float32)
    expected = len(included) * commonness
    excess = (found - 1 - expected) / np.sqrt(expected * (1 - commonness) + 1)
    scores: Floats = words @ np.maximum(excess, 0) ** 3
    return scores


def _regression(features: Features, rows: Integers, included: NDArray[np.bool_]) -> Floats:
    """Solve the regression in its dual form, which has one unknown for each decision."""
    text, neighbours, landmarks = features.text[rows], features.neighbours[rows], features.landmarks
    by_term, by_landmark, by_word = text.T, neighbours.T, landmarks.T

    def weights(dual: Floats) -> tuple[Floats, Floats]:
        return by_term @ dual, landmarks @ (by_word @ (by_landmark @ dual))

    def system(dual: Floats) -> Floats:
        of_terms, of_landmarks = weights(dual)
        fitted: Floats = text @ of_terms + neighbours @ of_landmarks + dual.sum()
        fitted += ridge * dual
        return fitted

    importance = np.where(included, _INCLUDED_WEIGHT / included.sum(), 1 / max(sum(~included), 1))
    ridge = (0.5 / _COST * importance.mean() / importance).astype(np.float32)
    shape = (len(rows), len(rows))
    dual, _ = cg(
        LinearOperator(shape, system, dtype=np.float32),
        np.where(included, 1, -1).astype(np.float32),
        M=LinearOperator(shape, lambda residual: residual / (ridge + 1), dtype=np.float32),
        rtol=0.01,
        maxiter=100,
    )
    of_terms, of_landmarks = weights(dual)
    scores: Floats = features.text @ of_terms + features.neighbours @ of_landmarks
    return scores


def simulate(features: Features, labels: Sequence[bool], *, seed: int = 0) -> list[int]:
    """The order in which all rows are screened, from a random included and excluded one.

    After those two, a row's label is read only once the row has been chosen.
    """
    truth = np.array(labels, bool)
    if truth.all() or not truth.any():
        raise MiningError("a replay needs at least one included and one excluded record")
    rng = np.random.default_rng(seed)
    decisions = {int(rng.choice(np.flatnonzero(truth == kind))): kind for kind in (True, False)}
    waiting = np.ones(len(truth), bool)
    waiting[list(decisions)] = False
    while waiting.any():
        ranked = rank(features, decisions, seed=seed)
        chosen = ranked[waiting[ranked]][: 1 + len(decisions) // _GROWTH]
        waiting[chosen] = False
        decisions.update(zip(chosen.tolist(), truth[chosen].tolist(), strict=True))
    return list(decisions)


def work_saved(order: Sequence[int], labels: Sequence[bool], recall: float = 0.95) -> float:
    """WSS: the share of records left unread on reaching `recall`, beyond that of a random order."""
    found = np.flatnonzero(np.array(labels, bool)[list(order)])
    read = int(found[ceil(recall * sum(labels) - 1e-9) - 1]) + 1
    return recall - read / len(labels)
