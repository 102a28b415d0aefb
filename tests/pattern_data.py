"""Feature matrices for the pattern benchmarks and tests: sheets, noise and planted patterns."""

import csv
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

EXAMPLE = Path(__file__).parents[1] / "kb/dileo/exchange/example/annotations.csv"
TABLE1 = Path(__file__).parents[1] / "tests/data/table1/annotations.csv"
FACETS = np.repeat(np.arange(4), [3, 5, 7, 9])
DILEO_FACETS = {"isAimingAt": "DG", "hasConstituent": "DA", "hasPerformed": "AM"}


class Sheet(NamedTuple):
    X: np.ndarray
    papers: list
    names: list
    facets: list
    ancestors: list | None = None


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def matrix(pairs, more_names=()):
    papers = sorted({paper for paper, _ in pairs})
    names = sorted({name for _, name in pairs}.union(more_names))
    row, column = ({key: i for i, key in enumerate(keys)} for keys in (papers, names))
    X = np.zeros((len(papers), len(names)), np.uint8)
    for paper, name in pairs:
        X[row[paper], column[name]] = 1
    return X, papers, names


def sheet(path):
    """The classes in a sheet of DiLEO links."""
    pairs, facet = [], {}
    for line in read(path):
        for end, letter in zip(("subject", "object"), DILEO_FACETS[line["property"]], strict=True):
            pairs.append((line["paper"], line[end]))
            facet[line[end]] = letter
    X, papers, names = matrix(pairs)
    return Sheet(X, papers, names, [facet[name] for name in names])


def study(folder):
    """The classes of a study with its own scheme, whose top classes are the facets."""
    parents = {}
    for line in read(folder / "scheme.csv"):
        parents.setdefault(line["class"], []).extend(filter(None, [line["parent"]]))

    def above(name):
        return [found for parent in parents[name] for found in (parent, *above(parent))]

    pairs = [(line["paper"], line["class"]) for line in read(folder / "annotations.csv")]
    pairs = [(paper, name) for paper, name in pairs if parents[name]]
    implied = {a for name in {name for _, name in pairs} for a in above(name) if parents[a]}
    X, papers, names = matrix(pairs, implied)
    ancestors = [[names.index(a) for a in above(name) if parents[a]] for name in names]
    return Sheet(X, papers, names, [above(name)[-1] for name in names], ancestors)


def independent(random, papers=150):
    return (random.random((papers, 24)) < random.uniform(0.08, 0.6, 24)).astype(np.uint8)


def one_per_facet(random, papers=150):
    rates = random.uniform(0.08, 0.6, 24)
    X = np.zeros((papers, 24), np.uint8)
    for facet in range(4):
        columns = np.flatnonzero(facet == FACETS)
        shares = rates[columns] / rates[columns].sum()
        X[np.arange(papers), random.choice(columns, papers, p=shares)] = 1
    return X


def uneven_coding(random, papers=150):
    rates = random.uniform(0.08, 0.6, 24)
    odds = np.log(rates / (1 - rates)) + random.normal(0, 1.2, (papers, 1))
    return (random.random((papers, 24)) < 1 / (1 + np.exp(-odds))).astype(np.uint8)


def with_blanks(random, papers=150):
    """One class a facet, where a fifth of the papers leave out most of their answers."""
    sparing = random.random((papers, 1)) < 0.2
    blank = sparing & (random.random((papers, 4)) < 0.7)
    return one_per_facet(random, papers) & ~blank[:, FACETS]


def with_skip_logic(random, papers=200):
    """One class a facet, but only papers with the first class are asked about the last two."""
    X = one_per_facet(random, papers)
    X[:, FACETS >= 2] &= X[:, :1]
    return X


def with_repeats(random, make=independent):
    """60 papers, 12 of which were entered twice."""
    X = make(random, 60)
    return np.vstack([X, X[:12]])


def with_restated(random, papers=150):
    """The last facet repeats the first, and then groups the second's classes."""
    X = one_per_facet(random, papers)
    X[:, 15:] = 0
    X[:, 15:18] = X[:, :3]
    return np.c_[X, X[:, 3:5].any(axis=1), X[:, 5:8].any(axis=1)]


NOISES = {
    "independent classes": independent,
    "one class per facet": one_per_facet,
    "some papers coded more thoroughly": uneven_coding,
}


def planted(random, k, papers=None, features=24, spread=0):
    """A matrix with `k` uneven clusters, the cluster of each paper, and each cluster's classes.

    `spread` is the SD of a term that each paper adds to all its log-odds.
    """
    truth = random.choice(k, papers or 40 * k, p=random.dirichlet(np.full(k, 5.0)))
    rates = np.tile(random.uniform(0.03, 0.2, features), (k, 1))
    typical = [random.choice(features, 5, replace=False) for _ in range(k)]
    for cluster, columns in enumerate(typical):
        rates[cluster, columns] = random.uniform(0.75, 0.95, 5)
    rates = unevenly(random, rates[truth], spread)
    return (random.random(rates.shape) < rates).astype(np.uint8), truth, typical


def unevenly(random, rates, spread):
    if not spread:
        return rates
    raised = rates * np.exp(random.normal(0, spread, (len(rates), 1)))
    return raised / (1 - rates + raised)


def gradient_of_choices(random, papers=120):
    """Six single-choice questions, whose answers' log-odds follow one normal trait."""
    trait, questions = random.normal(size=(papers, 1)), []
    for size in 4, 5, 6, 5, 4, 6:
        leaning = trait * random.normal(0, 1.2, size) + random.gumbel(size=(papers, size))
        questions.append(np.eye(size, dtype=np.uint8)[leaning.argmax(axis=1)])
    return np.hstack(questions)


def two_types_of_choices(random, papers=120):
    """Six single-choice questions. A paper gives its type's answer to 70%, and any to the rest."""
    truth = random.integers(2, size=papers)
    questions = []
    for size in 4, 5, 6, 5, 4, 6:
        typical, other = random.integers(size, size=2)[truth], random.integers(size, size=papers)
        answers = np.where(random.random(papers) < 0.7, typical, other)
        questions.append(np.eye(size, dtype=np.uint8)[answers])
    return np.hstack(questions)


def copied_coin(random, papers=150, make=independent):
    """Noise in which two classes copy one coin, each wrongly in 7% of the papers; and the two."""
    X, pair = make(random, papers), np.sort(random.choice(24, 2, replace=False))
    X[:, pair] = (random.random((papers, 1)) < 0.4) ^ (random.random((papers, 2)) < 0.07)
    return X, tuple(pair.tolist())


def fixed_choice(random, papers=200):
    """One class a facet, where a class of about 20 papers fixes another's in 90% of them."""
    X = one_per_facet(random, papers)
    cause = int(np.argmin(np.abs(X.sum(axis=0, dtype=int) - 20)))
    effect = int(random.choice(np.flatnonzero(FACETS[cause] != FACETS)))
    fixed = (X[:, cause] > 0) & (random.random(papers) < 0.9)
    X[np.ix_(fixed, FACETS[effect] == FACETS)] = 0
    X[fixed, effect] = 1
    return X, tuple(sorted((cause, effect)))


def gradient(random, papers=200, spread=0):
    """Ten classes load on one normal trait. Also returns the trait, and each class's loading."""
    rates, loadings = random.uniform(0.08, 0.6, 24), np.zeros(24)
    loadings[random.choice(24, 10, replace=False)] = random.choice([-1.5, 1.5], 10)
    trait = random.normal(size=papers)
    odds = np.log(rates / (1 - rates)) + trait[:, None] * loadings
    rates = unevenly(random, 1 / (1 + np.exp(-odds)), spread)
    return (random.random(rates.shape) < rates).astype(np.uint8), trait, loadings


def practices(random, papers=300, features=40, count=6):
    """A matrix, which practices each paper follows, and each practice's five classes."""
    follows = random.random((papers, count)) < 0.25
    typical = [random.choice(features, 5, replace=False) for _ in range(count)]
    X = random.random((papers, features)) < random.uniform(0.02, 0.12, features)
    for practice, columns in enumerate(typical):
        X[:, columns] |= follows[:, [practice]] & (random.random((papers, 5)) < 0.88)
    return X.astype(np.uint8), follows, typical


PAIRS = np.array([(a, b) for a, b in product(range(24), repeat=2) if FACETS[b] == FACETS[a] + 1])
LINKS = [(f"C{a}", f"p{FACETS[a]}", f"C{b}") for a, b in PAIRS]
LINK_FACETS = FACETS[PAIRS[:, 0]]


def linked(random, classes, rates=1.0):
    """Links between the classes that each paper has in neighbouring facets."""
    possible = classes[:, PAIRS[:, 0]] & classes[:, PAIRS[:, 1]]
    return possible & (random.random(possible.shape) < rates)


def independent_links(random, papers):
    return random.random((papers, len(PAIRS))) < 0.4 * random.random(len(PAIRS)) ** 4


def chains(random, papers, most):
    """Each paper has from one to `most` chains of independent classes."""
    links = linked(random, one_per_facet(random, papers * most)).reshape(papers, most, -1)
    kept = np.arange(most) <= random.integers(most, size=(papers, 1))
    return (links & kept[:, :, None]).any(axis=1)


def typed_chains(random, papers=200, k=3, most=3):
    """Each paper has up to `most` chains, whose classes are its type's in 75%; and the types."""
    truth = random.integers(k, size=papers)
    classes = one_per_facet(random, papers * most).reshape(papers, most, -1)
    for facet in range(4):
        columns = np.flatnonzero(facet == FACETS)
        typical = np.eye(len(columns), dtype=np.uint8)[random.permutation(len(columns))[truth]]
        usual = random.random((papers, most, 1)) < 0.75
        classes[..., columns] = np.where(usual, typical[:, None], classes[..., columns])
    links = linked(random, classes.reshape(papers * most, -1)).reshape(papers, most, -1)
    kept = np.arange(most) <= random.integers(most, size=(papers, 1))
    return (links & kept[:, :, None]).any(axis=1), truth


LINK_NOISES = {
    "independent links": independent_links,
    "independent classes, all linked": lambda random, papers: linked(
        random, independent(random, papers)
    ),
    "independent classes, each pair linked at its own rate": lambda random, papers: linked(
        random, independent(random, papers), random.random(len(PAIRS))
    ),
    "some papers coded more thoroughly, half linked": lambda random, papers: linked(
        random, uneven_coding(random, papers), 0.5
    ),
    "one chain per paper": lambda random, papers: chains(random, papers, 1),
    "one to three chains per paper": lambda random, papers: chains(random, papers, 3),
    "one to six chains per paper": lambda random, papers: chains(random, papers, 6),
}
