"""Texts as flat arrays of hashed word stems, so that all later steps are array operations."""

import copy
import functools
import hashlib
import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dileo_mining.suggestion.model import Flags, Indices, Passage, Source, Text
from dileo_mining.text.language import language
from dileo_mining.text.matching import matching_language
from dileo_mining.text.segmentation import sentence_spans

_ROOT_LETTERS = 5
_TOKENS_REMEMBERED = 300_000
_WORD = re.compile(r"[^\W_][\w\u0300-\u036f\u00ad]*[+#]*")
_MIX = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]
# A root is the start of a stem: it joins "multilingual" to "multilinguality".
Form = Literal["spelling", "stem", "root"]
_FORMS = get_args(Form)


class Terms(NamedTuple):
    """Occurrences of terms, each in a row: a text, a sentence or a name."""

    rows: Indices
    hashes: Hashes
    height: int


class Words:
    """The content words of some phrases, end to end."""

    def __init__(self, phrases: Sequence[tuple[str, str]]) -> None:
        """`phrases` holds pairs of a text and its language."""
        found = [b"".join(map(_hasher(lang).__getitem__, t.split())) for t, lang in phrases]
        columns = np.frombuffer(b"".join(found), np.uint64).reshape(-1, len(_FORMS)).T
        self._hashes = dict(zip(_FORMS, columns, strict=True))
        self.lengths = np.array([len(each) // (8 * len(_FORMS)) for each in found], np.intp)
        self._rows = np.repeat(np.arange(len(found)), self.lengths)

    def __getitem__(self, phrases: slice) -> "Words":
        part = copy.copy(self)
        words = slice(*np.searchsorted(self._rows, [phrases.start, phrases.stop]))
        part._hashes = {form: hashes[words] for form, hashes in self._hashes.items()}
        part.lengths, part._rows = self.lengths[phrases], self._rows[words] - phrases.start
        return part

    def runs(self, length: int, form: Form = "stem") -> Terms:
        """Every run of so many words inside one phrase."""
        words = self._hashes[form]
        count = max(len(words) - length + 1, 0)
        hashes = words[:count]
        for step in range(1, length):
            hashes = hashes * _MIX + words[step : step + count]
        inside = self._rows[:count] == self._rows[length - 1 :]
        return Terms(self._rows[:count][inside], hashes[inside], len(self.lengths))


class Corpus:
    """Texts cut into sentences. A keyword counts as a sentence that cannot be quoted."""

    def __init__(self, texts: Sequence[Text], characters: int) -> None:
        """Only the first `characters` of each field are read."""
        self.size = len(texts)
        self.langs = [_language_of(text) for text in texts]
        cut = [
            _sentences(text, lang, characters) for text, lang in zip(texts, self.langs, strict=True)
        ]
        self.passages = [passage for passage, _ in chain.from_iterable(cut)]
        self.text_of = np.repeat(np.arange(self.size), np.array([len(c) for c in cut], np.intp))
        self.in_title = np.array(
            [p is not None and p.source == "title" for p in self.passages], bool
        )
        self.words = Words(
            [(words, lang) for own, lang in zip(cut, self.langs, strict=True) for _, words in own]
        )

    def __getitem__(self, texts: slice) -> "Corpus":
        """Some of the texts, from one place to another, without reading them again."""
        part = copy.copy(self)
        own = slice(*np.searchsorted(self.text_of, [texts.start, texts.stop]))
        part.langs, part.text_of = self.langs[texts], self.text_of[own] - texts.start
        part.size, part.passages = len(part.langs), self.passages[own]
        part.in_title, part.words = self.in_title[own], self.words[own]
        return part

    def in_language(self, lang: str) -> Flags:
        """Which sentences are in it."""
        return np.array([own == lang for own in self.langs], bool)[self.text_of]

    def summed(self, by_sentence: sparse.csr_array) -> sparse.csr_array:
        """The rows of each text's sentences added up."""
        cells = by_sentence.tocoo()
        places = self.text_of[cells.row], cells.col
        return sparse.csr_array((cells.data, places), shape=(self.size, cells.shape[1]))

    def by_text(self, terms: Terms) -> Terms:
        """The terms of sentences gathered by text."""
        return Terms(self.text_of[terms.rows], terms.hashes, self.size)

    def by_title(self, terms: Terms) -> Terms:
        kept = self.in_title[terms.rows]
        return Terms(self.text_of[terms.rows[kept]], terms.hashes[kept], self.size)


def joined(*parts: Terms) -> Terms:
    rows = np.concatenate([part.rows for part in parts])
    return Terms(rows, np.concatenate([part.hashes for part in parts]), parts[0].height)


def _language_of(text: Text) -> str:
    return matching_language(f"{text.title}\n{text.abstract}\n{text.document}", text.lang)


def _sentences(text: Text, lang: str, characters: int) -> list[tuple[Passage | None, str]]:
    found: list[tuple[Passage | None, str]] = []
    for source in get_args(Source):
        content = getattr(text, source)[:characters]
        for start, end in sentence_spans(content, language(lang)):
            found.append((Passage(source, start, end), content[start:end]))
    return found + [(None, keyword) for keyword in text.keywords]


class _Hasher(dict[str, bytes]):
    """For what stands between two spaces, the hashes of the forms of each content word in it."""

    def __init__(self, lang: str) -> None:
        self._language = language(lang)

    def __missing__(self, token: str) -> bytes:
        if len(self) > _TOKENS_REMEMBERED:
            self.clear()
        words = _WORD.findall(token)
        hashes = self._word(token) if words == [token] else b"".join(self[w] for w in words)
        self[token] = hashes
        return hashes

    def _word(self, word: str) -> bytes:
        if (folded := self._language.fold(word)) in self._language.stop_words:
            return b""
        stem = self._language.key(word)
        return _hash(folded.removesuffix("s")) + _hash(stem) + _hash(stem[:_ROOT_LETTERS])


_hasher = functools.cache(_Hasher)


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
