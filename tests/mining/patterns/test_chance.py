from collections import Counter
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pattern_data as data
from dileo_mining.patterns import chance, mine
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.shuffle import Curveball

FLAT = Hierarchy({})


def p_values(make, sets, facets=data.FACETS, hierarchy=FLAT, links=None):
    matrices = (make(np.random.default_rng(seed)).astype(np.uint8) for seed in range(sets))
    corpora = (Corpus(X & ~hierarchy.implied(X), facets, hierarchy, links) for X in matrices)
    return np.array([chance.p_value(corpus, 0, lambda *_: None) for corpus in corpora])


@pytest.fixture
def few_shuffles(monkeypatch):
    monkeypatch.setattr(chance, "SHUFFLES", 19)


@given(arrays(np.uint8, (12, 7), elements=st.integers(0, 1), fill=st.nothing()))
def test_a_shuffle_keeps_frequencies_and_counts_and_adds_no_parent_to_its_child(X):
    facets, hierarchy = (
        np.array([0, 1, 0, 1, 1, 1, 2]),
        Hierarchy.of([[], [3], [], [4], [], [], []]),
    )
    X &= ~hierarchy.implied(X)
    dealt = Curveball.of(Corpus(X, facets, hierarchy)).sample(np.random.default_rng(0))
    assert (dealt.sum(axis=0) == X.sum(axis=0)).all()
    for facet in range(3):
        assert (dealt[:, facets == facet].sum(axis=1) == X[:, facets == facet].sum(axis=1)).all()
    assert not (dealt & hierarchy.implied(dealt)).any()


def test_every_matrix_with_the_same_totals_is_equally_likely():
    X = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]], np.uint8)
    deck, random = Curveball.of(Corpus(X, np.zeros(3, int), FLAT)), np.random.default_rng(0)
    seen = Counter(deck.sample(random).tobytes() for _ in range(3000))
    assert len(seen) == 5
    assert all(520 < count < 680 for count in seen.values())


@pytest.mark.parametrize("noise", data.NOISES)
def test_noise_seldom_raises_an_alarm(few_shuffles, noise):
    p = p_values(data.NOISES[noise], 30)
    assert (p <= 0.05).sum() <= 4
    assert 0.35 < p.mean() < 0.7


def test_a_hierarchy_is_not_mistaken_for_structure(few_shuffles):
    parents = {4: [3], 5: [3], 9: [8], 10: [9], 16: [15], 17: [15], 18: [15]}
    hierarchy = Hierarchy.of([parents.get(column, []) for column in range(24)])
    assert (p_values(data.independent, 30, hierarchy=hierarchy) <= 0.05).sum() <= 4


@pytest.mark.parametrize("noise", data.LINK_NOISES)
def test_links_that_share_a_class_seldom_raise_an_alarm(few_shuffles, noise):
    p = p_values(
        partial(data.LINK_NOISES[noise], papers=150), 10, data.LINK_FACETS, links=data.LINKS
    )
    assert (p <= 0.05).sum() <= 2


def test_several_chains_in_each_of_many_papers_seldom_raise_an_alarm(few_shuffles):
    p = p_values(partial(data.chains, papers=1500, most=6), 6, data.LINK_FACETS, links=data.LINKS)
    assert (p <= 0.05).sum() <= 1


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


def test_a_grouping_fitted_to_noise_is_chance():
    X = data.independent(np.random.default_rng(0))
    assert not mine(X, facets=data.FACETS, groups=X[:, 0] + 2 * X[:, 9]).significant


def test_an_arbitrary_grouping_of_structured_data_is_chance(planted):
    X, truth, _ = planted
    assert not mine(X, facets=data.FACETS, groups=np.arange(len(X)) % 4).significant
    assert mine(X, facets=data.FACETS, groups=truth).significant
