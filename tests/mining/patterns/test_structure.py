import numpy as np
import pytest

import pattern_data as data
from dileo_mining.patterns import mine
from pattern_data import FACETS


def columns(cluster):
    return {feature.column for feature in cluster.features}


@pytest.mark.parametrize("seed", range(3))
def test_one_trait_is_a_gradient_with_two_ends_and_no_pattern(seed):
    X, trait, loadings = data.gradient(np.random.default_rng(seed))
    result = mine(X, facets=FACETS)
    assert result.structure == "gradient"
    assert [(c.status, len(c.members)) for c in result.clusters] == [("leftover", 200)]
    correlation = np.corrcoef(trait, result.gradient.positions)[0, 1]
    assert abs(correlation) > 0.8
    low, high = result.gradient.ends
    assert len(columns(low) | columns(high)) >= 7
    assert all(correlation * loadings[column] < 0 for column in columns(low))
    assert all(correlation * loadings[column] > 0 for column in columns(high))
    places = result.gradient.positions
    assert places[list(low.members)].max() < places[list(high.members)].min()


@pytest.mark.parametrize("k", [2, 3, 6])
def test_types_are_named_and_counted(k):
    result = mine(data.planted(np.random.default_rng(1), k)[0], facets=FACETS)
    assert (result.structure, result.k) == ("types", k)
    assert max(result.fits, key=lambda fit: fit.gain).structure == "types"


def test_a_paper_follows_several_practices_or_none():
    X, follows, typical = data.practices(np.random.default_rng(0))
    result = mine(X, facets=np.arange(40) // 8)
    *found, rest = result.clusters
    assert (result.structure, rest.status) == ("practices", "leftover")
    assert {frozenset(columns(cluster)) for cluster in found} == set(map(frozenset, typical))
    for cluster in found:
        truth = follows[:, [set(own) for own in typical].index(columns(cluster))]
        assert 2 * truth[list(cluster.members)].sum() > 0.9 * (truth.sum() + len(cluster.members))
    assert set(rest.members) == set(range(300)).difference(*(c.members for c in found))
    assert all(row in result.clusters[label].members for row, label in enumerate(result.labels))


def test_a_chain_of_associations_is_no_larger_structure():
    random = np.random.default_rng(0)
    X = data.independent(random, 200)
    for before, after in (0, 4), (4, 9), (9, 16), (16, 20), (20, 10):
        X[:, after] = X[:, before] ^ (random.random(200) < 0.15)
    result = mine(X, facets=FACETS)
    assert (result.structure, len(result.fits)) == ("associations", 5)


def test_a_class_that_only_its_own_facet_vouches_for_describes_nothing():
    rates = np.full((3, 24), 0.08)
    rates[0, [0, 4, 9]] = 0.9
    rates[1, [16, 17, 18, 19]] = 0.9
    rates = np.repeat(rates, [30, 60, 110], axis=0)
    result = mine(np.random.default_rng(0).random(rates.shape) < rates, facets=FACETS)
    assert [columns(cluster) for cluster in result.clusters if cluster.features] == [{0, 4, 9}]


@pytest.mark.parametrize("given", [{"k": 2}, {"method": "paper"}])
def test_clusters_that_are_asked_for_are_never_solid_on_a_gradient(given):
    result = mine(data.gradient(np.random.default_rng(0))[0], facets=FACETS, **given)
    assert result.structure == "gradient"
    assert {cluster.status for cluster in result.clusters} <= {"tentative", "leftover"}
    assert sorted(row for c in result.clusters for row in c.members) == list(range(200))


def test_two_types_in_single_choice_questions_are_seldom_called_a_gradient():
    sheets = (data.two_types_of_choices(np.random.default_rng(seed)) for seed in range(10))
    assert sum(mine(X).structure == "types" for X in sheets) >= 9


@pytest.mark.parametrize("k", [2, 4])
def test_uneven_coding_does_not_split_a_type(k):
    X = data.planted(np.random.default_rng(0), k, 200, spread=1.2)[0]
    result = mine(X, facets=FACETS)
    assert (result.structure, result.k) == ("types", k)


def test_uneven_coding_does_not_turn_a_gradient_into_types():
    X, trait, _ = data.gradient(np.random.default_rng(0), spread=1.2)
    assert abs(np.corrcoef(trait, mine(X, facets=FACETS).gradient.positions)[0, 1]) > 0.8
