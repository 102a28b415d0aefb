from collections import Counter

import pytest

from dileo.sheets import read_sheet
from dileo.sheets.multivalued_cells import Splitter
from dileo.sheets.spelling import key, misspellings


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


@pytest.mark.parametrize("counts", [{"Cuantitativo": 30, "Cualitativo": 19}, {"●": 9, "◐": 1}])
def test_common_foreign_words_and_signs_are_no_misspelling(counts):
    assert misspellings(counts) == {}


def test_signs_tell_the_names_of_classes_apart(save, coding):
    sheet = read_sheet(save("Ref,Level\nS1,A-\nS2,A\nS3,<5 items\nS4,>5 items\nS5,A\n"))
    assert set().union(*coding(sheet).values()) == {
        *("level.a", "level.a_minus", "level.under_5_items", "level.over_5_items")
    }


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 2, 0)])
@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1.000000e+00", "0,00")])
def test_marks_in_any_number_format_and_order_of_columns(save, coding, order, yes, no):
    rows = [("ID", "lab", "logs", "diary"), ("p1", yes, no, yes), ("p2", no, yes, no)]
    sheet = read_sheet(save([[row[column] for column in order] for row in rows]))
    assert coding(sheet) == {"p1": {"codes.lab", "codes.diary"}, "p2": {"codes.logs"}}
