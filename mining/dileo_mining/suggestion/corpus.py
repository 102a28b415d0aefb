"""Texts as sentences of content words."""

import copy
import functools
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple, get_args

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.model import Passage, Source, Terms, Text
from dileo_mining.text.language import language
from dileo_mining.text.matching import matching_language
from dileo_mining.text.segmentation import sentence_spans
from dileo_mining.text.words import bigrams, split_words

_ROOT_LETTERS = 5


class Words(NamedTuple):
    """The content words of a phrase, in three forms."""

    spellings: Sequence[str] = ()
    stems: Sequence[str] = ()
    roots: Sequence[str] = ()  # the start of a stem: it joins "multilingual" to "multilinguality"


def content_words(text: str, lang: str) -> Words:
    return Words(*zip(*filter(None, map(_forms, split_words(text), repeat(lang))), strict=True))


@functools.lru_cache(300_000)
def _forms(word: str, lang: str) -> tuple[str, str, str] | None:
    rules = language(lang)
    if (folded := rules.fold(word)) in rules.stop_words:
        return None
    stem = rules.key(word)
    return folded.removesuffix("s"), stem, stem[:_ROOT_LETTERS]


class Sentence(NamedTuple):
    words: Words
    bigrams: Sequence[str]  # of stems
    lang: str
    passage: Passage | None  # None for a keyword, which cannot be quoted


class Corpus:
    def __init__(self, texts: Sequence[Text], characters: int) -> None:
        """Only the first `characters` of each field are read."""
        self.embeddings = [text.vector for text in texts]
        self._hold([_sentences(text, characters) for text in texts])

    def __getitem__(self, texts: slice) -> "Corpus":
        """Some of the texts, without reading them again."""
        part = copy.copy(self)
        part.embeddings = self.embeddings[texts]
        part._hold(self._texts[texts])
        return part

    def _hold(self, texts: list[list[Sentence]]) -> None:
        self._texts, self.size = texts, len(texts)
        self.sentences = list(chain.from_iterable(texts))
        self.text_of = np.repeat(np.arange(self.size), np.fromiter(map(len, texts), np.intp))

    def summed(self, by_sentence: sparse.csr_array) -> sparse.csr_array:
        """The rows of each text's sentences added up."""
        cells = by_sentence.tocoo()
        places = self.text_of[cells.row], cells.col
        return sparse.csr_array((cells.data, places), shape=(self.size, cells.shape[1]))

    def by_text(self, by_sentence: Terms, *, title: int = 1, body: int = 1) -> Terms:
        """Each text's terms, with those of its title and of the rest repeated so many times."""
        texts: list[list[str]] = [[] for _ in range(self.size)]
        rows = zip(self.text_of.tolist(), self.sentences, by_sentence, strict=True)
        for text, (*_, passage), terms in rows:
            texts[text] += list(terms) * (title if passage and passage.source == "title" else body)
        return texts

    def stems(self) -> Terms:
        return [sentence.words.stems for sentence in self.sentences]

    def bigrams(self) -> Terms:
        return [sentence.bigrams for sentence in self.sentences]

    def stems_and_bigrams(self) -> Terms:
        return [[*each.words.stems, *each.bigrams] for each in self.sentences]


def _sentences(text: Text, characters: int) -> list[Sentence]:
    lang = matching_language(f"{text.title}\n{text.abstract}\n{text.document}", text.lang)
    found = []
    for source in get_args(Source):
        content = getattr(text, source)[:characters]
        for start, end in sentence_spans(content, language(lang)):
            found.append(_sentence(content[start:end], lang, Passage(source, start, end)))
    return found + [_sentence(keyword, lang, None) for keyword in text.keywords]


def _sentence(text: str, lang: str, passage: Passage | None) -> Sentence:
    words = content_words(text, lang)
    return Sentence(words, bigrams(words.stems), lang, passage)
