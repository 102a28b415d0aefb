import csv

import docx
import openpyxl
import pytest

from dileo import Annotation, Paper, Study
from dileo.model.records import NoAnswer, Quote, Value

SCHEME = """class,parent,label,type
Method,,,
Qualitative,Method,,
q_other,Qualitative,Other,
m_other,Method,Other,
Diary,Qualitative,"Diary, on paper",
Logs,Method,Logs; traces,
none,Method,None,
Setting,,,
Lab,Setting,=1+1,
Home,Setting,,
size,,Sample size,integer
share,,,number
day,,,date
remark,,,text
"""
HOSTILE = '=HYPERLINK("x"); <b>50%</b> \\input{a}'


@pytest.fixture
def coded(tmp_path):
    (tmp_path / "scheme.csv").write_text(SCHEME, encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    authors = "Lee, Ann", "Ñu, Bo"
    study.papers.add(Paper("007", HOSTILE, 2020, authors=authors, venue="JCDL"), Paper("later"))
    study.codings.add(
        [
            *(Annotation("007", name) for name in ("q_other", "Diary", "Logs", "Lab")),
            *(
                Value("007", None, *pair)
                for pair in [("size", 1200), ("size", 3), ("share", 0.125)]
            ),
            Value("007", None, "remark", HOSTILE),
            Value("007", None, "day", "2020-02-03"),
            Quote(Annotation("007", "Diary"), "They kept diaries."),
            Annotation("b", "m_other", group="1"),
            Annotation("b", "Home", group="2"),
            NoAnswer("b", "size", "not reported"),
            Annotation("c", "none"),
            NoAnswer("c", "Setting", "nothing applies"),
            NoAnswer("d", "Setting", "not reported"),
        ]
    )
    return study


def held(study):
    papers = study.papers.list()
    return papers, study.codings.statements(paper.id for paper in papers), study.codings.quotes()


@pytest.mark.parametrize("name", ["table.xlsx", "table.csv", "table.tsv"])
def test_table_out_and_table_in_changes_nothing(name, coded, dileo, tmp_path):
    before = held(coded)
    assert dileo("-C", coded.folder, "table", tmp_path / name, "--json")["papers"] == 5
    dileo("-C", coded.folder, "import", tmp_path / name)
    assert held(coded) == before


def test_the_same_holds_for_links_and_an_edited_cell_is_read(demo, dileo, tmp_path):
    before, file = held(demo), tmp_path / "table.csv"
    dileo("-C", demo.folder, "table", file)
    dileo("-C", demo.folder, "import", file)
    assert held(demo) == before
    with file.open(encoding="utf-8-sig", newline="") as text:
        rows = list(csv.DictReader(text))
    assert {row["id"] for row in rows} == demo.screening.included() and len(rows) == 135
    rows[0]["Activity"] += "; report"
    with file.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([rows[0].keys(), *(row.values() for row in rows)])
    dileo("-C", demo.folder, "import", file)
    assert held(demo)[1][rows[0]["id"]] - before[1][rows[0]["id"]] == {
        Annotation(rows[0]["id"], "Report")
    }


def test_text_stays_text(coded, dileo, tmp_path):
    for name in ("table.xlsx", "table.docx", "table.tex"):
        dileo("-C", coded.folder, "table", tmp_path / name)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "table.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == HOSTILE] == ["s", "s"]
    assert HOSTILE in docx.Document(tmp_path / "table.docx").tables[0].cell(1, 1).text
    assert r"\input{a}" not in (tmp_path / "table.tex").read_text("utf-8")
    assert ".docx" in dileo("-C", coded.folder, "table", tmp_path / "table.pdf", code=2).stderr


def test_the_reasons_for_no_answer_are_counted_apart(coded, dileo):
    found = dileo("-C", coded.folder, "describe", "--json")
    by_name = {each["name"]: each for each in (*found["facets"], *found["fields"])}
    keys = "of", "papers", "not_reported", "nothing_applies", "no_entry"
    assert [by_name["Setting"][key] for key in keys] == [4, 2, 1, 1, 0]
    assert [by_name["Method"][key] for key in keys] == [4, 3, 0, 0, 1]
    assert [by_name["size"][key] for key in (*keys, "median")] == [4, 1, 1, 0, 2, 601.5]
    assert by_name["day"]["min"] == "2020-02-03"
    asked = "describe", "--rows", "sample size", "--columns", "setting", "--json"
    cells = dileo("-C", coded.folder, *asked)["cells"]
    assert [(c["row"], c["column"]) for c in cells if c["papers"]] == [
        ("3", "=1+1"),
        ("1200", "=1+1"),
    ]
