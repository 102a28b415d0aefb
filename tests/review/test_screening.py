from dataclasses import astuple
from datetime import UTC, datetime

import pytest

from dileo import Study
from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Paper
from dileo.review.screening import Progress

TOPICS = ("usability test of a search interface", "storage of files on tape")


@pytest.fixture
def screening(study):
    study.papers.add(*(Paper(f"p{n}", f"{TOPICS[n % 2]}, site {n}") for n in range(8)))
    return study.screening


def waiting(screening, rater):
    return [paper.id for paper in screening.next(rater, 100)]


def test_agreement_settles_and_a_tie_goes_to_a_third_rater(screening, study, load):
    study.protocol.set_raters(2)
    load(
        "s.csv",
        "paper,a,b\np0,include,include\np1,exclude,exclude\np2,include,exclude\np3,,exclude\n",
    )
    assert screening.status() == {
        "p0": "included",
        "p1": "excluded",
        "p2": "conflict",
        "p3": "pending",
    }
    assert screening.excluded() == {"p1", "p2", "p3"}
    assert set(waiting(screening, "a")) == {"p3", "p4", "p5", "p6", "p7"}
    assert waiting(screening, "c")[0] == "p2"
    screening.decide("p2", "c", False, "Off topic")
    screening.decide("p1", "consensus", True)
    assert astuple(screening.flow())[:10] == (8, 0, 8, 4, 1, 0, 1, 2, {"Off topic": 1}, {})
    assert [mean.rater for mean in screening.agreement().raters] == ["a", "b"]


def test_a_lone_rater_settles_papers_but_a_second_still_gets_them(screening):
    screening.decide("p1", "a", False)
    assert screening.status() == {"p1": "excluded"}
    assert "p1" in waiting(screening, "b")


def test_a_rater_is_one_person_in_any_case_and_may_change_their_mind(screening):
    before = datetime.now(UTC)
    screening.decide("p1", "Ann", False, "old")
    screening.decide("p1", " ann", True)
    [decision] = screening.decisions()
    assert (decision.rater, decision.include, decision.reason) == ("Ann", True, None)
    assert datetime.fromisoformat(decision.time) >= before


def test_undo_takes_back_the_latest_decision(screening, study):
    for paper, include in (("p5", True), ("p3", False), ("p1", False)):
        screening.decide(paper, "a", include)
    assert Study(study.folder).screening.undo("a").paper == "p1"
    assert screening.progress("a") == Progress(2, 1, 6, 1)
    with pytest.raises(DileoError, match="b has made no decision"):
        screening.undo("b")


def test_the_order_learns_from_own_decisions_and_hides_those_of_others(screening):
    unprompted = waiting(screening, "b")
    screening.decide("p0", "a", True)
    screening.decide("p1", "a", False)
    assert set(waiting(screening, "a")[:3]) == {"p2", "p4", "p6"}
    assert waiting(screening, "b") == unprompted


def test_the_order_follows_changed_papers_and_survives_a_damaged_cache(screening, study):
    screening.decide("p0", "a", True)
    screening.decide("p1", "a", False)
    expected = waiting(screening, "a")
    assert waiting(Study(study.folder).screening, "a") == expected
    (study.workspace.cache / "screening-features-3.npz").write_bytes(b"PK")
    assert waiting(Study(study.folder).screening, "a") == expected
    study.papers.add(Paper("p7", TOPICS[0]))
    study.papers.remove("p2", "p1")
    assert set(waiting(screening, "a")[:3]) == {"p4", "p6", "p7"}
    assert [decision.paper for decision in screening.decisions()] == ["p0"]


def test_a_sheet_is_stored_once_and_whole_or_not_at_all(screening, load):
    assert load("s.csv", "paper,a\np0,include\n").changed
    assert not load("s.csv", "paper,a\np0,include\n").changed
    with pytest.raises(InvalidDataError, match="a decides otherwise"):
        load("s.csv", "paper,a\np1,include\np2,include\np2,exclude\n")
    assert len(screening.decisions()) == 1


def test_sheets_go_out_and_come_back(screening, run, load, tmp_path):
    screening.decide("p0", "a", False, "=secret")
    run("screen", "sheet", tmp_path / "b.csv", "--rater", "b")
    blank = (tmp_path / "b.csv").read_text()
    assert "secret" not in blank
    assert load("b.csv", blank.replace(",b,,", ",b,no,")).decisions == 8
    run("screen", "sheet", tmp_path / "all.xlsx")
    again = run("import", tmp_path / "all.xlsx", "--json")
    assert (again["decisions"], again["changed"], again["problems"]) == (9, False, [])


def test_screening_at_the_terminal(screening, run):
    result = run("screen", "start", "--rater", "a", input="i\ns\ne\nslip\nu\ne\nold\n")
    assert [(d.include, d.reason) for d in screening.decisions()] == [(True, None), (False, "old")]
    assert "a has decided on 2 papers; 6 left" in result.stdout
    [paper] = run("screen", "next", "--rater", "a", "--json")
    run("screen", "decide", paper["id"], "exclude", "--rater", "a", "--reason", "Old")
    assert sum(run("screen", "status", "--json")["reasons"].values()) == 2
    assert run("screen", "undo", "--rater", "a", "--json")["paper"] == paper["id"]
    assert (
        "no paper 'p9'" in run("screen", "decide", "p9", "include", "--rater", "a", code=2).stderr
    )
