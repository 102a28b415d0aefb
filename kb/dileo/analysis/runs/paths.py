"""A pattern's paths: the longest chains of its features that its papers really have."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dileo.review.codings.table import CodingTable
from dileo_ontology import Ontology
from dileo_ontology.vocabulary import DS

CODED_WITH = DS + "codedWith"
MOST_PATHS = 100  # of one pattern, the best supported
MOST_CO_OCCURRENCES = 20
_MOST_CHAINS_TRIED = 20_000

Chain = tuple[str, ...]  # IRIs: class, property, class, ...
Link = tuple[str, str, str]
Mask = NDArray[np.bool_]


class PathFinder:
    """The chains of one pattern, over the individuals of its papers."""

    def __init__(
        self,
        ontology: Ontology,
        table: CodingTable,
        papers: Collection[str],
        features: Sequence[Chain],
    ) -> None:
        self._ids = table.papers
        inside = np.array([paper in papers for paper in table.papers], bool)[
            table.individuals[:, 0]
        ]
        renumbered = np.cumsum(inside) - 1
        self._papers, groups = table.individuals[inside].T.astype(np.int64)
        types = table.types[inside[table.types[:, 0]]]
        links = table.links[inside[table.links[:, 0]]]
        self._links = {
            table.iris[p]: renumbered[links[links[:, 1] == p][:, [0, 2]]].T
            for p in np.flatnonzero(np.bincount(links[:, 1])).tolist()
        }
        self._members: dict[str, Mask] = {}
        for iri in {iri for feature in features for iri in feature[::2]}:
            family = ontology.descendants(iri) | {iri}
            fits = np.array([kind in family for kind in table.iris], bool)
            self._members[iri] = np.zeros(len(self._papers), bool)
            self._members[iri][renumbered[types[fits[types[:, 1]], 0]]] = True
        self._next: dict[str, list[Link]] = defaultdict(list)
        self._before: dict[str, list[Link]] = defaultdict(list)
        allowed = _allowed(ontology, features, any_coded=len(table.links) > 0)
        for link in allowed:
            self._next[link[0]].append(link)
            self._before[link[2]].append(link)
        if any(p == CODED_WITH for _, p, _ in allowed):
            self._use_groups(groups, len(table.groups))

    def _use_groups(self, groups: NDArray[np.int64], count: int) -> None:
        """Let each group of a paper stand for its individuals, and for those in no group."""
        keys, unit = np.unique(self._papers * count + groups, return_inverse=True)
        papers = keys // count
        for iri, members in self._members.items():
            having = np.isin(papers, self._papers[members & (groups == 0)])
            having[unit[members]] = True
            self._members[iri] = having
        self._papers = papers

    def paths(self) -> list[tuple[Chain, int]]:
        """Chains that some paper has, and that no paper has with one more step."""
        found: list[tuple[Chain, int]] = []
        # A longer chain never has more support, so this meets the best supported ones first.
        waiting: list[tuple[int, Chain]] = sorted((-self._support((s,)), (s,)) for s in self._next)
        for _ in range(_MOST_CHAINS_TRIED):
            if not waiting or len(found) == MOST_PATHS:
                break
            minus_support, chain = heapq.heappop(waiting)
            ends = self._ends(chain)
            longer = [
                (-support, next_chain)
                for next_chain in self._extensions(chain)
                if (support := self._count(self._step(ends, *next_chain[-2:])))
            ]
            for entry in longer:
                heapq.heappush(waiting, entry)
            if len(chain) > 1 and not longer and not any(map(self._support, self._preludes(chain))):
                found.append((chain, -minus_support))
        return sorted(found, key=lambda path: (-path[1], path[0]))

    def papers(self, chain: Chain) -> set[str]:
        """Those that support a chain of the pattern's features."""
        return {self._ids[row] for row in self._papers[self._ends(chain)].tolist()}

    def co_occurrences(self) -> list[Chain]:
        """The longest chains that the ontology allows and no paper has."""
        starts = sorted(self._next, key=lambda iri: (bool(self._before[iri]), iri))
        chains = itertools.chain.from_iterable(self._longest((iri,)) for iri in starts)
        uncoded = (
            chain
            for chain in itertools.islice(chains, MOST_CO_OCCURRENCES * 50)
            if len(chain) > 1 and not any(self._preludes(chain)) and not self._support(chain)
        )
        return list(itertools.islice(uncoded, MOST_CO_OCCURRENCES))

    def _longest(self, chain: Chain) -> Iterator[Chain]:
        longer = list(self._extensions(chain))
        if not longer:
            yield chain
        for next_chain in longer:
            yield from self._longest(next_chain)

    def _extensions(self, chain: Chain) -> Iterator[Chain]:
        return ((*chain, p, o) for _, p, o in self._next.get(chain[-1], ()) if o not in chain[::2])

    def _preludes(self, chain: Chain) -> Iterator[Chain]:
        return ((s, p, *chain) for s, p, _ in self._before.get(chain[0], ()) if s not in chain[::2])

    def _support(self, chain: Chain) -> int:
        return self._count(self._ends(chain))

    def _count(self, ends: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self._papers[ends])))

    def _ends(self, chain: Chain) -> Mask:
        """The individuals at which the chain ends, having joined on the same ones all along."""
        ends = self._members[chain[0]]
        for link, kind in zip(chain[1::2], chain[2::2], strict=True):
            ends = self._step(ends, link, kind)
        return ends

    def _step(self, starts: Mask, link: str, kind: str) -> Mask:
        reached = starts if link == CODED_WITH else np.zeros(len(starts), bool)
        if link in self._links:
            subjects, objects = self._links[link]
            reached[objects[starts[subjects]]] = True
        return reached & self._members[kind]


def _allowed(ontology: Ontology, features: Sequence[Chain], *, any_coded: bool) -> list[Link]:
    """The links that a chain of these features may take."""
    if any(len(feature) > 1 for feature in features):
        return sorted((s, p, o) for s, p, o in features)
    classes = sorted(iri for (iri,) in features)
    joining = (term for term in ontology.properties.values() if term.kind == "object")
    if any_coded or any(term.domains and term.ranges for term in joining):
        return sorted(ontology.allowed_links(classes))
    by_facet = ([iri for iri in classes if ontology.facet_of(iri) == f] for f in ontology.facets)
    return [
        (s, CODED_WITH, o)
        for earlier, later in itertools.pairwise(filter(None, by_facet))
        for s, o in itertools.product(earlier, later)
    ]
