from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.cluster import KMeans

import pattern_data
from dileo_mining import kmeans_sweep
from dileo_mining.errors import MiningError
from dileo_mining.patterns.kmeans import sweep
from dileo_mining.patterns.rows import Vectors


def cost(X, labels):
    return sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def matrices(rows, columns):
    shapes = st.tuples(st.integers(1, rows), st.integers(1, columns))
    return arrays(
        float, shapes, elements=st.sampled_from([0, 0, 1, 1, -2.5, 0.1]), fill=st.nothing()
    )


@given(matrices(7, 4), st.integers(1, 3))
def test_tiny_matrices_reach_the_optimum(X, k):
    k = min(k, len(X))
    [found] = kmeans_sweep(X, [k], restarts=20)
    optimum = min(cost(X, np.array(labels)) for labels in product(range(k), repeat=len(X)))
    assert found.cost == pytest.approx(optimum, abs=1e-9)


@given(matrices(60, 9), st.integers(1, 40))
def test_cost_is_that_of_the_labels_and_no_cluster_is_empty(X, k):
    [found] = kmeans_sweep(X, [min(k, len(X))], restarts=2)
    sizes = np.bincount(found.labels)
    assert found.cost == pytest.approx(cost(X, found.labels), abs=1e-9)
    assert len(sizes) == min(k, len(np.unique(X, axis=0)))
    assert sizes.min() > 0
    assert list(sizes) == sorted(sizes, reverse=True)


@given(
    arrays(
        float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.floats(-1e99, 1e99)
    )
)
def test_extreme_values_give_a_finite_cost(X):
    for found in kmeans_sweep(X, range(1, len(X) + 1), restarts=2):
        assert np.isfinite(found.cost)
        assert np.bincount(found.labels).min() > 0


def test_no_costlier_than_scikit_learn(table1):
    for found in kmeans_sweep(table1.X, [2, 5, 11, 25], restarts=20):
        peer = KMeans(found.k, n_init=20, random_state=0).fit(table1.X)
        assert found.cost <= peer.inertia_ + 1e-6


def test_tfidf_reaches_the_lowest_cost_known(table1):
    [found] = sweep(Vectors.of_features(table1.X, "tfidf"), [11], 200, seed=0)
    assert round(found.cost, 3) <= 2.159


def test_groups_far_from_the_origin_are_told_apart():
    X = 1e7 + np.repeat([[0, 0], [0, 1], [1, 0]], 10, axis=0)
    X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    [found] = kmeans_sweep(X, [3])
    assert sorted(found.labels[::10]) == [0, 1, 2]
    assert (found.labels == np.repeat(found.labels[::10], 10)).all()


@pytest.mark.parametrize(
    "form", [sparse.csr_array, sparse.coo_matrix, np.asfortranarray, np.ndarray.tolist, np.bool_]
)
def test_the_form_of_the_matrix_changes_nothing(table1, form):
    [expected], [found] = (kmeans_sweep(X, [9], 3) for X in (table1.X, form(table1.X)))
    assert (found.labels == expected.labels).all()


def test_row_order_and_other_ks_change_nothing(table1):
    [alone] = kmeans_sweep(table1.X, [9], 1)
    _, beside = kmeans_sweep(table1.X[::-1], [3, 9], 1)
    assert (beside.labels[::-1] == alone.labels).all()


def test_the_thread_count_changes_nothing(monkeypatch):
    X = pattern_data.independent(np.random.default_rng(0), 12_000)
    found = []
    for threads in "1", "4":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append([(c.cost, c.labels.tolist()) for c in kmeans_sweep(X, [3, 9], 24)])
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("X", "settings", "message"),
    [
        ([[1, np.nan]], {}, "row 0, column 1 is nan"),
        ([1, 0], {}, "a row for each paper"),
        ([[1, 0], [1]], {}, "not a table of numbers"),
        ([["a"]], {}, "table of numbers"),
        (np.zeros((0, 3)), {}, "nothing to mine"),
        ([[1], [0]], {"ks": [3]}, "only 2 rows"),
        ([[1], [0]], {"ks": [0]}, "K must be"),
        ([[1], [0]], {"restarts": 0}, "restarts must be"),
        ([[1], [0]], {"random_state": "a"}, "seed must be"),
    ],
)
def test_bad_input_is_refused(X, settings, message):
    with pytest.raises(MiningError, match=message):
        kmeans_sweep(X, **{"ks": [1], **settings})
