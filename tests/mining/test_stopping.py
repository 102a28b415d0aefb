from math import comb, floor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.errors import MiningError
from dileo_mining.screening.stopping import SIGNIFICANCE, p_value, stopping_point

DECISIONS = st.lists(st.sampled_from([True, False, False, False]), min_size=1, max_size=60)


def by_the_definition(included, records):
    chances = []
    for start in range(len(included)):
        urn, drawn, found = records - start, len(included) - start, sum(included[start:])
        relevant = floor(sum(included) / 0.95) + 1 - sum(included[:start])
        if relevant - found > urn - drawn:
            return 0
        ways = sum(comb(relevant, k) * comb(urn - relevant, drawn - k) for k in range(found + 1))
        chances.append(ways / comb(urn, drawn))
    return min(chances)


@given(DECISIONS, st.integers(0, 30))
def test_the_chance_is_the_smallest_of_all_tails(included, unread):
    records = len(included) + unread
    assert p_value(included, records) == pytest.approx(by_the_definition(included, records))


@given(DECISIONS, st.integers(0, 3))
def test_the_stopping_point_is_the_first_significant_one(included, unread):
    records = len(included) + unread
    counts = range(1, len(included) + 1)
    significant = (n for n in counts if p_value(included[:n], records) < SIGNIFICANCE)
    assert stopping_point(included, records) == next(significant, None)


def test_the_rule_reaches_its_target_when_relevant_records_tend_to_come_first():
    rng, relevant = np.random.default_rng(0), np.arange(1000) < 60
    orders = [relevant[np.argsort(rng.normal(size=1000) - 2 * relevant)] for _ in range(40)]
    stops = [stopping_point(order, 1000) for order in orders]
    assert np.mean([order[:n].sum() >= 57 for order, n in zip(orders, stops, strict=True)]) >= 0.95
    assert np.mean(stops) < 850


def test_no_decisions_are_no_reason_to_stop():
    assert (p_value([], 10), p_value([], 0), stopping_point([], 10)) == (1, 1, None)


def test_impossible_arguments_are_refused():
    with pytest.raises(MiningError, match="3 decisions but only 2 records"):
        p_value([True] * 3, 2)
    with pytest.raises(MiningError, match="recall target is 95"):
        stopping_point([True], 2, 95)
