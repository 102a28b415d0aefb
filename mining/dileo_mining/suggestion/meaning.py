"""What a text's embedding says, in any language: how near it is to each class's names."""

import numpy as np

from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.model import Floats

_LEAST_SPREAD = 0.03  # of cosines; a few texts say little about the usual one


class Meaning:
    """A field's texts are all alike to a general model, so each is set against their mean."""

    def __init__(self, names: Floats, sample: Corpus) -> None:
        """`names` has the embedding of each class."""
        self._names = names - names.mean(axis=0)
        known = [vector for vector in sample.embeddings if vector is not None]
        self._centre = sum(known, np.zeros(names.shape[1], np.float32)) / (len(known) + 1)
        usual = self._centred(sample)[:500] @ self._names.T
        self._names /= max(float(usual.std()) if usual.size else 0, _LEAST_SPREAD)

    def nearness(self, corpus: Corpus) -> Floats:
        """Of each text to each class, in standard deviations."""
        nearness: Floats = self._centred(corpus) @ self._names.T
        return nearness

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
