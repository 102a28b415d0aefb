"""From a sheet to a report in one command, and real sheets against their tidy conversions."""

import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from dileo import Study
from dileo.readers.tables import read_table
from dileo.sheets import read_sheet
from dileo.sheets.spelling import slug

MAPPINGS = Path(__file__).with_name("mappings")
STUDIES = {"nlg_humeval": 165, "msr4sa": 151, "acl21_square_one": 461}


def original(data, study):
    return next((data / "studies" / study / "original").iterdir())


def test_sheet_goes_to_a_report(save, dileo, tmp_path):
    kinds = [["survey; interview", "field", "staff"], ["logs", "online", "public"]]
    rows = [["Ref", "Method", "Setting", "Users"], *([f"p{n}", *kinds[n % 2]] for n in range(40))]
    report = tmp_path / "report.html"
    run = dileo("mine", save([*rows, ["uncoded"]], "s.xlsx"), "--report", report, "--json")
    assert {frozenset(pattern["papers"]) for pattern in run["patterns"]} == {
        frozenset(f"p{n}" for n in range(start, 40, 2)) for start in (0, 1)
    }
    assert "interview" in report.read_text(encoding="utf-8").lower()


def test_coders_are_mined_by_half_or_more(save, tmp_path):
    path = save("paper,coder,class\np1,a,X\np1,b,X\np1,c,Y\np2,a,X\np2,b,Y\np3,c,Y\n")
    study, _, imported = Study.from_sheet(path, tmp_path / "study")
    accepted = {paper: {a.subject for a in found} for paper, found in study.codings.all().items()}
    assert accepted == {"p1": {"X"}, "p2": {"X", "Y"}, "p3": {"Y"}}
    assert "at least half" in imported.problems[-1].message


@pytest.mark.parametrize("study", STUDIES)
def test_real_sheet_needs_no_mapping(data, tmp_path, study):
    path = Path(shutil.copy(original(data, study), tmp_path))
    stored, _, _ = Study.from_sheet(path, tmp_path / "study")
    assert len(stored.codings.coded()) == STUDIES[study]


def facet(name):
    return name.partition(".")[0]


def tidy_conversion(data, study):
    """Each paper's classes, in the order of the original's rows."""
    folder = data / "studies" / study
    scheme = {row[0]: f"{row[1]}.{slug(row[2])}" for row in read_table(folder / "scheme.csv").rows}
    classes = defaultdict(set)
    for paper, name in read_table(folder / "annotations.csv").rows:
        classes[paper].add(scheme[name])
    return [
        classes[paper] for paper in read_table(folder / "papers.csv").column(0) if paper in classes
    ]


@pytest.mark.parametrize("study", STUDIES)
def test_real_sheet_agrees_with_its_tidy_conversion(data, coding, study):
    mapping = MAPPINGS / f"{study}.toml"
    assert len(mapping.read_text(encoding="utf-8").splitlines()) <= 20
    sheet = read_sheet(original(data, study), mapping=mapping)
    found = coding(sheet)
    ours = [found[row.paper.id] for row in sheet.batch.papers]
    theirs = tidy_conversion(data, study)
    assert len(ours) == len(theirs) == STUDIES[study]
    kept = set().union(*theirs)
    for mine, converted in zip(ours, theirs, strict=True):
        # The conversion merged misspellings, and put rare and empty values in a class "other".
        respelt = {facet(name) for name in mine - kept}
        lumped = {name for name in converted if ".other" in name}
        assert {facet(name) for name in (mine & kept) - converted} <= set(map(facet, lumped))
        assert {facet(name) for name in converted - mine - lumped} <= respelt
