import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

import pattern_data
from dileo_mining import PatternMiner
from dileo_mining.patterns import associations, mine, stability


@parametrize_with_checks([PatternMiner()])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setattr(associations, "SHUFFLES", 19)
    monkeypatch.setattr(stability, "RESAMPLES", 10)
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_fitting_is_mining(planted):
    miner = PatternMiner(random_state=7).fit(planted[0], facets=pattern_data.FACETS)
    result = mine(planted[0], facets=pattern_data.FACETS, seed=7)
    assert (miner.labels_ == result.labels).all()
    assert (miner.n_clusters_, miner.p_value_, miner.clusters_) == (4, 0.005, result.clusters)
    assert miner.structure_ == "types"
    assert miner.associations_ == [association.columns for association in result.associations]


def test_without_facets_one_hot_noise_is_still_noise_and_patterns_are_found(planted):
    noise = pattern_data.one_per_facet(np.random.default_rng(1))
    assert PatternMiner().fit(noise).n_clusters_ == 1
    assert PatternMiner().fit(planted[0]).n_clusters_ == 4
    assert PatternMiner().fit(np.kron(np.eye(3), np.ones((20, 4)))).n_clusters_ == 3
