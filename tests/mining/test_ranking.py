import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.errors import MiningError
from dileo_mining.screening import describe, rank, simulate, work_saved
from dileo_mining.screening.tokens import tokenise


def review(size):
    """Every tenth record is included, and takes some of its words from a topic of its own."""
    rng = np.random.default_rng(0)
    labels = [row % 10 == 0 for row in range(size)]
    words = [[*rng.integers(500, size=30), *rng.integers(500, 520, size=5 * y)] for y in labels]
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return describe([""] * size, texts), labels


def test_a_replay_finds_the_included_records_early():
    features, labels = review(300)
    order = simulate(features, labels, seed=1)
    assert [labels[row] for row in order[:2]] == [True, False]
    assert sorted(order) == list(range(300))
    assert work_saved(order, labels) > 0.7
    assert order == simulate(features, labels, seed=1) != simulate(features, labels, seed=2)


def test_a_label_is_not_seen_before_its_record_is_chosen():
    features, labels = review(200)
    order = simulate(features, labels)
    # Labels move only among unread rows on one side of both starting rows, so the start stays.
    unread = [row for row in order[15:] if row > max(order[:2])]
    shuffled = np.array(labels)
    shuffled[unread] = np.roll(shuffled[unread], 3)
    assert shuffled.tolist() != labels
    assert simulate(features, shuffled.tolist())[:16] == order[:16]


def test_inclusions_alone_are_enough_to_rank_a_large_review():
    features, labels = review(4100)
    ranked = rank(features, dict.fromkeys(range(0, 100, 10), True))
    assert np.mean([labels[row] for row in ranked[:200]]) > 0.9


def test_work_saved_is_counted_from_a_random_order():
    assert work_saved(range(100), [row < 20 for row in range(100)]) == pytest.approx(0.95 - 0.19)


def test_a_replay_needs_both_labels():
    with pytest.raises(MiningError, match="one included and one excluded"):
        simulate(describe(["a", "b"], ["", ""]), [True, True])


@given(st.lists(st.text("ab 图<>", max_size=9), min_size=2, max_size=8))
def test_any_texts_give_a_complete_order(titles):
    labels = [row % 2 == 0 for row in range(len(titles))]
    order = simulate(describe(titles, [""] * len(titles)), labels)
    assert sorted(order) == list(range(len(titles)))


@pytest.mark.parametrize(("name", "peer"), [("Kitchenham_2010", 0.674), ("Cohen_2006_ADHD", 0.583)])
def test_real_reviews_save_more_work_than_asreview(dileo, data, name, peer):
    sheet = data / "screening" / f"{name}.csv"
    with sheet.open(encoding="utf-8") as file:
        labels = [row["label_included"] == "1" for row in csv.DictReader(file)]
    result = dileo("screen", "simulate", sheet, "--label", "label_included", "--json")
    assert result["wss95"] == work_saved(result["order"], labels) > peer


@given(st.lists(st.text("abS İé1图の・<>/ .\0\U0001f600", max_size=24), min_size=1, max_size=4))
def test_words_are_those_of_the_plain_rule(texts):
    word = re.compile(r"(?=\w)[\u3040-\u9fff]|[^\W\u3040-\u9fff]{2,}")
    plain = [re.sub(r"</?[a-z][^<>]{0,20}>", " ", text.lower()) for text in texts]
    stems = [(row, w.removesuffix("s")[:7]) for row, t in enumerate(plain) for w in word.findall(t)]
    tokens = tokenise(texts)
    assert tokens.record.tolist() == [row for row, _ in stems]
    pairs = set(zip(tokens.term.tolist(), (stem for _, stem in stems), strict=True))
    assert len(pairs) == len(dict(pairs)) == len({stem for _, stem in stems})


def test_a_record_with_only_the_one_word_that_the_included_share_comes_early():
    rng = np.random.default_rng(0)
    texts = [[f"w{word}" for word in rng.integers(400, size=40)] for _ in range(300)]
    for row in range(21):
        texts[row].append("stroke")
    features = describe([""] * 300, list(map(" ".join, texts)))
    ranked = rank(features, {row: row < 20 for row in (*range(20), *range(100, 140))})
    assert 20 in ranked[:30]
