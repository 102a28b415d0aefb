from random import Random

import pytest

from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Annotation, Quote

CODINGS = """paper,coder,class
p1,a,Design
p1,b,Design
p2,a,Design
p2,a,Record
p2,b,Description
p2,b,Record
p3,a,Design
p3,b,Description
p4,a,Measure
p5,b,Measure
"""


@pytest.fixture
def part(study, load):
    load("codings.csv", CODINGS)
    return study.adjudication


def classes(study, coder=None):
    return {p: {a.subject for a in found} for p, found in study.codings.all(coder).items()}


def test_only_papers_that_both_coded_can_differ(part, study):
    found = [(*d.annotation[:2], *d.coded_by) for d in part.differences()]
    assert found == [(p, *d) for p in ("p2", "p3") for d in (("Description", "b"), ("Design", "a"))]
    assert classes(study) == {}


def test_adjudicating_keeps_the_originals_and_reopens_when_they_change(part, study):
    before = classes(study, "a"), classes(study, "b")
    part.adjudicate("p2", [Annotation("p2", "Design")], by="c")
    assert classes(study) == {"p2": {"Design", "Record"}}
    assert (classes(study, "a"), classes(study, "b")) == before
    assert part.differences("p2") == []
    study.codings.add([Annotation("p2", "Measure")], "b")
    assert open_in(part, "p2") == [("Measure", "b added it")]


def test_an_adjudication_is_validated(part, study):
    with pytest.raises(InvalidDataError):
        part.adjudicate("p2", [Annotation("p2", "Design", "hasPerformed", "Record")], by="c")
    with pytest.raises(DileoError, match="two coders"):
        part.adjudicate("p4", [], by="c")
    assert classes(study) == {}


def test_a_second_coder_neither_replaces_nor_inflates_the_first(part, study, run):
    run("coders", "accept", "A")
    assert run("coders", "accept", "b", "--json") == {"papers": ["p5"]}
    assert classes(study) == classes(study, "a") | {"p5": {"Measure"}}
    part.accept("b", ["p3"], replace=True)
    assert classes(study)["p3"] == {"Description"}


def test_a_cross_check_of_a_coding_that_names_no_coder(study, load):
    load("first.csv", "paper,class\np1,Design\np2,Record\n")
    load("second.csv", "paper,class\np1,Description\n", coder="b")
    before = study.adjudication.agreement()
    assert (before.coders, before.papers) == (["b", "unnamed"], 1)
    study.adjudication.adjudicate("p1", [Annotation("p1", "Description")], by="c")
    assert classes(study) == {"p1": {"Description"}, "p2": {"Record"}}
    assert classes(study, "unnamed") == {"p1": {"Design"}}
    assert study.adjudication.agreement() == before
    assert study.adjudication.differences() == []


def test_a_coder_is_not_compared_with_their_own_accepted_work(study, load):
    load("only.csv", "paper,class\np1,Design\n", coder="a")
    study.adjudication.accept("a")
    assert study.adjudication.agreement().papers == 0


def test_samples_are_seeded_nested_and_free_of_excluded_papers(part, study, run):
    study.screening.decide("p1", "a", False)
    assert part.sample(4) == sorted(part.sampled()) == ["p2", "p3", "p4", "p5"]
    assert set(part.sample(2, seed=7)) < set(
        run("coders", "sample", "--size", 3, "--seed", 7, "--json")["papers"]
    )
    assert len({tuple(part.sample(2, seed)) for seed in range(5)}) > 1
    assert "4 are coded" in run("coders", "sample", "--size", 5, code=2).stderr


def test_agreement_by_class_and_facet(part, run):
    result = part.agreement()
    assert [(c.name, c.papers, c.disagreements, c.confused_with) for c in result.classes] == [
        ("Description", 2, 2, "Design"),
        ("Design", 3, 2, "Description"),
        ("Record", 1, 0, None),
    ]
    observed = {name: facet.observed.value for name, facet in result.facets.items()}
    assert observed == pytest.approx({"Goals": 2 / 6, "Activity": 1})
    assert run("agreement", "--json")["observed"]["value"] == pytest.approx(5 / 9)
    assert "Confused with" in run("agreement").stdout
    assert "no rater or coder is named 'z'" in run("agreement", "--raters", "a,z", code=2).stderr


def test_adjudicating_in_a_sheet(part, study, run, tmp_path):
    sheet = tmp_path / "differences.csv"
    run("coders", "diff", "--sheet", sheet)
    header, first, second, *rest = sheet.read_text().splitlines()
    sheet.write_text("\n".join([header, first + "Yes", second, *rest]))
    refusal = run("coders", "adjudicate", "--by", "c", "--sheet", sheet, code=1)
    assert "Design needs a yes or no" in refusal.stderr
    sheet.write_text("\n".join([header, first + "Yes", second + "n", *rest]))
    result = run("coders", "adjudicate", "--by", "c", "--sheet", sheet, "--json")
    assert result == {"papers": ["p1", "p2"], "waiting": 1}
    assert classes(study) == {"p1": {"Design"}, "p2": {"Description", "Record"}}


def test_adjudicating_at_the_terminal(part, study, run):
    run("coders", "adjudicate", "--by", "c", input="n\ny\n")
    run("coders", "adjudicate", "--by", "c", "--prefer", "b")
    assert classes(study) == {"p1": {"Design"}, "p2": {"Design", "Record"}, "p3": {"Description"}}
    assert run("coders", "diff", "--json") == []


def test_one_paper_with_many_coders_does_not_make_a_confusion_usual(study, load):
    swapped = [f"p0,{c},{'Design' if c < 'c' else 'Description'}" for c in "abcd"]
    missed = [f"p{n},{row}" for n in (1, 2, 3) for row in ("a,Design", "b,Record")]
    load("codings.csv", "\n".join(["paper,coder,class", *swapped, *missed]))
    found = {c.name: c.confused_with for c in study.adjudication.agreement().classes}
    assert found == {"Design": None, "Description": "Design", "Record": None}


def test_names_to_compare_ignore_case(part, load, run):
    load("screening.csv", "paper,a,b\np1,include,include\np2,include,exclude\n")
    result = run("agreement", "--raters", "A,B", "--json")
    assert (result["items"], result["coding"]["papers"]) == (2, 3)


def test_a_paper_to_accept_may_be_named_by_its_doi(part, load):
    load("papers.csv", "id,doi\np4,10.1000/four\n")
    assert part.accept("a", ["10.1000/four"]) == ["p4"]


def test_settling_from_python_leaves_what_needs_a_choice(part):
    settled, waiting = part.settle("c")
    assert (settled, list(waiting)) == (["p1"], ["p2", "p3"])
    assert part.settle("c", prefer="B") == (["p2", "p3"], {})
    with pytest.raises(DileoError, match="no rater or coder is named 'z'"):
        part.agreement(["a", "z"])


@pytest.mark.parametrize("command", [("coders", "diff", "--sheet"), ("screen", "sheet")])
def test_a_sheet_that_may_be_filled_in_is_not_replaced(part, run, tmp_path, command):
    sheet = tmp_path / "mine.csv"
    sheet.write_text("my work")
    assert "exists" in run(*command, sheet, code=2).stderr
    assert sheet.read_text() == "my work"


def open_in(part, paper=None):
    return [(d.annotation.subject, d.news) for d in part.differences(paper)]


def test_a_paper_settled_with_nothing_kept_stays_so(part, study):
    part.adjudicate("p3", [], by="c")
    assert part.unaccepted() == {"a": {"p4"}, "b": {"p5"}}
    assert "p3" not in part.accept("a")
    part.settle("c", prefer="a")
    assert "p3" not in classes(study)
    assert "p3" in part.settled()


def test_a_dispute_with_the_accepted_coding_stays_when_two_coders_share_a_paper(study, load):
    load("first.csv", "paper,class\np1,Design\np3,Record\n")
    load("a.csv", "paper,class\np1,Description\np2,Design\np3,Record\n", coder="a")
    before = study.adjudication.differences()
    load("b.csv", "paper,class\np2,Design\n", coder="b")
    assert study.adjudication.differences() == before != []
    measured = study.adjudication.agreement()
    assert study.adjudication.settle("c", prefer="a") == (["p2", "p1"], {})
    assert classes(study)["p1"] == {"Description"}
    assert study.adjudication.agreement() == measured


def test_a_correction_after_acceptance_is_offered_and_the_owners_edit_is_not_undone(part, study):
    study.codings.add([Annotation("p4", "Report")], "a")
    part.accept("a", ["p4"])
    study.codings.remove([Annotation("p4", "Report")])
    assert "p4" not in part.waiting()
    study.codings.replace("p4", [Annotation("p4", "Record"), Annotation("p4", "Report")], "a")
    assert open_in(part, "p4") == [("Measure", "a removed it"), ("Record", "a added it")]
    assert part.waiting()["p4"] == part.differences("p4")
    part.settle("c", ["p4"], prefer="a")
    assert classes(study)["p4"] == {"Record"}
    assert "p4" not in part.waiting()


def test_what_both_coders_chose_can_be_rejected_and_stays_rejected(part, study):
    part.adjudicate("p2", [Annotation("p2", "Design")], "c", drop=[Annotation("p2", "Record")])
    study.codings.add([Annotation("p2", "Measure"), Annotation("p2", "Description")], "a")
    assert open_in(part, "p2") == [
        ("Description", "a added it; rejected before"),
        ("Measure", "a added it"),
    ]
    part.settle("c", ["p2"], prefer="a")
    assert classes(study)["p2"] == {"Design", "Measure"}
    part.adjudicate("p2", [Annotation("p2", "Description")], "c")  # a second thought
    assert classes(study)["p2"] == {"Description"}


def test_a_rejection_follows_a_class_that_is_merged(part, study, run):
    part.adjudicate("p2", [Annotation("p2", "Design")], "c")
    run("ontology", "merge", "Description", "Documentation")
    assert classes(study, "b")["p2"] == {"Documentation", "Record"}
    assert part.differences("p2") == []


def test_a_coders_removal_is_noticed_after_the_class_was_renamed(study, part):
    part.settle("c", ["p1"])
    study.engineering.rename("Design", "Plan")
    study.engineering.rename("Plan", "Blueprint")
    assert "p1" not in part.waiting()
    study.codings.replace("p1", [Annotation("p1", "Record")], "a")
    news = {each.annotation.subject: each.news for each in part.differences("p1")}
    assert news == {"Blueprint": "a removed it", "Record": "a added it"}


def test_groups_ignore_case_and_can_be_matched_and_renamed(study, run):
    for coder, groups in (("a", ("Exp 1", "Exp 2")), ("b", ("exp  1", "Study B"))):
        pairs = zip(("Design", "Record"), groups, strict=True)
        study.codings.add([Annotation("p1", name, group=group) for name, group in pairs], coder)
    part, own = study.adjudication, study.codings.get("p1", "b")
    assert {d.annotation.group for d in part.differences()} == {"Exp 2", "Study B"}
    run("coders", "groups", "p1", "study b", "Exp 2", "--coder", "B")
    assert part.settle("c") == (["p1"], {})
    run("coders", "groups", "p1", "Exp 2", "Follow-up")
    accepted = {(each.subject, each.group) for each in study.codings.get("p1")}
    assert accepted == {("Design", "Exp 1"), ("Record", "Follow-up")}
    assert (part.waiting(), study.codings.get("p1", "b")) == ({}, own)
    assert "has no group" in run("coders", "groups", "p1", "x", "y", code=2).stderr


@pytest.mark.parametrize("seed", range(2))
def test_no_run_of_corrections_brings_back_what_was_rejected(study, seed):
    random, part = Random(seed), study.adjudication
    pool = [Annotation("p1", name) for name in ("Design", "Record", "Measure", "Report")]
    rejected = set()
    for _ in range(6):
        for coder in "ab":
            study.codings.replace("p1", random.sample(pool, random.randint(1, 3)), coder)
        offered = {d.annotation for d in part.differences()}
        part.settle("c", prefer=random.choice("ab"))
        accepted = study.codings.get("p1")
        assert (part.waiting(), accepted & rejected) == ({}, set())
        held = study.codings.get("p1", "a") | study.codings.get("p1", "b")
        rejected = (rejected | offered) & held - accepted


def test_a_note_that_is_corrected_after_acceptance_replaces_the_old_one(part, study):
    def notes():
        return sorted(quote.note for quote in study.codings.quotes(None, ["p4"]))

    code = Annotation("p4", "Measure")
    study.codings.add([Quote(code, note="wrong"), Quote(code, note="unwanted")], "a")
    part.accept("a", ["p4"])
    study.codings.remove([Quote(code, note="unwanted")])
    study.codings.add([Quote(code, note="the owner's")])
    assert "p4" not in part.waiting()
    study.codings.remove([Quote(code, note="wrong")], "a")
    study.codings.add([Quote(code, note="right")], "a")
    assert (part.waiting()["p4"], notes()) == ([], ["the owner's", "wrong"])
    part.settle("c", ["p4"])
    assert "p4" not in part.waiting() and notes() == ["right", "the owner's"]


def test_a_withdrawn_quote_takes_no_other_use_of_its_words(part, study):
    own, added = Annotation("p4", "Measure"), Annotation("p4", "Design")
    study.codings.add([Quote(own, "we timed it")], "a")
    part.accept("a", ["p4"])
    study.codings.add([Quote(each, "we timed it", by="c") for each in (added, own)])
    study.codings.remove([Quote(own, "we timed it")], "a")
    part.settle("c", ["p4"])
    left = {(quote.about, quote.by) for quote in study.codings.quotes(None, ["p4"])}
    assert left == {(added, "c"), (own, "c")}
