"""What `mine` says of sheets that tempt a miner into false findings, and what it stores."""

import shutil
import tarfile

import numpy as np
import pytest

import pattern_data
from dileo import Annotation, Study
from dileo.model.records import NOT_REPORTED, NoAnswer
from dileo.report import report_html, summary
from dileo.report.tables import run_tables


@pytest.fixture
def mined(fixtures, tmp_path):
    def mine(name):
        sheet = shutil.copy(fixtures / "findings" / f"{name}.csv", tmp_path)
        study = Study.from_sheet(tmp_path / sheet, tmp_path / "study")[0]
        run = study.runs.mine()
        return study, run, " ".join(summary(study, run).split())

    return mine


def coded(tmp_path, write, X, facets):
    lines = [f"f{f}," for f in sorted(set(facets))] + [f"c{n},f{f}" for n, f in enumerate(facets)]
    study = Study.create(tmp_path / "s", write("s.csv", "\n".join(["class,parent", *lines])))
    study.codings.add(Annotation(f"p{row}", f"c{column}") for row, column in np.argwhere(X))
    return study


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("noise-as-columns", ""),
        ("noise-as-marks", "exclude one another, and are read as one choice"),
        ("derived-column", "“Count of Method” only restates “Method”"),
        ("unclear", "“Data”, “Setting” and “Software” tend to go unreported in the same papers"),
    ],
)
def test_the_layout_of_a_sheet_is_no_finding(mined, name, note):
    _, run, text = mined(name)
    assert (run.structure, run.associations, run.significant) == ("none", (), False)
    assert [pattern.status for pattern in run.patterns] == ["chance"]
    assert note in text


def test_one_trait_is_stored_and_drawn_as_a_gradient(mined):
    study, run, text = mined("gradient")
    assert text.startswith("The papers lie along a gradient")
    assert study.query("ASK { ?c a ds:Pattern }").rows == [(False,)]
    ends = [{feature.name.split(".")[1] for feature in end.features} for end in run.gradient.ends]
    assert sorted(map(sorted, ends)) == [["full"], ["partial"]]
    places = study.query("SELECT ?x { ?run ds:hasPlace/ds:coordinate ?x }").rows
    assert len(places) == len(run.gradient.positions) == 150
    assert "The papers along the gradient" in report_html(study, run)
    assert len(run_tables(run, {}, study.insights.names)["places"].rows) == 150


def test_practices_overlap_in_the_json(tmp_path, write, dileo):
    X, *_ = pattern_data.practices(np.random.default_rng(0), 200, 24, 3)
    study = coded(tmp_path, write, X, pattern_data.FACETS.tolist())
    run = dileo("-C", study.folder, "mine", "--json")
    assert run["structure"] == "practices"
    papers = [paper for pattern in run["patterns"] for paper in pattern["papers"]]
    assert len(papers) > len(set(papers)) == run["mined"]
    strongest = run["associations"][0]
    a, b = (int(name[1:]) for name in strongest["classes"])
    assert set(strongest["papers"]) == {f"p{row}" for row in np.flatnonzero(X[:, a] & X[:, b])}
    assert 0 < strongest["p_value"] < 0.001


def test_repeated_papers_are_named_and_unreported_facets_count_as_missing(tmp_path, write):
    X = pattern_data.with_repeats(np.random.default_rng(0))
    X[20:50, 8:] = 0
    study = coded(tmp_path, write, X, pattern_data.FACETS.tolist())
    before = study.runs.mine()
    study.codings.add(
        NoAnswer(f"p{n}", f, NOT_REPORTED) for n in range(20, 50) for f in ("f2", "f3")
    )
    assert study.runs.get(before.id).stale
    run = study.runs.mine()
    assert ("p0", "p60") in [note.papers for note in run.notes]
    assert ("f2", "f3") in [note.classes for note in run.notes if note.kind == "missing together"]


def test_bookkeeping_is_mined_only_on_request(tmp_path, write):
    rows = [
        f"S{n},{'journal,survey' if n % 2 == (n % 11 > 0) else 'conference,trial'}"
        for n in range(60)
    ]
    rows[0], rows[1] = "S0,workshop,survey", "S1,conference,survey"
    rows[2:8] = [f"S{n},journal,trial" for n in range(2, 8)]
    sheet = write("sheet.csv", "\n".join(["id,Venue type,Method", *rows]))
    study = Study.from_sheet(sheet, tmp_path / "study")[0]
    run = study.runs.mine()
    assert (run.structure, run.notes[0].kind) == ("none", "bookkeeping")
    assert study.runs.mine(bookkeeping=True).structure == "associations"
    assert not any(run.stale for run in study.runs.list())


def test_marks_for_the_kind_of_venue_are_bookkeeping(tmp_path, write):
    rows = [f"S{n},{'x,,,x,' if n % 2 else ',x,,,x' if n % 3 else ',,x,,x'}" for n in range(60)]
    sheet = write("sheet.csv", "\n".join(["id,Journal,conference,workshop,survey,trial", *rows]))
    run = Study.from_sheet(sheet, tmp_path / "study")[0].runs.mine()
    assert (run.structure, run.notes[0].kind, run.feature_count) == ("none", "bookkeeping", 2)


@pytest.mark.parametrize(
    ("answer", "gate", "missing"),
    [
        ("Study did not conduct a user test", "Tested", True),
        ("Not applicable (no user test)", "Open", True),
        ("Study did not conduct a user test", "Open", False),
        ("Simulation", "Tested", False),
    ],
)
def test_the_answer_to_a_skipped_question_is_missing(tmp_path, write, answer, gate, missing):
    rows = [
        f"S{n},{(answer, 'Lab', 'Field')[n % 3]},{'yes' if n % (2 + (gate == 'Tested')) else 'no'}"
        for n in range(60)
    ]
    sheet = write("sheet.csv", "\n".join([f"id,Setting,{gate}", *rows]))
    run = Study.from_sheet(sheet, tmp_path / "study")[0].runs.mine()
    assert ("missing" in [note.kind for note in run.notes]) == missing
    assert run.structure == "none"


def test_one_group_that_was_asked_for_is_no_evidence_against_groups(demo):
    text = " ".join(summary(demo, demo.runs.mine(k=1)).split())
    assert "distinct types" in text
    assert "One group was asked for" in text


def test_a_run_of_the_last_release_opens_and_asks_to_be_mined_again(fixtures, tmp_path):
    with tarfile.open(fixtures / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    study = Study(tmp_path / "format-1")
    run = study.runs.get()
    assert (run.structure, run.associations) == (None, ())
    assert run.patterns
    assert "mine again" in summary(study, run)
    assert "Mine again" in report_html(study, run)
