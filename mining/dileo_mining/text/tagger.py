"""Part-of-speech odds: a linear model over hashed traits of a word and its two neighbours.

Function words, numbers and marks are tagged by rule, and the model decides among `OPEN_TAGS`.
"""

import functools
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, repeat, starmap
from operator import add

import numpy as np
from numpy.typing import NDArray

from dileo_mining.text.frequencies import RARE, zipf_frequencies
from dileo_mining.text.language import DATA, Language

OPEN_TAGS = ("NOUN", "PROPN", "ADJ", "VERB", "ADV")
BUCKETS = 1 << 15
WEIGHT_STEP = 1 / 24  # weights are stored as bytes
OWN_ONLY = 3  # the last traits are too particular to say anything about a neighbour
_LONGEST_ENDING = 5
_ADDRESS_OR_MARKUP = re.compile(r"://|@|^www\.|^[\\<&]")


def closed_tag(word: str, folded: str, language: Language) -> str | None:
    """The tag of a word that needs no model. "US" and "WHO" are not function words."""
    if folded in language.function_words:
        is_acronym = 1 < len(word) <= 3 and word.isupper() and folded not in language.links
        return "DET" if word == "THE" else None if is_acronym else language.function_words[folded]
    if word.isalpha():
        return None
    if any(map(str.isalpha, word)):
        return "SYM" if _ADDRESS_OR_MARKUP.search(word) else None
    return "NUM" if word[:1].isdigit() else "PUNCT"


def _shape(word: str) -> str:
    case = "a" if word.islower() else "A" if word.isupper() else "Aa" if word[:1].isupper() else "x"
    return f"{case}-" if "-" in word else case


def _checksums(texts: Sequence[str]) -> NDArray[np.int64]:
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("replace"))
    return np.fromiter(map(zlib.crc32, encoded), np.int64)


def traits(words: Sequence[str], language: Language) -> NDArray[np.int32]:
    """A row of bucket numbers for each word; bucket 0 stands for a trait that it lacks."""
    folded = list(map(language.fold, words))
    closed = list(map(closed_tag, words, folded, repeat(language)))
    tails = [form.casefold().rpartition("-")[2] or form for form in folded]
    letters = np.array([tail[::-1] for tail in tails], f"U{_LONGEST_ENDING}").view(np.uint32)
    powers = 1009 ** np.arange(_LONGEST_ENDING)
    endings = np.cumsum(letters.reshape(-1, _LONGEST_ENDING) * powers, axis=1)
    shapes = _checksums([tag or _shape(word) for tag, word in zip(closed, words, strict=True)])
    whole = _checksums(tails)
    is_open = np.array([tag is None for tag in closed])
    distinct, places = number_words([tails])
    columns = chain(
        (is_open * column[places[1:-1]] for column in _relatives(distinct, language)),
        [shapes, *(is_open * endings[:, length] for length in range(3)), ~is_open * whole],
        (is_open * column for column in (endings[:, 3], endings[:, 4], whole)),
    )
    return np.array(list(starmap(_buckets, enumerate(columns)))).T


def _buckets(trait: int, values: NDArray[np.int64]) -> NDArray[np.int32]:
    mixed = ((values + trait * 7_368_787) * 2_654_435_761 >> 20) % (BUCKETS - 1)
    return np.where(values == 0, 0, mixed + 1).astype(np.int32)


def _relatives(words: list[str], language: Language) -> Iterator[NDArray[np.int64]]:
    """For each change of ending, how much more common the changed word is, in six grades."""
    zipf = zipf_frequencies(language.code).get
    own = np.fromiter(map(zipf, words, repeat(RARE)), float)
    last_letters = np.array([word[-16:] for word in words])
    having = {}
    for old in {old for old, _ in language.relatives}:
        rows = np.flatnonzero(np.strings.endswith(last_letters, old))
        having[old] = rows, [words[row].removesuffix(old) for row in rows.tolist()]
    for old, new in language.relatives:
        rows, stems = having[old]
        other = np.fromiter(map(zipf, map(add, stems, repeat(new)), repeat(0.0)), float)
        grades = 3 + np.digitize(other - own[rows], (-1.1, -0.5, 0.1))
        column = np.zeros(len(words), np.int64)
        column[rows] = np.where(other > 0, grades, 1 + (own[rows] > 4))
        yield column


@functools.cache
def _weights(code: str) -> NDArray[np.int8]:
    """By role (the word itself, the one before, the one after), bucket and tag."""
    with np.load(DATA / f"{code}.npz") as stored:
        weights: NDArray[np.int8] = stored["weights"]
    return weights


def open_odds(
    words: Sequence[str], sequence: NDArray[np.integer], language: Language
) -> NDArray[np.float32]:
    """The probabilities of `OPEN_TAGS` along `sequence`, which holds positions in `words`."""
    buckets = traits(words, language).T
    logits = np.zeros((len(sequence), len(OPEN_TAGS)), np.float32)
    for weights, shift in zip(_weights(language.code), (0, 1, -1), strict=True):
        seen = buckets[:-OWN_ONLY] if shift else buckets
        votes = weights.take(seen, axis=0).sum(axis=0, dtype=np.int16).astype(np.float32)
        logits += votes.take(np.roll(sequence, shift), axis=0)
    logits *= WEIGHT_STEP
    odds: NDArray[np.float32] = np.exp(logits, out=logits)
    odds /= (odds @ np.ones(len(OPEN_TAGS), np.float32))[:, None]
    return odds


def number_words(sentences: Sequence[Sequence[str]]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct words, and the sentences as positions among them with a 0 around each."""
    numbers = {".": 0}
    sequence = [0]
    for sentence in sentences:
        sequence += [numbers.setdefault(word, len(numbers)) for word in sentence]
        sequence.append(0)
    return list(numbers), np.array(sequence)


def tag_sentences(sentences: Sequence[Sequence[str]], language: Language) -> list[list[str]]:
    """The likeliest Universal Dependencies tag of each word."""
    words, sequence = number_words(sentences)
    closed = [closed_tag(word, language.fold(word), language) for word in words]
    best = open_odds(words, sequence, language).argmax(axis=1)
    tags = [
        closed[w] or OPEN_TAGS[b] for w, b in zip(sequence.tolist(), best.tolist(), strict=True)
    ]
    tagged, start = [], 1
    for sentence in sentences:
        tagged.append(tags[start : start + len(sentence)])
        start += len(sentence) + 1
    return tagged
