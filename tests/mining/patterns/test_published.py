import numpy as np
import pytest

import pattern_data
from dileo_mining.patterns import mine
from dileo_mining.patterns.frequency import Quality, best, quality
from dileo_mining.patterns.published import knee
from dileo_mining.patterns.rows import Vectors


def test_the_published_grouping_gives_the_published_table(table1, fixtures):
    group = {
        r["paper"]: int(r["cluster"]) for r in pattern_data.read(fixtures / "table1/clusters.csv")
    }
    groups = [group[paper] for paper in table1.papers]
    result = mine(table1.X, facets=table1.facets, groups=groups, method="paper")
    table = {
        (str(number), str(len(cluster.members)), table1.names[feature.column], f"{feature.fi:.2f}")
        for number, cluster in enumerate(result.clusters, 1)
        for feature in cluster.features
    }
    expected = {tuple(row.values()) for row in pattern_data.read(fixtures / "table1/expected.csv")}
    assert len(expected) == 35
    assert table == expected
    assert (result.alpha, round(result.fi_measure, 3), result.significant) == (0.3, 0.977, True)


def test_k_is_the_best_near_the_knee_of_the_better_weighting(table1):
    result = mine(table1.X, facets=table1.facets, method="paper")
    for name in "binary", "tfidf":
        assert [k for k, _ in result.details.costs[name]] == list(range(1, 26))
    middle = knee(result.details.costs[result.weighting])
    assert sorted(k for k, *_ in result.details.candidates) == list(range(middle - 2, middle + 3))
    assert result.details.candidates[0][:2] == (
        result.k,
        max(score for _, score, _ in result.details.candidates),
    )
    scores = [step[3] for steps in result.details.alphas.values() for step in steps]
    assert (len(scores), max(scores), result.details.restarts) == (42, result.fi_measure, 200)


def test_k_and_weighting_can_be_fixed(table1):
    result = mine(table1.X, facets=table1.facets, method="paper", k=11, weighting="tfidf")
    assert (result.k, result.weighting, list(result.details.costs)) == (11, "tfidf", ["tfidf"])


def test_noise_keeps_its_high_scoring_table_under_the_verdict_chance():
    X = pattern_data.independent(np.random.default_rng(0), 119)
    result = mine(X, facets=pattern_data.FACETS, method="paper")
    assert result.fi_measure > 0.85
    assert {cluster.status for cluster in result.clusters} == {"chance"}
    assert any(cluster.features for cluster in result.clusters)


def test_tfidf_follows_the_formula(table1):
    X = table1.X
    weighted = X * np.log(119 / (1 + X.sum(axis=0))) / X.sum(axis=1, keepdims=True)
    cost = Vectors.of_features(X, "tfidf").cost(np.zeros(119, int))
    assert cost == pytest.approx(119 * weighted.var(axis=0).sum())


def test_the_knee_is_farthest_below_the_chord():
    assert knee([(1, 100), (2, 60), (3, 30), (4, 25), (5, 20)]) == 3
    assert knee([(1, 0)]) == 1


def test_two_empty_descriptions_are_at_distance_zero():
    descriptions = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]], bool)
    _, coverage, dissimilarity, fi_measure = quality(descriptions, 0.3, 4)
    assert (coverage, dissimilarity) == pytest.approx((3 / 4, (2 / 3 + 4 + 0) / 6))
    assert fi_measure == pytest.approx(2 / (1 / coverage + 1 / dissimilarity))


def test_the_largest_alpha_wins_a_tie():
    steps = [Quality(alpha, 0, 0, score) for alpha, score in [(0.1, 0.9), (0.2, 0.9), (0.3, 0.8)]]
    assert best(steps).alpha == 0.2
