"""Shuffles of the classes at the ends of links, which leave links that share a class together.

No one shuffle keeps all that goes without saying about links, so the chance test uses several.
"""

from collections.abc import Hashable
from typing import NamedTuple, Self

import numpy as np

from dileo_mining.patterns import inputs
from dileo_mining.patterns.corpus import Corpus, Hierarchy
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
        classes, ends, _ = _linked_classes(corpus)
        both = classes.asserted[:, ends].all(axis=2).sum(axis=0)
        return cls(Curveball.of(classes), ends, corpus.asserted.sum(axis=0) / np.maximum(both, 1))

    def shuffled(self, random: np.random.Generator) -> Self:
        return self._replace(classes=self.classes.shuffled(random))

    def sample(self, random: np.random.Generator) -> Binary:
        classes = self.classes.sample(random)
        X: Binary = np.ascontiguousarray(classes[:, self.ends[:, 0]] & classes[:, self.ends[:, 1]])
        papers, links = np.nonzero(X)
        X[papers, links] = random.random(len(links)) < self.rates[links]
        return X


class Relabelling(NamedTuple):
    """Keeps the shape of each paper's graph, and gives its nodes other papers' classes.

    Whole hands change places, if they are of one facet and have as many classes and links. Classes
    then go to nodes in the order of their degrees, so a class that tends to be a hub stays one.
    At equal degrees the commoner class takes the commoner's place: where a paper has several
    chains, common classes meet more often than their degrees show.
    """

    classes: Curveball
    hands: Integers  # of each node, which is a place in the deck
    standing: Floats  # of each node: its degree, and then the log frequency of its class
    peers: Integers  # of each hand: equal for those that may change places
    kinds: Integers  # of each link that some paper has
    nodes: Integers  # at its two ends

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        classes, ends, kinds = _linked_classes(corpus)
        deck = Curveball.of(classes)
        places = np.zeros(deck.shape, np.int64)
        places[deck.papers, deck.columns] = np.arange(len(deck.papers))
        papers, links = np.nonzero(corpus.asserted)
        nodes = places[papers[:, None], ends[links]]
        sizes, degrees = np.diff(deck.starts), np.bincount(nodes.ravel())
        hands = np.repeat(np.arange(len(sizes)), sizes)
        facets = classes.facets[deck.columns[deck.starts[:-1]]]
        peers = inputs.codes(zip(facets, sizes, np.bincount(hands, degrees), strict=True))
        frequencies = np.bincount(deck.columns)[deck.columns]
        standing = np.log(frequencies) + 100.0 * degrees
        return cls(deck, hands, standing, peers, kinds[links], nodes)

    def shuffled(self, random: np.random.Generator) -> Self:
        """A deal is a full permutation, so it does not matter where it starts."""
        return self

    def sample(self, random: np.random.Generator) -> Binary:
        labels = np.empty(len(self.hands), np.int64)
        labels[self._lined_up(random)] = self.classes.columns[self._lined_up(random)]
        (subjects, objects), (height, width) = labels[self.nodes].T, self.classes.shape
        keys = (self.kinds * width + subjects) * width + objects
        links, columns = np.unique(keys, return_inverse=True)
        X = np.zeros((height, max(len(links), 1)), np.uint8)
        X[self.classes.papers[self.nodes[:, 0]], columns] = 1
        return X

    def _lined_up(self, random: np.random.Generator) -> Integers:
        """The nodes by peers, then by hand in a random order, then by blurred standing."""
        turns = self.peers * len(self.peers) + random.permutation(len(self.peers))
        blurred = self.standing + ALIKE * random.random(len(self.hands))
        return np.lexsort((blurred, turns[self.hands]))


def _linked_classes(corpus: Corpus) -> tuple[Corpus, Integers, Integers]:
    """The classes that each paper links; and each column's two classes, and its kind of link.

    Classes that can stand at the same end of the same kind of link form a facet.
    """
    links = [] if corpus.links is None else list(corpus.links)
    ends = inputs.codes(link[side] for link in links for side in (0, 2)).reshape(-1, 2)
    kinds = inputs.codes(zip(corpus.facets.tolist(), (link[1] for link in links), strict=True))
    X = np.zeros((len(corpus.asserted), ends.max() + 1), np.uint8)
    facets = np.arange(X.shape[1])
    first_at: dict[Hashable, int] = {}
    for (column, side), end in np.ndenumerate(ends):
        X[:, end] |= corpus.asserted[:, column]
        first = first_at.setdefault((int(kinds[column]), side), int(end))
        facets[facets == facets[end]] = facets[first]
    return Corpus(X, facets, Hierarchy({})), ends, kinds
