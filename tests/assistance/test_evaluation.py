import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.agreement import agreement
from dileo_mining.text.document import Document
from dileo_mining.text.evaluation.definition_gold import tabulate
from dileo_mining.text.evaluation.keyword_gold import f1_at, lt4el_scores
from dileo_mining.text.evaluation.raters import keyword_agreement

DEFINITION = "A thesaurus is a controlled vocabulary that groups the synonyms of each term."
TEXT = f"{DEFINITION} We built two thesauri in 2004. They were used by the staff."


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, *lines):
        text = "".join(
            f"{json.dumps(line) if isinstance(line, dict) else line}\n" for line in lines
        )
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


def test_lt4el_scores_credit_partial_matches_to_recall_only():
    found = ["a b", "c", "c d", "x", "g"]  # "g" is past the gold list's length
    precision, recall, f = lt4el_scores(found, ["a b", "c d e", "g", "xy"])
    assert (precision, recall) == (1 / 4, pytest.approx((1 + 2 / 3) / 4))
    assert f == pytest.approx(2 * precision * recall / (precision + recall))


def test_an_exact_match_is_not_lost_to_an_earlier_partial_one():
    assert lt4el_scores(["a", "a b"], ["a b", "z"]) == (0.5, 0.5, 0.5)


PHRASES = st.lists(
    st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(" ".join), unique=True, min_size=1
)


@given(PHRASES, PHRASES)
def test_scores_are_bounded(found, gold):
    precision, recall, f = lt4el_scores(found, gold)
    assert 0 <= precision <= f + 1e-12 and f <= recall + 1e-12 and recall <= 1
    assert lt4el_scores(gold[::-1], gold) == (1, 1, 1)


def test_f1_at_10_divides_by_ten():
    assert f1_at(10, ["a", "b"], ["a", "c"]) == pytest.approx(2 * 0.1 * 0.5 / 0.6)


def test_definition_scores_by_type():
    pairs = [
        ("is_def", "is_def"),
        ("is_def", "verb_def"),
        ("is_def", ""),
        ("punct_def", ""),
        (False, "is_def"),
    ]
    scores = {score.type: score for score in tabulate("en", pairs)}
    precision, recall = 2 / 3, 2 / 4
    assert (scores["all"].precision, scores["all"].recall) == (precision, recall)
    assert scores["all"].lt4el_f == pytest.approx(3 * precision * recall / (2 * precision + recall))
    assert (scores["is_def"].precision, scores["is_def"].recall) == (1 / 2, 1 / 3)
    assert (scores["verb_def"].recall, scores["punct_def"].precision) == (None, None)
    assert [score.type for score in tabulate("en", [(True, "is_def")])] == ["all"]


def test_gold_files_of_both_kinds(dileo, write):
    keywords = write("k.jsonl", {"text": "A pump, a pump.", "lang": "en", "keywords": ["pumps"]})
    sentences = write(
        "d.jsonl",
        {"text": DEFINITION, "lang": "en", "definition": True, "type": "is_def"},
        {"text": "We went home.", "lang": "en", "Definition": "no"},
    )
    scores = dileo("evaluate", keywords, sentences, "--json")
    assert [(s["lang"], s["documents"], s["f"]) for s in scores["keywords"]] == [("en", 1, 1)]
    assert [(s["type"], s["f1"]) for s in scores["definitions"]] == [("all", 1), ("is_def", 1)]
    assert "LT4eL F" in dileo("evaluate", "gold", sentences).stdout


@pytest.mark.parametrize(
    ("labels", "code", "message"),
    [
        ({"keywords": "a; b"}, 1, 'line 2: "keywords" must be a list'),
        ({"definition": "maybe"}, 1, "true or false"),
        ({"definition": True, "type": "copula"}, 1, "'copula' is not one of"),
        ({}, 2, "no gold labels"),
    ],
)
def test_bad_gold_is_explained(dileo, write, labels, code, message):
    assert (
        message
        in dileo("evaluate", write("g.jsonl", "", {"text": TEXT, **labels}), code=code).stderr
    )


def test_keywords_agree_by_word():
    document = Document("d", "Query logs help. A query log, a cache.", "en")
    marks = {"a": ["query log"], "b": ["log", "cache", "help"]}
    result = keyword_agreement([document], [marks], [["cache", "query", "help"]])
    rows = list(zip("11001100", "01100101", "10001001", strict=True))
    assert result.with_tool.items == 8
    assert result.with_tool.ac1.value == pytest.approx(agreement(rows).ac1.value)
    assert result.people.cohen_kappa.value == pytest.approx(
        agreement([r[:2] for r in rows]).cohen_kappa.value
    )


def test_keyword_agreement_can_be_limited_to_sure_marks(dileo, write):
    text = write("d.txt", TEXT)
    rows = ("d;a;thesauri;1", "d;a;staff;3", "d;b;Thesaurus;1", "d;b;lexicon;2")
    marks = write("m.csv", "Document;Rater;Keyword;Confidence", *rows)
    everything = dileo("evaluate", "agreement", marks, text)
    assert "row 5: 'lexicon' is not in the text" in everything.stderr
    assert "People alone" in everything.stdout
    sure = dileo("evaluate", "agreement", marks, text, "--sure", "--json")
    assert sure["people"]["cohen_kappa"]["value"] == 1
    assert [rater["rater"] for rater in sure["with_tool"]["raters"]] == ["a", "b", "dileo"]


def test_definitions_agree_by_sentence(dileo, write):
    marks = write("m.csv", "document,rater,definition", "d,a,is a controlled vocabulary", "d,b,")
    result = dileo("evaluate", "agreement", marks, write("d.txt", TEXT), "--json")["with_tool"]
    assert result["items"] == 3
    observed = {tuple(pair["raters"]): pair["observed"] for pair in result["pairs"]}
    assert observed == pytest.approx({("a", "b"): 2 / 3, ("a", "dileo"): 1, ("b", "dileo"): 2 / 3})


def test_bad_marks_are_all_named(dileo, write):
    marks = write(
        "m.csv", "document,rater,definition", "x,a,thesaurus", "d,,thesaurus", "d,a,zebra"
    )
    errors = dileo("evaluate", "agreement", marks, write("d.txt", TEXT), code=1).stderr
    for part in ("row 2: there is no document 'x'", "row 3: the rater", "row 4: 'zebra' is not"):
        assert part in errors


@pytest.mark.parametrize("options", [[], ["--definitions"]])
def test_a_sheet_is_written_rated_and_read_back(dileo, write, tmp_path, options):
    written = dileo("evaluate", "sheet", "s.csv", write("d.txt", TEXT), *options, "--json")
    assert "nothing is rated" in dileo("evaluate", "adequacy", "s.csv", code=2).stderr
    header, *rows = csv.reader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    assert any("thesaur" in row[2].lower() for row in rows[:2])
    with (tmp_path / "s.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:-1], 2] for row in rows)])
    assert "may be filled in" in dileo("evaluate", "sheet", "s.csv", "d.txt", code=2).stderr
    result = dileo("evaluate", "adequacy", "s.csv", "--json")
    assert (result["means"]["20"], result["counts"]["2"]) == (2, written["rows"])


def test_adequacy_pools_sheets_and_leaves_out_unsure(dileo, write):
    header = "document,rank,keyword,rating"
    first = write("a.csv", header, "d,1,x,1", "d,5,y,5", "d,6,z,4.0", "d,11,w,", ",,mine,")
    second = write("b.csv", header, "d,1,x,2 quite relevant", "d,2.0E+01,v,3")
    result = dileo("evaluate", "adequacy", first, second, "--json")
    assert result["means"] == pytest.approx({"5": 1.5, "10": 7 / 3, "20": 2.5})
    assert (result["unrated"], result["added"]) == (1, {"d": ["mine"]})
    assert "mine" in dileo("evaluate", "adequacy", first).stdout
    wrong = write("c.csv", header, "d,1,x,6", "d,2,y,1.5")
    assert dileo("evaluate", "adequacy", wrong, code=1).stderr.count("is not 1 to 5") == 2


def test_profile(dileo, write):
    lines = write(
        "c.jsonl",
        {"text": "The pump, the pipe.", "lang": "en", "keywords": ["pump", "pipe", "water"]},
        {"text": "The valve.", "lang": "en"},
        {"text": "Die Pumpe.", "lang": "de", "definition": True},
    )
    parallel = write("p.jsonl", {"text": "Die Pumpe läuft.", "lang": "de"})
    german, english = dileo("profile", lines, parallel, "--translated", parallel, "--json")
    assert english == {
        "lang": "en",
        "documents": 2,
        "tokens": 6,
        "types": 4,
        "tokens_per_type": 1.5,
        "translated_tokens": 0,
        "annotated_documents": 1,
        "annotated_tokens": 4,
        "keywords": 3,
        "keywords_per_document": 3,
        "definitions": 0,
        "definitions_per_document": None,
    }
    assert (german["tokens"], german["translated_tokens"], german["definitions"]) == (5, 3, 1)
    assert "Tokens per type" in dileo("profile", lines, "missing.txt", code=1).stdout
