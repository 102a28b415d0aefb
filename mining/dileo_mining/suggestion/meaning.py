"""What a text's embedding says, in any language: how near it is to each class's names."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.model import Concept, Flags, Floats
from dileo_mining.text.matching import matching_language

_LEAST_SPREAD = 0.03  # of cosines; a few texts say little about the usual one


class Meaning:
    """A field's texts are all alike to a general model, so each is set against their mean."""

    def __init__(self, concepts: Sequence[Concept], names: Floats, sample: Corpus) -> None:
        """`names` has the embedding of each class."""
        self._languages = _languages(concepts)
        self._names = names - names.mean(axis=0)
        known = [vector for vector in sample.embeddings if vector is not None]
        self._centre = sum(known, np.zeros(names.shape[1], np.float32)) / (len(known) + 1)
        usual = self._centred(sample)[:500] @ self._names.T
        self._names /= max(float(usual.std()) if usual.size else 0, _LEAST_SPREAD)

    def nearness(self, corpus: Corpus) -> Floats:
        """Of each text to each class, in standard deviations."""
        nearness: Floats = self._centred(corpus) @ self._names.T
        return nearness

    def is_foreign(self, corpus: Corpus) -> Flags:
        """Whether each text is in a language in which most classes have no name."""
        foreign = np.zeros(corpus.size, np.bool_)
        foreign[corpus.text_of] = [each.lang not in self._languages for each in corpus.sentences]
        return foreign

    def directions(self, corpus: Corpus) -> Floats:
        centred = self._centred(corpus)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-6)
        return centred

    def _centred(self, corpus: Corpus) -> Floats:
        """Zero for a text that has no embedding."""
        rows = np.zeros((corpus.size, len(self._centre)), np.float32)
        for row, vector in enumerate(corpus.embeddings):
            if vector is not None:
                rows[row] = vector - self._centre
        return rows


def _languages(concepts: Sequence[Concept]) -> list[str]:
    """Those in which most classes have a name. Names with no tag are taken to share one."""
    untagged = matching_language(", ".join(n for c in concepts for n in c.names.get("", ())))
    named = Counter(
        lang for c in concepts for lang in {tag or untagged for tag in c.names if c.names[tag]}
    )
    return sorted(lang for lang, count in named.items() if 2 * count > len(concepts))
