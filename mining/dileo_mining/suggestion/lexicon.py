"""What the scheme's own words say about a text: labels, synonyms and definitions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.corpus import Corpus, Terms, Words, joined
from dileo_mining.suggestion.model import Concept, Flags
from dileo_mining.suggestion.vectors import Vocabulary, ones_at, positions

_LONGEST_NAME = 8  # content words; a longer name counts only by its share of words
_ASIDE = re.compile(r"\(([^()]*)\)")


class Matches(NamedTuple):
    """One row a text and one column a class; for the last two, one row a sentence."""

    coverage: sparse.csr_array  # the largest share of a name's words that the text has
    title_coverage: sparse.csr_array
    likeness: sparse.csr_array  # the cosine with all the names and the definition
    sentence_mentions: sparse.csr_array  # how often a name stands in it
    sentence_likeness: sparse.csr_array


class Lexicon:
    """Matches each text with the names that the classes have in its language."""

    def __init__(self, concepts: Sequence[Concept], sample: Corpus) -> None:
        self._concepts = concepts
        self._sample = sample.by_text(sample.words.root_terms())
        self._wordings: dict[str, _Wording] = {}

    def match(self, corpus: Corpus) -> Matches:
        parts = [self._match_in(lang, corpus) for lang in sorted(set(corpus.langs)) or ["en"]]
        return Matches(*(sum(rest, start=first) for first, *rest in zip(*parts, strict=True)))

    def _match_in(self, lang: str, corpus: Corpus) -> Matches:
        if lang not in self._wordings:
            self._wordings[lang] = _Wording(self._concepts, lang, self._sample)
        wording = self._wordings[lang]
        in_language = (np.array(corpus.langs, str) == lang)[corpus.text_of]
        roots = _only(corpus.words.root_terms(), in_language)
        runs = [_only(corpus.words.runs(length), in_language) for length in wording.lengths]
        return Matches(
            wording.coverage(corpus.by_text(roots)),
            wording.coverage(corpus.by_title(roots)),
            wording.likeness(joined(corpus.by_text(roots), corpus.by_title(roots))),
            wording.mentions(joined(*runs)),
            wording.likeness(roots),
        )


class _Wording:
    """The classes' names and definitions in one language."""

    def __init__(self, concepts: Sequence[Concept], lang: str, sample: Terms) -> None:
        named = [(i, name) for i, concept in enumerate(concepts) for name in _names(concept, lang)]
        self._size = len(concepts)
        self._owner = np.array([i for i, _ in named], np.intp)
        names = Words([(name, lang) for _, name in named])
        definitions = Words([(concept.definition, lang) for concept in concepts])
        described = joined(
            Terms(self._owner[names.rows], names.roots, self._size), definitions.root_terms()
        )
        # A word is telling if few texts have it, and few classes.
        below = Terms(described.rows + sample.height, described.hashes, self._size + sample.height)
        self._vocabulary = Vocabulary(joined(below, sample))
        self._shares = self._vocabulary.vectors(names.root_terms(), norm=1).T.tocsr()
        self._descriptions = self._vocabulary.vectors(described).T.tocsr()
        self.lengths = sorted({1, *names.lengths.clip(1, _LONGEST_NAME).tolist()})
        whole = joined(*(_only(names.runs(n), names.lengths == n) for n in self.lengths))
        self._phrases, rows = np.unique(whole.hashes, return_inverse=True)
        shape = (len(self._phrases), self._size)
        self._named = ones_at(rows, self._owner[whole.rows], shape).sign()

    def mentions(self, runs: Terms) -> sparse.csr_array:
        phrases = positions(self._phrases, runs.hashes)
        found = phrases >= 0
        shape = (runs.height, len(self._phrases))
        return ones_at(runs.rows[found], phrases[found], shape) @ self._named

    def likeness(self, roots: Terms) -> sparse.csr_array:
        return self._vocabulary.vectors(roots) @ self._descriptions

    def coverage(self, roots: Terms) -> sparse.csr_array:
        by_name = (self._vocabulary.presence(roots) @ self._shares).tocoo()
        best = np.zeros((roots.height, self._size), np.float32)
        np.maximum.at(
            best.ravel(), by_name.row * self._size + self._owner[by_name.col], by_name.data
        )
        return sparse.csr_array(best)


def _names(concept: Concept, lang: str) -> list[str]:
    """The names for a language; "Named entities (NE)" gives two."""
    names = concept.names
    own = names.get(lang) or names.get("en") or [n for some in names.values() for n in some]
    given = [*own, *names.get("", ())]
    short = [
        aside for name in given for aside in _ASIDE.findall(name) if aside[1:] != aside[1:].lower()
    ]
    return list(dict.fromkeys([_ASIDE.sub(" ", name) for name in given] + short))


def _only(terms: Terms, wanted_rows: Flags) -> Terms:
    kept = wanted_rows[terms.rows]
    return Terms(terms.rows[kept], terms.hashes[kept], terms.height)
