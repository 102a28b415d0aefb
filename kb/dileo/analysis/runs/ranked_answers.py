"""Questions such as "primary method" and "secondary method", which cannot take one answer twice."""

from collections import defaultdict
from itertools import combinations

from dileo.analysis.runs.matrix import Matrix
from dileo.analysis.runs.non_answers import SLIPS
from dileo.model.answers import answer_of, is_negative
from dileo_ontology import Ontology

EXPECTED = 8  # papers to which chance would give the same answer twice

Pair = tuple[int, int]


def ranked_answers(ontology: Ontology, matrix: Matrix) -> list[list[Pair]]:
    """For each two such facets, the columns of each answer that they share."""
    columns: dict[str, list[int]] = defaultdict(list)
    for column, (iri, *link) in enumerate(matrix.features):
        if not link and not is_negative(label := ontology.classes[iri].label):
            columns[answer_of(label)].append(column)
    shared: dict[object, list[Pair]] = defaultdict(list)
    for alike in columns.values():
        for a, b in combinations(sorted(alike, key=matrix.facets.__getitem__), 2):
            if matrix.facets[a] != matrix.facets[b]:
                shared[matrix.facets[a], matrix.facets[b]].append((a, b))
    return [pairs for pairs in shared.values() if len(pairs) > 1 and _never_twice(matrix, pairs)]


def _never_twice(matrix: Matrix, pairs: list[Pair]) -> bool:
    first, second = (matrix.cells[:, side] > 0 for side in zip(*pairs, strict=True))
    both = first.any(axis=1) & second.any(axis=1)
    expected = first[both].sum(axis=0) @ second[both].sum(axis=0) / max(both.sum(), 1)
    return bool(expected >= EXPECTED and (first & second).sum() <= max(1, SLIPS * both.sum()))
