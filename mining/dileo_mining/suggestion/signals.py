"""The signals that the blend weighs, for each text and each class on its shortlist."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.cues import Cues
from dileo_mining.suggestion.examples import Examples
from dileo_mining.suggestion.lexicon import Matches
from dileo_mining.suggestion.meaning import Meaning
from dileo_mining.suggestion.model import Concept, Flags, Floats, Indices
from dileo_mining.suggestion.vectors import largest, picked

# The weights from which learning starts, for signals from the scheme and from the coded examples.
SCHEME_WEIGHTS = {
    "constant": -3.0,
    "has_subclasses": -1.5,
    "marginal": -1.5,
    "mentions": 0.3,
    "exactly_mentioned": 0.3,
    "exact_mentions": 0.2,
    "rare_mention": 1.0,
    "coverage": 0.7,
    "title_coverage": 0.7,
    "likeness": 3.0,
    # With no examples, nearness alone ranks worse than words do, wherever words can match.
    "mentioned_nearness": 0.4,
    "foreign_nearness": 0.35,
}
EXAMPLE_WEIGHTS = {
    "commonness": 1.0,
    "never_coded": 0.0,
    "estimate": 0.6,
    "by_meaning": 0.2,
    "nearness": 0.2,
    "vote": 0.2,
    "trusted_mention": 0.3,
    "missing_mention": 0.4,
    "strongest_for": 0.3,
    "strongest_against": 0.2,
    "naive_bayes": 0.4,
}
# With products of signals a rare class can lean on its name and a common one on its examples, and
# two signals that say the same need not count twice.
PRODUCT_WEIGHTS = {
    ("commonness", "likeness"): -0.7,
    ("commonness", "coverage"): -0.3,
    ("commonness", "mentions"): -0.2,
    ("commonness", "estimate"): 0.0,
    ("commonness", "naive_bayes"): 0.3,
    ("estimate", "likeness"): 0.0,
    ("estimate", "mentioned"): -0.5,
    ("estimate", "vote"): 0.0,
}
_FIRST_GUESS = 0.125  # at the share of texts that have a class


class Shortlist(NamedTuple):
    """One row a text, one column a place on its shortlist."""

    concepts: Indices
    direct: Floats  # has a third axis, for the signals of the scheme and the examples, and products
    own: Floats
    counts: Floats  # of the other examples that have the class
    commonness: Floats

    def rows(self, wanted: Flags) -> "Shortlist":
        return Shortlist._make(part[wanted] for part in self)


class Signals:
    def __init__(
        self,
        concepts: Sequence[Concept],
        examples: Examples,
        cues: Cues,
        mentions: sparse.csr_array,
        meaning: Meaning | None,
    ) -> None:
        """`mentions` has a row for each example, and then for some other texts."""
        self._examples, self._cues, self._meaning = examples, cues, meaning
        parents = [parent for concept in concepts for parent in concept.parents]
        self._has_subclasses = np.isin(np.arange(len(concepts)), parents)
        self._marginal = np.array([not concept.central for concept in concepts])
        texts, mentioned = mentions.shape[0], mentions.sign()
        self._rarity = np.log((texts + 2) / (mentioned.sum(axis=0) + 1)) / np.log(texts + 2)
        self._mentions = mentioned[: examples.size].sum(axis=0)
        self._coded_mentions = (mentioned[: examples.size] * examples.labels).sum(axis=0)

    def shortlist(self, corpus: Corpus, matches: Matches, rows: Indices, length: int) -> Shortlist:
        """`rows` gives each text's position among the examples, or -1 for a new text."""
        learnt, is_example = self._examples.predict(corpus, rows), rows[:, None] >= 0
        first_pass = (
            learnt.estimate + learnt.vote / 2 + (matches.likeness + matches.mentions.sign() / 4)
        )
        near = self._meaning.nearness(corpus) if self._meaning else np.zeros_like(learnt.vote)
        concepts = largest(first_pass + near / 40, length)
        own = picked(learnt.own, concepts)
        counts = self._examples.counts[concepts] - own
        others = np.float32(self._examples.size) - is_example
        commonness = ((counts + 2 * _FIRST_GUESS) / (others + 2)).astype(np.float32)
        shares, variance = counts / others.clip(min=1), commonness * (1 - commonness) + 0.01
        vote = (picked(learnt.vote, concepts) + 0.2 * commonness + 0.001) / 1.21
        signals: dict[str, Any] = self._label_signals(matches, concepts) | {
            "constant": np.ones_like(own),
            "has_subclasses": self._has_subclasses[concepts] / (1 + counts),
            "marginal": self._marginal[concepts] / (1 + counts),
            "commonness": logit(commonness) - logit(_FIRST_GUESS),
            "never_coded": counts == 0,
            "estimate": np.arcsinh((picked(learnt.estimate, concepts) - shares) / variance),
            "by_meaning": np.arcsinh((picked(learnt.by_meaning, concepts) - shares) / variance),
            "nearness": picked(near, concepts),
            "vote": logit(vote) - logit(commonness),
        }
        foreign = self._meaning.is_foreign(corpus)[:, None] if self._meaning else False
        signals["mentioned_nearness"] = signals["nearness"] * signals["mentioned"]
        signals["foreign_nearness"] = signals["nearness"] * foreign
        signals |= self._mention_reliability(concepts, signals["mentioned"], own, is_example)
        signals |= self._cues.odds(corpus, concepts, commonness, own, is_example)._asdict()
        columns = [signals[name] for name in (*SCHEME_WEIGHTS, *EXAMPLE_WEIGHTS)]
        columns += [signals[one] * signals[other] / 2 for one, other in PRODUCT_WEIGHTS]
        direct = np.stack(columns, axis=-1, dtype=np.float32)
        return Shortlist(concepts, direct, own, counts, commonness)

    def _label_signals(self, matches: Matches, concepts: Indices) -> dict[str, Any]:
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

    def _mention_reliability(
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
