"""The protocol, conflicts, and a rater's earlier decisions."""

import datetime

import pytest
from lxml import html
from starlette.testclient import TestClient

from dileo.assistance.search.highlights import highlighted_words, places
from dileo.review.protocol import Plan, Raters, Search
from dileo.web.app import create_app


def client(study, coder=None):
    token = study.team.invite(coder) if coder else study.team.owner_token()
    headers = {"Authorization": f"Bearer {token}"}
    return TestClient(create_app(study), "http://127.0.0.1", headers=headers)


def form(page, action, at=0):
    return dict(html.fromstring(page.text).xpath(f"//form[@action='{action}']")[at].form_values())


def test_two_people_edit_the_protocol_at_once(study):
    study.protocol.add("inclusion", "One", "Two", "Three")
    owner = client(study)
    opened = form(owner.get("/protocol"), "/protocol/lists")
    study.protocol.add("inclusion", "Theirs")
    study.protocol.remove("Two")
    edits = {"inclusion": "Three\r\n\r\nTwo\r\n<b>New</b>\r\nthree", "exclusion word": "poster*"}
    page = owner.post("/protocol/lists", data=opened | edits)
    plan = study.protocol.get()
    assert [text.lower() for text in plan.inclusion] == ["three", "<b>new</b>", "theirs"]
    assert plan.exclusion_words == ["poster*"]
    revision = study.revision()
    for action in ("/protocol/lists", "/protocol/raters"):
        owner.post(action, data=form(page, action)).raise_for_status()
    assert study.revision() == revision
    assert "&lt;b&gt;New" in client(study, "a").get("/protocol").text

    rule = {"abstract": "2", "full text": "share", "full text percent": "12.5"}
    owner.post("/protocol/raters", data=rule)
    assert study.protocol.get().raters == {"abstract": Raters(1), "full text": Raters(0.125)}
    refused = rule | {"abstract": "", "full text percent": "nan"}
    assert owner.post("/protocol/raters", data=refused).status_code == 400
    owner.post("/protocol/raters", data={"abstract": ""})
    assert list(study.protocol.get().raters) == ["full text"]


def test_one_of_two_searches_of_a_database_is_corrected_and_removed(study):
    study.protocol.add_search("Scopus", "a", datetime.date(2024, 5, 1), ["a.ris"])
    study.protocol.add_search("Scopus", "b")
    owner = client(study)
    opened = form(owner.get("/protocol"), "/protocol/search")
    page = owner.post("/protocol/search", data=opened | {"query": "c"})
    corrected = Search("Scopus", "c", "2024-05-01", ("a.ris",))
    assert study.protocol.get().searches == [Search("Scopus", "b"), corrected]
    assert owner.post("/protocol/search", data=opened).status_code == 409
    owner.post("/protocol/search", data=form(page, "/protocol/search") | {"remove": "1"})
    assert study.protocol.get().searches == [corrected]


def test_a_rater_lists_changes_and_undoes_their_decisions(study):
    study.protocol.add("reason", "Too old")
    rater = client(study, "a")
    rater.post("/screen", data={"paper": "p1", "excluded_as": "Too old"})
    typed = {"paper": "p2", "excluded_as": "Too old", "reason": "A pilot"}
    assert rater.post("/screen", data=typed).status_code == 400  # one of the two would be lost
    undo = form(rater.post("/screen", data={"paper": "p2", "decision": "maybe"}), "/screen/undo")
    assert [rater.post("/screen/undo", data=undo).status_code for _ in "12"] == [200, 400]
    (row,) = html.fromstring(rater.get("/screen/decisions").text).xpath("//*[@id='decisions']//li")
    assert "exclude Too old" in row.text_content()
    opened = form(rater.get(row.find("a").get("href")), "/screen")
    assert rater.post("/screen", data=opened | {"decision": "include"}).url.path.endswith(
        "decisions"
    )
    assert [(d.paper, d.word, d.reason) for d in study.screening] == [("p1", "include", None)]
    assert "2 papers" in rater.get("/screen/decisions?decision=waiting").text
    assert "does not apply" in rater.get("/screen/stopping").text
    said = html.fromstring(rater.get("/history").text).xpath("//*[@id='changes']//a/text()")
    assert said[:2] == [
        "Added the decision of a, “include”; "
        "removed the decision of a, “exclude” for “Too old” (Paper 1)",
        "Removed the decision of a, “maybe” (Paper 2)",
    ]


def test_the_owner_settles_what_only_one_of_two_raters_reached(study):
    study.protocol.set_raters(2)
    for paper, rater, word in (("p1", "a", "no"), ("p2", "b", "yes"), ("p3", "a", "no")):
        study.screening.decide(paper, rater, word)
    study.screening.decide("p3", "b", "yes")
    owner, path = client(study), "/screen/conflicts"
    assert list(study.screening.lacking_raters()) == ["p2", "p1"]
    (warning,) = html.fromstring(owner.get("/screen/stopping").text).find_class("warning")
    assert "2 papers" in warning.text_content()
    page = owner.get(warning.findall("a")[-1].get("href"))
    page = owner.post(path, data=form(page, path) | {"decision": "include"})
    assert (study.screening.included(), form(page, path)["paper"]) == ({"p2"}, "p1")


def test_a_blind_rater_is_told_what_a_hand_over_leaves_them(study):
    study.protocol.set_raters(1, "full text")
    for paper, include in (("p1", True), ("p2", False)):
        study.screening.decide(paper, "a", include)
    study.team.hand_over("abstract")
    overview = html.fromstring(client(study, "b").get("/").text).text_content()
    assert "1 not screened" in overview
    assert "1 waiting at full text" in overview


def test_the_owner_settles_ties_and_doubts_and_reopens_one(study):
    for paper, rater, word in (
        ("p1", "a", "include"),
        ("p1", "b", "exclude"),
        ("p2", "a", "maybe"),
    ):
        study.screening.decide(paper, rater, word)
    owner, path = client(study), "/screen/conflicts"
    page = owner.get(path)
    first, second = (form(page, path, at) for at in (0, 1))
    owner.post(path, data=first | {"decision": "exclude", "reason": "Off topic"})
    assert owner.post(path, data=first | {"decision": "include"}).status_code == 409
    owner.post(path, data=second | {"decision": "include"})
    assert study.screening.status() == {"p1": "excluded", "p2": "included"}
    assert study.screening.flow().reasons == {"Off topic": 1}
    owner.post(path, data=form(owner.get(f"{path}?show=settled"), path) | {"decision": "reopen"})
    assert list(study.screening.conflicts()) == ["p2"]


@pytest.mark.parametrize(
    ("phrase", "text", "marked"),
    [
        ("user study", "Two User-studies, one user.", ["User-studies"]),
        ("evaluat*", "Évaluation, reevaluate", ["Évaluation"]),
        ("art", "A part of the arts", ["arts"]),
        ("图书馆", "数字图书馆评价", ["图书馆"]),
        ("* (", "Nothing (at all)", []),
    ],
)
def test_which_words_are_marked(phrase, text, marked):
    assert [text[start:end] for start, end in places(text, [phrase])] == marked


def test_criteria_give_the_words_unless_some_are_listed():
    plan = Plan(["Studies of libraries"], ["A poster, or not about a library"])
    assert highlighted_words(plan) == (["libraries"], ["poster"])
    plan.exclusion_words.append("editorial")
    assert highlighted_words(plan) == ([], ["editorial"])
