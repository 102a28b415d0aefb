import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dileo.insights.trends import trends


def dated(totals):
    return {f"{year}-{n}": year for year, total in totals.items() for n in range(total)}


@given(st.integers(1, 60).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_are_wilsons(counts):
    having, total = counts
    years = dated({2001: total})
    [year] = trends({"c": list(years)[:having]}, years)[0].years
    expected = stats.binomtest(having, total).proportion_ci(method="wilson")
    assert (year.low, year.high) == pytest.approx(expected, abs=1e-6)
    assert year.low <= year.share <= year.high


def test_the_test_is_cochran_armitage():
    years = dated({2001: 20, 2002: 30, 2006: 25})
    having = {f"{y}-{n}" for y, count in {2001: 3, 2002: 9, 2006: 15}.items() for n in range(count)}
    r = stats.pearsonr(list(years.values()), [paper in having for paper in years]).statistic
    rising, falling = trends({"up": having, "down": years.keys() - having}, years)
    assert rising.p_value == pytest.approx(stats.chi2.sf(len(years) * r**2, 1))
    assert (rising.direction, falling.direction) == ("rising", "falling")


def test_noise_in_many_classes_is_seldom_called_a_trend():
    years, chance = dated(dict.fromkeys(range(2001, 2011), 14)), random.Random(0)
    alarms = 0
    for _ in range(100):
        members = {str(c): [p for p in years if chance.random() < 0.3] for c in range(20)}
        alarms += any(trend.direction for trend in trends(members, years))
    assert alarms <= 10


def test_papers_without_a_year_are_left_out():
    [trend] = trends({"c": ["2001-0", "undated"]}, dated({2001: 2}))
    assert (trend.papers, trend.years[0].share, trend.direction) == (1, 0.5, None)
    assert trends({"c": ["undated"]}, {}) == []
