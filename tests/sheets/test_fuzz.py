"""Whatever a file holds, each reader gives a result that keeps its promises, or a message."""

import contextlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dileo.model.errors import DileoError
from dileo.readers.ontology import read_ontology
from dileo.readers.ratings import read_ratings
from dileo.readers.tables import read_table
from dileo.readers.tidy import read_clusters
from dileo.sheets import read_records, read_sheet
from dileo.sheets.multivalued_cells import Splitter
from dileo_ontology import DILEO, OntologyError, load

fuzz = settings(suppress_health_check=list(HealthCheck))
HEADINGS = "id paper title doi year class parent label cluster rater decision reason Means P1 P2 P3"
VALUES = ["", "", "1", "0", "x", "include", "exclude: old", "None", "10.1/a", "Design", "Total"]
WORDS = st.sampled_from([*HEADINGS.split(), *VALUES, '"', "['a']", "a;b", "#REF!", "P4", "a > b"])
SHEETS = st.integers(1, 6).flatmap(
    lambda width: st.lists(st.lists(WORDS, min_size=width, max_size=width), min_size=1, max_size=6)
)
MAPPING = """id = ["Ref"]
year = "Year"
blank = ["-"]
paper_lists = false
[values]
Method = { facet = "M", split = ";", strip = "x+", facet_column = "Year" }
[marks]
Open = { facet = "O", class = "open" }
[rename]
a = ["b", "c"]
"""


@pytest.fixture(scope="module")
def ontology():
    return load(DILEO)


def damaged(text, noise):
    edits = st.tuples(st.integers(0, len(text)), st.integers(0, 12), st.text(noise, max_size=3))
    return edits.map(lambda edit: text[: edit[0]] + edit[2] + text[edit[0] + edit[1] :])


@fuzz
@given(rows=SHEETS)
def test_any_sheet_given_to_any_reader(save, ontology, rows):
    path = save(rows)
    with contextlib.suppress(DileoError):
        batch, _ = read_records(path, ontology)
        assert all(row.paper.id for row in batch.papers)
        assert all(row.paper and row.rater for row in batch.decisions)
    with contextlib.suppress(DileoError):
        ratings = read_ratings(read_table(path))
        assert all(len(row) == len(ratings.raters) for row in ratings.rows)
    with contextlib.suppress(DileoError):
        assert all(read_clusters(path).values())
    with contextlib.suppress(DileoError, OntologyError):
        assert read_ontology(path).facets


@fuzz
@given(text=damaged(MAPPING, "\"'[]{}=,\n\\(*1"))
def test_a_damaged_mapping(save, text):
    path = save("Ref,Year,Method,Open\np1,2020,a;d,yes\n")
    with contextlib.suppress(DileoError):
        sheet = read_sheet(path, mapping=save(text, "m.toml"))
        assert all(row.annotation.paper for row in sheet.batch.annotations)


@fuzz
@given(data=st.data(), ods=st.booleans())
def test_a_damaged_workbook(save, tmp_path, data, ods):
    whole = Path(__file__).with_name("merged.ods") if ods else save([["id"], ["p1", 2]], "a.xlsx")
    copy = io.BytesIO()
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(("content.xml", "sheet1.xml")):
                content = data.draw(damaged(content.decode(), '<>/"&-09AZ'))
            target.writestr(name, content)
    (tmp_path / "b.xlsx").write_bytes(copy.getvalue())
    with contextlib.suppress(DileoError):
        table = read_table(tmp_path / "b.xlsx")
        assert all(len(row) == len(table.header) for row in table.rows)


KEYS = st.sampled_from("title DOI id author family issued date-parts items message page".split())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@fuzz
@given(item=st.dictionaries(KEYS, JSON, min_size=1))
def test_any_json_item_is_imported_or_named(save, ontology, item):
    batch, _ = read_records(save(json.dumps([item, {"title": "Maps"}]), "a.json"), ontology)
    assert batch.papers[-1].paper.title == "Maps"
    assert len(batch.papers) == 2 or "not imported" in batch.problems[0].message


@given(st.lists(st.text("ab ,;/+|()[]'\n", max_size=14), min_size=1, max_size=5))
def test_splitting_loses_no_letter(cells):
    splitter = Splitter(dict.fromkeys(cells, 1))
    for cell in cells:
        assert set("ab") & set(cell) == set("ab") & set("".join(splitter.split(cell)))
