from collections import Counter

import pytest

from dileo.sheets.spelling import key, misspellings
from dileo.sheets.splitting import Splitter


@pytest.mark.parametrize(
    ("cell", "others", "values"),
    [
        ("a, b; c", ["d; c"], ["a, b", "c"]),
        ("[growth,_limits][cost]", [], ["growth,_limits", "cost"]),
        ("Survey, Logs", ["Survey"], ["Survey", "Logs"]),
        ("Survey (web, mail), Logs", ["Logs"], ["Survey (web, mail)", "Logs"]),
        ("Korea, Republic of", ["Brazil", "China"], ["Korea, Republic of"]),
        ("Interview, open", ["Interview, structured", "Survey"], ["Interview, open"]),
        ("lab and field", ["lab", "field"], ["lab", "field"]),
        ("search and retrieval", ["search"], ["search and retrieval"]),
        ("over 1,000, C++", ["C++"], ["over 1,000", "C++"]),
        ("multiple (list all): a, b", ["a"], ["a", "b"]),
        ("a; Other: a diary", [], ["a", "Other"]),
    ],
)
def test_other_cells_decide_a_cut(cell, others, values):
    assert Splitter(Counter([cell, *others])).split(cell) == values


def test_known_label_stays_whole():
    splitter = Splitter(Counter(["a, b, c", "a", "b", "c"]), {"a, b", "c"}.__contains__)
    assert splitter.split("a, b, c") == ["a, b", "c"]


def test_case_and_spacing_make_no_difference():
    assert (
        len({key(t) for t in ("Pull requests", "pull_requests", "PullRequests", "pull-requests.")})
        == 1
    )


def test_signs_and_digits_make_a_difference():
    texts = ["C", "C++", "C#", "A", "A-", "1-5", "15", "1.5", "<5", ">5", "5", "-5"]
    assert len(set(map(key, texts))) == len(texts)


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("questionaire", "questionnaire"),
        ("Surveys", "survey"),
        ("log anlaysis", "log analysis"),
        ("visualisation", "visualization"),
    ],
)
def test_likely_misspelling(slip, meant):
    assert misspellings({meant: 9, slip: 1}) == {slip: meant}


@pytest.mark.parametrize(
    "pair",
    [
        ("qualitative", "quantitative"),
        ("inductive", "deductive"),
        ("synchronous", "asynchronous"),
        ("type 1", "type 2"),
        ("micro F1", "macro F1"),
        ("ROUGE", "ROUGE-L"),
        ("C", "C++"),
    ],
)
def test_different_words_are_no_misspelling(pair):
    assert misspellings(dict(zip(pair, (9, 1), strict=True))) == {}
