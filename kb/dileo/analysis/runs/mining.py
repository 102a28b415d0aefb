"""From a feature matrix to a run."""

import platform
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version

from dileo.analysis.runs.matrix import Matrix
from dileo.analysis.runs.model import Feature, Path, Pattern, Run, Settings
from dileo.analysis.runs.paths import Chain, PathFinder
from dileo.model import terms
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.vocabulary import mint
from dileo.review.codings.table import CodingTable
from dileo_mining import patterns
from dileo_ontology import Ontology

Progress = Callable[[str, int, int], None]


def mine(
    ontology: Ontology,
    table: CodingTable,
    matrix: Matrix,
    settings: Settings,
    *,
    uncoded: int,
    excluded: int,
    progress: Progress | None,
) -> Run:
    links = [(f[0], f[1], f[2]) for f in matrix.features] if settings.features == "links" else None
    result = patterns.mine(
        matrix.cells,
        facets=matrix.facets,
        ancestors=matrix.ancestors,
        links=links,
        groups=None if settings.clusters is None else _groups(matrix.papers, settings.clusters),
        method=settings.method,
        k=settings.k,
        weighting=settings.weighting,
        seed=settings.seed,
        progress=progress,
    )

    def names(chain: Chain) -> tuple[str, ...]:
        return tuple(ontology.name(iri) for iri in chain)

    found = []
    for number, cluster in enumerate(result.clusters, start=1):
        papers = tuple(matrix.papers[row] for row in cluster.members)
        chains = [matrix.features[feature.column] for feature in cluster.features]
        features = tuple(
            Feature(names(chain), feature.fi, feature.inside, feature.outside, feature.stability)
            for chain, feature in zip(chains, cluster.features, strict=True)
        )
        finder = PathFinder(ontology, table, set(papers), chains)
        paths = tuple(Path(names(chain), support) for chain, support in finder.paths())
        allowed = tuple(Path(names(chain), 0) for chain in finder.co_occurrences())
        found.append(
            Pattern(number, cluster.status, papers, cluster.stability, features, paths, allowed)
        )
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
        patterns=tuple(found),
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
    )


def _groups(papers: list[str], clusters: Mapping[str, str]) -> list[int]:
    """Cluster 2 comes before cluster 10, so that numbered clusters keep their numbers."""
    if missing := [paper for paper in papers if paper not in clusters]:
        message = "it is coded but has no cluster; give it one, or leave it out with --query"
        raise InvalidDataError([Problem("the grouping", message, paper=p) for p in missing])
    labels = {clusters[paper] for paper in papers}
    order = sorted(labels, key=lambda label: (int(label) if label.isdecimal() else 1e18, label))
    numbers = {label: number for number, label in enumerate(order)}
    return [numbers[clusters[paper]] for paper in papers]
