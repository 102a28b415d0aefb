"""A candidate's score: the ranker's, joined by a rule that favours whole noun phrases.

The ranker learnt from authors, who choose a few short and well-known terms. An indexer lists more,
and takes the text's noun phrases as they stand.
"""

import functools

import numpy as np

from dileo_mining.text.keywords.candidates import Candidates
from dileo_mining.text.keywords.features import Features
from dileo_mining.text.keywords.ranker import Ranker
from dileo_mining.text.keywords.stream import Array
from dileo_mining.text.keywords.vocabulary import fingerprints
from dileo_mining.text.language import Language

RULE_SHARES = {"learned": 0.03, "phrases": 0.5}
_LISTED_BONUS = 8.0  # puts the keywords that the author lists first
_GENERIC = 0.2
_LONE_WORD, _MOST_WORDS, _COMMONEST = 0.4, 4, 7.0


def scores(features: Features, ranker: Ranker, method: str) -> Array:
    """Each candidate's share of its document's total."""
    found, names, values, slots, listed = features
    column = dict(zip(names, values.T, strict=True))
    is_known = (column["established phrase"] > 0) | listed
    fit = np.where(_is_generic(found) & ~is_known, _GENERIC, 1)
    learned = _shares(found, fit * np.exp(ranker.scores(names, values, slots).clip(-80, 80)))
    by_rule = _shares(found, fit * _as_noun_phrase(column))
    share = RULE_SHARES[method]
    return _shares(
        found, ((1 - share) * learned + share * by_rule) * np.exp(_LISTED_BONUS * listed)
    )


def _as_noun_phrase(column: dict[str, Array]) -> Array:
    """High for a whole phrase of several rare words that recur, and that comes early."""
    shape = column["whole at best"] * column["noun phrase"] * (1 - column["link"])
    size = np.where(column["words"] > 1, column["words"].clip(max=_MOST_WORDS), _LONE_WORD)
    rarity = (_COMMONEST - column["mean zipf"]).clip(0)
    recurrence = np.exp(column["mean chain"])
    weight: Array = (shape * size * rarity) ** 2 * recurrence / column["first token"]
    return weight


def _shares(found: Candidates, weights: Array) -> Array:
    shares: Array = weights / np.bincount(found.doc, weights).clip(1e-300)[found.doc]
    return shares


def _is_generic(found: Candidates) -> Array:
    stream = found.stream
    is_generic = np.isin(stream.vocabulary.fingerprint, _generic(stream.language), kind="sort")
    return found.over_words(is_generic[stream.word])[0] > 0


@functools.cache
def _generic(language: Language) -> Array:
    return fingerprints(list(map(language.key, language.generic_words)))[0]
