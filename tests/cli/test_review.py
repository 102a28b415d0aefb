"""What two people meet between the steps of a review."""

import openpyxl
import pytest

from copies import clone, sync
from dileo import Annotation, InvalidDataError, Paper, Study
from dileo.report.publishing.review_methods import Agreements


@pytest.fixture
def review(tmp_path):
    study = Study.create(tmp_path / "a")
    study.papers.add(Paper("p1", "One", 2020), Paper("p2", "Two"), Paper("p3", "Three"))
    return study


@pytest.fixture
def run(dileo, review):
    return lambda *args, **options: dileo("-C", review.folder, *args, **options)


def test_ties_and_waiting_full_texts_can_be_found(review, run, write):
    review.protocol.set_raters(2, "full text")
    run(
        "import",
        write("votes.csv", "paper,a,b\np1,include,include\np2,include,exclude\np3,exclude,exclude"),
    )
    ties = run("screen", "decisions", "--open", "--json")
    assert [(tie["paper"], tie["rater"]) for tie in ties] == [("p2", "a"), ("p2", "b")]
    assert "1 full text waits for a" in run("screen", "next", "--rater", "a").stderr

    review.screening.decide("p1", "a", True, stage="full text")
    review.screening.decide("p1", "b", False, stage="full text")
    rows = Agreements.of(review).table(review.insights.names).rows
    assert [row[:3] for row in rows] == [
        ("Titles and abstracts", 3, pytest.approx(2 / 3)),
        ("Full texts", 1, 0),
    ]


def test_imported_inclusions_do_not_pass_for_found_first(review, run, write):
    [first] = review.screening.next("a")
    review.screening.decide(first.id, "a", False)
    one, other = sorted({"p1", "p2", "p3"} - {first.id})
    run("import", write("votes.csv", f"paper,a\n{one},include\n{other},exclude"))
    stopping = review.screening.stopping()
    assert (stopping.found, stopping.in_order, stopping.has_curve) == ([2], 1, False)


def test_a_sheet_of_differences_is_no_coding(review, run, tmp_path):
    review.codings.add([Annotation("p1", "Design"), Annotation("p2", "Design")], "a")
    review.codings.add([Annotation("p1", "Record")], "b")
    assert "1 paper waits for `dileo coders adjudicate`, 1 with" in run("coders").stderr
    run("coders", "diff", "--sheet", sheet := tmp_path / "differences.xlsx")
    [choices] = openpyxl.load_workbook(sheet).active.data_validations.dataValidation
    assert choices.formula1 == '"yes,no"'
    assert "coders adjudicate --sheet" in run("import", sheet, code=1).stderr
    assert not review.codings.coded()
    assert "work on 2 papers counts once it is accepted" in run("describe").stderr
    settled = run("coders", "adjudicate", "--by", "a", "--prefer", "b")
    assert "Only a has coded 1 paper; `dileo coders accept a`" in settled.stderr


def test_a_class_under_its_old_name_is_no_disagreement(review, run, tmp_path):
    other = clone(review, tmp_path / "b")
    other.codings.add([Annotation("p1", "FieldStudies")], "b")
    review.codings.add([Annotation("p1", "FieldStudies")], "a")
    run("ontology", "rename", "FieldStudies", "FieldWork")
    sync(review, other)
    with pytest.raises(InvalidDataError, match="dileo ontology rename FieldStudies NEW"):
        review.adjudication.agreement()
    run("ontology", "rename", "FieldStudies", "FieldWork")
    assert review.adjudication.agreement().overall.observed.value == 1


def test_a_paper_removed_during_a_clash_comes_back(review, run, write, tmp_path):
    other = clone(review, tmp_path / "b")
    for study, year in ((review, 2021), (other, 2022)):
        study.import_files([write(f"{year}.csv", f"id,year\np1,{year}")])
    sync(review, other)
    review.papers.remove("p1")
    removal = review.history.list()[0]
    review.codings.add([Annotation("p2", "Design")])
    run("undo", removal.id)

    [clash] = review.history.clashes()
    assert "neither the id of a version" in run("clashes", "--keep", "nobody", code=2).stderr
    [kept] = (each for each in clash.versions if "added year “2022”" in each.summary)
    run("clashes", clash.id[:4], "--keep", kept.change[:4])
    assert review.papers.get("p1").year == 2022


def test_a_published_copy_says_which_papers_are_included(review, run, tmp_path):
    review.screening.decide("p1", "a", False, "Too old")
    run("publish", tmp_path / "deposit")
    assert "Too old" in (tmp_path / "deposit/papers.csv").read_text(encoding="utf-8")


def test_a_raters_sheet_offers_the_decisions_and_reasons(review, run, tmp_path):
    review.protocol.add("reason", "Too old", "No users")
    run("screen", "sheet", file := tmp_path / "a.xlsx", "--rater", "a")
    lists = openpyxl.load_workbook(file).active.data_validations.dataValidation
    assert [each.formula1 for each in lists] == ['"include,exclude,maybe"', '"Too old,No users"']
