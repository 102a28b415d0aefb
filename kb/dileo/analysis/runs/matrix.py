"""The input of a run: which papers have which features."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dileo.analysis.runs.model import Settings
from dileo.analysis.runs.non_answers import non_answers
from dileo.model.answers import is_bookkeeping
from dileo.model.errors import DileoError
from dileo.review.codings.table import CodingTable
from dileo_ontology import Ontology

Steps = tuple[str, ...]  # IRIs: a class, or a class, a property and a class

_LINKS_AT_ONCE = 10_000  # which fit in the processor's cache


@dataclass(frozen=True)
class Matrix:
    papers: list[str]
    features: list[Steps]
    cells: NDArray[np.uint8]  # as asserted; the miner adds the implied parents
    facets: list[Steps]  # for each feature
    ancestors: list[list[int]]
    digest: str  # of all that patterns and paths depend on
    missing: NDArray[np.uint8] | None = None  # like the cells: where a paper gave no answer
    inferred: dict[int, list[int]] = field(default_factory=dict)  # columns, with their premises
    unclear: list[str] = field(default_factory=list)  # classes that stand for a missing answer
    bookkeeping: list[str] = field(default_factory=list)  # facets that were left out


def build(
    ontology: Ontology,
    table: CodingTable,
    settings: Settings,
    excluded: Collection[str],
    chosen: Collection[tuple[str, str]] | None,
    unreported: Iterable[tuple[str, str]] = (),
) -> Matrix:
    """`chosen` is the (paper, class IRI) pairs of the user's own query, and `unreported` the
    (paper, facet IRI) pairs that were coded as not reported."""
    having: dict[Steps, NDArray[np.intp]] = {}
    papers = table.papers
    if chosen is None:
        for kind, rows in table.papers_by_class().items():
            having[table.iris[kind],] = rows.astype(np.intp)
    else:
        numbers = {paper: n for n, paper in enumerate(papers)}
        lists: dict[Steps, list[int]] = {}
        for paper, iri in chosen:
            lists.setdefault((iri,), []).append(numbers[paper])
        having = {steps: np.array(rows) for steps, rows in lists.items()}
    wanted = np.array([paper not in excluded for paper in papers], bool)
    having = {
        steps: rows[wanted[rows]]
        for steps, rows in having.items()
        if ontology.facet_of(steps[0]) not in (None, steps[0])
    }
    facet_of = {iri: ontology.facet_of(iri) or iri for (iri,) in having}
    asked = settings.bookkeeping or chosen is not None
    aside = {f for f in set(facet_of.values()) if not asked and is_bookkeeping(ontology, f)}
    having = {steps: rows for steps, rows in having.items() if facet_of[steps[0]] not in aside}
    unclear = non_answers(ontology, {iri: rows for (iri,), rows in having.items()})
    unanswered = [(papers[row], facet_of[iri]) for iri in unclear for row in having.pop((iri,))]
    if settings.features == "links":
        having = _links(table, having, settings.min_papers)
    else:
        having = _with_parents(ontology, having, settings.min_papers)
    matrix = _with_missing(_assemble(ontology, table, papers, having), [*unanswered, *unreported])
    inferred = _premises(ontology, table, matrix.features)
    return replace(matrix, inferred=inferred, unclear=unclear, bookkeeping=sorted(aside))


def _premises(
    ontology: Ontology, table: CodingTable, features: list[Steps]
) -> dict[int, list[int]]:
    """For each column that the reasoner filled, the others from which it may follow."""
    found = {}
    for column, steps in enumerate(features):
        if own := [iri for iri in steps if iri in table.inferred]:
            premises = {premise for iri in own for premise in ontology.premises(iri)}
            found[column] = [
                n
                for n, other in enumerate(features)
                if n != column and (premises.intersection(other) or other[::2] == steps[::2])
            ]
    # One that follows only from classes that are not mined repeats nothing.
    return {column: others for column, others in found.items() if set(others) - found.keys()}


def _with_missing(matrix: Matrix, unanswered: list[tuple[str, str]]) -> Matrix:
    """A facet is missing where a paper does not say, and has no class of it either."""
    rows = {paper: row for row, paper in enumerate(matrix.papers)} if unanswered else {}
    by_facet: dict[str, list[int]] = {}
    for paper, facet in unanswered:
        if paper in rows:
            by_facet.setdefault(facet, []).append(rows[paper])
    missing = np.zeros_like(matrix.cells)
    for facet, papers in by_facet.items():
        cells = np.ix_(papers, [n for n, own in enumerate(matrix.facets) if facet in own])
        missing[cells] = ~matrix.cells[cells].any(axis=1, keepdims=True)
    if not missing.any():
        return matrix
    digest = hashlib.sha256(matrix.digest.encode() + missing.tobytes()).hexdigest()
    return replace(matrix, missing=missing, digest=digest)


def _with_parents(
    ontology: Ontology, having: dict[Steps, NDArray[np.intp]], min_papers: int
) -> dict[Steps, NDArray[np.intp]]:
    """Add the classes between each one and its facet; give a rare class's papers to those."""

    def above(iri: str) -> set[str]:
        return {up for up in ontology.ancestors(iri) if ontology.facet_of(up) not in (None, up)}

    below: dict[str, list[NDArray[np.intp]]] = {}
    for (iri,), rows in having.items():
        for kind in {iri} | above(iri):
            below.setdefault(kind, []).append(rows)
    kept = {
        iri
        for iri, rows in below.items()
        if np.count_nonzero(np.bincount(np.concatenate(rows))) >= min_papers
    }
    asserted: dict[str, list[NDArray[np.intp]]] = {iri: [np.zeros(0, np.intp)] for iri in kept}
    for (iri,), rows in having.items():
        for kind in {iri} if iri in kept else above(iri) & kept:
            asserted[kind].append(rows)
    return {(iri,): np.concatenate(rows) for iri, rows in asserted.items()}


def _links(
    table: CodingTable, classes: dict[Steps, NDArray[np.intp]], min_papers: int
) -> dict[Steps, NDArray[np.intp]]:
    found = table.papers_by_link()
    having: dict[Steps, NDArray[np.intp]] = {}
    for numbers, owning in found.items():
        s, p, o = (table.iris[n] for n in numbers)
        rows = np.intersect1d(owning, np.intersect1d(classes.get((s,), []), classes.get((o,), [])))
        if len(rows) >= min_papers:
            having[s, p, o] = rows.astype(np.intp)
    if classes and not found:
        raise DileoError("no paper has a link to mine; mine the classes instead")
    return having


def _assemble(
    ontology: Ontology, table: CodingTable, papers: list[str], having: dict[Steps, NDArray[np.intp]]
) -> Matrix:
    """Rows and columns are sorted, so the result does not depend on the store's order."""
    features = sorted(having)
    cells = np.zeros((len(papers), len(features)), np.uint8)
    for column, steps in enumerate(features):
        cells[having[steps], column] = 1
    rows = sorted(np.flatnonzero(cells.any(axis=1)).tolist(), key=papers.__getitem__)
    columns = {steps: column for column, steps in enumerate(features)}
    mined = [papers[row] for row in rows]
    facets = [tuple(ontology.facet_of(iri) or iri for iri in steps) for steps in features]
    ancestors = [
        sorted(
            columns[up,]
            for up in ontology.ancestors(steps[0])
            if (up,) in columns and len(steps) == 1
        )
        for steps in features
    ]
    cells, is_mined = cells.take(rows, axis=0), np.zeros(len(papers), bool)
    is_mined[rows] = True
    digest = hashlib.sha256(json.dumps([mined, features, facets, ancestors]).encode())
    digest.update(cells.ravel().data)
    classes = {iri for steps in features for iri in steps[::2]}
    digest.update(_structure(table, is_mined, classes.union(*map(ontology.descendants, classes))))
    return Matrix(mined, features, cells, facets, ancestors, digest.hexdigest())


def _structure(table: CodingTable, mined: NDArray[np.bool_], iris: set[str]) -> memoryview:
    """A fingerprint of the mined papers' groups and links, whatever order they were read in."""

    def hashes(texts: list[str]) -> NDArray[np.uint64]:
        joined = b"".join([hashlib.blake2b(t.encode(), digest_size=8).digest() for t in texts])
        return np.frombuffer(joined, "<u8")

    def mixed(*parts: NDArray[np.uint64]) -> NDArray[np.uint64]:
        value = np.zeros(len(parts[0]), np.uint64)
        for part in parts:
            value ^= part
            value *= np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(29)
        return value

    papers, groups = table.individuals.T
    terms = hashes(table.iris)
    counted = np.zeros(len(papers), bool)
    counted[
        table.types[np.array([iri in iris for iri in table.iris], bool)[table.types[:, 1]], 0]
    ] = True
    counted &= mined[papers]
    classes = np.zeros(len(papers), np.uint64)
    np.add.at(classes, table.types[:, 0], terms[table.types[:, 1]])
    individuals = mixed(hashes(table.papers)[papers], hashes(table.groups)[groups], classes)
    found, end = np.empty(len(papers) + len(table.links), "<u8"), np.count_nonzero(counted)
    found[:end] = individuals[counted]
    for start in range(0, len(table.links), _LINKS_AT_ONCE):
        s, p, o = table.links[start : start + _LINKS_AT_ONCE].T.astype(np.intp, order="C")
        links = mixed(individuals[s], terms[p], individuals[o])[counted[s] & counted[o]]
        found[end : end + len(links)] = links
        end += len(links)
    found[:end].sort()
    return found[:end].data
