import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.errors import MiningError
from dileo_mining.screening import rank, simulate, vectorise, work_saved
from dileo_mining.screening.stopping import p_value


def replay(features, labels, seed=0):
    return list(simulate(features, labels, seed=seed))


def review(size):
    """Every tenth record is included, and takes some of its words from a topic of its own."""
    rng = np.random.default_rng(0)
    labels = [row % 10 == 0 for row in range(size)]
    words = [[*rng.integers(500, size=30), *rng.integers(500, 520, size=5 * y)] for y in labels]
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return vectorise([""] * size, texts), labels


def test_a_replay_finds_the_included_records_early():
    features, labels = review(300)
    order = replay(features, labels, seed=1)
    assert [labels[row] for row in order[:2]] == [True, False]
    assert sorted(order) == list(range(300))
    assert work_saved(order, labels) > 0.7
    assert order == replay(features, labels, seed=1) != replay(features, labels, seed=2)


def test_a_label_is_not_seen_before_its_record_is_chosen():
    features, labels = review(200)
    order = replay(features, labels)
    # Labels move only among unread rows on one side of both starting rows, so the start stays.
    unread = [row for row in order[8:] if row > max(order[:2])]
    shuffled = np.array(labels)
    shuffled[unread] = np.roll(shuffled[unread], 3)
    assert shuffled.tolist() != labels
    assert replay(features, shuffled.tolist())[:9] == order[:9]


def test_inclusions_alone_are_enough_to_rank_a_large_review():
    features, labels = review(4100)
    ranked = rank(features, dict.fromkeys(range(0, 100, 10), True))
    assert np.mean([labels[row] for row in ranked[:200]]) > 0.9


def test_work_saved_is_counted_from_a_random_order():
    assert work_saved(range(100), [row < 20 for row in range(100)]) == pytest.approx(0.95 - 0.19)


def test_a_replay_needs_both_labels():
    with pytest.raises(MiningError, match="one included and one excluded"):
        replay(vectorise(["a", "b"], ["", ""]), [True, True])


@given(st.lists(st.text("ab 图<>", max_size=9), min_size=2, max_size=8))
def test_any_texts_give_a_complete_order(titles):
    labels = [row % 2 == 0 for row in range(len(titles))]
    order = replay(vectorise(titles, [""] * len(titles)), labels)
    assert sorted(order) == list(range(len(titles)))


def test_a_replay_of_a_real_review_saves_work_and_stops_safely(dileo, data):
    sheet = data / "screening" / "Cohen_2006_ADHD.csv"
    with sheet.open(encoding="utf-8") as file:
        labels = [row["label_included"] == "1" for row in csv.DictReader(file)]
    result = dileo("screen", "simulate", sheet, "--label", "label_included", "--json")
    assert result["wss95"] == work_saved(result["order"], labels) > 0.4
    read = [labels[row] for row in result["order"][: result["stop"]]]
    assert p_value(read, len(labels)) < 0.05 <= p_value(read[:-1], len(labels))
    assert result["recall_at_stop"] == sum(read) / sum(labels) >= 0.95


@pytest.mark.parametrize(
    ("included", "relative"),
    [
        ("Atenolol", "<i>Timolol</i>"),
        ("Bibliothek", "Stadtbibliotheken"),
        ("图书馆", "数字图书馆研究"),
    ],
)
def test_a_relative_of_an_included_word_comes_first(included, relative):
    titles = [included, "Tape", *(f"<i>Topic{n}</i>" for n in range(20)), "磁带", relative]
    ranked = rank(vectorise(titles, [""] * len(titles)), {0: True, 1: False}).tolist()
    assert set(ranked[:2]) == {0, len(titles) - 1}


def test_a_record_with_only_the_one_word_that_the_included_share_comes_early():
    rng = np.random.default_rng(0)
    texts = [[f"w{word}" for word in rng.integers(400, size=40)] for _ in range(300)]
    for row in range(21):
        texts[row].append("stroke")
    features = vectorise([""] * 300, list(map(" ".join, texts)))
    ranked = rank(features, {row: row < 20 for row in (*range(20), *range(100, 140))})
    assert 20 in ranked[:30]


def test_a_record_that_shares_no_word_with_the_included_is_reached_by_its_neighbours():
    rng = np.random.default_rng(0)
    others = [" ".join(f"w{word}" for word in rng.integers(300, size=4)) for _ in range(100)]
    bridges = [f"heart attack myocardial infarction case{n}" for n in range(10)]
    titles = ["heart attack", *others, *bridges, "myocardial infarction"]
    ranked = rank(vectorise(titles, [""] * len(titles)), {0: True, 1: False, 2: False})
    assert len(titles) - 1 in ranked[:12]
