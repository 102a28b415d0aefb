"""The gaps that chance would hardly leave, among all pairs of facets."""

from dataclasses import dataclass

import numpy as np

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.gaps import allowed_pair
from dileo.model.answers import answer_of, is_negative, means_missing

_LEVEL = 0.05
_CLASSES = 1_000  # the commonest; a rarer one can hardly be surprising by its absence
_PAPERS = 2_000  # from which the layout is read


@dataclass(frozen=True)
class Surprise:
    """Two classes of different facets that no paper has both of."""

    one: str
    other: str
    expected: float  # papers with both if the two were unrelated
    p_value: float  # of none, not adjusted


def surprising_gaps(coded: CodedPapers) -> list[Surprise]:
    """The least likely first. In unrelated facets, one study in twenty or fewer gets any.

    A pair is judged among the papers that have both facets, so that a question which was skipped
    makes no gap. The test is hypergeometric, with Tarone's correction for the number of pairs.
    """
    names = coded.names
    used = [
        (name, place)
        for place, facet in enumerate(names.research_facets)
        for name in names.members(facet)
        if name != facet and coded.having(name) and not means_missing(names.label(name))
    ]
    used = sorted(used, key=lambda found: -len(coded.having(found[0])))[:_CLASSES]
    classes, facet = [name for name, _ in used], np.array([place for _, place in used], int)
    has, answers = _matrix(coded, classes), _matrix(coded, names.research_facets)
    among = (answers @ answers.T).astype(int)[np.ix_(facet, facet)]
    within = (has @ answers.T).astype(int)[:, facet]  # with the row's class and the column's facet
    # Never to lack X is to have it, and one answer is seldom given to two questions.
    labels = [names.label(name) for name in classes]
    done = np.array([not is_negative(label) for label in labels], bool)
    answer = np.unique([answer_of(label) for label in labels], return_inverse=True)[1]
    pairs = np.argwhere((facet[:, None] < facet) & (answer[:, None] != answer))
    pairs = pairs[done[pairs].all(axis=1)]
    if names.conditions:
        pairs = pairs[[not names.tied(classes[a], classes[b]) for a, b in pairs.tolist()]]
    n, a, b, both = (m[pairs[:, 0], pairs[:, 1]] for m in (among, within, within.T, has @ has.T))

    log_factorial = np.concatenate([[0.0], np.log(np.arange(1, len(coded) + 1)).cumsum()])
    free = n - a - b
    ways = log_factorial[n - a] + log_factorial[n - b] - log_factorial[n]
    p_values = np.where(free < 0, 1.0, np.exp(np.minimum(ways - log_factorial[free.clip(0)], 0)))
    # A pair that could not pass even if it were empty is no test.
    ranked, tests = np.sort(p_values), np.arange(1, len(pairs) + 2)
    enough = np.searchsorted(ranked, _LEVEL / tests, side="right") <= tests
    found = np.flatnonzero((both == 0) & (p_values <= _LEVEL / tests[enough][0]))
    if len(found):
        found = found[~_by_layout(coded, classes, has, facet)[pairs[found, 0], pairs[found, 1]]]

    gaps = [
        Surprise(classes[one], classes[other], float(a[at] * b[at] / n[at]), float(p_values[at]))
        for at in found[np.argsort(p_values[found], kind="stable")]
        for one, other in [pairs[at]]
    ]
    empty = {(gap.one, gap.other) for gap in gaps}
    return [
        gap
        for gap in gaps
        if not _inside_another(coded, gap, empty) and allowed_pair(coded, gap.one, gap.other)
    ]


def _by_layout(
    coded: CodedPapers, classes: list[str], has: np.ndarray, facet: np.ndarray
) -> np.ndarray:
    """Classes × classes: whether one only restates a column, or follows up another answer."""
    from dileo_mining.patterns import layout

    column = {name: at for at, name in enumerate(classes)}
    above = [[column[up] for up in coded.names.lineage(n)[1:] if up in column] for n in classes]
    papers = has.T[:: -(-len(coded) // _PAPERS)]
    ruled = np.zeros((len(classes), len(classes)), bool)
    for note in layout(papers, facets=facet.tolist(), ancestors=above):
        if note.kind == "restated":
            ruled[list(note.columns)] = True
        elif note.kind == "skip logic":
            ruled[list(note.columns)] |= facet == facet[note.sources[0]]
    return ruled | ruled.T


def _matrix(coded: CodedPapers, classes: list[str]) -> np.ndarray:
    column = {paper: at for at, paper in enumerate(coded.ids)}
    matrix = np.zeros((len(classes), len(column)), np.float32)
    for row, name in enumerate(classes):
        matrix[row, [column[paper] for paper in coded.having(name)]] = 1
    return matrix


def _inside_another(coded: CodedPapers, gap: Surprise, empty: set[tuple[str, str]]) -> bool:
    """A gap between two classes is one between their subclasses too, which says nothing more."""
    lineage = coded.names.lineage
    return any(
        (one, other) in empty and not (gap.one in lineage(one) and gap.other in lineage(other))
        for one in lineage(gap.one)
        for other in lineage(gap.other)
    )
