import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import pattern_data
from dileo_mining.errors import MiningError
from dileo_mining.patterns import mine
from pattern_data import FACETS


def columns(cluster):
    return {feature.column for feature in cluster.features}


def blocks(rates, sizes):
    rates = np.repeat(rates, sizes, axis=0)
    return (np.random.default_rng(0).random(rates.shape) < rates).astype(np.uint8)


def test_planted_patterns_are_found_and_described(planted):
    X, truth, typical = planted
    result = mine(X, facets=FACETS)
    assert (result.k, result.p_value, result.details.candidates[0][0]) == (4, 0.005, 4)
    assert adjusted_rand_score(truth, result.labels) > 0.85
    for cluster in result.clusters:
        inside = np.isin(np.arange(len(X)), cluster.members)
        assert cluster.status == "solid"
        assert len(columns(cluster)) >= 4
        assert columns(cluster) <= set(typical[np.bincount(truth[inside]).argmax()])
        for feature in cluster.features:
            has = X[:, feature.column]
            assert (feature.inside, feature.outside) == (has[inside].sum(), has[~inside].sum())
            assert feature.fi == pytest.approx(has[inside].mean() ** 2 - has.mean() ** 2)


@pytest.mark.parametrize(("k", "clusters"), [(None, 1), (3, 3)])
def test_noise_has_no_patterns(k, clusters):
    result = mine(pattern_data.one_per_facet(np.random.default_rng(1)), facets=FACETS, k=k)
    assert not result.significant
    assert [(c.status, c.features) for c in result.clusters] == [("chance", ())] * clusters


def test_papers_with_nothing_in_common_are_a_leftover_and_come_last():
    rates = np.full((3, 24), 0.1)
    rates[0, [0, 4, 9, 16]] = rates[1, [1, 5, 10, 17]] = 0.9
    result = mine(blocks(rates, [40, 40, 90]), facets=FACETS)
    assert [cluster.status for cluster in result.clusters] == ["solid", "solid", "leftover"]


def test_a_pattern_split_to_reach_k_is_tentative(planted):
    statuses = [cluster.status for cluster in mine(planted[0], facets=FACETS, k=6).clusters]
    assert {"solid", "tentative"} <= set(statuses)


def test_a_description_has_at_most_eight_features():
    rates = np.where(np.arange(24) % 2 == np.arange(2)[:, None], 0.9, 0.1)
    result = mine(blocks(rates, 50), facets=FACETS)
    assert [len(cluster.features) for cluster in result.clusters] == [8, 8]


def test_single_choice_facets_do_not_add_patterns():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=1500)
    choices = np.where(
        random.random((1500, 6)) < 0.7, truth[:, None], random.integers(5, size=(1500, 6))
    )
    assert mine(np.eye(5)[choices].reshape(1500, 30), facets=np.arange(30) // 5).k == 3


@pytest.mark.parametrize("method", ["stable", "paper"])
def test_a_parent_is_a_finding_only_where_no_child_is(method):
    rates = np.full((2, 24), 0.03)
    rates[0, [0, 4, 9]] = rates[1, [1, 5]] = 0.95
    rates[1, 16:24] = 0.25
    X = np.hstack([blocks(rates, 60), np.zeros((120, 3), np.uint8)])
    ancestors = [{9: [24], 24: [25]}.get(c, [26] if 16 <= c < 24 else []) for c in range(27)]
    given = {"facets": [*FACETS, 2, 2, 3], "ancestors": ancestors, "method": method, "k": 2}
    result = mine(X, weighting="binary", **given)
    first, second = (columns(result.clusters[result.labels[row]]) for row in (0, -1))
    assert 9 in first
    assert not first & {24, 25}
    assert (26 in second) != bool(second & set(range(16, 24)))
    if method == "stable":
        assert second == {1, 5, 26}

    X[:, 24] = X[:, 9]
    assert mine(X, weighting="binary", **given).clusters == result.clusters


def test_of_equivalent_classes_one_is_kept(planted):
    X, _, typical = planted
    twin = typical[0][0]
    ancestors = [{twin: [24], 24: [twin]}.get(column, []) for column in range(25)]
    result = mine(np.c_[X, np.zeros(len(X))], facets=[*FACETS, FACETS[twin]], ancestors=ancestors)
    assert set().union(*map(columns, result.clusters)) & {twin, 24} == {twin}


def test_supplied_groups_keep_their_order_and_are_described(planted):
    X, truth, typical = planted
    result = mine(X, facets=FACETS, groups=70 - 10 * truth)
    assert (result.labels == 3 - truth).all()
    assert columns(result.clusters[3]) <= set(typical[0])
    assert len(columns(result.clusters[3])) >= 4


def test_row_order_sparsity_and_threads_change_nothing(planted, monkeypatch):
    X = planted[0]
    expected = mine(X, facets=FACETS)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with ThreadPoolExecutor() as pool:
        same, flipped = pool.map(lambda X: mine(X, facets=FACETS), [sparse.csc_array(X), X[::-1]])
    np.testing.assert_equal(asdict(same), asdict(expected))
    assert (flipped.labels[::-1] == expected.labels).all()
    assert flipped.details.candidates == expected.details.candidates


def test_a_large_study_is_tested_on_a_sample_and_clustered_whole():
    X, truth, _ = pattern_data.planted(np.random.default_rng(0), 5, 6000)
    stages = {}
    result = mine(X, facets=FACETS, progress=lambda stage, *step: stages.update({stage: step}))
    assert (result.k, result.details.sample) == (5, 2000)
    assert adjusted_rand_score(truth, result.labels) > 0.85
    assert len(stages) == 3
    assert all(done == total for done, total in stages.values())


def assert_seeds_agree(sheet):
    runs = [mine(sheet.X, facets=sheet.facets, ancestors=sheet.ancestors, seed=s) for s in range(3)]
    assert all(run.significant for run in runs)
    assert min(adjusted_rand_score(a.labels, b.labels) for a, b in combinations(runs, 2)) >= 0.9


def test_seeds_agree_on_the_example():
    assert_seeds_agree(pattern_data.sheet(pattern_data.EXAMPLE))


@pytest.mark.parametrize("name", ["msr4sa", "nlg_humeval"])
def test_seeds_agree_on_real_studies(data, name):
    assert_seeds_agree(pattern_data.study(data / "studies" / name))


@settings(max_examples=25)
@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=5)).filter(np.any),
    st.sampled_from(["stable", "paper"]),
    st.sampled_from(["binary", "tfidf"]),
    st.sampled_from(["classes", "links", "groups"]),
)
def test_tiny_studies_put_each_paper_in_one_cluster_and_give_no_nan(X, method, weighting, kind):
    papers, width = X.shape
    more = {"links": pattern_data.LINKS[:width], "groups": np.arange(papers) % 3}
    more = {name: value for name, value in more.items() if name == kind}
    with np.errstate(divide="raise", invalid="raise"):
        result = mine(X, facets=FACETS[:width], method=method, weighting=weighting, **more)
    members = {row: n for n, cluster in enumerate(result.clusters) for row in cluster.members}
    assert members == dict(enumerate(result.labels))
    assert json.dumps({**asdict(result), "labels": None}, allow_nan=False)


def test_papers_that_are_all_alike_are_one_cluster():
    result = mine(np.ones((30, 4)), facets="aabb", method="paper")
    assert (result.k, result.p_value, result.fi_measure) == (1, 1.0, 0.0)


@pytest.mark.parametrize(
    ("X", "given", "message"),
    [
        ([[1, 2]], {}, "only 0 and 1; row 0, column 1 is 2"),
        ([[0, 0]], {}, "no paper has any feature"),
        ([[1, 0, 1]], {}, "facets has 2 entries, but the matrix has 3 columns"),
        ([[1, 0]], {"groups": [1, 2]}, "groups has 2 entries"),
        ([[1, 0]], {"ancestors": [[2], []]}, "ancestor 2, which is no column"),
        ([[1, 0], [1, 0], [0, 1]], {"k": 3}, "only 2 of the papers"),
        ([[1, 0], [0, 1]], {"k": 1, "groups": [1, 2]}, "the grouping has 2 groups"),
        ([[1, 0]] * 501, {"groups": range(501)}, "the limit is 500"),
        ([[1, 0]], {"ancestors": [[1], []], "links": pattern_data.LINKS[:2]}, "no ancestors"),
        ([[1, 0]], {"missing": [[1]]}, "missing has the shape"),
        ([[1, 0]], {"inferred": {0: [2]}}, "inferred names a column"),
        ([[1, 0]], {"k": 0}, "K must be"),
        ([[1, 0]], {"method": "best"}, "stable or paper, not 'best'"),
        ([[1, 0]], {"weighting": "idf"}, "binary or tfidf"),
    ],
)
def test_bad_input_is_refused(X, given, message):
    with pytest.raises(MiningError, match=message):
        mine(X, facets="aa", **given)
