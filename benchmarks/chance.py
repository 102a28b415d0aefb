"""Whether findings can be trusted: false alarms, planted structures, and agreement between seeds.

python benchmarks/chance.py [noise] [links] [associations] [gradient] [types] [practices] [studies]

The method was tuned on draws whose streams start with 9. These start with FRESH.
"""

import sys
from functools import partial
from itertools import combinations

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dileo_mining.patterns import mine
from measure import data_folder, table

# isort: split
import pattern_data as data

FRESH = 2031
SETS = 100
LINK_SETS = 20


def draws(name, make, sets=SETS):
    return (make(np.random.default_rng([FRESH, seed, *name.encode()])) for seed in range(sets))


def share(hits):
    hits = list(hits)
    return f"{np.mean(hits):.1%} of {len(hits)}"


def as_marks(X):
    """With no facets, and the columns in any order."""
    return mine(X[:, np.random.default_rng(X.sum()).permutation(X.shape[1])])


def noise():
    kinds = data.NOISES | {
        "one class per facet, with blanks": data.with_blanks,
        "one class per facet, with skip logic": data.with_skip_logic,
        "one class per facet, with restated facets": data.with_restated,
        "60 papers, 12 of them twice": data.with_repeats,
        "the same with one class per facet": partial(data.with_repeats, make=data.one_per_facet),
    }

    def row(name, make):
        facets = [*data.FACETS, 4, 4]
        yield name
        yield share(mine(X, facets=facets[: X.shape[1]]).significant for X in draws(name, make))
        yield share(as_marks(X).significant for X in draws(f"{name} as marks", make))

    table(["Noise", "With facets", "As loose marks"], (row(*kind) for kind in kinds.items()))


def links():
    def of_classes(make, rate):
        return lambda random, papers: data.linked(random, make(random, papers=papers)[0], rate)

    def row(name, make, k=None):
        matrices = draws(name, partial(make, papers=150), LINK_SETS)
        found = [mine(X, facets=data.LINK_FACETS, links=data.LINKS) for X in matrices]
        types = [result.k for result in found if result.structure == "types"]
        grouped = sum(result.structure in ("types", "practices") for result in found)
        return name, sum(r.significant for r in found), grouped, types.count(k) if k else ""

    kinds = [
        *data.LINK_NOISES.items(),
        ("two classes copy a coin, all linked", of_classes(data.copied_coin, 1)),
        ("one chain, where a choice fixes another", of_classes(data.fixed_choice, 1)),
        ("a gradient, 80% linked", of_classes(data.gradient, 0.8)),
        ("four types, 80% linked", of_classes(partial(data.planted, k=4), 0.8), 4),
        ("three types of chains", lambda random, papers: data.typed_chains(random, papers)[0], 3),
    ]
    header = [f"Links of 150 papers, {LINK_SETS} sets", "Some finding", "Groups", "True K"]
    table(header, (row(*kind) for kind in kinds))


def associations():
    def row(name, make):
        found, false = [], []
        for X, pair in draws(name, make):
            result = mine(X, facets=data.FACETS)
            pairs = {association.columns for association in result.associations}
            found.append(pair in pairs)
            false.append(bool(pairs - {pair}) or result.structure not in ("none", "associations"))
        return name, share(found), share(false)

    kinds = {
        "two classes copy a coin": data.copied_coin,
        "the same, with uneven coding": partial(data.copied_coin, make=data.uneven_coding),
        "one choice nearly fixes another": data.fixed_choice,
    }
    table(["One association", "Found", "Any false claim"], (row(*kind) for kind in kinds.items()))


def gradient():
    def row(name, results):
        found = [result.structure for result in results]
        grouped = (each in ("types", "practices") for each in found)
        return name, share(each == "gradient" for each in found), share(grouped)

    def of_marks(name, sets, spread):
        matrices = draws(name, partial(data.gradient, papers=175, spread=spread), sets)
        return row(name, (mine(X, facets=data.FACETS) for X, *_ in matrices))

    choices = row("in choices", map(as_marks, draws("choices", data.gradient_of_choices)))
    rows = of_marks("gradient", SETS, 0), of_marks("coded unevenly", 50, 1.2), choices
    table(["Gradient", "Named rightly", "Called groups"], rows)


def types():
    def judged(name, k, sets, spread=0):
        matrices = draws(name, partial(data.planted, k=k, spread=spread), sets)
        results = ((mine(X, facets=data.FACETS), truth) for X, truth, _ in matrices)
        return [
            (r.structure == "types", r.k == k, adjusted_rand_score(truth, r.labels))
            for r, truth in results
        ]

    found = {}
    for k in range(2, 9):
        found[k] = judged(f"{k} types", k, 40)
    found["all"] = [one for some in found.values() for one in some]
    found["2 to 5, uneven"] = [
        one for k in range(2, 6) for one in judged(f"{k} uneven", k, 15, 1.2)
    ]
    columns = {k: np.transpose(some) for k, some in found.items()}
    rows = (
        (k, share(named), share(right), ari.mean()) for k, (named, right, ari) in columns.items()
    )
    table(["Types", "Named rightly", "True K", "Mean ARI"], rows)
    named = (as_marks(X).structure == "types" for X in draws("two", data.two_types_of_choices))
    table(["Types", "Named rightly"], [("two, in single-choice questions", share(named))])


def practices():
    named, recovered, f1 = [], [], []
    for X, follows, typical in draws("practices", data.practices, 100):
        result = mine(X, facets=np.arange(40) // 8)
        named.append(result.structure == "practices")
        for papers, classes in zip(follows.T, map(set, typical), strict=True):
            found = [{feature.column for feature in c.features} for c in result.clusters]
            jaccard = [len(classes & own) / len(classes | own) for own in found]
            members = list(result.clusters[np.argmax(jaccard)].members)
            recovered.append(max(jaccard) >= 0.8)
            f1.append(2 * papers[members].sum() / (papers.sum() + len(members)))
    row = share(named), share(recovered), float(np.mean(f1))
    table(["Practices named rightly", "Recovered", "F1 of their papers"], [row])


def agreement(name, sheet):
    runs = [mine(sheet.X, facets=sheet.facets, ancestors=sheet.ancestors, seed=s) for s in range(5)]
    lowest = min(adjusted_rand_score(a.labels, b.labels) for a, b in combinations(runs, 2))
    verdicts = ", ".join(dict.fromkeys(run.structure for run in runs))
    ks = " ".join(str(run.k) for run in runs)
    return name, "{:,} × {}".format(*sheet.X.shape), verdicts, ks, lowest


def studies():
    sheets = {"JCDL example (model-labelled)": data.sheet(data.EXAMPLE)}
    sheets |= {path.name: data.study(path) for path in sorted(data_folder().glob("studies/*"))}
    header = ["Study", "Size", "Structure", "Clusters with five seeds", "Lowest ARI of two seeds"]
    table(header, (agreement(*item) for item in sheets.items()))


if __name__ == "__main__":
    for part in noise, links, associations, gradient, types, practices, studies:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
