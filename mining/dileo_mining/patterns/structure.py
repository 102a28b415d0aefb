"""Which structure the papers support: that which best predicts papers held out from its fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self, cast

import numpy as np

from dileo_mining.details import Fit, Structure
from dileo_mining.patterns import search
from dileo_mining.patterns.associations import FEWEST_PAPERS, MOST_COLUMNS, Features, PairTests
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.models import (
    Answers,
    Array,
    FixedSlopes,
    Model,
    Thoroughness,
    Types,
    fit,
)
from dileo_mining.patterns.result import Integers, Progress
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.sparsity import SparseTypes
from dileo_mining.patterns.uneven import Uneven, base_of, coded_like
from dileo_mining.patterns.variables import Mask, Variables

FOLDS = 10
ERRORS = 1.0  # standard errors by which a structure must beat a simpler one
SHARE = 0.04  # and the share of its gain over independence, which decides in a large study


@dataclass(frozen=True, eq=False)
class Candidate:
    structure: Structure
    model: Model
    held_out: Array  # each paper's log-likelihood under the fit without it
    scores: search.Scores  # of each number of types or practices that was tried


def model_columns(corpus: Corpus, variables: Variables) -> Integers:
    counts = corpus.asserted.sum(axis=0, dtype=np.int64) * variables.used
    columns = np.argsort(-counts, kind="stable")[:MOST_COLUMNS]
    return np.sort(columns[counts[columns] >= FEWEST_PAPERS])


def answers_of(
    corpus: Corpus, variables: Variables, columns: Integers, overall: Array | None = None
) -> Answers:
    X, known = corpus.asserted[:, columns], variables.known(corpus)[:, columns]
    return Answers(X, known, variables.variable[columns], variables.mark[columns], overall)


def folds_of(papers: int, seed: int) -> Integers:
    return stream(seed, "folds").permutation(papers) % min(FOLDS, papers)


def training_weights(folds: Integers) -> Array:
    """Folds × papers: 1 where the paper is not in the fold."""
    return np.not_equal(folds, np.arange(folds.max() + 1)[:, None]).astype(np.float32)


def without_each_fold(model: Model, answers: Answers, folds: Integers) -> tuple[Model, Array]:
    """Refit a model from its fit to all papers; also give each paper's held-out log-likelihood."""
    kept = training_weights(folds)
    refitted, likelihoods = fit(model.take([0] * len(kept)), answers, 30, kept)
    return refitted, likelihoods[folds, np.arange(len(folds))]


class Forest(NamedTuple):
    """The strongest associations that close no loop."""

    parents: dict[int, list[int]]  # by variable: the columns on which it depends
    cost: float  # in nats: what it gained by choosing its shape on all papers
    linked: bool  # whether some variable has associations with two others

    @classmethod
    def of(cls, tests: PairTests, features: Features, variables: Variables) -> Self:
        X, ends = features.X, set()
        between: dict[frozenset[int], set[int]] = {}
        for a, b in (*tests.rules, *(pair[:2] for pair in tests.found)):
            first, second = (np.flatnonzero(features.sources[end]).tolist() for end in (a, b))
            ends.add(frozenset(variables.variable[[first[0], second[0]]].tolist()))
            # Copies that were not taken for restatements are a pattern, and no matter of pairs.
            if len(first + second) > 2 or len(np.unique(2 * X[:, a] + X[:, b])) > 2:
                for pair in product(first, second):
                    edge = frozenset(variables.variable[list(pair)].tolist())
                    between.setdefault(edge, set()).update(pair)
        neighbours, cost = _spanning_forest([tuple(edge) for edge in between]), 0.0
        parents: dict[int, list[int]] = {}
        for root in sorted(neighbours):
            if root not in parents:
                tree, parents[root] = [root], []
                for parent in tree:
                    for child in sorted(neighbours[parent] - parents.keys()):
                        columns = sorted(between[frozenset((parent, child))])
                        parents[child] = [c for c in columns if variables.variable[c] == parent]
                        tree.append(child)
                cost += (len(tree) - 2) * np.log(len(tree))  # Cayley's count of trees
        return cls(parents, cost, len(frozenset().union(*ends)) < 2 * len(ends))


def _spanning_forest(edges: list[tuple[int, ...]]) -> dict[int, set[int]]:
    """Kruskal's method, on edges that come best first."""
    tree: dict[int, set[int]] = {}
    neighbours: dict[int, set[int]] = {}
    for a, b in edges:
        if b not in tree.setdefault(a, {a}):
            tree[a] |= tree.get(b, {b})
            tree.update(dict.fromkeys(tree[a], tree[a]))
            neighbours.setdefault(a, set()).add(b)
            neighbours.setdefault(b, set()).add(a)
    return neighbours


def candidates(
    corpus: Corpus,
    answers: Answers,
    folds: Integers,
    forest: Forest,
    linked: Mask,
    larger: bool,
    seed: int,
    progress: Progress,
) -> list[Candidate]:
    """Each structure's fit, simplest first. Only if `larger` are those beyond pairs tried."""
    random = stream(seed, "starts")

    def candidate(name: Structure, model: Model, data: Answers, scores: search.Scores) -> Candidate:
        return Candidate(name, model, without_each_fold(model, data, folds)[1], scores)

    # Columns in no association would only charge the larger structures for idle parameters.
    judged = answers.only(linked)
    paired, columns = _split_by_parents(corpus, answers, forest.parents)
    thorough = fit(Thoroughness.of(paired, 0.5 * paired.mark), paired, 20)[0]
    pairs = FixedSlopes(thorough.levels, thorough.slopes)
    found = [
        candidate(
            "none", Types.of(answers, np.ones((1, 1, answers.papers), np.float32)), judged, []
        ),
        candidate("associations", pairs, paired.only(linked[columns]), []),
    ]
    found[1] = replace(found[1], held_out=found[1].held_out - forest.cost / answers.papers)
    if larger:
        progress("Comparing structures", 0, 3)
        gradients = [search.best_gradient(answers, random)]
        progress("Comparing structures", 1, 3)
        types, scores = search.best_types(answers, random)
        if uneven := isinstance(types, Uneven):
            gradients.append(search.best_gradient(answers, random, uneven))
        found.append(_likeliest(candidate("gradient", each, judged, []) for each in gradients))
        plain = cast(Types, base_of(types))
        sparse = coded_like(types, SparseTypes(plain.type_rates, plain.sizes), answers)
        # More steps could leave the peak that the search found, for one that differs by seed.
        found.append(candidate("types", fit(sparse, answers, 3)[0], judged, scores))
        progress("Comparing structures", 2, 3)
        practices, scores = search.best_practices(judged, random)
        if uneven:
            practices = search.without_thoroughness(practices, judged)
            scores = [score for score in scores if score[0] <= len(practices.profiles())]
        practices = fit(practices, answers, 10)[0]
        found.append(candidate("practices", practices, judged, scores))
        progress("Comparing structures", 3, 3)
    return found


def _split_by_parents(
    corpus: Corpus, answers: Answers, parents: dict[int, list[int]]
) -> tuple[Answers, list[int]]:
    """A variable that depends on others becomes one variable for each of their answers.

    Also returns the column from which each new one comes.
    """
    columns: list[int] = []
    papers, variable = [], []
    for name in np.unique(answers.variable).tolist():
        given = corpus.asserted[:, parents.get(name, [])]
        level = np.c_[given, np.ones(len(given))].argmax(axis=1)
        for value in np.unique(level):
            own = np.flatnonzero(answers.variable == name).tolist()
            variable += [len(columns)] * len(own)
            columns += own
            papers += [level == value] * len(own)
    asked = np.transpose(papers)
    return Answers(
        answers.X[:, columns] & asked,
        answers.known[:, columns] & asked,
        np.array(variable),
        answers.mark[columns],
        answers.overall[columns],
    ), columns


def _likeliest(found: Iterable[Candidate]) -> Candidate:
    return max(found, key=lambda candidate: candidate.held_out.mean())


def choose(found: list[Candidate]) -> Candidate:
    """The simplest structure that no other beats by the margin."""
    independent, *others = found
    best = _likeliest(others)
    gain = max(_lead(best, independent)[0], 0)

    def beaten(candidate: Candidate) -> bool:
        lead, error = _lead(best, candidate)
        return lead > max(ERRORS * error, SHARE * gain)

    return next(candidate for candidate in others if not beaten(candidate))


def comparison(found: list[Candidate], chosen: Candidate) -> list[Fit]:
    return [
        Fit(
            candidate.structure,
            round(_lead(candidate, found[0])[0], 3),
            round(_lead(chosen, candidate)[1], 3),
            len(candidate.model.profiles()) if candidate.scores else None,
        )
        for candidate in found
    ]


def _lead(first: Candidate, second: Candidate) -> tuple[float, float]:
    """In bits a paper, with its standard error."""
    bits = (first.held_out - second.held_out).astype(np.float64) / np.log(2)
    return float(bits.mean()), float(bits.std() / np.sqrt(len(bits)))
