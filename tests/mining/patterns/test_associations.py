from collections import Counter
from functools import partial
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import hypergeom

import pattern_data as data
from dileo_mining.patterns import mine
from dileo_mining.patterns.fisher import Family, Tables
from dileo_mining.patterns.shuffle import Curveball
from pattern_data import FACETS, LINK_FACETS, LINKS


def draws(make, sets):
    return (make(np.random.default_rng(seed)) for seed in range(sets))


def alarms(make, sets, **given):
    return sum(mine(X, **{"facets": FACETS} | given).significant for X in draws(make, sets))


def pairs(result):
    return [association.columns for association in result.associations]


@given(st.lists(st.integers(0, 400), min_size=4, max_size=4).filter(sum))
def test_the_exact_test_is_scipys(cells):
    counts = sum(cells), cells[0] + cells[1], cells[0] + cells[2], cells[0]
    [found] = Tables(*np.array(counts)[:, None]).log_p()
    assert found == pytest.approx(hypergeom.logsf(cells[0] - 1, *counts[:3]), abs=1e-6)


def test_pairs_too_rare_to_reach_a_p_add_nothing_to_its_adjustment():
    common, rare = [2000, 1000, 1000, 0], [20, 1, 1, 0]
    for extra in 0, 500:
        family = Family.of(Tables(*np.array([common] * 10 + [rare] * extra).T))
        assert 0.014 < family.adjusted(np.array([log(0.001)]))[0] <= 0.0202


@given(*[arrays(np.uint8, (12, 7), elements=st.integers(0, 1), fill=st.nothing())] * 2)
def test_a_shuffle_keeps_frequencies_counts_and_missing_answers(X, known):
    blocks, known = np.array([0, 1, 0, 1, 1, 0, 1]), (known | X) > 0
    marks = np.arange(7) < 6
    for dealt in Curveball.of(X, known, blocks, marks).sample(np.random.default_rng(0), 3):
        assert (dealt.sum(axis=1) == X.sum(axis=0)).all()
        assert (dealt[6] == X[:, 6]).all()
        assert (dealt[blocks == 0].sum(axis=0) == X[:, blocks == 0].sum(axis=1)).all()
        assert not dealt.T[~known].any()


def test_every_matrix_with_the_same_totals_is_equally_likely():
    X, random = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]], np.uint8), np.random.default_rng(0)
    shuffle = Curveball.of(X, X >= 0, np.zeros(3, int), np.ones(3, bool)).shuffled(random, 3000)
    for _ in range(6):
        shuffle = shuffle.shuffled(random)
    seen = Counter(cells.tobytes() for cells in shuffle.cells)
    assert len(seen) == 5
    assert all(520 < count < 680 for count in seen.values())


@pytest.mark.parametrize("noise", data.NOISES)
def test_noise_seldom_raises_an_alarm(noise):
    assert alarms(data.NOISES[noise], 20) <= 3


def test_a_hierarchy_is_not_mistaken_for_structure():
    parents = {4: [3], 5: [3], 9: [8], 10: [9], 16: [15], 17: [15], 18: [15]}
    assert alarms(data.independent, 20, ancestors=[parents.get(c, []) for c in range(24)]) <= 3


def test_thorough_coding_is_no_finding_in_facets_of_one_or_two_classes():
    assert alarms(data.uneven_coding, 10, facets=range(24)) <= 2
    assert alarms(data.uneven_coding, 10, facets=np.arange(24) // 2) <= 2


@pytest.mark.parametrize(
    "make",
    [data.copied_coin, data.fixed_choice, partial(data.copied_coin, make=data.uneven_coding)],
)
def test_one_association_is_found_and_brings_no_others(make):
    results = [(mine(X, facets=FACETS), pair) for X, pair in draws(make, 12)]
    assert all(pair in pairs(result) for result, pair in results)
    assert sum(pairs(r) == [pair] and r.structure == "associations" for r, pair in results) >= 10


def test_an_association_has_its_counts_and_odds_ratio_and_makes_no_pattern():
    result = mine(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [30, 10, 5, 55], axis=0))
    [found] = result.associations
    assert (found.answered, found.counts, found.both) == (100, (40, 35), 30)
    assert found.odds_ratio == pytest.approx(30.5 * 55.5 / (10.5 * 5.5))
    assert (found.low, found.high) == pytest.approx((9.5, 90), rel=0.02)
    assert [(c.status, len(c.members)) for c in result.clusters] == [("leftover", 100)]


def test_classes_that_avoid_each_other_are_found():
    X, (a, b) = data.copied_coin(np.random.default_rng(0))
    X[:, b] ^= 1
    [found] = mine(X, facets=FACETS).associations
    assert found.columns == (a, b)
    assert found.high < 1


def test_an_association_of_a_parent_is_not_repeated_for_its_children():
    random = np.random.default_rng(0)
    X, coin = data.independent(random, 300), random.random(300) < 0.4
    X[:, 0] = coin ^ (random.random(300) < 0.07)
    X[:, 15:18] = np.eye(3)[random.integers(3, size=300)] * coin[:, None]
    ancestors = [[24] if 15 <= column < 18 else [] for column in range(25)]
    result = mine(np.c_[X, np.zeros(300)], facets=[*FACETS, 3], ancestors=ancestors)
    assert (pairs(result), result.structure) == ([(0, 24)], "associations")


@pytest.mark.slow
@pytest.mark.parametrize("noise", data.LINK_NOISES)
def test_links_that_share_a_class_seldom_raise_an_alarm(noise):
    make = partial(data.LINK_NOISES[noise], papers=150)
    assert alarms(make, 10, facets=LINK_FACETS, links=LINKS) <= 2


@pytest.mark.slow
def test_several_chains_in_each_of_many_papers_seldom_raise_an_alarm():
    make = partial(data.chains, papers=1500, most=6)
    assert alarms(make, 3, facets=LINK_FACETS, links=LINKS) <= 1


def test_papers_with_the_same_classes_are_told_apart_by_their_links():
    random = np.random.default_rng(0)
    possible = np.isin(data.PAIRS, [0, 1, 3, 4, 8, 9, 15, 16]).all(axis=1)
    truth = random.integers(2, size=80)
    X = data.PAIRS.sum(axis=1) % 2 == truth[:, None]
    X = possible & (X ^ (random.random(X.shape) < 0.05))
    result = mine(X, facets=data.LINK_FACETS, links=data.LINKS)
    assert [cluster.status for cluster in result.clusters] == ["solid", "solid"]
    assert len(set(zip(truth, result.labels, strict=True))) == 2


def test_patterns_of_links_are_found():
    random = np.random.default_rng(0)
    classes, _, typical = data.planted(random, 3, 200)
    result = mine(data.linked(random, classes, 0.9), facets=data.LINK_FACETS, links=data.LINKS)
    strongest = [
        set(data.PAIRS[c.features[0].column]) for c in result.clusters if c.status == "solid"
    ]
    assert result.significant
    assert strongest
    assert all(any(ends <= set(classes) for classes in typical) for ends in strongest)


def test_links_that_share_a_class_do_not_split_a_type():
    X, truth = data.typed_chains(np.random.default_rng(0))
    result = mine(X, facets=LINK_FACETS, links=LINKS)
    assert [cluster.status for cluster in result.clusters] == ["solid"] * 3
    assert sum(np.bincount(truth[list(c.members)]).max() for c in result.clusters) > 180


def test_one_association_of_classes_makes_no_types_of_links():
    random = np.random.default_rng(0)
    X = data.independent(random, 200)
    X[:, [0, 9]] = (random.random((200, 1)) < 0.4) ^ (random.random((200, 2)) < 0.07)
    result = mine(data.linked(random, X), facets=LINK_FACETS, links=LINKS)
    assert result.structure == "associations"


def test_a_grouping_fitted_to_noise_is_chance():
    X = data.independent(np.random.default_rng(0))
    assert not mine(X, facets=data.FACETS, groups=X[:, 0] + 2 * X[:, 9]).significant


def test_an_arbitrary_grouping_of_structured_data_is_chance(planted):
    X, truth, _ = planted
    assert not mine(X, facets=data.FACETS, groups=np.arange(len(X)) % 4).significant
    assert mine(X, facets=data.FACETS, groups=truth).significant


def test_a_common_mark_in_a_small_facet_is_not_hidden_by_slow_shuffles():
    random = np.random.default_rng(0)
    choice = np.eye(3, dtype=int)[random.integers(3, size=150)]
    marks = random.random((150, 3)) < [0, 0.05, 0.4]
    marks[:, 0] = choice[:, 0] ^ (random.random(150) < 0.1)
    runs = (mine(np.c_[choice, marks], facets=[0, 0, 0, 1, 1, 1], seed=s) for s in range(20))
    assert all([each.columns for each in run.associations] == [(0, 3)] for run in runs)
