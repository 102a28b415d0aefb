"""Pairs of classes that go together, or avoid each other, beyond chance.

A pair must pass Fisher's exact test, and stand out from shuffles that keep each paper's number of
classes. By itself the first mistakes thorough coding for association, and under the second a true
pair pushes other counts about.
"""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dileo_mining.parallel import parallel_map
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.fisher import Family, Tables
from dileo_mining.patterns.link_shuffles import Relabelling, Relinking
from dileo_mining.patterns.result import Association, Binary, Floats, Integers, Note, Progress
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.shuffle import FEWEST, Curveball
from dileo_mining.patterns.variables import Mask, Variables

LEVEL = 0.05
SPENT = 0.8  # of the error rate; the rest is for structure too diffuse to show in any one pair
SMALLEST_P = 1e-12  # that is reported
SHUFFLES = 199
BATCH = 20  # shuffles in one task
FEWEST_PAPERS = 3  # that have a class, for it to be tested
MOST_COLUMNS = 400  # the commonest are tested
ALWAYS = 75  # papers without an exception; were one in 25 an exception, it would show

Pair = tuple[int, int]
Shuffle = Curveball | Relinking | Relabelling


class Features(NamedTuple):
    """The classes of some papers with their parents, and which of them can describe a finding."""

    X: Binary
    known: Mask
    sources: Mask  # columns × columns: the asserted columns of which each is made
    usable: Mask

    @classmethod
    def of(cls, corpus: Corpus, variables: Variables) -> Self:
        X, known, sources = corpus.features, variables.known(corpus), np.diag(variables.used)
        for column, premises in (*corpus.hierarchy.descendants.items(), *corpus.inferred.items()):
            sources[column] |= sources[premises].any(axis=0)
            known[:, column] = known[:, sources[column]].any(axis=1)
            if X[known[:, column], column].all():  # its children are the answers to one question
                known[:, column] = ~corpus.missing[:, column]
        return cls(X, known | (X > 0), sources, sources.sum(axis=1) > 0)

    def tables(self, a: Integers, b: Integers) -> Tables:
        """Each pair's table, among the papers that answered both."""
        X, known = self.X.astype(np.float32), self.known.astype(np.float32)
        asked = X.T @ known
        counts = (known.T @ known)[a, b], asked[a, b], asked[b, a], (X.T @ X)[a, b]
        return Tables(*np.array(counts, np.int64))


class PairTests(NamedTuple):
    found: list[tuple[int, int, float]]  # two columns and their adjusted p, strongest first
    tested: int
    p_value: float  # of the strongest pair, found or not, by the weaker of its tests
    diffuse_p: float  # that the pairs of the other columns, taken together, are chance
    leaning: Integers  # the columns that go with another by the exact test alone
    rules: Sequence[Pair] = ()  # pairs that hold by design, and so are no findings
    notes: Sequence[Note] = ()


def pair_tests(corpus: Corpus, variables: Variables, seed: int, progress: Progress) -> PairTests:
    features = Features.of(corpus, variables)
    a, b = _pairs(corpus, variables, features)
    if not len(a):
        return PairTests([], 0, 1.0, 1.0, a)
    tables = features.tables(a, b)
    family, positive = Family.of(tables), tables.positive
    exact = np.minimum(family.adjusted(tables.turned(~positive).log_p()) / SPENT, 1)

    marked = (features.sources & variables.mark).sum(axis=1) > 0
    checked = marked[a] | marked[b] | (corpus.links is not None)
    p_values, samples = exact.copy(), []
    for shuffle in _shuffles(corpus, variables) if checked.any() else ():
        scores = _shuffled_scores(shuffle, corpus, a[checked], b[checked], seed, progress)
        samples.append(scores)
        observed = np.where(positive[checked], scores[0], -scores[0])
        # These pairs get their share of the error rate, and the exact test spends the rest.
        shuffled = _ranks(observed, np.abs(scores).max(axis=1)) / max(checked.mean(), 0.2)
        p_values[checked] = np.maximum(p_values[checked], np.minimum(shuffled, 1))
    # Where one of a facet's two classes is required, to lack one is to have the other. So it is
    # with a choice and the other classes of its facet.
    sizes = np.bincount(variables.block, variables.used & variables.mark)[variables.block]
    two = variables.mark & (sizes < FEWEST)
    partial_choice = np.isin(variables.variable, list(variables.partial))
    either = (two[a] & two[b]) | partial_choice[a] | partial_choice[b]
    p_values[either & (variables.block[a] == variables.block[b]) & ~positive] = 1

    passed = np.flatnonzero(p_values <= LEVEL)
    passed = passed[np.lexsort((~positive[passed], np.log(exact[passed]).round(6)))]
    candidates = [(int(a[i]), int(b[i]), float(exact[i]), bool(positive[i])) for i in passed]
    implied = _implied(tables.take(passed), a[passed], b[passed]) if corpus.links is None else []
    rules = [rule for rule in (*corpus.rules, *implied) if features.usable[list(rule)].all()]
    found = _without_echoes(candidates, rules, features, variables, family)
    if not found:
        p_values[passed] = 1

    tied = related(features, variables, np.arange(len(marked)), corpus)
    rest = tied[[*chain(*rules), *chain(*(pair[:2] for pair in found))]].sum(axis=0) == 0
    sums = [(scores[:, (rest[a] & rest[b])[checked]] ** 2).sum(axis=1) for scores in samples]
    diffuse = max((float(_ranks(squares[:1], squares)[0]) for squares in sums), default=1.0)
    leaning = np.unique(np.array([a, b])[:, positive & (exact <= LEVEL)])
    p_value = max(float(p_values.min()), 1 / (SHUFFLES + 1))
    diffuse = min(round(diffuse / (1 - SPENT), 6), 1)
    notes = [
        Note("implied", tuple(own for own, other in implied if other == column), (column,))
        for column in sorted({other for _, other in implied})
    ]
    return PairTests(found, len(a), p_value, diffuse, leaning, rules, notes)


def _implied(tables: Tables, a: Integers, b: Integers) -> list[Pair]:
    """Each class that never lacks a commoner one, with that one.

    Practice has exceptions. What has none in many papers is so by definition, or by the form.
    """
    rarer = np.minimum(tables.first, tables.second)
    always = (tables.both == rarer) & (rarer >= ALWAYS) & (tables.first != tables.second)
    ordered = np.where(tables.first < tables.second, [a, b], [b, a])
    return [(int(own), int(other)) for own, other in ordered.T[always]]


def associations(tests: PairTests, features: Features) -> tuple[Association, ...]:
    """The pairs that passed, counted over all papers."""
    if not tests.found:
        return ()
    a, b = np.array([pair[:2] for pair in tests.found]).T
    described = []
    for pair, counts in zip(tests.found, np.array(features.tables(a, b)).T.tolist(), strict=True):
        papers, first, second, both = counts
        cells = np.array([both, first - both, second - both, papers - first - second + both]) + 0.5
        odds = cells[0] * cells[3] / (cells[1] * cells[2])
        margin = np.exp(1.96 * np.sqrt((1 / cells).sum()))
        interval = float(odds), float(odds / margin), float(odds * margin)
        described.append(
            Association(
                pair[:2], max(pair[2], SMALLEST_P), papers, (first, second), both, *interval
            )
        )
    return tuple(described)


def _pairs(corpus: Corpus, variables: Variables, features: Features) -> tuple[Integers, Integers]:
    """The pairs worth a test: neither is rare, and nothing ties them by definition."""
    counts = features.X.sum(axis=0, dtype=np.int64)
    rarer = np.minimum(counts, features.known.sum(axis=0) - counts) * features.usable
    rarer[list(corpus.inferred)] = 0
    for parent, children in corpus.hierarchy.descendants.items():
        rarer[parent] *= counts[children].max() < counts[parent]
    columns = np.argsort(-rarer, kind="stable")[:MOST_COLUMNS]
    columns = np.sort(columns[rarer[columns] >= FEWEST_PAPERS])
    a, b = np.triu_indices(len(columns), 1)
    free = ~related(features, variables, columns, corpus)[a, b]
    return columns[a[free]], columns[b[free]]


def related(features: Features, variables: Variables, columns: Integers, corpus: Corpus) -> Mask:
    """Among these columns, whether two share a variable, or are links that share a class."""
    parts = np.zeros((len(columns), 2 * len(variables.used)), np.float32)
    places, sources = np.nonzero(features.sources[columns])
    parts[places, variables.variable[sources]] = 1
    tied: Mask = parts @ parts.T > 0
    if corpus.links is not None:
        ends = corpus.link_ends[columns]
        tied |= (ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    return tied


def _shuffles(corpus: Corpus, variables: Variables) -> list[Shuffle]:
    """What an association must stand out from. Whole links trade as if they shared no classes."""
    marks = variables.used & variables.mark
    found: list[Shuffle] = []
    if marks.sum() >= FEWEST:
        found.append(Curveball.of(corpus.asserted, variables.known(corpus), variables.block, marks))
    return found if corpus.links is None else [*found, Relinking.of(corpus), Relabelling.of(corpus)]


def _shuffled_scores(
    shuffle: Shuffle, corpus: Corpus, a: Integers, b: Integers, seed: int, progress: Progress
) -> NDArray[np.float32]:
    """How far each pair's count lies from its mean: in the data, and then in each shuffle."""
    # Shuffles branch from one shuffle of the data, which makes the data exchangeable with them
    # however slowly the trades mix (Besag and Clifford's parallel method).
    hub = shuffle.shuffled(stream(seed, "hub"))
    task = partial(_shuffled_counts, hub, corpus.hierarchy, a, b, seed)
    batches = [range(start, min(start + BATCH, SHUFFLES)) for start in range(0, SHUFFLES, BATCH)]
    shuffled = parallel_map(task, batches, progress=partial(progress, "Testing pairs"))
    counts = np.vstack([_counts(corpus.features.T[None], a, b), *shuffled])
    # The power makes counts symmetric, and the floor keeps rare pairs from setting the bar.
    counts **= np.float32(2 / 3)
    counts -= counts.mean(axis=0)
    counts /= np.sqrt(counts.var(axis=0) + 0.1)
    return counts


def _shuffled_counts(
    hub: Shuffle, hierarchy: Hierarchy, a: Integers, b: Integers, seed: int, batch: range
) -> NDArray[np.float32]:
    cells = hub.sample(stream(seed, "shuffle", batch.start), len(batch))
    for parent, children in hierarchy.descendants.items():
        cells[:, parent] |= cells[:, children].any(axis=1)
    return _counts(cells, a, b)


def _counts(cells: Binary, a: Integers, b: Integers) -> NDArray[np.float32]:
    columns, places = np.unique([a, b], return_inverse=True)
    first, second = places.reshape(2, -1)
    matrices = (matrix[columns].astype(np.float32) for matrix in cells)
    return np.array([(matrix @ matrix.T)[first, second] for matrix in matrices])


def _ranks(values: NDArray[np.float32], largest: NDArray[np.float32]) -> Floats:
    """The share of `largest` that reach each value (Westfall and Young's adjustment)."""
    return (len(largest) - np.searchsorted(np.sort(largest), values - 1e-4)) / len(largest)


def _without_echoes(
    candidates: list[tuple[int, int, float, bool]],
    rules: Sequence[Pair],
    features: Features,
    variables: Variables,
    family: Family,
) -> list[tuple[int, int, float]]:
    """Drop the pairs that only repeat a rule, or a stronger pair.

    If surveys go with students, they avoid all other subjects, and so do the parents and children
    of the two. Such a pair is tested again, on the papers that the stronger one says nothing of.
    """
    X, sources, counts = features.X > 0, features.sources, features.X.sum(axis=0)
    units = {
        column: set(variables.variable[sources[column]].tolist())
        for column in {*chain(*rules), *chain(*(pair[:2] for pair in candidates))}
    }
    kept: list[tuple[int, int, float]] = []
    partners: dict[int, list[tuple[int, int]]] = {}  # by variable: kept pairs, that end first

    def remember(a: int, b: int) -> None:
        for pair in (a, b), (b, a):
            for unit in units[pair[0]]:
                partners.setdefault(unit, []).append(pair)

    for rule in rules:
        remember(*rule)
    ruled = {*rules, *(rule[::-1] for rule in rules)}
    for a, b, p, positive in candidates:
        if (a, b) in ruled:
            continue
        stronger = {pair for unit in units[a] for pair in partners.get(unit, ())}
        if stronger := {pair for pair in stronger if units[pair[1]] & units[b]}:
            papers = features.known[:, a] & features.known[:, b]
            for own, other in {end for pair in stronger for end in zip((a, b), pair, strict=True)}:
                if own != other:
                    within = counts[own] < counts[other] and X[X[:, own], other].all()
                    papers &= X[:, other] == within
            first, second = X[papers, a], X[papers, b]
            sizes = papers.sum(), first.sum(), second.sum(), (first & second).sum()
            again = Tables(*np.array(sizes)[:, None]).turned(not positive)
            # With nothing left to compare, it is the other corner of the same table.
            corner = positive and first.all() and second.all() and papers.any()
            if (
                not (corner and ruled.isdisjoint(stronger))
                and family.adjusted(again.log_p())[0] > LEVEL
            ):
                continue
        kept.append((a, b, p))
        remember(a, b)
    return kept
