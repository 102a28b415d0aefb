import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from dileo_mining.agreement import COEFFICIENTS, agreement, agreement_of_codes
from dileo_mining.errors import MiningError

ratings = st.lists(st.tuples(*[st.sampled_from(["a", "b", "c", None])] * 3), max_size=20)


def rows_of_table(table):
    return [(i, j) for i, row in enumerate(table) for j, n in enumerate(row) for _ in range(n)]


def rows_of(case):
    if case["kind"] == "counts":
        return [[k for k, n in enumerate(row) for _ in range(n)] for row in case["data"]]
    return rows_of_table(case["data"]) if case["kind"] == "table" else case["data"]


def test_published_values_are_met_to_their_printed_precision(data):
    compared, missed = 0, []
    for case in json.loads((data / "agreement.json").read_text())["cases"]:
        result = agreement(rows_of(case))
        for name in COEFFICIENTS.keys() & case["published"].keys():
            for part, printed in case["published"][name].items():
                ours = getattr(getattr(result, name), part)
                compared += 1
                if round(ours, min(8, len(str(printed)) - 2)) != round(printed, 8):
                    missed.append((case["name"], name, part, round(ours, 8)))
    # That one figure comes from a slip in irrCAC's formula; see docs/benchmarks/screening.md.
    assert (compared, missed) == (23, [("gwet_distrib6raters", "alpha", "se", 0.08119291)])


def test_a_table_worked_out_on_paper():
    result = agreement(rows_of_table([[20, 5], [10, 15]]))
    values = {name: getattr(result, name).value for name in COEFFICIENTS}
    assert values == pytest.approx(
        {
            "observed": 0.7,
            "cohen_kappa": 0.4,
            "kappa_max": 0.8,
            "ac1": 0.205 / 0.505,
            "fleiss_kappa": 0.195 / 0.495,
            "alpha": 0.4,
        }
    )


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_standard_errors_match_the_spread_of_repeated_studies(name):
    rng = np.random.default_rng(0)
    truth = rng.random((300, 400, 1)) < 0.15
    studies = truth ^ (rng.random((300, 400, 2)) < [0.03, 0.15])
    estimates = [getattr(agreement_of_codes(codes), name) for codes in studies]
    spread = np.std([estimate.value for estimate in estimates])
    assert np.mean([estimate.se for estimate in estimates]) == pytest.approx(spread, rel=0.12)


def test_skew_is_explained_only_when_it_matters():
    assert "95.0% fall in one" in agreement(rows_of_table([[92, 3], [3, 2]])).remarks[0]
    assert agreement(rows_of_table([[47, 3], [3, 47]])).remarks == ()


def test_many_lone_ratings_are_pointed_out():
    assert "single rating (1)" in agreement(["aa", "bb", ("a", None)]).remarks[0]


def test_kappa_of_three_raters_is_given_by_pair():
    result = agreement(["aaa", "bbb", "aab", "bba"], raters="xyz")
    assert "two raters" in result.cohen_kappa.undefined
    assert [pair.cohen_kappa for pair in result.pairs] == [1, 0, 0]
    assert [mean.cohen_kappa for mean in result.raters] == [0.5, 0.5, 0]


def test_a_tie_breaker_leaves_kappa_to_the_other_two():
    rows = [(None, "a", "a"), (None, "b", "b"), ("a", "a", "b"), (None, "b", "b")]
    assert agreement(rows).cohen_kappa == agreement([row[1:] for row in rows]).cohen_kappa


def test_ragged_rows_are_refused():
    with pytest.raises(MiningError, match="each rater"):
        agreement(["aa", "a"])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=30))
def test_kappa_equals_scikit_learns_and_stays_under_its_maximum(rows):
    rows = [*rows, (0, 1)]
    result = agreement(rows)
    assert result.cohen_kappa.value == pytest.approx(cohen_kappa_score(*zip(*rows, strict=True)))
    assert result.cohen_kappa.value <= result.kappa_max.value + 1e-9


@given(ratings)
def test_order_and_unrated_items_change_nothing(rows):
    result = agreement(rows)
    mirrored = agreement([(None,) * 3] + [row[::-1] for row in reversed(rows)])
    for name in ("observed", "ac1", "fleiss_kappa", "alpha"):
        one, other = getattr(result, name), getattr(mirrored, name)
        assert (one.value, one.se) == pytest.approx((other.value, other.se))
        assert (one.value is None) == bool(one.undefined)
        assert one.se is None or one.low <= one.value <= one.high <= 1


def plain_alpha(rows, distance):
    """Krippendorff's definition, pair by pair."""
    units = [unit for row in rows if len(unit := [r for r in row if r is not None]) > 1]
    pooled = [rating for unit in units for rating in unit]
    within = sum(distance(a, b) / (len(u) - 1) for u in units for a in u for b in u)
    overall = sum(distance(a, b) for a in pooled for b in pooled) / (len(pooled) - 1)
    return 1 - within / overall


def masi(a, b):
    weight = 1 if a == b else 2 / 3 if a <= b or b <= a else 1 / 3
    return 1 - weight * len(a & b) / len(a | b) if a | b else 0


@given(st.lists(st.tuples(*[st.sampled_from([1, 2, 3, 7, None])] * 3), max_size=15))
def test_ordinal_and_interval_alpha_meet_their_definitions(rows):
    rows = [*rows, (1, 2, 3)]
    pooled = [r for row in rows if row.count(None) < 2 for r in row if r is not None]

    def ranks_apart(a, b):
        between = sum(min(a, b) <= rating <= max(a, b) for rating in pooled)
        return (between - (pooled.count(a) + pooled.count(b)) / 2) ** 2

    result = agreement(rows)
    assert result.alpha_interval.value == pytest.approx(
        plain_alpha(rows, lambda a, b: (a - b) ** 2), abs=1e-9
    )
    assert result.alpha_ordinal.value == pytest.approx(plain_alpha(rows, ranks_apart), abs=1e-9)


@given(st.lists(st.tuples(*[st.none() | st.frozensets(st.sampled_from("abc"))] * 3), max_size=15))
def test_alpha_on_sets_meets_its_definition(rows):
    rows = [*rows, (frozenset("ab"), frozenset("a"), None)]
    result = agreement(rows)
    assert result.alpha_masi.value == pytest.approx(plain_alpha(rows, masi), abs=1e-9)
    jaccard = plain_alpha(rows, lambda a, b: len(a ^ b) / (len(a | b) or 1))
    assert result.alpha_jaccard.value == pytest.approx(jaccard, abs=1e-9)


@given(st.lists(st.tuples(*[st.sampled_from([1, 2, 3, 5])] * 2), max_size=20))
def test_weighted_kappa_is_scikit_learns(rows):
    rows = [*rows, (1, 2), (3, 5)]
    result = agreement(rows)
    for weights in ("linear", "quadratic"):
        theirs = cohen_kappa_score(*zip(*rows, strict=True), labels=range(1, 6), weights=weights)
        assert getattr(result, f"weighted_kappa_{weights}").value == pytest.approx(theirs, abs=1e-9)


def test_the_interval_of_observed_agreement_is_wilsons():
    for agreeing in (0, 7, 20):
        found = agreement([(1, 1)] * agreeing + [(0, 1)] * (20 - agreeing)).observed
        wilson = binomtest(agreeing, 20).proportion_ci(method="wilson")
        assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=1e-6)


@pytest.mark.parametrize(("share", "kappa"), [(0.5, 0.9), (0.1, 0.2), (0.1, 0.8)])
def test_intervals_hold_with_few_items_and_a_rare_class(share, kappa):
    split, random = share * (1 - share) * (1 - kappa), np.random.default_rng(0)
    cells = random.choice(4, (100, 30), p=[1 - share - split, split, split, share - split])
    found = [agreement_of_codes(np.c_[row // 2, row % 2]).cohen_kappa for row in cells]
    assert np.mean([k.low <= kappa <= k.high for k in found if k.value is not None]) >= 0.95


def test_items_that_only_repeat_their_unit_do_not_narrow_an_interval():
    codes = np.random.default_rng(0).integers(3, size=(30, 2))
    once = agreement_of_codes(codes).estimates()
    thrice = agreement_of_codes(np.tile(codes, (3, 1)), units=np.arange(90) % 30).estimates()
    assert [each.se for each in thrice.values()] == pytest.approx([e.se for e in once.values()])
    # Margins, not bounds: alpha's own value depends on the number of ratings.
    assert [each.value - each.low for each in thrice.values()] == pytest.approx(
        [each.value - each.low for each in once.values()]
    )
