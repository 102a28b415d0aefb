import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.analysis.description.fields import field_distribution
from dileo.analysis.insights.paper_sets import Catalogue
from dileo.model.fields import Field
from dileo.model.records import Annotation, Paper
from dileo.study import Study

SCHEME = """class,parent,label
Method,,
Qualitative,Method,
Interview,Qualitative,
Diary,Qualitative,
Survey,Method,
Mixed,Qualitative;Survey,
Size,,
small,Size,<10
large,Size,100+
medium,Size,10–99
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "scheme.csv").write_text(SCHEME, encoding="utf-8")
    study = Study.create(folder / "study", folder / "scheme.csv")
    venues = ["JCDL", "jcdl ", "JCDL", "TPDL", None]
    study.papers.add(*(Paper(f"p{n}", year=2020 + n % 2, venue=v) for n, v in enumerate(venues)))
    coded = "p0 Interview,p0 Diary,p0 large,p1 Mixed,p1 large,p2 Method,p2 small".split(",")
    study.codings.add(Annotation(*line.split()) for line in coded)
    groups = [("Survey", "1"), ("small", "1"), ("Diary", "2"), ("medium", "2")]
    study.codings.add(Annotation("p3", name, group=group) for name, group in groups)
    return study


def test_a_facet_is_counted_down_its_hierarchy_over_the_coded_papers(small, dileo):
    found = dileo("-C", small.folder, "describe", "--json")
    assert (found["papers"], found["coded"]) == (5, 4)
    method, size = found["facets"]
    assert [(c["label"], c["depth"], c["papers"]) for c in method["classes"]] == [
        ("Qualitative", 0, 3),
        ("Diary", 1, 2),
        ("Interview", 1, 1),
        ("Mixed", 1, 1),
        ("Survey", 0, 2),
    ]
    assert (method["of"], method["not_specified"], method["not_reported"]) == (4, 1, 0)
    first = method["classes"][0]
    assert (first["share"], first["low"], first["high"]) == pytest.approx(
        (0.75, 0.3006, 0.9544), abs=1e-4
    )
    assert [c["label"] for c in size["classes"]] == ["<10", "10–99", "100+"]
    assert [(y["year"], y["papers"]) for y in found["years"]] == [(2020, 3), (2021, 2)]
    assert [(v["label"], v["papers"]) for v in found["venues"]] == [("JCDL", 3), ("TPDL", 1)]
    assert "1 is not yet coded" in dileo("-C", small.folder, "describe").stdout


def cells(dileo, *args):
    found = dileo(*args, "--json")["cells"]
    return {(cell["row"], cell["column"]): cell["papers"] for cell in found}


def test_two_classes_meet_only_inside_a_group(small, dileo):
    asked = "-C", small.folder, "describe", "--rows", "METHOD", "--columns", "size"
    found = cells(dileo, *asked)
    assert (found["Survey", "<10"], found["Survey", "10–99"], found["Diary", "10–99"]) == (1, 0, 1)
    assert "in one group" in dileo(*asked).stdout


def test_an_axis_is_a_year_a_venue_or_any_class(small, dileo):
    asked = "-C", small.folder, "describe", "--rows"
    by_year = cells(dileo, *asked, "qualitative", "--columns", "Year")
    assert {pair for pair, papers in by_year.items() if papers} == {
        *(("Diary", "2020"), ("Diary", "2021"), ("Interview", "2020"), ("Mixed", "2021"))
    }
    assert cells(dileo, *asked, "venue", "--columns", "year")["JCDL", "2020"] == 2
    assert "Method, Size, Year" in dileo(*asked, "colour", "--columns", "year", code=2).stderr
    assert "both" in dileo(*asked, "year", code=2).stderr


def test_an_empty_study_is_described_and_written_up(dileo, tmp_path):
    dileo("init", tmp_path)
    out = "--report", tmp_path / "map.html", "--write-up", tmp_path / "out"
    assert dileo("-C", tmp_path, "describe", *out, "--json")["papers"] == 0


def test_a_bare_sheet_gives_the_counts_that_pandas_does(dileo, tmp_path):
    chance = random.Random(4)
    frame = pd.DataFrame(
        {
            "ID": f"S{n}",
            "Year": chance.randint(2015, 2020),
            "Method": "; ".join(chance.sample(["Survey", "Diary", "Logs", "Other"], 1 + n % 2)),
            "Setting": chance.choice(["Lab", "Home", "Other"]),
        }
        for n in range(60)
    )
    frame.to_csv(sheet := tmp_path / "coding.csv", index=False)
    long = frame.assign(Method=frame.Method.str.split("; ")).explode("Method", ignore_index=True)
    for facet in dileo("describe", sheet, "--json")["facets"]:
        counts = long.groupby(facet["label"]).ID.nunique().to_dict()
        assert {c["label"]: c["papers"] for c in facet["classes"]} == counts
    for column in ("Setting", "Year"):
        table = pd.crosstab(long.Method, long[column].astype(str)).stack().to_dict()
        assert cells(dileo, "describe", sheet, "--rows", "Method", "--columns", column) == table


numbers = st.integers(-50, 10**7) | st.floats(-1e6, 1e9).map(lambda number: round(number, 4))


@given(st.lists(numbers, min_size=1, max_size=5) | st.lists(numbers, min_size=30, max_size=60))
def test_every_number_is_in_one_range_and_the_summary_is_that_of_pandas(values):
    papers, stated = [f"p{n:02}" for n in range(len(values))], {}
    for paper, value in zip(papers, values, strict=True):
        stated.setdefault((None, "n", value, None), []).append(paper)
    field = Field("n", "n", "urn:n", "number", None, True)
    found = field_distribution(field, stated, Catalogue({None: papers}).of(papers), {})
    assert sum(map(len, found.counts)) == len(values) and len(found.counts) <= 24
    expected = pd.Series(values, dtype=float).describe()
    names = {"min": "min", "q1": "25%", "median": "50%", "q3": "75%", "max": "max", "mean": "mean"}
    for ours, theirs in names.items():
        assert found.summary[ours] == pytest.approx(expected[theirs], abs=1e-6)
    if values[1:]:
        assert found.summary["sd"] == pytest.approx(expected["std"], abs=1e-6)


def test_work_that_awaits_acceptance_is_pointed_out(dileo, tmp_path):
    study = Study.create(tmp_path)
    study.codings.add([Annotation("p1", "Design")], coder="a")
    shown = dileo("-C", study.folder, "describe")
    assert shown.stdout.strip() == "The study includes 1 paper. None has an accepted class yet."
    assert "work on 1 paper counts once it is accepted" in shown.stderr
