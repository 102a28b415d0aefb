"""A whole coding as arrays, which is quick to read, to keep and to mine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import dileo_queries
from dileo.core.store.backend import Row
from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.records import Annotation
from dileo.model.terms import DEFAULT, Term
from dileo.model.vocabulary import DS, OWL, TYPE, paper_id, paper_iri
from dileo.review.codings import triples
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.core.inference import Inferred

Integers = NDArray[np.int32]
Numbers = NDArray[np.integer[Any]]
_TYPED = (DS.hasAnnotation, TYPE)


@dataclass(frozen=True)
class CodingTable:
    """Individuals are numbered; the other numbers index the lists of papers, IRIs and groups."""

    papers: list[str]
    iris: list[str]
    groups: list[str]  # the first is "", for none
    individuals: Integers  # paper, group
    types: Integers  # individual, class
    links: Integers  # individual, canonical property, individual of the same paper
    shared: bool  # whether papers share an individual, so that a change to one is to others too
    inferred: Collection[str] = ()  # the classes and properties that are mostly the reasoner's

    def class_links(self, links: Integers | None = None) -> list[Integers]:
        """Four columns: each link's first individual and three IRIs, for each class at its ends."""
        start, link, end = (self.links if links is None else links).T
        if len(self.types) == len(self.individuals):  # each has one class, and nothing is repeated
            kind = np.empty(len(self.types), np.int32)
            kind[self.types[:, 0]] = self.types[:, 1]
            return [start, kind[start], link, kind[end]]
        kinds = self.types[np.argsort(self.types[:, 0], kind="stable"), 1]
        counts = np.bincount(self.types[:, 0], minlength=len(self.individuals))
        firsts = np.cumsum(counts) - counts
        columns = [start, start, link, end]
        for at in (1, 3):
            repeats = counts[columns[at]]
            nth = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
            columns = [np.repeat(column, repeats) for column in columns]
            columns[at] = kinds[firsts[columns[at]] + nth]
        return columns

    def papers_by_class(self, numbers: Numbers | None = None) -> dict[int, Integers]:
        """`numbers` numbers the papers anew, and leaves out those to which it gives -1."""
        return grouped_by(self.types[:, 1], self._owners(numbers)[self.types[:, 0]])

    def papers_by_link(self, numbers: Numbers | None = None) -> dict[tuple[int, ...], Integers]:
        start, s, p, o = self.class_links()
        used = np.flatnonzero(np.bincount(p))
        size, link = len(self.iris), np.zeros(len(self.iris), np.int64)
        link[used] = np.arange(len(used)) * size
        keys = link[p]
        keys += s
        keys *= size
        keys += o
        return {
            (key // size % size, int(used[key // size**2]), key % size): papers
            for key, papers in grouped_by(keys, self._owners(numbers)[start]).items()
        }

    def _owners(self, numbers: Numbers | None) -> Numbers:
        papers = self.individuals[:, 0]
        return papers if numbers is None else numbers[papers]

    def annotations(self, ontology: Ontology) -> dict[str, set[Annotation]]:
        names = [ontology.name(iri) for iri in self.iris]
        papers = [self.papers[paper] for paper in self.individuals[:, 0].tolist()]
        groups = [self.groups[group] or None for group in self.individuals[:, 1].tolist()]
        found: dict[str, set[Annotation]] = {paper: set() for paper in self.papers}
        for n, kind in zip(*self.types.T.tolist(), strict=True):
            found[papers[n]].add(Annotation(papers[n], names[kind], None, None, groups[n]))
        for n, s, p, o in zip(*(column.tolist() for column in self.class_links()), strict=True):
            found[papers[n]].add(Annotation(papers[n], names[s], names[p], names[o], groups[n]))
        return found

    def without(self, papers: Collection[str]) -> CodingTable:
        gone = np.fromiter(map(papers.__contains__, self.papers), bool, len(self.papers))
        if not gone.any():
            return self
        kept = ~gone[self.individuals[:, 0]]
        paper, individual = (np.cumsum(mask, dtype=np.int32) - 1 for mask in (~gone, kept))
        individuals = _rows(self.individuals, kept)
        types, links = (_rows(rows, kept[rows[:, 0]]) for rows in (self.types, self.links))
        individuals[:, 0] = paper[individuals[:, 0]]
        for numbers in (types[:, 0], links[:, 0], links[:, 2]):
            numbers[:] = individual[numbers]
        left = list(compress(self.papers, (~gone).tolist()))
        return replace(self, papers=left, individuals=individuals, types=types, links=links)

    def joined(self, other: CodingTable) -> CodingTable:
        """This table and one of other papers."""
        iris, iri = _merged(self.iris, other.iris)
        groups, group = _merged(self.groups, other.groups)
        individuals, types, links = other.individuals.copy(), other.types.copy(), other.links.copy()
        individuals[:, 0] += len(self.papers)
        types[:, 0] += len(self.individuals)
        links[:, ::2] += len(self.individuals)
        individuals[:, 1], types[:, 1] = group[individuals[:, 1]], iri[types[:, 1]]
        links[:, 1] = iri[links[:, 1]]
        return CodingTable(
            self.papers + other.papers,
            iris,
            groups,
            np.vstack([self.individuals, individuals]),
            np.vstack([self.types, types]),
            np.vstack([self.links, links]),
            self.shared or other.shared,
        )


def _rows(rows: Integers, wanted: NDArray[np.bool_]) -> Integers:
    """`rows[wanted]`, but several times as quick, since whole runs of rows are copied at once."""
    width = rows.shape[1]
    whole = np.ascontiguousarray(rows).view(f"V{rows.itemsize * width}")[:, 0]
    return whole[wanted].view(rows.dtype).reshape(-1, width)


def grouped_by(keys: Numbers, values: Numbers) -> dict[int, Integers]:
    """Each key's distinct values in order, without any -1. One plain sort is the quickest way."""
    if not len(keys):
        return {}
    bits = (int(values.max()) + 1).bit_length()
    pairs: Numbers = keys.astype(
        np.uint32 if int(keys.max()).bit_length() + bits <= 32 else np.uint64
    )
    pairs <<= bits
    pairs |= (values + 1).astype(np.uint32)
    pairs.sort()
    found = (pairs & (1 << bits) - 1).astype(np.int32) - 1
    kept = found >= 0
    kept[1:] &= pairs[1:] != pairs[:-1]
    if not kept.all():
        pairs, found = pairs[kept], found[kept]
    pairs >>= bits
    starts = np.flatnonzero(np.append(len(pairs) > 0, pairs[1:] != pairs[:-1]))
    return dict(zip(pairs[starts].tolist(), np.split(found, starts[1:]), strict=False))


def _merged(first: list[str], second: list[str]) -> tuple[list[str], Integers]:
    """Both lists as one, and the places in it of the second's items."""
    places = {item: n for n, item in enumerate(dict.fromkeys(first + second))}
    return list(places), np.array([places[item] for item in second], np.int32)


def read_table(
    db: Database, ontology: Ontology, graph: Term, more: Inferred | None = None
) -> CodingTable:
    scan = partial(terms.scan, graph=graph)
    # A server may plan the join so that it takes minutes, so there its two sides are joined here.
    whole = not (graph or db.backend.shared)
    typed = [dileo_queries.shipped()["matrix"].text] if whole else map(scan, _TYPED)
    with db.session():
        used = db.predicates(graph)
        joining = [p for p in used if p == DS.group or terms.value(p) in ontology.properties]
        results = db.select_all([*typed, *map(scan, joining)])
        builder = _Builder(next(results) if whole else _joined(next(results), next(results)))
        for p, pairs in zip(joining, results, strict=True):
            builder.add(ontology, p, pairs)
    if more:
        builder.add_inferred(ontology, more)
    return builder.table(shared=bool(more and not more.by_paper))


def _joined(held: list[Row], types: list[Row]) -> list[Row]:
    kinds = defaultdict(list)
    for individual, kind in types:
        kinds[individual].append(kind)
    return [(paper, kind, s) for paper, s in held for kind in kinds.get(s, ())]


def read_papers(
    db: Database, ontology: Ontology, papers: Collection[str], more: Inferred | None = None
) -> CodingTable:
    """The accepted coding of a few papers."""
    found = triples.read(db, DEFAULT, papers)
    stated = [(paper_iri(paper), *triple) for paper, held in found.items() for triple in held]
    builder = _Builder([(paper, o, s) for paper, s, p, o in stated if p == TYPE])
    for _, s, p, o in stated:
        builder.add(ontology, p, [(s, o)])
    if more:
        builder.add_inferred(ontology, more)
    return builder.table(shared=any(paper_id(s) != paper_id(paper) for paper, s, _, _ in stated))


class _Builder:
    def __init__(self, typed: list[Row]) -> None:
        """`typed` has a paper, a class and an individual in each row."""
        self._papers: dict[Term, int] = {}
        self._iris: dict[Term, int] = {}
        self._groups = {'""': 0}
        self._numbers: dict[Term, int] = {}
        self._copies: dict[Term, dict[int, int]] = {}  # of a shared individual, by its other papers
        self._owners: list[int] = []
        self._types: list[int] = []
        self._links: list[int] = []
        self._grouped: dict[int, int] = {}
        numbers, owners = self._numbers, self._owners
        for paper, kind, s in typed:
            if kind not in OWL:
                owner = self._papers.setdefault(paper, len(self._papers))
                number = numbers.setdefault(s, len(owners))
                if number < len(owners) and owners[number] != owner:
                    number = self._copies.setdefault(s, {}).setdefault(owner, len(owners))
                if number == len(owners):
                    owners.append(owner)
                self._types += number, self._iris.setdefault(kind, len(self._iris))

    def add(self, ontology: Ontology, p: Term, pairs: list[Row]) -> None:
        if p == DS.group:
            for s, group in pairs:
                for number in self._holders(s).values():
                    self._grouped[number] = self._groups.setdefault(group, len(self._groups))
        elif link := ontology.properties.get(terms.value(p)):
            canonical = self._iris.setdefault(terms.iri(link.canonical), len(self._iris))
            for start, end in self._within_papers(pairs):
                self._links += (end, canonical, start) if link.inverted else (start, canonical, end)

    def add_inferred(self, ontology: Ontology, inferred: Inferred) -> None:
        """A class that holds of a whole paper gets an individual of its own."""
        for kind, nodes in inferred.members.items():
            for node in nodes if terms.value(kind) in ontology.classes else ():
                if node in self._papers and node not in self._numbers:
                    self._numbers[node] = len(self._owners)
                    self._owners.append(self._papers[node])
                for number in self._holders(node).values():
                    self._types += number, self._iris.setdefault(kind, len(self._iris))
        for link, pairs in inferred.pairs.items():
            self.add(ontology, link, list(pairs))

    def _within_papers(self, pairs: list[Row]) -> Iterator[tuple[int, int]]:
        number, owners, copies = self._numbers.get, self._owners, self._copies
        for s, o in pairs:
            if copies and (s in copies or o in copies):
                starts, ends = self._holders(s), self._holders(o)
                yield from ((starts[paper], ends[paper]) for paper in starts.keys() & ends.keys())
                continue
            start, end = number(s), number(o)
            if start is not None and end is not None and owners[start] == owners[end]:
                yield start, end

    def _holders(self, individual: Term) -> dict[int, int]:
        """The individual's number in each paper that has it."""
        if (number := self._numbers.get(individual)) is None:
            return {}
        return {self._owners[number]: number} | self._copies.get(individual, {})

    def table(self, *, shared: bool = False) -> CodingTable:
        individuals = np.zeros((len(self._owners), 2), np.int32)
        individuals[:, 0] = self._owners
        individuals[list(self._grouped), 1] = list(self._grouped.values())
        return CodingTable(
            [paper_id(paper) or terms.value(paper) for paper in self._papers],
            [terms.value(iri) for iri in self._iris],
            [terms.value(group) for group in self._groups],
            individuals,
            np.array(self._types, np.int32).reshape(-1, 2),
            np.array(self._links, np.int32).reshape(-1, 3),
            shared or bool(self._copies),
        )
