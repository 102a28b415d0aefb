"""What the scheme's own words say about a text: labels, synonyms and definitions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.corpus import Corpus, Form, Terms, Words, joined
from dileo_mining.suggestion.model import Concept, Flags, Indices
from dileo_mining.suggestion.vectors import Vocabulary, ones_at, positions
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
        self._sample = sample.by_text(sample.words.runs(1, "root"))
        self._wordings: dict[str, _Wording] = {}

    def match(self, corpus: Corpus) -> Matches:
        parts = [wording.match(corpus) for wording in self._wordings_for(corpus)]
        return Matches(*(sum(rest, start=first) for first, *rest in zip(*parts, strict=True)))

    def mentions(self, corpus: Corpus) -> sparse.csr_array:
        """The first of the matches alone, which is far cheaper than all."""
        first, *rest = (wording.mentions(corpus) for wording in self._wordings_for(corpus))
        return corpus.summed(sum(rest, start=first))

    def _wordings_for(self, corpus: Corpus) -> Iterator["_Wording"]:
        for lang in sorted(set(corpus.langs)) or ["en"]:
            if lang not in self._wordings:
                self._wordings[lang] = _Wording(self._concepts, lang, self._sample)
            yield self._wordings[lang]


class _Wording:
    """The classes' names and definitions in one language."""

    def __init__(self, concepts: Sequence[Concept], lang: str, sample: Terms) -> None:
        named = [(i, name) for i, concept in enumerate(concepts) for name in _names(concept, lang)]
        self._lang, self._size = lang, len(concepts)
        self._owner = np.array([i for i, _ in named], np.intp)
        names = Words([(name, lang) for _, name in named])
        self._inflected = _Phrases(names, "stem", self._owner, self._size)
        self._exact = _Phrases(names, "spelling", self._owner, self._size)
        roots = names.runs(1, "root")
        definitions = Words([(concept.definition, lang) for concept in concepts]).runs(1, "root")
        described = joined(definitions, roots._replace(rows=self._owner[roots.rows]))
        # A word is telling if few texts have it, and few classes.
        below = Terms(described.rows + sample.height, described.hashes, self._size + sample.height)
        self._vocabulary = Vocabulary(joined(below, sample))
        self._shares = self._vocabulary.vectors(roots, norm=1).T.tocsr()
        self._descriptions = self._vocabulary.vectors(described).T.tocsr()

    def match(self, corpus: Corpus) -> Matches:
        """The rows of texts in other languages are empty."""
        sentences = corpus.in_language(self._lang)
        roots = _only(corpus.words.runs(1, "root"), sentences)
        whole, title = corpus.by_text(roots), corpus.by_title(roots)
        mentions = self.mentions(corpus)
        return Matches(
            corpus.summed(mentions),
            corpus.summed(self._exact.count(corpus.words, sentences)),
            self._coverage(whole),
            self._coverage(title),
            self._vocabulary.vectors(joined(whole, title)) @ self._descriptions,
            mentions,
            self._vocabulary.vectors(roots) @ self._descriptions,
        )

    def mentions(self, corpus: Corpus) -> sparse.csr_array:
        return self._inflected.count(corpus.words, corpus.in_language(self._lang))

    def _coverage(self, roots: Terms) -> sparse.csr_array:
        by_name = (self._vocabulary.presence(roots) @ self._shares).tocoo()
        best = np.zeros(roots.height * self._size, np.float32)
        np.maximum.at(best, by_name.row * self._size + self._owner[by_name.col], by_name.data)
        return sparse.csr_array(best.reshape(roots.height, self._size))


class _Phrases:
    """Finds whole names in sentences."""

    def __init__(self, names: Words, form: Form, owner: Indices, classes: int) -> None:
        self._form: Form = form
        self._lengths = sorted({1, *names.lengths.clip(1, _LONGEST_NAME).tolist()})
        whole = joined(*(_only(names.runs(n, form), names.lengths == n) for n in self._lengths))
        self._hashes, rows = np.unique(whole.hashes, return_inverse=True)
        self._classes = ones_at(rows, owner[whole.rows], (len(self._hashes), classes)).sign()

    def count(self, words: Words, sentences: Flags) -> sparse.csr_array:
        runs = _only(joined(*(words.runs(n, self._form) for n in self._lengths)), sentences)
        phrases = positions(self._hashes, runs.hashes)
        found = phrases >= 0
        shape = (runs.height, len(self._hashes))
        return ones_at(runs.rows[found], phrases[found], shape) @ self._classes


def _names(concept: Concept, lang: str) -> list[str]:
    """The names in a language, else in English, else in any."""
    names = concept.names
    own = names.get(lang) or names.get("en") or [n for some in names.values() for n in some]
    given = [*own, *names.get("", ())]
    return list(dict.fromkeys(variant for name in given for variant in variants(name)))


def _only(terms: Terms, wanted_rows: Flags) -> Terms:
    kept = wanted_rows[terms.rows]
    return Terms(terms.rows[kept], terms.hashes[kept], terms.height)
