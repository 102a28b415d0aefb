"""The published method as a plain rdflib and scikit-learn script, with no chance test.

python benchmarks/plain_mining.py STUDY.ttl
"""

import sys
from itertools import combinations

import numpy as np
import rdflib
from sklearn.cluster import KMeans

CELLS = """SELECT DISTINCT ?paper ?class {
    ?paper ds:hasAnnotation ?instance . ?instance a ?class . ?class rdfs:subClassOf ?facet
}"""


def fi_measure(X, labels, alpha):
    fi = [X[labels == c].mean(axis=0) ** 2 - X.mean(axis=0) ** 2 for c in np.unique(labels)]
    sets = [set(np.flatnonzero(row >= alpha)) for row in fi]
    coverage = len(set().union(*sets)) / X.shape[1]
    distance = np.mean([len(a ^ b) / max(len(a | b), 1) for a, b in combinations(sets, 2)])
    return 2 * coverage * distance / (coverage + distance or 1)


def best_near_knee(X, vectors):
    fits = [KMeans(k, n_init=200, random_state=0).fit(vectors) for k in range(1, 26)]
    costs = np.array([fit.inertia_ for fit in fits])
    knee = np.argmax(np.linspace(costs[0], costs[-1], 25) - costs)
    return max(
        (fi_measure(X, fit.labels_, alpha), alpha, fit.n_clusters)
        for fit in fits[max(knee - 2, 1) : knee + 3]
        for alpha in np.arange(21) / 20
    )


if __name__ == "__main__":
    cells = np.array(list(rdflib.Graph().parse(sys.argv[1]).query(CELLS)), str)
    rows, columns = (np.unique(names, return_inverse=True)[1] for names in cells.T)
    X = np.zeros((rows.max() + 1, columns.max() + 1))
    X[rows, columns] = 1
    tfidf = X * np.log(len(X) / (1 + X.sum(axis=0))) / X.sum(axis=1, keepdims=True)
    score, alpha, k = max(best_near_knee(X, vectors) for vectors in (X, tfidf))
    print(f"{X.shape[0]} × {X.shape[1]}: K = {k}, α = {alpha}, FI-measure {score:.3f}")
