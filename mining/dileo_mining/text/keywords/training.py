"""Fitting the ranker: each keyword should outscore the other candidates of its document."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from dileo_mining.errors import MiningError
from dileo_mining.text.document import Document
from dileo_mining.text.keywords.batches import batches
from dileo_mining.text.keywords.features import describe
from dileo_mining.text.keywords.memory import PHRASE, RECALLED, WORD, Trace, recall, remember, slot
from dileo_mining.text.keywords.ranker import LEXICAL_BUCKETS, LEXICAL_SHARES, Ranker
from dileo_mining.text.keywords.settings import Setting
from dileo_mining.text.keywords.stream import Array
from dileo_mining.text.keywords.vocabulary import fingerprints

_UNITS = 64
_SCHEDULE = ((5e-3, 8), (1e-3, 4), (2e-4, 2))  # learning rates, and epochs at each
_STEPS_AN_EPOCH = 200
_UNCHOSEN_WEIGHT = 0.1  # of one candidate, against 1 for all of its document's keywords
_WORD_FREEDOM = 2.0  # the inverse of the penalty on the weights of words
_FEATURE_SCALE = 0.1  # holds the features' weights tighter than the words' when adapting


class Example(NamedTuple):
    """One document's candidates, and which of them people chose."""

    names: tuple[str, ...]
    values: Array
    slots: Array
    chosen: Array
    trace: Trace


def examples(documents: Sequence[Document], keywords: Sequence[Sequence[str]]) -> list[Example]:
    """An example for each document, given the keywords of each."""
    made = {}
    for batch in batches(documents):
        stream = batch.stream()
        found, names, values, slots, _ = describe(stream, Setting().words)
        for number, rows in zip(batch.numbers, found.by_document(), strict=True):
            keys = [stream.language.key(keyword) for keyword in keywords[number]]
            words = [stream.language.key(word) for word in " ".join(keywords[number]).split()]
            gold = fingerprints(keys)[0]
            remembered = np.union1d(slot(gold, PHRASE), slot(fingerprints(words)[0], WORD))
            trace = Trace(np.unique(slots[rows, :3]), remembered)
            chosen = np.isin(found.fingerprint[rows], gold, kind="sort")  # as NumPy 2.0.0 needs
            made[number] = Example(names, values[rows], slots[rows], chosen, trace)
    return [made[number] for number in range(len(documents))]


def usable(example: Example) -> bool:
    return bool(example.chosen.any() and not example.chosen.all())


def train(
    data: Sequence[Example], weights: Sequence[float], remembered: Sequence[Example], seed: int = 0
) -> Ranker:
    """A ranker from nothing. `weights` are the documents' importance.

    `remembered` is `data` without any second version of a document. The ranker is the mean of
    a network that knows words by their counts and one that learns a weight for each: they err
    differently.
    """
    memory = remember([example.trace for example in remembered])
    shares = np.array(weights)[list(map(usable, data))]
    data, shares = _with_recall(data, memory), shares / shares.mean()
    by_counts = _network(data, shares, memory, seed, blind=0)
    by_words = _network(data, shares, memory, seed + 1, blind=RECALLED)
    parts = by_counts, _corrected(by_words, data, shares, feature_scale=0)
    return replace(
        parts[0],
        hidden=np.hstack([part.hidden for part in parts]),
        bias=np.hstack([part.bias for part in parts]),
        output=np.hstack([part.output for part in parts]) / len(parts),
        lexical=np.mean([part.lexical for part in parts], axis=0),
    )


def adapt(ranker: Ranker, data: Sequence[Example]) -> Ranker:
    """`ranker`, moved towards these examples; the fewer they are, the less it moves."""
    if not any(map(usable, data)):
        raise MiningError("nothing to learn from: no keyword is a phrase of its document's text")
    start = replace(ranker, memory=remember([example.trace for example in data], ranker.memory))
    data = _with_recall(data, start.memory)
    return _corrected(start, data, np.ones(len(data)), _FEATURE_SCALE)


def _with_recall(data: Sequence[Example], memory: Array) -> list[Example]:
    return [
        each._replace(
            values=np.hstack([each.values, recall(memory, each.slots[:, :3], each.trace)])
        )
        for each in filter(usable, data)
    ]


def _network(
    data: Sequence[Example], shares: Array, memory: Array, seed: int, blind: int
) -> Ranker:
    """A classifier of candidates, which does not see the last `blind` features."""
    values = np.concatenate([example.values for example in data])
    mean, scale = values.mean(axis=0), values.std(axis=0) + 0.05
    inputs = ((values - mean) / scale)[:, : len(mean) - blind]
    chosen = np.concatenate([example.chosen for example in data])
    weights = np.concatenate(
        [
            share * np.where(example.chosen, 1 / example.chosen.sum(), _UNCHOSEN_WEIGHT)
            for example, share in zip(data, shares, strict=True)
        ]
    )
    batch = 1 + len(inputs) // _STEPS_AN_EPOCH
    model = MLPClassifier(_UNITS, batch_size=batch, random_state=seed, warm_start=True)
    model.set_params(alpha=3e-4 * batch)  # scikit-learn divides the penalty by the batch's size
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, epochs in _SCHEDULE:
            model.set_params(learning_rate_init=rate, max_iter=epochs)
            model.fit(inputs, chosen, sample_weight=weights / weights.mean())
    return Ranker(
        data[0].names,
        mean,
        scale,
        hidden=np.pad(model.coefs_[0], ((0, blind), (0, 0))),
        bias=model.intercepts_[0],
        output=model.coefs_[1][:, 0],
        direct=np.zeros_like(mean),
        lexical=np.zeros(LEXICAL_BUCKETS, np.float32),
        memory=memory,
    )


def _corrected(
    ranker: Ranker, data: Sequence[Example], shares: Array, feature_scale: float
) -> Ranker:
    """Add a logistic regression that tells the keywords from what `ranker` would choose instead.

    This is noise-contrastive estimation with the ranker as the noise, so the log-odds that it
    learns are just what the ranker's scores lack.
    """
    rows, weights = [], []
    for example, share in zip(data, shares, strict=True):
        standard, chosen = ranker.standardise(example.values), example.chosen
        rivals = softmax(np.where(chosen, -np.inf, ranker.forward(standard, example.slots)))
        weights.append(share * (rivals + chosen / chosen.sum()))
        features = sparse.csr_array(feature_scale * standard)
        rows.append(sparse.hstack([features, _lexical_matrix(example.slots)], "csr"))
    model = LogisticRegression(C=_WORD_FREEDOM, solver="liblinear").fit(
        sparse.vstack(rows), np.concatenate([each.chosen for each in data]), np.concatenate(weights)
    )
    direct, lexical = np.split(model.coef_[0].astype(np.float32), [len(ranker.direct)])
    return replace(
        ranker, direct=ranker.direct + feature_scale * direct, lexical=ranker.lexical + lexical
    )


def _lexical_matrix(slots: Array) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(slots), dtype=np.int32), slots.shape[1])
    entries = np.tile(LEXICAL_SHARES, len(slots)), (rows, slots.ravel() % LEXICAL_BUCKETS)
    return sparse.csr_array(entries, shape=(len(slots), LEXICAL_BUCKETS))
