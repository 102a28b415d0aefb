"""Whether patterns can be trusted: false alarms, planted structures, and agreement between seeds.

python benchmarks/chance.py [noise] [links] [planted] [seeds]
"""

import sys
from functools import partial
from itertools import combinations
from unittest.mock import patch

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dileo_mining.patterns import chance, mine
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from measure import data_folder, table

# isort: split
import pattern_data as data

NOISE_SETS = 300
LINK_SETS = {150: 40, 1500: 40}  # by number of papers
SETS_FOR_EACH_K = 25


def alarms(make, sets, facets, links=None):
    """How many results are significant, from the test alone."""
    found = 0
    for seed in range(sets):
        X = make(np.random.default_rng([1, seed])).astype(np.uint8)
        corpus = Corpus(X, facets, Hierarchy({}), links)
        found += chance.p_value(corpus, seed, lambda *_: None) <= chance.LEVEL
    return f"{found} of {sets}"


def noise():
    rows = ((name, alarms(make, NOISE_SETS, data.FACETS)) for name, make in data.NOISES.items())
    table(["Noise", "False alarms"], rows)


def links():
    def planted_links(random, papers):
        return data.linked(random, data.planted(random, 4, papers)[0], 0.8)

    def row(make):
        for papers, ends in (150, None), (150, data.LINKS), (1500, data.LINKS):
            yield alarms(partial(make, papers=papers), LINK_SETS[papers], data.LINK_FACETS, ends)

    kinds = {**data.LINK_NOISES, "four planted patterns": planted_links}
    header = ["Links", "First shuffle alone", "All three", "All three, 1,500 papers"]
    with patch.object(chance, "SHUFFLES", 19):  # the fewest that can reach p = 0.05
        table(header, ((name, *row(make)) for name, make in kinds.items()))


def recovery(k, seed):
    X, truth, _ = data.planted(np.random.default_rng([2, k, seed]), k)
    result = mine(X, facets=data.FACETS, seed=seed)
    return result.significant, result.k == k, adjusted_rand_score(truth, result.labels)


def planted():
    found = {k: [recovery(k, seed) for seed in range(SETS_FOR_EACH_K)] for k in range(3, 9)}
    found["all"] = [one for some in found.values() for one in some]
    means = {k: np.mean(some, axis=0) for k, some in found.items()}
    rows = ((k, f"{hit:.0%}", f"{right:.0%}", ari) for k, (hit, right, ari) in means.items())
    table([f"Planted K ({SETS_FOR_EACH_K} sets each)", "Found", "True K", "Mean ARI"], rows)


def agreement(name, sheet):
    runs = [mine(sheet.X, facets=sheet.facets, ancestors=sheet.ancestors, seed=s) for s in range(5)]
    lowest = min(adjusted_rand_score(a.labels, b.labels) for a, b in combinations(runs, 2))
    statuses = [cluster.status for cluster in runs[0].clusters]
    summary = ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
    ks = " ".join(str(run.k) for run in runs)
    return name, "{:,} × {}".format(*sheet.X.shape), runs[0].p_value, ks, summary, lowest


def seeds():
    sheets = {"JCDL example (model-labelled)": data.sheet(data.EXAMPLE)}
    sheets |= {path.name: data.study(path) for path in sorted(data_folder().glob("studies/*"))}
    header = ["Study", "Size", "p", "K with five seeds", "Clusters", "Lowest ARI of two seeds"]
    table(header, (agreement(*item) for item in sheets.items()))


if __name__ == "__main__":
    for part in noise, links, planted, seeds:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
