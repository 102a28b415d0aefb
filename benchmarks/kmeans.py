"""kmeans_sweep beside scikit-learn and faiss, each on one thread and with the same restarts.

pip install -r benchmarks/peers/patterns.txt
OMP_NUM_THREADS=1 python benchmarks/kmeans.py [SEED]
"""

import sys

import faiss
import numpy as np
from sklearn.cluster import KMeans

from dileo_mining import kmeans_sweep
from dileo_mining.parallel import cores
from measure import cpu_seconds, data_folder, table
from pattern_data import TABLE1, independent, matrix, planted, read, sheet


def inputs(random):
    small, large = (range(1, 26), 200), ((5, 11, 25), 10)
    table1 = sheet(TABLE1).X
    tfidf = table1 * np.log(119 / (1 + table1.sum(axis=0))) / table1.sum(axis=1, keepdims=True)
    genes = read(data_folder() / "studies/goslim_arabidopsis/annotations.csv")
    yield "119 × 21, the published table", table1, *small
    yield "119 × 21, the same as tf-idf", tfidf, *small
    yield "119 × 21, noise", independent(random, 119)[:, :21], *small
    yield "20,000 × 21, planted", planted(random, 11, 20_000, 21)[0], *large
    yield "20,000 × 21, noise", independent(random, 20_000)[:, :21], *large
    yield "34,284 × 141, genes", matrix([(g["paper"], g["class"]) for g in genes])[0], *large


def ours(X, ks, restarts, seed):
    return [found.labels for found in kmeans_sweep(X, ks, restarts, seed)]


def with_scikit_learn(X, ks, restarts, seed):
    return [KMeans(k, n_init=restarts, random_state=seed).fit(X).labels_ for k in ks]


def with_faiss(X, ks, restarts, seed):
    def labels(k):
        everything = {"min_points_per_centroid": 1, "max_points_per_centroid": len(X)}
        model = faiss.Kmeans(X.shape[1], k, nredo=restarts, seed=seed, **everything)
        model.train(X)
        return model.assign(X)[1]

    return [labels(k) for k in ks]


def cost(X, labels):
    return sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in np.unique(labels))


def compare(name, X, ks, restarts, seed):
    X = X.astype(np.float32)
    seconds, costs = [], []
    for method in ours, with_scikit_learn, with_faiss:
        spent, found = cpu_seconds(lambda method=method: method(X, ks, restarts, seed))
        seconds.append(spent)
        costs.append(np.array([cost(X.astype(float), labels) for labels in found]))
    gaps = [costs[0].mean() / costs[1].mean(), max(costs[0] / costs[1])]
    gaps.append(costs[0].mean() / costs[2].mean())
    ratios = (f"{peer:.2f} s, {peer / seconds[0]:.1f}×" for peer in seconds[1:])
    return name, f"{seconds[0]:.3f} s", *ratios, *(f"{gap - 1:+.2%}" for gap in gaps)


if __name__ == "__main__":
    if cores() > 1:
        sys.exit("Set OMP_NUM_THREADS=1.")
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    for method in ours, with_scikit_learn, with_faiss:
        method(np.eye(9, dtype=np.float32), [2], 1, seed)  # load the libraries
    header = ["Input", "dileo", "scikit-learn", "faiss"]
    header += ["Mean cost against scikit-learn", "At the worst K", "Mean cost against faiss"]
    table(header, (compare(*case, seed) for case in inputs(np.random.default_rng(seed))))
