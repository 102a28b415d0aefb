import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dileo.analysis.insights.trends import trends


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
    assert rising.p_value == pytest.approx(stats.chi2.sf(len(years) * r**2, 1), rel=0.5)
    assert (rising.direction, falling.direction) == ("rising", "falling")


def test_noise_in_many_classes_is_seldom_called_a_trend():
    years, chance = dated(dict.fromkeys(range(2001, 2011), 14)), random.Random(0)
    alarms = 0
    for _ in range(100):
        members = {str(c): [p for p in years if chance.random() < 0.3] for c in range(20)}
        alarms += any(trend.direction for trend in trends(members, years))
    assert alarms <= 10


def test_one_old_paper_is_no_trend_for_its_rare_class():
    years = dated({1998: 1} | dict.fromkeys(range(2015, 2025), 10))
    common = {str(c): list(years)[c + 1 :: 10] for c in range(9)}
    rare, *_ = trends({"rare": ["1998-0"], **common}, years)
    assert (rare.direction, rare.p_value) == (None, pytest.approx(2 / 101, rel=0.5))


@given(st.lists(st.integers(2015, 2021), min_size=2, max_size=14), st.data())
def test_p_is_near_that_of_counting_every_choice_of_papers(given_years, data):
    years = {str(n): year for n, year in enumerate(given_years)}
    having = data.draw(st.sets(st.sampled_from(sorted(years)), max_size=4))
    seen = sum(years[paper] for paper in having)
    sums = list(map(sum, combinations(given_years, len(having))))
    tail = min(sum(s <= seen for s in sums), sum(s >= seen for s in sums)) / len(sums)
    assert 1 / 2.5 < trends({"c": having}, years)[0].p_value / min(2 * tail, 1) < 2.5


def test_rare_classes_among_uneven_years_are_seldom_called_a_trend():
    chance, alarms = random.Random(0), 0
    for _ in range(100):
        years = {str(n): 2024 - int(chance.expovariate(1 / 5)) for n in range(150)}
        members = {str(c): [p for p in years if chance.random() < 0.6 / c] for c in range(1, 100)}
        alarms += any(trend.direction for trend in trends(members, years))
    assert alarms <= 10


def test_papers_without_a_year_are_left_out():
    [trend] = trends({"c": ["2001-0", "undated"]}, dated({2001: 2}))
    assert (trend.papers, trend.years[0].share, trend.direction) == (1, 0.5, None)
    assert trends({"c": ["undated"]}, {}) == []
