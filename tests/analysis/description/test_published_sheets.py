"""Six sheets as their authors saved them, counted by `describe` and again with pandas alone."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

from dileo import Study

pytestmark = pytest.mark.slow
NO_ANSWER = [
    "",
    "-",
    "?",
    "na",
    "n/a",
    "blank",
    "#name?",
    "#value!",
    "none given",
    "not given",
    "not mentioned",
]


class Layout(NamedTuple):
    file: str
    id: list[str]
    options: dict = {}  # noqa: RUF012
    split: dict = {}  # noqa: RUF012
    columns: dict = {}  # noqa: RUF012
    clean: dict = {}  # noqa: RUF012
    year: str | None = "Year"
    venue: str | None = "Venue"


COMMAS = r",(?![^()]*\))"
LAYOUTS = [
    Layout(
        "sheets/green_ai.csv",
        ["ID"],
        split=dict.fromkeys(["Topic", "Domain", "Type of data", "Artifact considered"], ",")
        | dict.fromkeys(["Green AI definition", "Considered phase", "Intended reader"], ","),
    ),
    Layout(
        "sheets/mde4mrs.csv", ["title"], {"sep": None, "engine": "python"}, year="year", venue=None
    ),
    Layout(
        "sheets/multiple_imputation.xlsx",
        ["study_ID", "title"],
        split={"incl crit": "; ", "caus signal": "; "},
        clean={"^Other:.*": "Other"},
        year="pub_year",
        venue="journal",
    ),
    Layout(
        "studies/acl21_square_one/original/square_one_bias_acl_2021_annotations.csv",
        ["Name"],
        split={"Language": COMMAS, "Metric": COMMAS},
        clean={r"^\d+\w?[:.)] | #\d+$": "", r"^Multiple \(.*\)$": "Multiple", "UAS/LAS": "UAS,LAS"},
        columns={"Language": ["Language(s)"], "Metric": ["Main metric", "Other metrics"]},
        year=None,
        venue=None,
    ),
    Layout(
        "studies/msr4sa/original/thematic_analysis.csv",
        ["ID"],
        split=dict.fromkeys(
            [
                "Reasons",
                "Study type",
                "Activities",
                "Data sources",
                "Techniques",
                "Information type",
            ],
            r"[\[\]]",
        ),
        venue="Conference",
    ),
    Layout(
        "studies/nlg_humeval/original/terminology_complete.xlsx",
        ["Key"],
        {"sheet_name": "Annotation Sheet", "header": 1},
        split=dict.fromkeys(
            ["Language", "Input", "Output", "Task", "Paraphrase of Criterion Name"], ","
        ),
        clean={
            r"(?i)^.*multiple \((list all|please specify)\):?|\"$": "",
            r"(?i)(other) \(please specify\).*": r"\1",
            "^-+ ": "",
            r"\(specify\).*": "",
        },
        columns={"Language": ["Language (full name)"]},
    ),
]


def folded(text):
    return re.sub(r"[\s_?-]+", "", str(text).casefold())


def read(layout, path):
    reader = pd.read_excel if path.suffix == ".xlsx" else pd.read_csv
    options = {"engine": "calamine"} if path.suffix == ".xlsx" else {}
    frame = reader(path, dtype=str, keep_default_na=False, **options, **layout.options)
    frame = frame.apply(lambda column: column.str.strip())
    frame = frame[(frame != "").any(axis=1)]
    frame = frame.loc[: frame[layout.id[0]].replace("", None).last_valid_index()]  # no tallies
    ids = frame[layout.id].replace("", None).ffill()
    return frame.set_axis(ids.agg(" ".join, axis=1).rename("paper"))


def headed(frame, label):
    return [c for c in frame if folded(label) in (folded(c), folded(re.sub(r"^RQ\d: ", "", c)))][:1]


def answers(cells):
    return cells[~cells.str.strip().str.casefold().isin(NO_ANSWER)]


def papers_by(cells):
    long = answers(cells).map(folded).rename("value").reset_index()
    return long.groupby("value").paper.nunique().to_dict()


def counts(listed):
    return {folded(each["label"]): each["papers"] for each in listed if each["papers"]}


def class_counts(layout, frame, facet):
    label = facet["label"]
    if columns := layout.columns.get(label) or headed(frame, label):
        cells = pd.concat(frame[column] for column in columns)
        for pattern, text in layout.clean.items():
            cells = cells.str.replace(pattern, text, regex=True)
        if label in layout.split:
            cells = cells.str.split(layout.split[label], regex=True).explode()
        return papers_by(cells)
    marked = {}
    for name in (each["label"] for each in facet["classes"]):
        [column] = headed(frame, name) or headed(frame, label + name)
        rows = frame[column].str.casefold().isin(["1", "x", "yes", "true"])
        marked[folded(name)] = frame.index[rows].nunique()
    return {name: papers for name, papers in marked.items() if papers}


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.file.rpartition("/")[2])
def test_every_count_is_that_of_pandas(layout, data, dileo, tmp_path):
    path = Path(shutil.copy(data / layout.file, tmp_path))
    found, frame = dileo("describe", path, "--json"), read(layout, path)
    assert found["papers"] == found["coded"] == frame.index.nunique()
    for facet in found["facets"]:
        ours, theirs = counts(facet["classes"]), class_counts(layout, frame, facet)
        assert ours == theirs, facet["label"]
    for field in found["fields"]:
        cells = answers(frame[headed(frame, field["label"])[0]])
        assert field["papers"] == cells.index.nunique(), field["label"]
        if field["kind"] == "number":
            numbers = pd.to_numeric(cells.str.replace(",", "").str.rstrip("%"), errors="coerce")
            numbers = numbers.dropna().reset_index().drop_duplicates().iloc[:, 1]
            expected = len(numbers), numbers.mean(), numbers.median()
            assert (field["values"], field["mean"], field["median"]) == pytest.approx(expected)
    for key, column in (("years", layout.year), ("venues", layout.venue)):
        assert counts(found[key]) == (papers_by(frame[column]) if column else {})


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.file.rpartition("/")[2])
def test_the_table_of_studies_imports_back_as_no_change(layout, data, dileo, tmp_path):
    path = Path(shutil.copy(data / layout.file, tmp_path))
    study, _, _ = Study.from_sheet(path, tmp_path / "study")
    before = study.papers.list(), study.codings.statements(study.papers.ids())
    for name in ("table.xlsx", "table.csv"):
        dileo("-C", study.folder, "table", tmp_path / name)
        dileo("-C", study.folder, "import", tmp_path / name)
        assert study.papers.list() == before[0]
        after = study.codings.statements(study.papers.ids())
        assert set().union(*after.values()) ^ set().union(*before[1].values()) == set()
    fresh = Study.create(tmp_path / "fresh", study.settings.ontology)
    fresh.import_files(tmp_path / "table.xlsx")
    assert counted(fresh) == counted(study)


def counted(study):
    description = study.describe()
    return {
        (found.label, count.label): sorted(count.papers)
        for found in (*description.facets, *description.fields)
        if found.kind == "facet"  # in another study, two texts in a cell would be one
        for count in (*found.used, *found.missing.values())
    }
