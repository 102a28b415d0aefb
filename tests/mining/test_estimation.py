import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.errors import MiningError
from dileo_mining.estimation import Population, Sample

RATES = np.array([0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.9])
PREDICTORS = {
    "useless": lambda truth, random: random.random(truth.shape),
    "biased": lambda truth, random: np.maximum(truth, random.random(truth.shape) < 0.25),
    "backwards": lambda truth, random: 1 - truth,
    "fair": lambda truth, random: truth + random.normal(0, 0.6, truth.shape),
}


def field(random, size=1000):
    years = random.integers(2001, 2021, size)
    return (random.random((size, len(RATES))) < np.outer(years - 1990, RATES) / 20) * 1.0, years


@pytest.mark.parametrize("size", [50, 100, 300])
@pytest.mark.parametrize("predictor", PREDICTORS)
def test_intervals_cover(predictor, size):
    random = np.random.default_rng(size)
    truth, years = field(random)
    predictions, shares = PREDICTORS[predictor](truth, random), truth.mean(axis=0)
    slopes, covered = np.polyfit(years, truth, 1)[0], []
    weights = (years - years.mean()) / years.var() / len(years)
    for _ in range(200):
        rows = random.choice(len(truth), size, replace=False)
        sample = Sample(predictions, rows, truth[rows])
        found = ((sample.shares(), shares), (sample.weighted_sums(weights), slopes))
        covered.append([(got.low <= true) & (true <= got.high) for got, true in found])
    assert (np.mean(covered, axis=(0, 2)) >= 0.93).all()


def test_good_predictions_narrow_the_interval_and_useless_ones_cost_nothing():
    random = np.random.default_rng(0)
    (truth, _), rows = field(random), np.arange(300)

    def width(predictions):
        found = Sample(predictions, rows, truth[rows]).shares()
        return (found.high - found.low)[3:].mean()

    assert width(PREDICTORS["fair"](truth, random)) < 0.85 * width(0 * truth)
    assert width(PREDICTORS["useless"](truth, random)) == pytest.approx(width(0 * truth), rel=0.02)


@given(st.integers(0, 999), st.integers(10, 60), st.integers(0, 20), st.floats(0.01, 100))
def test_bounds_are_ordered_and_the_scale_of_scores_does_not_matter(seed, size, known, scale):
    random = np.random.default_rng(seed)
    truth, years = field(random, known + 60)
    rest, rows = truth[known:], np.arange(size)
    scores = PREDICTORS["fair"](rest, random)
    one, other = (
        Population(truth[:known], Sample(each, rows, rest[rows]))
        for each in (scores, scale * scores - 3)
    )
    for share, same in zip(one.shares(), other.shares(), strict=True):
        assert 0 <= share.low <= share.value <= share.high <= 1
        assert share.low == pytest.approx(same.low)
    assert all(0 <= more <= 60 - size for more in one.more(0.05))
    if size == 60:
        assert [share.low for share in one.shares()] == pytest.approx(truth.mean(axis=0))
        slopes = [trend.value for trend in one.trends(years.tolist())]
        assert slopes == pytest.approx(np.polyfit(years, truth, 1)[0])


def test_too_small_a_sample():
    with pytest.raises(MiningError, match="10 or more"):
        Sample(np.zeros((50, 1)), np.arange(9), np.zeros((9, 1)))
