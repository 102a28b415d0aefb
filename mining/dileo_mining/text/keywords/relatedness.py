"""Features from the words that a candidate is related to: in its document, and in known terms."""

import functools
from pathlib import Path

import numpy as np

from dileo_mining.text.keywords.candidates import Candidates, Columns, group
from dileo_mining.text.keywords.stream import Array
from dileo_mining.text.keywords.vocabulary import fingerprints
from dileo_mining.text.language import Language

_TERMS = Path(__file__).with_name("terms.txt")  # model-written
_SHARED = 5  # letters


def chains(found: Candidates, title: Array) -> Columns:
    """Lexical chains: all the tokens of a document that share a key form one chain."""
    stream = found.stream
    chain, size = group(stream.doc, stream.vocabulary.fingerprint[stream.word])
    begins, ends = np.full(len(size), len(chain)), np.zeros(len(size), np.int64)
    np.minimum.at(begins, chain, stream.position)
    np.maximum.at(ends, chain, stream.position)
    head, other = found.ends(found.first, found.last)
    strength = np.log(size, dtype=np.float32)[chain]
    weakest, mean, strongest = found.over_words(strength)
    yield from {"weakest chain": weakest, "mean chain": mean, "strongest chain": strongest}.items()
    yield from {"head chain": strength[head], "other chain": strength[other]}.items()
    reach = (ends - begins)[chain] / stream.doc_length[stream.doc]
    yield "chain reach", found.over_words(reach)[1]
    earliest, _, latest = found.over_words(np.log(begins + 3)[chain])
    yield from {"earliest chain": earliest, "latest chain": latest}.items()
    yield "chains in title", found.over_words((np.bincount(chain, title) > 0)[chain])[1]
    for name, end in {"head": head, "other end": other}.items():
        yield f"phrases with its {name}", np.log(np.bincount(chain[end])[chain[end]])


def families(found: Candidates, title: Array) -> Columns:
    """Words that begin or end alike: derivations, and the compounds of German or Dutch."""
    stream, keys = found.stream, found.stream.vocabulary.keys
    members, size = group(stream.doc, stream.vocabulary.fingerprint[stream.word])
    for side, part in {"beginning": slice(_SHARED), "ending": slice(-_SHARED, None)}.items():
        family, count = group(stream.doc, fingerprints([key[part] for key in keys])[0][stream.word])
        for name, values in {
            "beyond the word": np.log(count[family] / size[members]),
            "members": np.log(np.bincount(family, 1 / size[members]))[family],
            "in title": (np.bincount(family, title) > 0)[family],
        }.items():
            yield f"family by {side}, {name}", found.over_words(values)[1]


def established(found: Candidates) -> Columns:
    """Authors favour the names of established research topics, often in English in any language."""
    stream = found.stream
    phrases, words = _terms(stream.language)
    is_term = _among(found.fingerprint, phrases)
    yield "established phrase", is_term & (found.words > 1)
    yield "established word", is_term & (found.words == 1)
    in_a_term = _among(stream.vocabulary.fingerprint, words)
    yield "words of established terms", found.over_words(in_a_term[stream.word])[1]


def _among(values: Array, ordered: Array) -> Array:
    found: Array = ordered[np.searchsorted(ordered, values) % len(ordered)] == values
    return found


@functools.cache
def _terms(language: Language) -> tuple[Array, Array]:
    """The sorted fingerprints of the terms, and of their words."""
    keys = list(map(language.key, _TERMS.read_text(encoding="utf-8").splitlines()))
    return np.sort(fingerprints(keys)[0]), np.sort(fingerprints(" ".join(keys).split())[0])
