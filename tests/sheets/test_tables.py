import contextlib
import csv
import datetime
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError
from dileo.model.spreadsheets import csv_text, write_table
from dileo.readers.tables import read_table, read_tables
from dileo.readers.text import read_text

ROWS = [("p1", "Survey, online"), ("p2", "Log analysis; field")]
reuses_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,title\np1,Café\n", "utf-8"),
        ("id,title\r\np1,Café\r\n", "utf-8-sig"),
        ("id,title\np1,Café\n", "utf-16"),
        ("id,title\np1,Café\n", "utf-16-be"),
        ("id,title\np1,The user’s “view” – Müller\n", "cp1252"),
        ("id;title\np1;Avaliação de bibliotecas\n", "cp1252"),
        ("id;title\np1;Łódź: ocena użyteczności\n", "cp1250"),
        ("id;title\np1;Оценка на библиотеки\n", "cp1251"),
        ("p1,plain\n" * 40_000 + "p2,Müller\n", "cp1252"),
    ],
    ids=lambda value: value[:12],
)
def test_text_in_common_encodings(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('paper,class\np1,"Survey, online"\np2,Log analysis; field', [2, 3]),
        ('paper;class\r\np1;Survey, online\r\np2;"Log analysis; field"\r\n', [2, 3]),
        ("paper\tclass\rp1\tSurvey, online\rp2\tLog analysis; field\r", [2, 3]),
        ("sep=|\npaper|class\np1|Survey, online\np2|Log analysis; field\n", [2, 3]),
        (' paper , class \np1, "Survey, online" \n p2\xa0,Log analysis; field\n', [2, 3]),
        ('Codes, 2024\n\npaper,class\np1,"Survey, online"\n,\np2,Log analysis; field\n', [4, 6]),
        ('# by a, b\n,paper,,class,\n,p1,,"Survey, online",\n,p2,,Log analysis; field,\n', [3, 4]),
        ('Saved:,today\npaper,class\np1,"Survey, online"\np2,Log analysis; field\n', [3, 4]),
        ('paper,class\np1,"Survey, online"\npaper,class\np2,Log analysis; field\n', [2, 4]),
    ],
)
def test_csv_as_people_save_it(save, text, numbers):
    table = read_table(save(text))
    assert (table.header, table.rows, list(table.numbers)) == (("paper", "class"), ROWS, numbers)


def test_line_breaks_in_cells_do_not_favour_another_separator(save):
    rows = [(f"p{number}", "a; b", "one\ntwo; three") for number in range(5)]
    assert read_table(save([("id", "authors", "abstract"), *rows])).rows == rows


def test_cells_are_named_as_in_the_spreadsheet(save):
    table = read_table(save([["Title"], [], ["", "Paper_ID", "", "x"], ["", "p1", "", "1"]]))
    assert table.find("paper id") == 0
    assert table.where(0, 1) == "sheet.csv, row 4, cell D4"


def test_header_that_leaves_columns_unnamed(save):
    table = read_table(save("paper,codes\np1,a\np2,a,b,c,d\n"))
    assert table.header == ("paper", "codes", "", "", "")


def test_workbook_values_read_as_shown(save):
    day = datetime.datetime(2020, 3, 4)
    rows = [
        ["id", "year", "share", "day", "done", "sum"],
        [7, 2001.0, 0.1 + 0.2, day, True, "#REF!"],
    ]
    assert read_table(save(rows, "s.xlsx")).rows == [
        ("7", "2001", "0.3", "2020-03-04", "TRUE", "#REF!")
    ]


def test_cell_merged_over_rows_fills_them(save):
    path = save([["id", "method"], ["p1", "a"], ["", "b"]], "s.xlsx", merge=["A2:A3"])
    assert read_table(path).rows == [("p1", "a"), ("p1", "b")]


def test_cover_page_is_passed_over(save):
    path = save({"Intro": [["Our study"]], "Empty": [], "Data": [["id", "x"], ["p1", 1]]}, "s.xlsx")
    assert [table.worksheet for table in read_tables(path)] == ["Data", "Intro"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b'id,title\np1,"Open\np2,Next\n', "line 2: a quotation mark"),
        (b'id,title\np1,"Open\np2,"Next"\n', "line 2: a quotation mark"),
        (b"PK\x03\x04broken", "damaged"),
        (b"\xd0\xcf\x11\xe0broken", "not a workbook"),
    ],
)
def test_broken_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "s.csv").write_bytes(content)
    with pytest.raises(DileoError, match=message):
        read_table(tmp_path / "s.csv")


def test_workbook_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_ARCHIVE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "s.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    with pytest.raises(LimitError):
        read_table(tmp_path / "s.xlsx")


def test_stray_cell_in_a_far_corner_is_refused(save):
    path = save([["id", "x"], ["p1", 1]], "s.xlsx")
    workbook = load_workbook(path)
    workbook.active["XFD1048576"] = "x"
    workbook.save(path)
    with pytest.raises(LimitError, match="stray cell"):
        read_table(path)


@settings(reuses_a_folder, max_examples=300)
@given(st.text("ab1 ,;\t\"\n\r#:='é\x00", max_size=40))
def test_any_text_gives_a_table_or_a_message(save, text):
    with contextlib.suppress(DileoError):
        table = read_table(save(text))
        assert all(len(row) == len(table.header) and any(row) for row in table.rows)


@reuses_a_folder
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(texts=st.lists(st.text("=+-@';,\"\t\n\x07a1é_x0 ", max_size=8).map(str.strip), min_size=1))
def test_written_text_comes_back(tmp_path, suffix, texts):
    rows = [(f"p{number}", text) for number, text in enumerate(texts)]
    write_table(tmp_path / f"out{suffix}", ["id", "title"], rows)
    assert read_table(tmp_path / f"out{suffix}").rows == rows


def test_text_never_becomes_a_formula(tmp_path):
    row = ["=1+1", "@SUM(A1)", "-a", " +a", "a;=1", "-1.5", -2, None]
    written = list(csv.reader(io.StringIO(csv_text(["h"], [row]))))[1]
    assert written == ["'=1+1", "'@SUM(A1)", "'-a", "' +a", "a;'=1", "-1.5", "-2", ""]
    write_table(tmp_path / "out.xlsx", ["=h"], [["=1+1", -2]])
    cells = [cell for row in load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert [(c.value, c.data_type) for c in cells if c.value] == [
        ("=h", "s"),
        ("=1+1", "s"),
        (-2, "n"),
    ]


def test_refused_table_leaves_no_file(tmp_path):
    with pytest.raises(LimitError):
        write_table(tmp_path / "out.xlsx", ["text"], [["x" * 40_000]])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["merged.xls", "merged.ods"])
def test_other_workbooks_are_read_with_their_merged_cells(name, tmp_path):
    misnamed = tmp_path / "sheet.xlsx"
    misnamed.write_bytes(Path(__file__).with_name(name).read_bytes())
    assert [row[:3] for row in read_table(misnamed).rows] == [
        ("S1", "2004", "diário"),
        ("S1", "", "logs"),
        ("S2", "2005", "logs"),
    ]


def test_a_formula_with_no_saved_value_is_not_read_as_empty(save):
    rows = [("paper", "survey"), ("p1", 1), ("Total", "=SUM(B2:B2)")]
    assert read_table(save(rows, "tally.xlsx")).rows[0] == ("p1", "1")
    with pytest.raises(DileoError, match=r"cell B4: the formula '=IF\(B2>0,1,0\)' has no saved"):
        read_table(save([*rows, ("p2", "=IF(B2>0,1,0)")], "script.xlsx"))


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nid,title\np1,A\np2,B\n```\n",
        "Here it is, in full:\n```\nid,title\np1,A\np2,B\n```\nThat is all.\n",
        "| id | title |\n|---|:--|\n| p1 | A |\n| p2 | B |\n",
    ],
)
def test_markdown_around_a_table_is_no_row(save, text):
    table = read_table(save(text))
    assert (table.header, table.rows) == (("id", "title"), [("p1", "A"), ("p2", "B")])


def test_a_web_page_named_as_a_workbook_is_refused(save):
    with pytest.raises(DileoError, match="web page"):
        read_table(save("<html><table><tr><td>id</td></tr></table></html>", "export.xls"))


def test_a_long_table_is_marked_as_utf8_even_if_only_its_end_needs_that(tmp_path):
    rows = [[str(n), ""] for n in range(2500)]
    for last, mark in (("a", ""), ("ä", "\ufeff")):
        write_table(tmp_path / "t.csv", ["n", "text"], [*rows, ["end", last]])
        whole = csv_text(["n", "text"], [*rows, ["end", last]])
        assert (tmp_path / "t.csv").read_bytes().decode() == mark + whole
