"""The signals that the blend weighs, for each text and each class on its shortlist."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from dileo_mining.suggestion.examples import Examples, Recall
from dileo_mining.suggestion.lexicon import Matches
from dileo_mining.suggestion.model import Concept, Flags, Floats, Indices
from dileo_mining.suggestion.vectors import largest, ones_at, picked

# The weights from which learning starts. The signals come from the scheme's words, from the coded
# examples, and from the other classes that the text is likely to have.
SCHEME_WEIGHTS = {
    "constant": -3.0,
    "has_subclasses": -1.5,
    "marginal": -1.5,
    "mentioned": 0.0,
    "mentions": 0.3,
    "exactly_mentioned": 0.3,
    "exact_mentions": 0.2,
    "rare_mention": 1.0,
    "coverage": 0.7,
    "title_coverage": 0.7,
    "likeness": 3.0,
}
EXAMPLE_WEIGHTS = {
    "commonness": 1.0,
    "never_coded": 0.0,
    "estimate": 0.2,
    "relative_estimate": 0.4,
    "vote": 0.2,
    "trusted_mention": 0.3,
    "missing_mention": 0.3,
}
CONTEXT_WEIGHTS = {"companions": 0.0, "subclasses": 0.0, "implied": 0.0, "parent": 0.0}
# Products of signals start at weight 0. With them a rare class can lean on its name and a common
# one on its examples, and two signals that say the same need not count twice.
PRODUCTS = (
    *(("commonness", name) for name in ("likeness", "coverage", "mentions", "vote")),
    *(("commonness", name) for name in ("estimate", "relative_estimate")),
    *(("relative_estimate", name) for name in ("likeness", "mentioned", "vote")),
)
_FIRST_GUESS = 0.125  # at the share of texts that have a class
_LEADERS = 8


class Shortlist(NamedTuple):
    """One row a text, one column a place on its shortlist."""

    concepts: Indices
    direct: Floats  # has a third axis, for the signals of the scheme and the examples, and products
    own: Floats
    counts: Floats  # of the other examples that have the class
    commonness: Floats


class Signals:
    def __init__(
        self, concepts: Sequence[Concept], examples: Examples, mentions: sparse.csr_array
    ) -> None:
        """`mentions` has a row for each example, and then for some other texts."""
        self._examples = examples
        edges = np.array([(i, p) for i, c in enumerate(concepts) for p in c.parents], np.intp)
        children, parents = edges.reshape(-1, 2).T
        self._parents = ones_at(children, parents, (len(concepts), len(concepts)))
        self._has_subclasses = self._parents.sum(axis=0) > 0
        self._marginal = np.array([not concept.central for concept in concepts])
        texts, mentioned = mentions.shape[0], mentions.sign()
        self._rarity = np.log((texts + 2) / (mentioned.sum(axis=0) + 1)) / np.log(texts + 2)
        self._mentions = mentioned[: examples.size].sum(axis=0)
        self._coded_mentions = (mentioned[: examples.size] * examples.labels).sum(axis=0)

    def shortlist(self, matches: Matches, recall: Recall, length: int) -> Shortlist:
        promise = (
            recall.estimate + recall.vote / 2 + (matches.likeness + matches.mentions.sign() / 4)
        )
        concepts = largest(promise, length)
        own = picked(recall.own, concepts)
        is_example = recall.own.sum(axis=1, keepdims=True) > 0
        counts = self._examples.counts[concepts] - own
        others = np.float32(self._examples.size) - is_example
        commonness = (counts + 2 * _FIRST_GUESS) / (others + 2)
        variance = commonness * (1 - commonness)
        surplus = picked(recall.estimate, concepts) - counts / (others + 1)
        vote = (picked(recall.vote, concepts) + 0.2 * commonness + 0.001) / 1.21
        signals = self._wording(matches, concepts) | {
            "constant": np.ones_like(own),
            "has_subclasses": self._has_subclasses[concepts] / (1 + counts),
            "marginal": self._marginal[concepts] / (1 + counts),
            "commonness": logit(commonness) - logit(_FIRST_GUESS),
            "never_coded": counts == 0,
            "estimate": surplus / np.sqrt(variance),
            "relative_estimate": np.arcsinh(surplus / (variance + 0.01)),
            "vote": logit(vote) - logit(commonness),
        }
        signals |= self._mention_record(concepts, signals["mentions"] > 0, own, is_example)
        columns = [signals[name] for name in (*SCHEME_WEIGHTS, *EXAMPLE_WEIGHTS)]
        columns += [signals[one] * signals[other] / 2 for one, other in PRODUCTS]
        direct = np.stack(columns, axis=-1, dtype=np.float32)
        return Shortlist(concepts, direct, own, counts, commonness)

    def _wording(self, matches: Matches, concepts: Indices) -> dict[str, Any]:
        mentions, exact = (
            picked(matches.mentions, concepts),
            picked(matches.exact_mentions, concepts),
        )
        return {
            "mentioned": mentions > 0,
            "mentions": np.log1p(mentions),
            "exactly_mentioned": exact > 0,
            "exact_mentions": np.log1p(exact),
            "rare_mention": (mentions > 0) * self._rarity[concepts],
            "coverage": picked(matches.coverage, concepts) ** 2,
            "title_coverage": picked(matches.title_coverage, concepts) ** 2,
            "likeness": np.sqrt(picked(matches.likeness, concepts)),
        }

    def _mention_record(
        self, concepts: Indices, mentioned: Flags, own: Floats, is_example: Flags
    ) -> dict[str, Floats]:
        """How often coders chose a class where its name stood, and where it did not."""
        usual = (self._coded_mentions.sum() + 1) / (self._mentions.sum() + 2)
        both = self._coded_mentions[concepts] - mentioned * own
        precision = (both + 2 * usual) / (self._mentions[concepts] - mentioned * is_example + 2)
        recall = (both + 0.5) / (self._examples.counts[concepts] - own + 1.5)
        return {
            "trusted_mention": mentioned * (logit(precision.clip(0.01, 0.99)) - logit(usual)),
            "missing_mention": ~mentioned * np.log1p(-recall.clip(max=0.99)),
        }

    def context(self, shortlist: Shortlist, odds: Floats) -> Floats:
        """What a text's other classes say of each one, given first log-odds for them all."""
        concepts, chances = shortlist.concepts, expit(odds)
        starts = np.arange(len(concepts) + 1) * concepts.shape[1]
        shape = (len(concepts), self._parents.shape[0])
        spread = sparse.csr_array((chances.ravel(), concepts.ravel(), starts), shape)
        any_below = -np.expm1(picked((-spread * 0.999).log1p() @ self._parents, concepts))
        coded_parents = self._parents * (self._examples.counts > 0)
        has_parent = coded_parents.sum(axis=1)[concepts] > 0
        in_use = shortlist.counts > 0
        signals = {
            "companions": self._companions(shortlist, chances),
            "subclasses": in_use * any_below,
            "implied": in_use * (logit(any_below.clip(1e-6, 0.999)) - odds).clip(min=0),
            "parent": has_parent * np.log(picked(spread @ coded_parents.T, concepts) + 0.01),
        }
        return np.stack([signals[name] for name in CONTEXT_WEIGHTS], axis=-1, dtype=np.float32)

    def _companions(self, shortlist: Shortlist, chances: Floats) -> Floats:
        """How much more often than usual a class was coded beside the text's likeliest ones."""
        places = largest(chances, _LEADERS)
        leaders, concepts = np.broadcast_arrays(
            np.take_along_axis(shortlist.concepts, places, 1)[:, :, None],
            shortlist.concepts[:, None],
        )
        together = self._examples.pair_counts[leaders.flatten(), concepts.flatten()].reshape(
            leaders.shape
        )
        together -= picked(shortlist.own, places)[:, :, None] * shortlist.own[:, None]
        usual = shortlist.commonness[:, None]
        lift = (together + 5 * usual) / (picked(shortlist.counts, places)[:, :, None] + 5) / usual
        weights = picked(chances, places)[:, :, None] * (leaders != concepts)
        companions: Floats = np.log(
            ((weights * lift).sum(axis=1) + 0.5) / (weights.sum(axis=1) + 0.5)
        )
        return companions
