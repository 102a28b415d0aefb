"""Six published sheets, unchanged: `describe` against counts that pandas makes from the files."""

import re
import shutil

import pandas as pd
import pytest

from dileo import Study
from dileo.sheets import read_sheet

pytestmark = pytest.mark.slow

NO_ANSWER = {"", "-", "?", "n/a", "na", "blank", "not given", "none given", "not mentioned"}
NO_ANSWER |= {"not_mentioned", "#name?", "#value!"}
COMMAS = r",(?![^(]*\))"
# For each sheet: its header row, the column that tells a paper, and how its cells list values.
SHEETS = {
    "sheets/green_ai.csv": (0, "ID", COMMAS),
    "sheets/mde4mrs.csv": (0, "Unnamed: 0", COMMAS),
    "sheets/multiple_imputation.xlsx": (0, "title", ";"),
    "studies/acl21_square_one/original/*.csv": (0, "URL", COMMAS + "|(?<=UAS)/"),
    "studies/msr4sa/original/*.csv": (0, "ID", r"[\[\]]"),
    "studies/nlg_humeval/original/*.xlsx": (1, "Key", COMMAS),
}


def folded(text):
    return re.sub(r"[^\w+<>^]|_", "", text.casefold())


def answers(cell, heading, separator):
    """The values in a cell, as its sheet's authors meant them."""
    if heading == "Session":
        return [re.sub(r"^\d+\w?: | #\d+$", "", cell)]
    cell = re.sub(r"(?is)^[\W\d]*multiple \((list all|please specify)\):?(?=.*\w)", "", cell)
    cell = re.sub(r"(?is) ?\(please specify\).*|(?<=^other):.*|(?<=^multiple) \(.*", "", cell)
    parts = (part.partition("(specify)")[0].strip() for part in re.split(separator, cell))
    return [part for part in parts if part.casefold() not in NO_ANSWER]


@pytest.mark.parametrize("pattern", SHEETS)
def test_every_count_is_that_of_pandas(data, dileo, tmp_path, monkeypatch, pattern):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / shutil.copy(next(data.glob(pattern)), tmp_path)
    header, identifier, separator = SHEETS[pattern]
    options = {"header": header, "dtype": str, "keep_default_na": False}
    if path.suffix == ".csv":
        frame = pd.read_csv(path, **options)
    else:
        worksheet = "Annotation Sheet" if header else 0
        frame = pd.read_excel(path, worksheet, engine="openpyxl", **options)
    frame = frame.fillna("").map(str.strip).rename(columns=lambda name: " ".join(name.split()))
    frame = frame[frame[identifier] != ""].set_index(identifier, drop=False)
    mapping = read_sheet(path).mapping
    assert set(mapping.ignore.values()) <= {"empty"}
    assert all((frame[name] == "").all() for name in mapping.ignore if name in frame)

    found = dileo("describe", path, "--json")
    assert found["papers"] == frame.index.nunique()
    facets = {folded(facet["label"]): facet["classes"] for facet in found["facets"]}
    for facet in {coded.facet for coded in mapping.values.values()}:
        names = [name for name, coded in mapping.values.items() if coded.facet == facet]
        pairs = {
            (paper, folded(value))
            for name in names
            for paper, cell in frame[name].items()
            for value in answers(cell, name, separator)
            if name == names[0] or value.casefold() != "none"
        }
        expected = pd.DataFrame(pairs)[1].value_counts().to_dict()
        assert {folded(c["label"]): c["papers"] for c in facets[folded(facet)]} == expected, facet
    for name, coded in mapping.marks.items():
        counts = {folded(c["label"]): c["papers"] for c in facets[folded(coded.facet)]}
        marked = frame[name].str.casefold().isin(["x", "yes", "1"])
        assert counts[folded(coded.label or name)] == frame.index[marked].nunique(), name
    fields = {field["label"]: field for field in found["fields"]}
    for name in mapping.fields:
        filled = ~frame[name].str.casefold().isin(NO_ANSWER)
        assert fields[name]["papers"] == frame.index[filled].nunique(), name


@pytest.mark.parametrize("pattern", SHEETS)
def test_a_sheet_and_its_table_import_again_without_a_change(data, dileo, tmp_path, pattern):
    path = tmp_path / shutil.copy(next(data.glob(pattern)), tmp_path)
    study, _, _ = Study.from_sheet(path, tmp_path / "study")
    assert not study.import_files(path).changed
    dileo("-C", study.folder, "table", tmp_path / "table.xlsx")
    assert not study.import_files(tmp_path / "table.xlsx").changed
