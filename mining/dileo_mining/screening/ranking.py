"""Ranking records by the decisions so far: ridge regression, nearest neighbours and key words.

The last relevant records to be found are unlike the average one, which is what a regression
learns. So a record gets the better of two: one on its wording, and one that also knows which
records it resembles. Other scores reach one that is like a few, or has the one right word.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from dileo_mining.screening.features import Features, Floats, Integers

_PENALTY, _TOPIC_PENALTY = 5.0, 7.0
_WORDING_SHARES = (0.2, 0.45, 0.35)  # of words, bigrams and n-grams
_TOPIC_SHARES = (0.35, 0.45, 0.2)  # of stems, bigrams and neighbours
_INCLUDED_WEIGHT = 10  # all the included records together, against all the excluded ones
_NEIGHBOURS = 4
_KEYNESS = 0.3  # standard deviations, beside a regression's 1
_BENEFIT_OF_DOUBT = 0.4  # standard deviations granted to a record that has no text to judge by
_PRESUMED_EXCLUDED = 100
# These bound time and memory in a large review.
_MOST_EXAMPLES = 4000  # of each label
_SHORTLIST = 2500


class Settings(NamedTuple):
    """In standard deviations. `benchmarks/screening.py` chooses them by leaving one review out."""

    handicap: float = 0.8  # of the regression on the topic, against that on the wording
    neighbours: float = 0.5


DEFAULTS = Settings()


def rank(
    features: Features,
    decisions: Mapping[int, bool],
    *,
    seed: int = 0,
    settings: Settings = DEFAULTS,
) -> Integers:
    """Every row, the likeliest to be included first; at random while nothing is included."""
    shuffled = np.random.default_rng(seed).permutation(len(features.brevity))
    labels = np.full(len(shuffled), -1)
    labels[list(decisions)] = list(decisions.values())
    waiting, excluded, included = (shuffled[labels[shuffled] == label] for label in (-1, 0, 1))
    if not len(included) or not len(waiting):
        return shuffled
    if not len(excluded):  # most records are irrelevant, so random ones can stand in
        excluded = waiting[:_PRESUMED_EXCLUDED]
    included, excluded = included[:_MOST_EXAMPLES], excluded[:_MOST_EXAMPLES]
    wording = _standard(_by_wording(features, included, excluded), waiting)
    topic = _standard(_by_topic(features, included, excluded), waiting) - settings.handicap
    rest = _KEYNESS * _standard(_keyness(features, included), waiting)
    rest += _BENEFIT_OF_DOUBT * features.brevity
    first_pass = np.maximum(wording, topic) + rest
    shortlist = waiting[np.argsort(-first_pass[waiting], kind="stable")[:_SHORTLIST]]
    similarity = _nearest_similarity(features.stems[shortlist], features.stems[included])
    bonus = settings.neighbours * _standard(similarity, slice(None))
    wording[shortlist] += bonus
    scores = np.maximum(wording, topic) + rest
    scores[shortlist] -= bonus.min()  # so that none falls behind the rest
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]


def _standard(scores: Floats, among: Integers | slice) -> Floats:
    return (scores - float(scores[among].mean())) / max(float(scores[among].std()), 1e-6)


def _by_wording(features: Features, included: Integers, excluded: Integers) -> Floats:
    rows = np.append(included, excluded)
    words = features.words[rows]
    scaled = sparse.diags_array(features.ngram_scale[rows]) @ words
    views = [words, features.bigrams[rows], scaled @ features.word_ngrams]
    of_words, of_bigrams, of_ngrams = _ridge(views, _WORDING_SHARES, len(included), _PENALTY)
    scores: Floats = features.words @ of_words + features.bigrams @ of_bigrams
    scores += features.ngram_scale * (features.words @ (features.word_ngrams @ of_ngrams))
    return scores


def _by_topic(features: Features, included: Integers, excluded: Integers) -> Floats:
    rows, views = (
        np.append(included, excluded),
        (features.stems, features.bigrams, features.neighbours),
    )
    weights = _ridge([view[rows] for view in views], _TOPIC_SHARES, len(included), _TOPIC_PENALTY)
    scores: Floats = np.sum(
        [view @ each for view, each in zip(views, weights, strict=True)], axis=0
    )
    return scores


def _ridge(
    views: Sequence[sparse.csr_array], shares: Sequence[float], included: int, penalty: float
) -> list[Floats]:
    """The weights of each view's columns. The `included` rows come first."""
    sizes, scales = [included, views[0].shape[0] - included], np.sqrt(shares, dtype=np.float32)
    weights = np.repeat(np.divide([_INCLUDED_WEIGHT, 1], sizes), sizes)
    model = Ridge(penalty, solver="sparse_cg", tol=0.01).fit(
        sparse.hstack([view * scale for view, scale in zip(views, scales, strict=True)], "csr"),
        np.repeat([1, -1], sizes),
        weights / weights.mean(),
    )
    widths = [view.shape[1] for view in views]
    return np.split(model.coef_ * np.repeat(scales, widths), np.cumsum(widths[:-1]))


def _keyness(features: Features, included: Integers) -> Floats:
    """Score records by the few words that the included ones share far more than chance would."""
    stems, shares = features.stems, features.stem_shares
    found = np.bincount(stems[included].indices, minlength=len(shares)).astype(np.float32)
    expected = len(included) * shares
    excess = (found - 1 - expected) / np.sqrt(expected * (1 - shares) + 1)
    scores: Floats = stems @ np.maximum(excess, 0) ** 3
    return scores


def _nearest_similarity(records: sparse.csr_array, included: sparse.csr_array) -> Floats:
    """The mean cosine of each record with its nearest included ones."""
    cosines = (records @ included.T).toarray()
    similarity: Floats = np.sort(cosines, axis=1)[:, -_NEIGHBOURS:].mean(axis=1)
    return similarity
