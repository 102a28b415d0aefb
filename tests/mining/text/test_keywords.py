import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.documents import read_documents
from dileo_mining.errors import MiningError
from dileo_mining.text.document import LANGUAGES, Document, Span, Word
from dileo_mining.text.evaluation.keyword_gold import score_keywords
from dileo_mining.text.keywords import METHODS, Ranker, Setting, batches, extract_keywords, training
from dileo_mining.text.keywords.ranker import SHIPPED, shipped_ranker
from dileo_mining.text.keywords.stream import Stream
from dileo_mining.text.language import language
from dileo_mining.text.segmentation import token_spans

ABOUT_NETWORKS = {
    "bg": ("невронни мрежи", "Тук описваме {0} за превод. Тези {0} са бързи, а моделът е малък."),
    "cs": (
        "neuronové sítě",
        "Zde popisujeme {0} pro překlad. Tyto {0} jsou rychlé a model je malý.",
    ),
    "de": ("Textkorpora", "Wir beschreiben {0} für die Lehre. Diese {0} sind groß und frei."),
    "en": ("neural networks", "We describe {0} for translation. These {0} are fast and small."),
    "nl": ("neurale netwerken", "Wij beschrijven {0} voor vertaling. Deze {0} zijn snel en klein."),
    "pl": ("sieci neuronowe", "Tutaj opisujemy {0} do tłumaczenia. Te {0} są szybkie i małe."),
    "pt": ("redes neurais", "Aqui descrevemos as {0} para tradução. Estas {0} são rápidas."),
    "ro": ("rețele neuronale", "Aici descriem niște {0} pentru traducere. Aceste {0} sunt rapide."),
}


def texts(document, **options):
    document = Document("d", document, "en") if isinstance(document, str) else document
    return [keyword.text for keyword in extract_keywords([document], **options)[0]]


@pytest.fixture
def awkward(dileo, fixtures):
    def keywords(name, method):
        path = fixtures / "awkward" / f"{name}.txt"
        return dileo("keywords", path, "--method", method, "--json")[0]["keywords"], path.read_text(
            "utf-8"
        )

    return keywords


@pytest.mark.parametrize("method", METHODS)
def test_awkward_files(awkward, method):
    assert {"COVID-19", "SARS-CoV-2"} <= set(awkward("hyphenated_terms", method)[0])
    assert any("UK" in keyword.split() for keyword in awkward("two_letter_terms", method)[0])

    found, text = awkward("sentence_boundary", method)
    assert "boiler" in found
    assert all(any(keyword in half for half in text.split(".")) for keyword in found)

    found, text = awkward("inflected_polish", method)
    key = language("pl").key
    (network,) = [keyword for keyword in found if key(keyword) == key("sieć neuronowa")]
    assert network in text


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_repeated_noun_phrase_comes_first(code):
    term, frame = ABOUT_NETWORKS[code]
    ((first, *_),) = extract_keywords([Document("d", frame.format(term), code)])
    assert (first.text, first.count) == (term, 2)


def test_pdfs(dileo, data):
    found = dileo("keywords", *sorted((data / "pdf").glob("*.pdf")), "--top", 6, "--json")
    expected = ("deep venous thrombosis", "heart failure", "selective pressure analysis")
    assert tuple(each["keywords"][0] for each in found) == expected


def test_quality_on_a_set_that_was_not_trained_on(data):
    path = data / "keywords/en_inspec.jsonl"
    gold = [json.loads(line)["keywords"] for line in path.read_bytes().splitlines()]
    (score,) = score_keywords(read_documents([path])[0], gold, Setting())
    assert score.f1_at_10 >= 0.31


def test_statistics_follow_their_formulas():
    corpus = ["A pump, a pump, a pump, a valve.", "A pump, a pipe.", "A pipe.", "A pipe."]
    documents = [Document(str(n), text, "en") for n, text in enumerate(corpus)]
    ridf = math.log2(4 / 2) + math.log2(1 - math.exp(-4 / 4))
    for method, expected in {"tfidf": 3.0, "ridf": ridf, "adridf": ridf * 3**0.5}.items():
        found = extract_keywords(documents, method=method)[0]
        assert {k.text: k.score for k in found}["pump"] == pytest.approx(expected, abs=1e-5)


def test_a_lone_document_takes_rarity_from_the_language():
    found = texts("The time, the time, the thesaurus, the thesaurus.", method="tfidf")
    assert found == ["thesaurus", "time"]


def test_spellings_are_one_keyword_shown_as_written():
    text = "Data sets are slow. We time a data set, a data-set, a dataset and one more data set."
    ((first, *rest),) = extract_keywords([Document("d", text, "en")])
    assert (first.text, text[first.start : first.end], first.count) == ("data set", "data set", 5)
    assert "dataset" not in [keyword.text for keyword in rest]


@pytest.mark.parametrize("gap", ["\n\n", "\t", ", ", " (", ". "])
def test_no_keyword_crosses_a_boundary(gap):
    assert sorted(texts(f"a pump{gap}boiler")) == ["boiler", "pump"]


@pytest.mark.parametrize("kind", ["title", "emphasis"])
def test_layout_raises_a_phrase(kind):
    text = "We compare a river delta with a sand dune and with a salt marsh on the coast."
    start = text.index("salt marsh")

    def score(*layout):
        (found,) = extract_keywords([Document("d", text, "en", layout)])
        return {keyword.text: keyword.score for keyword in found}["salt marsh"]

    assert score(Span(start, start + 10, kind)) > score()


def test_the_keywords_that_the_author_lists_come_first():
    body = "We study query logs. Query logs are large, and query logs are noisy."
    assert set(texts(f"Query logs\n\nKeywords: privacy; data retention\n\n{body}", top=2)) == {
        "privacy",
        "data retention",
    }
    assert (
        texts(f"Query logs\n\nKeywords are words, tags, labels.\n\n{body}")[0].lower()
        == "query logs"
    )


def test_what_an_export_leaves_in_an_abstract_is_no_keyword():
    text = (
        "BACKGROUND: A pump. Methods: A <i>valve</i> &amp; a \\emph{boiler}, of jo@example.org. "
        "© 2020 Pipework Press. All rights reserved. A tank."
    )
    assert sorted(texts(text, top=50)) == ["boiler", "pump", "tank", "valve"]


def test_a_text_in_capitals_has_the_same_keywords():
    text = "we saw that a patient who is at risk was given a heart valve."
    assert texts(text.upper()) == [keyword.upper() for keyword in texts(text)]


def test_a_paper_lists_no_fragment_or_abbreviation_of_a_better_keyword():
    said = (
        "Low molecular weight heparins (LMWHs) prevent a clot in the leg. We gave low molecular "
        "weight heparins after surgery, and an LMWH before it. Bleeding and pain were rare. "
    )
    found = texts(said * 2 + "It is so, and we did it. " * 130, top=5)
    assert [each for each in found if "LMWH" in each or "heparin" in each] == [found[0]]


def test_the_plural_of_an_abbreviation_is_the_same_keyword():
    (found,) = extract_keywords([Document("d", "We train a CNN, and then two CNNs.", "en")])
    assert [(k.text, k.count) for k in found if "CNN" in k.text] == [("CNN", 2)]


def test_words_of_any_paper_come_last():
    text = "Fifteen participants saw a glacier. Fifteen participants saw a moraine."
    assert set(texts(text, top=2)) == {"glacier", "moraine"}


def test_the_method_of_phrases_keeps_a_noun_phrase_whole():
    text = "We control a boiler. The boiler has a nonlinear adaptive pressure regulator."
    whole = "nonlinear adaptive pressure regulator"
    assert texts(text, method="phrases")[0] == whole != texts(text)[0]


def test_a_known_term_is_kept_whole():
    text = "We followed patients with type 2 diabetes. In old age, type 2 diabetes is common."
    assert "type 2 diabetes" in texts(text, top=3)


@given(st.lists(st.text(st.sampled_from("aB1  \n\t.-\xa0@")), min_size=1, max_size=3))
def test_a_stream_holds_the_tokens_of_each_text(bodies):
    stream = Stream([Document("d", body) for body in bodies], language("en"))
    for number, body in enumerate(bodies):
        own = (stream.doc == number) & (stream.word > 0)
        spans = list(zip(stream.start[own], stream.end[own], strict=True))
        assert spans == token_spans(body)
        assert [stream.vocabulary.forms[w] for w in stream.word[own]] == [
            body[start:end] for start, end in spans
        ]


def test_a_ranker_takes_the_features_that_it_knows_by_name():
    ranker = shipped_ranker()
    values = np.random.default_rng(0).random((3, len(ranker.names) + 1))
    slots = np.zeros((3, 7), int)
    expected = ranker.scores(ranker.names, values[:, 1:], slots)
    assert np.array_equal(ranker.scores(("other", *ranker.names), values, slots), expected)
    with pytest.raises(MiningError, match="train it again"):
        ranker.scores(ranker.names[1:], values[:, 2:], slots)


def test_a_users_own_tags_and_lemmas_are_honoured():
    text = "geese and goose like pumps"
    entries = [
        ("goose", "NOUN"),
        ("and", "CCONJ"),
        ("goose", "NOUN"),
        ("like", "ADP"),
        ("pump", "ADV"),
    ]
    words = [
        Word(text.index(w), text.index(w) + len(w), *e)
        for w, e in zip(text.split(), entries, strict=True)
    ]
    (found,) = extract_keywords([Document("d", text, "en", tagged=(tuple(words),))], max_words=1)
    assert [keyword.count for keyword in found] == [2]


def test_the_learned_ranking_ignores_the_other_documents(monkeypatch):
    documents = [Document(c, f.format(t), c) for c, (t, f) in ABOUT_NETWORKS.items()] * 3
    alone = [texts(document) for document in documents]
    monkeypatch.setattr(batches, "_DOCUMENTS", 2)
    together = extract_keywords(documents[3::8] + documents[:1])
    assert [[k.text for k in own] for own in together] == alone[3::8] + alone[:1]


WORDS = st.sampled_from(
    ["pump", "Pumps", "of", "the", "2", "x", "UK", "real-time", ".", "\n\n", "(", "İß"]
)


@given(
    st.lists(st.lists(WORDS).map(" ".join) | st.text(), max_size=3),
    st.sampled_from(METHODS),
    st.sampled_from(["en", "pl", "pt"]),
    st.integers(1, 8),
)
def test_any_text_gives_distinct_ranked_phrases_of_it(bodies, method, code, max_words):
    documents = [Document("d", body, code) for body in bodies]
    lists = extract_keywords(documents, top=6, method=method, max_words=max_words)
    for body, found in zip(bodies, lists, strict=True):
        scores = [keyword.score for keyword in found]
        assert scores == sorted(scores, reverse=True) and all(map(math.isfinite, scores))
        assert len({language(code).key(keyword.text) for keyword in found}) == len(found) <= 6
        assert all(k.text.split() == body[k.start : k.end].split() for k in found)
        assert all(len(keyword.text.split()) <= max_words for keyword in found)


def test_bad_settings_and_sizes_are_refused():
    with pytest.raises(MiningError, match="'rake' is not one of"):
        texts("pump", method="rake")
    with pytest.raises(MiningError, match="from 1 to 8"):
        texts("pump", max_words=0)
    with pytest.raises(MiningError, match="d: the text is over the limit"):
        texts("x" * (batches.LONGEST_TEXT + 1))


def test_a_ranker_learns_from_nothing_what_people_choose():
    nouns = ["pump", "valve", "pipe", "boiler", "tank", "filter", "gauge", "hose"]
    orders = [np.roll(nouns, shift)[:size] for shift in range(8) for size in (3, 5, 8)]
    documents = [Document("d", "A " + ", a ".join(order) + ".", "en") for order in orders]
    examples = training.examples(documents, [[order[-1]] for order in orders])
    ranker = training.train(examples, [1] * len(orders), examples)
    assert texts("A door, a wall, a roof, a window.", ranker=ranker)[0] == "window"
    longer = "A door, a wall, a roof, a floor, a stair, a porch, a gate."
    assert texts(longer, ranker=ranker)[0] == "gate"


def test_the_model_is_plain_data_without_words(tmp_path):
    with np.load(SHIPPED, allow_pickle=False) as stored:
        assert [key for key in stored if stored[key].dtype.kind not in "ifu"] == ["names"]
    with (tmp_path / "m.npz").open("wb") as file:
        shipped_ranker().save(file)
    assert np.array_equal(Ranker.load(tmp_path / "m.npz").lexical, shipped_ranker().lexical)


@pytest.mark.parametrize("content", [b"", pickle.dumps([1]), SHIPPED.read_bytes()[:5000]], ids=len)
def test_another_file_is_no_model(tmp_path, content):
    (tmp_path / "m.npz").write_bytes(content)
    with pytest.raises(MiningError, match="not a keyword model"):
        Ranker.load(tmp_path / "m.npz")


def test_a_sign_after_a_product_is_no_copyright_notice():
    assert "boiler" in texts("We used Excel© to model a boiler.")
