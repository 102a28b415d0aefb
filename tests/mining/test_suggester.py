import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from dileo_mining.errors import MiningError
from dileo_mining.suggestion import Concept, LinkRates, Suggester, Text, f1_at
from dileo_mining.suggestion.corpus import Corpus
from dileo_mining.suggestion.cues import Cues
from dileo_mining.suggestion.examples import Examples
from dileo_mining.suggestion.suggester import MOST_EXAMPLES, choose_examples

METHODS = [
    Concept({"en": ["survey", "questionnaire"], "de": ["Befragung"]}),
    Concept({"": ["Log analysis (TLA)"]}),
    Concept({"en": ["inspection"]}, "Experts judge an interface against heuristics."),
]
FILLER = [f"word{letter}{other}" for letter in "bcdfg" for other in "klmnprt"]


def untrained(concepts):
    return Suggester(concepts, [], np.zeros((0, len(concepts))))


def best(suggester, text):
    (found,) = next(suggester.suggest([text], 1))
    source, start, end = found.passage
    return found.concept, getattr(text, source)[start:end]


def planted(papers, cues=("heron", "otter", "lynx", "bison")):
    """Each text has one class, which only its cue word gives away."""
    random = np.random.default_rng(0)
    labels = np.eye(len(cues))[random.integers(len(cues), size=papers)]
    texts = [
        Text(
            "", f"We {' '.join(random.choice(FILLER, 8))}. The {cues[row.argmax()]} ran.", lang="en"
        )
        for row in labels
    ]
    return [Concept({"": [f"class{n}"]}) for n in range(len(cues))], texts, labels


@pytest.mark.parametrize(
    ("sentence", "lang", "concept"),
    [
        ("We sent out questionnaires.", "en", 0),
        ("Wir führten zwei Befragungen durch.", "de", 0),
        ("Analysis of the logs followed.", "en", 1),
        ("TLA was used.", "en", 1),
        ("Three experts applied heuristics.", "en", 2),
    ],
)
def test_names_and_definitions_work_without_examples(sentence, lang, concept):
    text = Text("Portal", f"Hello there. {sentence} Goodbye.", lang=lang)
    assert best(untrained(METHODS), text) == (concept, sentence)


def test_each_text_of_a_batch_is_read_in_its_own_language():
    texts = [
        Text("Befragungen", lang="de"),
        Text("Inspections", lang="en"),
        Text("Befragung", lang="en"),
    ]
    found = [scored[0] for scored in untrained(METHODS).suggest(texts, 1)]
    assert [each.concept for each in found[:2]] == [0, 2]
    assert found[2].passage is None


def test_a_keyword_counts_but_is_not_quoted():
    (found,) = next(untrained(METHODS).suggest([Text(keywords=["inspection"], lang="en")], 1))
    assert (found.concept, found.passage) == (2, None)


def test_examples_teach_words_that_the_scheme_lacks():
    text = Text("", "We wordbk wordcl. The lynx ran. We wordgt.", lang="en")
    assert best(Suggester(*planted(60)), text) == (2, "The lynx ran.")


def test_leaving_one_out_equals_fitting_without_it():
    _, texts, labels = planted(15)
    corpus = Corpus(texts, 1000)
    examples = Examples(corpus, sparse.csr_array(labels, dtype=np.float32))
    vectors = examples._vectors(corpus).toarray()
    kernel = vectors @ vectors.T + 1
    shares = labels[1:].mean(axis=0)
    weights = np.linalg.solve(kernel[1:, 1:] + np.eye(14), labels[1:] - shares)
    expected = shares + kernel[0, 1:] @ weights
    assert examples.predict(corpus, np.arange(15)).estimate[0] == pytest.approx(expected, abs=1e-4)


def test_a_coded_text_does_not_get_its_own_coding_back():
    concepts, texts, labels = planted(60)
    cued = labels[0].argmax()
    labels[0] = np.roll(labels[0], 1)
    first, second = next(Suggester(concepts, texts, labels).suggest(texts[:1], 2, rows=[0]))
    assert first.concept == cued
    assert second.score < 0.1


@pytest.mark.parametrize("with_parent", [True, False])
def test_a_parent_is_suggested_only_where_coders_code_it(with_parent):
    concepts, texts, labels = planted(80)
    concepts = [Concept(c.names, parents=[4] if n < 2 else []) for n, c in enumerate(concepts)]
    labels = np.column_stack([labels, with_parent * labels[:, :2].sum(axis=1)])
    suggester = Suggester([*concepts, Concept({"": ["wet"]})], texts, labels)
    scored = next(suggester.suggest([Text("", "The otter ran.", lang="en")], 5))
    assert {found.concept for found in scored if found.score > 0.5} == (
        {1, 4} if with_parent else {1}
    )


@pytest.mark.parametrize("papers", [3, 10, 30, 200])
@pytest.mark.parametrize("rare", [1, 6])
def test_a_class_that_was_coded_once_is_unlikely_for_an_unrelated_text(papers, rare):
    concepts = [Concept({"": [f"class{n}"]}) for n in range(10)]
    coded = [*range(2, 2 + rare), *(n % 2 for n in range(papers))]
    texts = [Text(f"On the life of the {FILLER[n]} in a zoo", lang="en") for n in coded]
    suggester = Suggester(concepts, texts, np.eye(10)[coded])
    for title in ("Quantum gravity", "The life of stars", ""):
        scores = {f.concept: f.score for f in next(suggester.suggest([Text(title, lang="en")], 10))}
        assert scores[2] < 0.3 and sum(scores.values()) < 1.8


@pytest.mark.parametrize("papers", [3, 10, 30])
def test_a_class_that_every_paper_has_is_likely_for_any_text(papers):
    concepts, texts, _ = planted(papers)
    suggester = Suggester(concepts, texts, np.eye(4)[[1] * papers])
    (found,) = next(suggester.suggest([Text("Quantum gravity", lang="en")], 1))
    assert found.concept == 1 and found.score > 0.5


def test_an_example_does_not_count_among_its_own_cues():
    _, texts, labels = planted(30)
    corpus, marks = Corpus(texts, 1000), sparse.csr_array(labels, dtype=np.float32)
    asked = corpus[0:1], np.arange(4)[None], np.full((1, 4), 0.25)
    left_out = Cues(corpus, marks).odds(*asked, labels[:1], np.array([[True]]))
    unseen = Cues(corpus[1:30], marks[1:]).odds(*asked, 0 * labels[:1], np.array([[False]]))
    assert np.array(left_out) == pytest.approx(np.array(unseen))
    assert left_out.strongest_for.argmax() == labels[0].argmax()


def test_quality_tells_signal_from_noise():
    concepts, texts, labels = planted(200)
    good = Suggester(concepts, texts, labels).quality(1)
    noise = Suggester(concepts, texts, np.random.default_rng(1).permutation(labels)).quality(1)
    assert (good.papers, good.f1, good.best_possible_f1) == (200, 1, 1)
    assert good.commonest_f1 < 0.35
    assert noise.f1 < 0.35


def test_few_examples_give_no_estimate():
    assert Suggester(*planted(9)).quality(5) is None


def test_more_classes_than_a_shortlist_holds():
    concepts = [Concept({"": [f"topic{number}"]}) for number in range(300)]
    scored = next(untrained(concepts).suggest([Text("On topic287", lang="en")], 100))
    assert scored[0].concept == 287
    assert len({found.concept for found in scored}) == 100


def test_rare_classes_survive_the_cap_on_examples():
    labels = np.zeros((4 * MOST_EXAMPLES, 2))
    labels[:, 0], labels[-5:, 1] = 1, 1
    chosen = choose_examples(sparse.csr_array(labels))
    assert (len(set(chosen)), labels[chosen, 1].sum()) == (MOST_EXAMPLES, 5)


def test_labels_of_the_wrong_shape_are_refused():
    with pytest.raises(MiningError, match="one row for each text"):
        Suggester(METHODS, [Text("a")], np.zeros((2, 3)))


@given(
    st.lists(st.text(max_size=12), min_size=1, max_size=4),
    st.lists(
        st.tuples(st.text(max_size=20), st.text(max_size=60), st.integers(0, 15)), max_size=12
    ),
)
def test_any_texts_give_ordered_scores_and_true_ranges(names, rows):
    texts = [Text(title, abstract, lang="en") for title, abstract, _ in rows]
    labels = np.array([[bits >> n & 1 for n in range(len(names))] for *_, bits in rows])
    concepts = [Concept({"": [name]}) for name in names]
    suggester = Suggester(concepts, texts, labels.reshape(len(rows), len(names)))
    for text, scored in zip(texts, suggester.suggest(texts, 3), strict=True):
        scores = [found.score for found in scored]
        assert len(scores) == min(3, len(names))
        assert scores == sorted(scores, reverse=True) and all(0 <= s <= 1 for s in scores)
        for source, start, end in filter(None, (found.passage for found in scored)):
            assert 0 <= start < end <= len(getattr(text, source))


def test_f1_is_the_mean_over_papers():
    scores, truth = np.array([[3, 2, 1], [1, 2, 3]]), np.array([[1, 0, 0], [0, 1, 1]])
    assert f1_at(2, scores, truth) == pytest.approx((2 / 3 + 1) / 2)


def test_link_rates_follow_the_coders():
    made, skipped, unseen = ("A", "p", "B"), ("A", "p", "C"), ("D", "p", "E")
    rates = LinkRates([({made, skipped}, {made})] * 20)
    assert rates.rate(skipped) < 0.1 < rates.rate(unseen) < 0.9 < rates.rate(made)


def test_it_beats_the_commonest_classes_on_a_real_study(data):
    def rows(name):
        with (data / "studies/acl21_square_one" / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    scheme, papers = rows("scheme.csv"), rows("papers.csv")
    coded = {(row["paper"], row["class"]) for row in rows("annotations.csv")}
    quality = Suggester(
        [Concept({"": [row["label"]]}) for row in scheme],
        [Text(row["title"], row["abstract"]) for row in papers],
        np.array([[(paper["id"], row["class"]) in coded for row in scheme] for paper in papers]),
    ).quality(5)
    assert quality.f1 > quality.commonest_f1 + 0.15


ENGLISH = "We have studied the way in which people look for songs"
POLISH = "Zbadaliśmy, w jaki sposób ludzie szukają piosenek"


def gains_by_meaning(names, title):
    """Whether each of two classes gains or loses, if the text's embedding is the second's."""
    concepts, vectors = [Concept(each) for each in names], np.eye(2, dtype=np.float32)

    def scores(embeddings):
        suggester = Suggester(concepts, [], np.zeros((0, 2)), embeddings)
        found = next(suggester.suggest([Text(title, vector=vectors[1])], 2))
        return np.array([each.score for each in sorted(found)])

    return np.sign(scores(vectors) - scores(None)).tolist()


@pytest.mark.parametrize(
    ("names", "title", "gains"),
    [
        (({"": ["archives"]}, {"": ["music"]}), ENGLISH, [0, 0]),
        (({"": ["archives"]}, {"": ["songs"]}), ENGLISH, [0, 1]),
        (({"": ["archives"]}, {"": ["music"]}), POLISH, [-1, 1]),
        (({"": ["archiwa i biblioteki"]}, {"": ["muzyka oraz dźwięk"]}), ENGLISH, [-1, 1]),
        (({"en": ["archives"], "pl": ["archiwa"]}, {"pl": ["muzyka"]}), POLISH, [0, 0]),
        (({"en": ["archives"], "pl": ["archiwa"]}, {"en": ["music"]}), POLISH, [-1, 1]),
    ],
)
def test_with_nothing_coded_meaning_weighs_mentions_and_texts_in_other_languages(
    names, title, gains
):
    assert gains_by_meaning(names, title) == gains
