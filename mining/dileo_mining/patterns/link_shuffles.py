"""Shuffles of the classes at the ends of links, which leave links that share a class together.

No one shuffle keeps all that goes without saying about links, so a pair must stand out from each.
"""

from typing import NamedTuple, Self

import numpy as np

from dileo_mining.patterns import inputs
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.result import Binary, Floats, Integers
from dileo_mining.patterns.shuffle import Curveball

ALIKE = 0.25  # classes whose log frequencies differ by less than this may take each other's place


class Relinking(NamedTuple):
    """Links each paper's new classes at the rate at which the study links them where both occur."""

    classes: Curveball
    ends: Integers
    rates: Floats

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        X, facets, ends = corpus.ends.asserted, corpus.ends.facets, corpus.link_ends
        both = X[:, ends].all(axis=2).sum(axis=0)
        classes = Curveball.of(X, np.ones(X.shape, bool), facets, np.ones(len(facets), bool))
        return cls(classes, ends, corpus.asserted.sum(axis=0) / np.maximum(both, 1))

    def shuffled(self, random: np.random.Generator) -> Self:
        return self._replace(classes=self.classes.shuffled(random))

    def sample(self, random: np.random.Generator, copies: int) -> Binary:
        classes = self.classes.sample(random, copies)
        X: Binary = np.ascontiguousarray(classes[:, self.ends[:, 0]] & classes[:, self.ends[:, 1]])
        places = np.flatnonzero(X)
        links = places // X.shape[2] % X.shape[1]
        X.ravel()[places] = random.random(len(places)) < self.rates[links]
        return X


class Relabelling(NamedTuple):
    """Keeps the shape of each paper's graph, and gives its nodes other papers' classes.

    A hand is one paper's classes in one facet. Whole hands change places, if they are of one facet
    and have as many classes and links. Classes then go to nodes in the order of their degrees, so
    a class that tends to be a hub stays one. At equal degrees the commoner class takes the
    commoner's place: where a paper has several chains, common classes meet more often than their
    degrees show.
    """

    classes: Integers  # of each node
    hands: Integers  # of each node
    standing: Floats  # of each node: its degree, and then the log frequency of its class
    peers: Integers  # of each hand: equal for those that may change places
    papers: Integers  # of each link that some paper has
    kinds: Integers
    nodes: Integers  # at its two ends
    columns: Integers  # kinds × classes × classes; past the last if no paper has that link
    shape: tuple[int, ...]

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        X, facets = corpus.ends.asserted, corpus.ends.facets
        ends, kinds = corpus.link_ends, corpus.link_kinds
        owners, classes = np.nonzero(X)
        keys, hands = np.unique(facets[classes] * len(X) + owners, return_inverse=True)
        places = np.zeros(X.shape, np.int64)
        places[owners, classes] = np.arange(len(classes))
        papers, links = np.nonzero(corpus.asserted)
        nodes = places[papers[:, None], ends[links]]
        degrees = np.bincount(nodes.ravel())
        sizes = np.bincount(hands), np.bincount(hands, degrees)
        peers = inputs.codes(zip(keys // len(X), *sizes, strict=True))
        standing = np.log(np.bincount(classes)[classes]) + 100.0 * degrees
        columns = np.full((kinds.max() + 1, len(facets), len(facets)), len(ends))
        columns[kinds, *ends.T] = np.arange(len(ends))
        shape = corpus.asserted.shape
        return cls(classes, hands, standing, peers, papers, kinds[links], nodes, columns, shape)

    def shuffled(self, random: np.random.Generator) -> Self:
        """A sample is a full permutation, so it does not matter where it starts."""
        return self

    def sample(self, random: np.random.Generator, copies: int) -> Binary:
        cells = np.zeros((copies, self.shape[1] + 1, self.shape[0]), np.uint8)
        labels = np.empty_like(self.classes)
        for X in cells:
            labels[self._lined_up(random)] = self.classes[self._lined_up(random)]
            X[self.columns[self.kinds, *labels[self.nodes].T], self.papers] = 1
        return cells[:, :-1]

    def _lined_up(self, random: np.random.Generator) -> Integers:
        """The nodes by peers, then by hand in a random order, then by blurred standing."""
        turns = self.peers * len(self.peers) + random.permutation(len(self.peers))
        blurred = self.standing + ALIKE * random.random(len(self.hands))
        return np.lexsort((blurred, turns[self.hands]))
