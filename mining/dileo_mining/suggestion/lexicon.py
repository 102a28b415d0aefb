"""What the scheme's own words say about a text: labels, synonyms and definitions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.corpus import Corpus, Words, content_words
from dileo_mining.suggestion.model import Concept, Indices, Terms
from dileo_mining.suggestion.vectors import Tfidf, ones_at
from dileo_mining.text.names import variants

_LONGEST_NAME = 8  # content words; a longer name counts only by its share of words


class Matches(NamedTuple):
    """One row a text and one column a class; for the last two, one row a sentence."""

    mentions: sparse.csr_array  # how often a name occurs, in any inflection
    exact_mentions: sparse.csr_array
    coverage: sparse.csr_array  # the largest share of a name's words that the text has
    title_coverage: sparse.csr_array
    likeness: sparse.csr_array  # the cosine with all the names and the definition
    sentence_mentions: sparse.csr_array
    sentence_likeness: sparse.csr_array


class Lexicon:
    """Matches each text with the names that the classes have in its language."""

    def __init__(self, concepts: Sequence[Concept], sample: Corpus) -> None:
        self._concepts = concepts
        self._sample = sample.by_text([sentence.words.roots for sentence in sample.sentences])
        self._matchers: dict[str, LabelMatcher] = {}

    def match(self, corpus: Corpus) -> Matches:
        parts = [matcher.match(corpus) for matcher in self._matchers_for(corpus)]
        return Matches(*(sum(rest, start=first) for first, *rest in zip(*parts, strict=True)))

    def mentions(self, corpus: Corpus) -> sparse.csr_array:
        """The first of the matches alone, which is far cheaper than all."""
        first, *rest = (matcher.mentions(corpus) for matcher in self._matchers_for(corpus))
        return corpus.summed(sum(rest, start=first))

    def _matchers_for(self, corpus: Corpus) -> Iterator["LabelMatcher"]:
        for lang in sorted({sentence.lang for sentence in corpus.sentences}) or ["en"]:
            if lang not in self._matchers:
                self._matchers[lang] = LabelMatcher(self._concepts, lang, self._sample)
            yield self._matchers[lang]


class LabelMatcher:
    """The classes' names and definitions in one language. Texts in others match nothing."""

    def __init__(self, concepts: Sequence[Concept], lang: str, sample: Terms) -> None:
        named = [(i, name) for i, concept in enumerate(concepts) for name in _names(concept, lang)]
        self._lang, self._size = lang, len(concepts)
        self._owner = np.array([i for i, _ in named], np.intp)
        names = [content_words(name, lang) for _, name in named]
        self._inflected = PhraseMatcher([n.stems for n in names], self._owner, self._size)
        self._exact = PhraseMatcher([n.spellings for n in names], self._owner, self._size)
        described = [list(content_words(concept.definition, lang).roots) for concept in concepts]
        for owner, name in zip(self._owner, names, strict=True):
            described[owner] += name.roots
        self._tfidf = Tfidf([*described, *sample])  # a telling word is in few texts and classes
        self._shares = self._tfidf.vectors([name.roots for name in names], "l1").T.tocsr()
        self._descriptions = self._tfidf.vectors(described).T.tocsr()

    def match(self, corpus: Corpus) -> Matches:
        sentences = self._own_words(corpus)
        roots = [words.roots for words in sentences]
        mentions = self.mentions(corpus)
        return Matches(
            corpus.summed(mentions),
            corpus.summed(self._exact.count([words.spellings for words in sentences])),
            self._coverage(corpus.by_text(roots)),
            self._coverage(corpus.by_text(roots, body=0)),
            self._tfidf.vectors(corpus.by_text(roots, title=2)) @ self._descriptions,
            mentions,
            self._tfidf.vectors(roots) @ self._descriptions,
        )

    def mentions(self, corpus: Corpus) -> sparse.csr_array:
        return self._inflected.count([words.stems for words in self._own_words(corpus)])

    def _own_words(self, corpus: Corpus) -> list[Words]:
        return [each.words if each.lang == self._lang else Words() for each in corpus.sentences]

    def _coverage(self, roots: Terms) -> sparse.csr_array:
        by_name = (self._tfidf.presence(roots) @ self._shares).tocoo()
        best = np.zeros(len(roots) * self._size, np.float32)
        np.maximum.at(best, by_name.row * self._size + self._owner[by_name.col], by_name.data)
        return sparse.csr_array(best.reshape(len(roots), self._size))


class PhraseMatcher:
    """Counts whole names in sentences, by class."""

    def __init__(self, names: Terms, owners: Indices, classes: int) -> None:
        self._classes = classes
        named, lengths = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for name, owner in zip(names, owners.tolist(), strict=True):
            if 0 < len(name) <= _LONGEST_NAME:
                named[" ".join(name)].add(owner)
                lengths[name[0]].add(len(name))
        self._owners = {name: sorted(found) for name, found in named.items()}
        self._lengths = {first_word: sorted(found) for first_word, found in lengths.items()}

    def count(self, sentences: Terms) -> sparse.csr_array:
        found = [
            (row, owner)
            for row, words in enumerate(sentences)
            for start, word in enumerate(words)
            for length in self._lengths.get(word, ())
            if start + length <= len(words)
            for owner in self._owners.get(" ".join(words[start : start + length]), ())
        ]
        rows, owners = np.array(found, np.intp).reshape(-1, 2).T
        return ones_at(rows, owners, (len(sentences), self._classes))


def _names(concept: Concept, lang: str) -> list[str]:
    """The names in a language, else in English, else in any."""
    names = concept.names
    own = names.get(lang) or names.get("en") or [n for some in names.values() for n in some]
    given = [*own, *names.get("", ())]
    return list(dict.fromkeys(variant for name in given for variant in variants(name)))
