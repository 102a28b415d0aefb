"""Fitting the ranker: each keyword should outscore the other candidates of its document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dileo_mining.errors import MiningError
from dileo_mining.text.document import Document
from dileo_mining.text.keywords.batches import batches
from dileo_mining.text.keywords.features import describe
from dileo_mining.text.keywords.memory import PHRASE, RECALLED, WORD, Trace, recall, remember, slot
from dileo_mining.text.keywords.ranker import LEXICAL_BUCKETS, LEXICAL_SHARES, Ranker
from dileo_mining.text.keywords.settings import Setting
from dileo_mining.text.keywords.stream import Array
from dileo_mining.text.keywords.vocabulary import fingerprints

_LAYERS = ("hidden", "bias", "output", "direct")
_UNITS = 64
_DOCUMENTS_A_STEP = 8


class Example(NamedTuple):
    """One document's candidates, and which of them people chose."""

    names: tuple[str, ...]
    values: Array
    slots: Array
    chosen: Array
    trace: Trace


class _Schedule(NamedTuple):
    steps: int
    rate: float
    lexical_rate: float
    decay: float = 1.0
    lexical_decay: float = 0.003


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
            chosen = np.isin(found.fingerprint[rows], gold)
            made[number] = Example(names, values[rows], slots[rows], chosen, trace)
    return [made[number] for number in range(len(documents))]


def usable(example: Example) -> bool:
    return bool(example.chosen.any() and not example.chosen.all())


def train(
    data: Sequence[Example], weights: Sequence[float], remembered: Sequence[Example], seed: int = 0
) -> Ranker:
    """A ranker from nothing. `weights` are the documents' shares of the steps.

    `remembered` is `data` without any second version of a document. The ranker is the mean of
    a network that knows words by their counts and one that learns a weight for each: they err
    differently.
    """
    random = np.random.default_rng(seed)
    memory = remember([example.trace for example in remembered])
    data = _with_recall(data, memory)
    parts = []
    for by_counts in (True, False):
        start = _untrained(data, memory, random)
        if not by_counts:
            start.hidden[-RECALLED:] = 0
            start.scale[-RECALLED:] = np.inf  # hides these inputs
        schedule = _Schedule(steps=2500, rate=7e-3, lexical_rate=0 if by_counts else 0.15)
        parts.append(_fit(start, data, weights, schedule, random))
    return replace(
        parts[0],
        hidden=np.hstack([part.hidden for part in parts]),
        bias=np.hstack([part.bias for part in parts]),
        output=np.hstack([part.output for part in parts]) / len(parts),
        direct=np.mean([part.direct for part in parts], axis=0),
        lexical=np.mean([part.lexical for part in parts], axis=0),
    )


def adapt(ranker: Ranker, data: Sequence[Example], seed: int = 0) -> Ranker:
    """`ranker`, moved towards these examples; the fewer they are, the less it moves."""
    if not any(map(usable, data)):
        raise MiningError("nothing to learn from: no keyword is a phrase of its document's text")
    start = replace(ranker, memory=remember([example.trace for example in data], ranker.memory))
    steps = min(2000, 30 + 2 * sum(map(usable, data)))
    schedule = _Schedule(steps, rate=1e-3, decay=0, lexical_rate=0.1, lexical_decay=0)
    data = _with_recall(data, start.memory)
    return _fit(start, data, [1.0] * len(data), schedule, np.random.default_rng(seed))


def _with_recall(data: Sequence[Example], memory: Array) -> list[Example]:
    return [
        each._replace(
            values=np.hstack([each.values, recall(memory, each.slots[:, :3], each.trace)])
        )
        for each in data
    ]


def _untrained(data: Sequence[Example], memory: Array, random: np.random.Generator) -> Ranker:
    sample = np.concatenate([example.values[::8] for example in data])
    size = sample.shape[1]
    return Ranker(
        data[0].names,
        mean=sample.mean(axis=0),
        scale=sample.std(axis=0) + 0.05,
        hidden=random.standard_normal((size, _UNITS), np.float32) / size**0.5,
        bias=np.zeros(_UNITS, np.float32),
        output=random.standard_normal(_UNITS, np.float32) * 0.05,
        direct=np.zeros(size, np.float32),
        lexical=np.zeros(LEXICAL_BUCKETS, np.float32),
        memory=memory,
    )


def _fit(
    start: Ranker,
    data: Sequence[Example],
    weights: Sequence[float],
    schedule: _Schedule,
    random: np.random.Generator,
) -> Ranker:
    """AdamW for the network; plain gradient steps for the words, so that rare ones stay small."""
    shares = np.array(weights) * [usable(example) for example in data]
    ranker = replace(start, **{name: getattr(start, name).copy() for name in (*_LAYERS, "lexical")})
    layers, lexical = [getattr(ranker, name) for name in _LAYERS], ranker.lexical
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    draws = random.choice(len(data), (schedule.steps, _DOCUMENTS_A_STEP), p=shares / shares.sum())
    for step, drawn in enumerate(draws, 1):
        pace = min(1, step / 30) * (1 - step / (schedule.steps + 1))
        gradients, slots, errors = _gradients(ranker, [data[number] for number in drawn])
        for layer, mean, square, gradient in zip(layers, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            direction = mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            layer -= pace * schedule.rate * (direction + schedule.decay * layer)
        rate = np.float32(pace * schedule.lexical_rate)
        lexical *= 1 - rate * schedule.lexical_decay
        np.subtract.at(
            lexical,
            slots.ravel() % LEXICAL_BUCKETS,
            np.outer(rate * errors, LEXICAL_SHARES).ravel(),
        )
    return ranker


def _gradients(ranker: Ranker, drawn: list[Example]) -> tuple[list[Array], Array, Array]:
    standard = ranker.standardise(np.concatenate([example.values for example in drawn]))
    slots = np.concatenate([example.slots for example in drawn])
    units, scores = ranker.forward(standard, slots)
    parts = np.split(scores, np.cumsum([len(example.chosen) for example in drawn])[:-1])
    errors = np.concatenate([_errors(s, e.chosen) for s, e in zip(parts, drawn, strict=True)])
    through = (units > 0) * errors[:, None]
    hidden, bias = standard.T @ through * ranker.output, through.sum(axis=0) * ranker.output
    return [hidden, bias, errors @ units, errors @ standard], slots, errors


def _errors(scores: Array, chosen: Array) -> Array:
    """The gradient of a softmax loss that sets each chosen candidate against the unchosen."""
    odds = np.exp(scores - scores.max())
    others = odds[~chosen].sum() + 1e-9
    missing = others / (odds[chosen] + others)
    errors: Array = odds * (missing.sum() / others)
    errors[chosen] = -missing
    errors /= len(missing)
    return errors
