"""From a feature matrix to a run."""

import platform
import uuid
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray

from dileo.analysis.runs.matrix import Matrix
from dileo.analysis.runs.model import (
    Association,
    Feature,
    Gradient,
    Note,
    Path,
    Pattern,
    Run,
    Settings,
)
from dileo.analysis.runs.paths import Chain, PathFinder
from dileo.analysis.runs.ranked_answers import ranked_answers
from dileo.model import progress, terms
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.vocabulary import mint
from dileo.review.codings.table import CodingTable
from dileo_mining import patterns
from dileo_ontology import Ontology

MOST_ASSOCIATIONS = 500  # that a run keeps
MOST_PAPERS = 500  # that it lists for each


def mine(
    ontology: Ontology,
    table: CodingTable,
    matrix: Matrix,
    settings: Settings,
    *,
    uncoded: int,
    excluded: int,
) -> Run:
    links = [(f[0], f[1], f[2]) for f in matrix.features] if settings.features == "links" else None
    ranked = ranked_answers(ontology, matrix)
    result = patterns.mine(
        matrix.cells,
        facets=_facet_numbers(ontology, matrix),
        ancestors=matrix.ancestors,
        inferred=matrix.inferred,
        missing=matrix.missing,
        links=links,
        rules=[pair for pairs in ranked for pair in pairs],
        groups=None if settings.clusters is None else _groups(matrix.papers, settings.clusters),
        method=settings.method,
        k=settings.k,
        weighting=settings.weighting,
        seed=settings.seed,
        progress=progress.tell,
    )

    def names(chain: Chain) -> tuple[str, ...]:
        return tuple(ontology.name(iri) for iri in chain)

    def pattern(number: int, cluster: patterns.Cluster) -> Pattern:
        papers = tuple(matrix.papers[row] for row in cluster.members)
        chains = [matrix.features[feature.column] for feature in cluster.features]
        features = tuple(
            Feature(
                names(chain),
                *(feature.fi, feature.inside, feature.outside, feature.stability),
                inferred=any(iri in table.inferred for iri in chain),
            )
            for chain, feature in zip(chains, cluster.features, strict=True)
        )
        if number > result.k:  # the end of a gradient is no way of working, so it has no paths
            return Pattern(number, cluster.status, papers, cluster.stability, features, (), ())
        finder = PathFinder(ontology, table, set(papers), chains)
        paths = tuple(Path(names(chain), support) for chain, support in finder.paths())
        allowed = tuple(Path(names(chain), 0) for chain in finder.co_occurrences())
        return Pattern(number, cluster.status, papers, cluster.stability, features, paths, allowed)

    def association(found: patterns.Association) -> Association:
        fields = dict(vars(found))
        first, second = fields.pop("columns")
        rows = np.flatnonzero(_having(matrix, first) & _having(matrix, second))[:MOST_PAPERS]
        steps = names(matrix.features[first]), names(matrix.features[second])
        return Association(steps, **fields, papers=tuple(matrix.papers[row] for row in rows))

    gradient = None
    if result.gradient:
        low, high = (pattern(result.k + n, end) for n, end in enumerate(result.gradient.ends, 1))
        positions = zip(matrix.papers, result.gradient.positions.tolist(), strict=True)
        gradient = Gradient((low, high), dict(positions))
    notes = [*result.notes, *(patterns.Note("ranked", pairs[0]) for pairs in ranked)]
    id = uuid.uuid4().hex[:8]
    return Run(
        iri=terms.value(mint("run", id)),
        id=id,
        created=datetime.now(UTC).isoformat(),
        settings=settings,
        versions={"python": platform.python_version()}
        | {name: version(name) for name in ("dileo", "numba", "numpy")},
        input_hash=matrix.digest,
        stale=False,
        mined=len(matrix.papers),
        uncoded=uncoded,
        excluded=excluded,
        patterns=tuple(pattern(*numbered) for numbered in enumerate(result.clusters, start=1)),
        feature_count=result.feature_count,
        k=result.k,
        weighting=result.weighting,
        alpha=result.alpha,
        coverage=result.coverage,
        dissimilarity=result.dissimilarity,
        fi_measure=result.fi_measure,
        p_value=result.p_value,
        significant=result.significant,
        details=result.details,
        structure=result.structure,
        fits=result.fits,
        associations=tuple(map(association, result.associations[:MOST_ASSOCIATIONS])),
        gradient=gradient,
        notes=tuple(_notes(ontology, matrix, notes)),
    )


def _facet_numbers(ontology: Ontology, matrix: Matrix) -> list[int]:
    """In the scheme's order, but facets of numbers last: of two that say the same, the miner keeps
    the first, and a count is worked out from a name more often than the other way round."""
    places = {iri: place for place, iri in enumerate(ontology.facets)}
    worded = {
        facet
        for steps, facet in zip(matrix.features, matrix.facets, strict=True)
        if any(map(str.isalpha, ontology.classes[steps[0]].label.rpartition(": ")[2]))
    }
    order = sorted(set(matrix.facets), key=lambda f: (f not in worded, places.get(f[0], 0), f))
    numbers = {facet: number for number, facet in enumerate(order)}
    return [numbers[facet] for facet in matrix.facets]


def _having(matrix: Matrix, column: int) -> NDArray[np.bool_]:
    below = [n for n, ancestors in enumerate(matrix.ancestors) if column in ancestors]
    return np.asarray(matrix.cells[:, [column, *below]].any(axis=1))


def _notes(ontology: Ontology, matrix: Matrix, found: Iterable[patterns.Note]) -> Iterator[Note]:
    def named(columns: tuple[int, ...], whole: bool = False) -> tuple[str, ...]:
        """Several columns that make up a facet go by its name."""
        facets = [matrix.facets[column] for column in columns]
        whole = whole or (
            len(columns) > 1
            and len(set(facets)) == 1
            and len(columns) == matrix.facets.count(facets[0])
        )
        steps = facets if whole else [matrix.features[column] for column in columns]
        return tuple(dict.fromkeys(ontology.name(each[0]) for each in steps))

    if matrix.bookkeeping:
        yield Note("bookkeeping", tuple(map(ontology.name, matrix.bookkeeping)))
    if matrix.unclear:
        yield Note("missing", tuple(map(ontology.name, matrix.unclear)))
    for note in found:
        classes = named(note.columns, whole=note.kind in ("missing together", "ranked"))
        papers = tuple(matrix.papers[row] for row in note.rows)
        yield Note(note.kind, classes, named(note.sources), papers)


def _groups(papers: list[str], clusters: Mapping[str, str]) -> list[int]:
    """Cluster 2 comes before cluster 10, so that numbered clusters keep their numbers."""
    if missing := [paper for paper in papers if paper not in clusters]:
        message = "it is coded but has no cluster; give it one, or leave it out with --query"
        raise InvalidDataError([Problem("the grouping", message, paper=p) for p in missing])
    labels = {clusters[paper] for paper in papers}
    order = sorted(labels, key=lambda label: (int(label) if label.isdecimal() else 1e18, label))
    numbers = {label: number for number, label in enumerate(order)}
    return [numbers[clusters[paper]] for paper in papers]
