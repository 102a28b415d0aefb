"""The way in which a sheet is laid out is never a finding."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pattern_data as data
from dileo_mining.patterns import Note, mine
from pattern_data import FACETS


def noted(result, kind):
    return [note for note in result.notes if note.kind == kind]


@settings(max_examples=15)
@given(st.integers(0, 1000), st.permutations(range(24)))
def test_marks_in_any_order_give_the_verdict_of_their_facets(seed, order):
    X, _ = data.fixed_choice(np.random.default_rng(seed))
    declared, bare = mine(X, facets=FACETS), mine(X[:, order])
    choices = {frozenset(order[c] for c in note.columns) for note in noted(bare, "one choice")}
    assert choices == {
        frozenset(np.flatnonzero((facet == FACETS) & X.any(axis=0))) for facet in range(4)
    }
    assert bare.structure == declared.structure
    assert {frozenset(order[c] for c in each.columns) for each in bare.associations} == {
        frozenset(each.columns) for each in declared.associations
    }


def test_a_slip_does_not_undo_a_choice():
    random = np.random.default_rng(0)
    X = np.hstack([np.eye(size, dtype=int)[random.integers(size, size=150)] for size in (2, 3, 2)])
    X[0, :2] = 1
    result = mine(X)
    assert (result.structure, len(noted(result, "one choice"))) == ("none", 3)


@pytest.mark.parametrize("make", [data.with_blanks, data.with_skip_logic])
@pytest.mark.parametrize("facets", [FACETS, None])
def test_unanswered_choices_are_missing(make, facets):
    results = (mine(make(np.random.default_rng(seed)), facets=facets) for seed in range(20))
    assert sum(result.significant for result in results) <= 3


@pytest.mark.parametrize("facets", [FACETS, None])
def test_marks_behind_a_gate_are_compared_only_there(facets):
    X = data.independent(np.random.default_rng(1), 300)
    X[:, 0] = np.arange(300) % 2
    X[:, FACETS == 3] &= X[:, :1]
    result = mine(X, facets=facets)
    assert result.structure == "none"
    assert noted(result, "skip logic") == [Note("skip logic", tuple(range(15, 24)), (0,))]


def test_facets_that_go_unreported_together_are_a_note():
    X = data.independent(np.random.default_rng(1), 200)
    missing = (np.arange(200)[:, None] < 70) & (FACETS > 0)
    result = mine(X & ~missing, facets=FACETS, missing=missing)
    assert (result.structure, result.notes) == ("none", (Note("missing together", (3, 8, 15)),))


@pytest.mark.parametrize("facets", [[*FACETS, 4, 4], None])
def test_a_copy_and_a_coarser_column_are_mined_once(facets):
    result = mine(data.with_restated(np.random.default_rng(1)), facets=facets)
    assert result.structure == "none"
    assert sum(len(note.columns) for note in noted(result, "restated")) == 5


def test_a_mark_that_copies_or_negates_another_is_mined_once():
    X = data.independent(np.random.default_rng(1))
    X[:, 0] = np.arange(150) % 3 == 0
    X[:, 4], X[:, 9] = X[:, 0], 1 - X[:, 0]
    result = mine(X, facets=FACETS)
    assert result.structure == "none"
    assert result.notes == (Note("restated", (4,), (0,)), Note("restated", (9,), (0,)))


def test_an_inferred_class_is_never_reported_beside_its_premises(planted):
    X, _, typical = planted
    a, b = typical[0][:2]
    result = mine(np.c_[X, X[:, a] & X[:, b]], facets=[*FACETS, 0], inferred={24: [a, b]})
    described = [{feature.column for feature in cluster.features} for cluster in result.clusters]
    assert any({a, b} <= columns for columns in described)
    assert not any(24 in columns for columns in described)
    assert not any(24 in association.columns for association in result.associations)


def test_repeated_papers_are_pointed_out_and_count_once():
    results = [mine(data.with_repeats(np.random.default_rng(s)), facets=FACETS) for s in range(10)]
    assert sum(result.significant for result in results) <= 1
    for result in results:
        assert [note.rows for note in result.notes] == [(n, 60 + n) for n in range(12)]
        assert sum(len(cluster.members) for cluster in result.clusters) == 72


def test_the_papers_of_one_type_are_no_repeats():
    rates = np.repeat(np.kron(np.eye(3), np.ones(4)) * 0.8 + 0.1, 60, axis=0)
    result = mine(np.random.default_rng(0).random(rates.shape) < rates)
    assert (result.structure, result.k, noted(result, "repeated")) == ("types", 3, [])


def test_two_kinds_of_row_and_one_odd_paper_are_types_and_no_restatement():
    rows = [[1, 0, 1, 1, 0, 1, 0, 0], [0, 1, 0, 0, 1, 0, 1, 0]] * 15 + [[1, 0, 0, 1, 0, 0, 0, 1]]
    result = mine(rows, facets="ggdaammm")
    assert (result.structure, result.k, noted(result, "restated")) == ("types", 2, [])


def facet_with_a_choice():
    """Three classes of the third facet exclude one another, and 40% of papers have none of them."""
    random = np.random.default_rng(2)
    X = data.independent(random, 300)
    X[:, 8:11] = np.eye(5, 3, dtype=int)[random.integers(5, size=300)]
    X[:, 11] |= X[:, 8:15].sum(axis=1) == 0
    return X, random


def test_a_paper_with_another_class_of_the_facet_is_counted():
    X, random = facet_with_a_choice()
    X[:, 0] = X[:, 8] ^ (random.random(300) < 0.1)
    result = mine(X, facets=FACETS)
    assert noted(result, "one choice") == [Note("one choice", (8, 9, 10))]
    assert [(each.columns, each.answered) for each in result.associations] == [((0, 8), 300)]


def test_a_choice_behind_a_gate_is_missing_for_the_other_papers():
    X, _ = facet_with_a_choice()
    X[:, 0] = X[:, 8:11].any(axis=1)
    assert mine(X, facets=FACETS).structure == "none"


def test_papers_that_are_alike_in_a_real_study_are_not_taken_for_repeats(request):
    sheet = data.study(request.getfixturevalue("data") / "studies/acl21_square_one")
    assert len(noted(mine(sheet.X, facets=sheet.facets), "repeated")) <= 3


def test_a_lone_mark_behind_the_gate_of_a_question_is_a_follow_up():
    random = np.random.default_rng(0)
    X = data.with_skip_logic(random)
    result = mine(np.c_[X, X[:, 0] & (random.random(200) < 0.5)], facets=[*FACETS, 4])
    assert (result.structure, result.notes) == ("none", (Note("skip logic", (24,), (0,)),))


def test_an_implication_is_a_rule_until_it_has_an_exception():
    X = data.independent(np.random.default_rng(1), 250)
    X[:, 0] = np.arange(250) < 80
    X[:, 9] |= X[:, 0]
    result = mine(X, facets=FACETS)
    assert (result.structure, result.notes) == ("none", (Note("implied", (0,), (9,)),))
    assert result.p_value > 0.05
    X[:2, 9] = 0
    assert [each.columns for each in mine(X, facets=FACETS).associations] == [(0, 9)]
