"""What researchers, forms and databases put in a sheet beside the codes."""

import pytest

from dileo.readers.ontology import read_ontology
from dileo.sheets import read_records, read_sheet
from dileo.sheets.saved_mapping import shown_mapping
from dileo_ontology import DILEO, load

MATRIX = "paper,P1,P2,P3,P4\nSmith,1,0,0,0\nLee,0,1,1,0\n"
BY_ROW = {"Smith": {"codes.p1"}, "Lee": {"codes.p2", "codes.p3"}}
NAMED = str.maketrans(" ", "_", "#")
EXPORT = [["Title", "Authors", "Year", "DOI"], ["On maps", "Lee, A.", 2020, "10.1000/a"]]


@pytest.fixture(scope="module")
def ontology():
    return load(DILEO)


def test_papers_that_may_be_rows_or_columns_are_refused_with_two_remedies(save, coding):
    sheet = read_sheet(save(MATRIX))
    assert [(p.severity, p.where) for p in sheet.batch.problems] == [
        ("error", "sheet.csv, column A")
    ]
    assert coding(read_sheet(sheet.path, mapping=save(shown_mapping(sheet), "m.toml"))) == BY_ROW
    assert coding(read_sheet(save(MATRIX.replace("paper", "Class"))))["P3"] == {"codes.lee"}


def test_the_ontology_or_the_values_tell_rows_from_columns(save, coding):
    scheme = read_ontology(save("class,parent\nP,\nP1,P\nP2,P\nP3,P\nP4,P\n", "scheme.csv"))
    assert coding(read_sheet(save(MATRIX), scheme)) == {"Smith": {"P1"}, "Lee": {"P2", "P3"}}
    rows = "paper,P1,P2,P3,P4\nSmith,lab,old,logs,map\nLee,lab,new,logs,map\nRay,web,old,logs,map\n"
    assert coding(read_sheet(save(rows))).keys() == {"Smith", "Lee", "Ray"}
    columns = "paper,P1,P2,P3,P4\nSetting,lab,lab,web,web\nMethod,logs,diary,logs,diary\n"
    assert coding(read_sheet(save(columns)))["P2"] == {"setting.lab", "method.diary"}


def test_years_as_headings_are_no_papers(save, coding):
    sheet = read_sheet(save("Name,2019,2020,2021,2022\nAlpha,1,0,0,1\nBeta,0,1,1,0\n"))
    assert coding(sheet)["Alpha"] == {"codes.2019", "codes.2022"}


def test_none_is_an_answer_unless_it_means_no_more(save, coding):
    path = save("id,Statistics,Other statistics\np1,None,\np2,anova,none\np3,NA,\np4,anova,chi\n")
    assert coding(read_sheet(path)) == {
        "p1": {"statistics.none"},
        "p2": {"statistics.anova"},
        "p4": {"statistics.anova", "statistics.chi"},
    }


def test_none_and_na_are_classes_only_in_the_facet_that_has_them(save, coding):
    scheme = "class,parent,label\nTest,,\nt0,Test,None\nRegion,,\nr1,Region,NA\nr2,Region,EU\n"
    path = save("id,Test,Region\np1,None,NA\np2,NA,EU\np3,none,None\n")
    assert coding(read_sheet(path, read_ontology(save(scheme, "scheme.csv")))) == {
        "p1": {"t0", "r1"},
        "p2": {"r2"},
        "p3": {"t0"},
    }


def test_none_does_not_hide_that_a_sheet_is_in_dileo(save, coding):
    assert coding(read_sheet(save("id,Goals\np1,Design\np2,None\n"))) == {"p1": {"Design"}}


@pytest.mark.parametrize(
    "text",
    [
        "id,lab,web,home\n,31,22,0\n,52%,37%,0%\np1,1,,\np2,,1,\n",
        "id,Decision,lab,web\np1,Include,x,\np2,included,,x\np3,Exclude (no users),x,x\n",
        "id,Exclude?,lab,web\np1,,x,\np2,,,x\np3,exclude,x,x\n",
        "id,Status,lab,web\np1,done,x,\np2,to check,,x\np3,excluded,x,x\n",
        "id,Relevant?,lab,web\np1,yes,x,\np2,maybe,,x\np3,no,x,x\n",
        "id,IC1,EC1,lab,web\np1,1,0,1,0\np2,0,1,0,1\n",
        ",Marks,\nid,Codes: lab,Codes: web\np1,1,0\np2,0,1\n",
        'Finished,Q1,Q2\nFinished,Paper ID,Codes - Selected Choice\n"{""ImportId"":""f""}",'
        '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\nTrue,p1,lab\nTrue,p2,web\n',
    ],
)
def test_what_is_no_code_is_not_coded(save, coding, text):
    assert coding(read_sheet(save(text))) == {"p1": {"codes.lab"}, "p2": {"codes.web"}}


def test_ditto_marks_repeat_the_cell_above(save, coding):
    sheet = read_sheet(save([["id", "method"], ["p1", "logs"], ['"', "diary"], ["p2", '"']]))
    assert coding(sheet) == {"p1": {"method.logs", "method.diary"}, "p2": {"method.diary"}}


def test_remarks_among_ticks_are_named_and_no_classes(save, coding):
    sheet = read_sheet(save("id,Diary\np1,x\np2,x (n=4)\np3,12 people\np4,\n"))
    assert coding(sheet) == {"p1": {"codes.diary"}, "p2": {"codes.diary"}}
    assert "'12 people' is neither yes nor no" in sheet.batch.problems[0].message


def test_the_consensus_row_is_the_accepted_coding(save):
    sheet = read_sheet(save("id,Reviewer,method\np1,a,logs\np1,b,diary\np1,Consensus,logs\n"))
    assert [row.coder for row in sheet.batch.annotations] == ["a", "b", None]


def test_the_columns_of_an_export_are_no_facets(save):
    header = "Key,Item Type,Title,Author,Abstract Note,Language,Library Catalog,Method\n"
    rows = "".join(f"K{n},book,T{n},Lee,,en,Scopus,logs\n" for n in range(3))
    assert list(read_sheet(save(header + rows)).mapping.values) == ["Method"]


def test_the_coding_is_found_among_the_stages_of_a_review(save, coding):
    stages = {
        "Search": [["ID", "Title", "Stage"], *([f"p{n}", f"T{n}", "first"] for n in range(9))],
        "Extraction": [["ID", "Method", "Setting"], ["p1", "logs", "lab"], ["p2", "logs", "web"]],
    }
    assert coding(read_sheet(save(stages, "s.xlsx"))) == {
        "p1": {"method.logs", "setting.lab"},
        "p2": {"method.logs", "setting.web"},
    }


def test_a_tidy_sheet_beside_a_cover_page(save, ontology):
    sheets = {"Read me": [["Our papers"], ["Ask us."]], "Papers": [["id", "title"], ["p1", "Maps"]]}
    batch, _ = read_records(save(sheets, "s.xlsx"), ontology)
    assert [row.paper.title for row in batch.papers] == ["Maps"]


def test_no_worksheet_of_an_export_is_dropped_in_silence(save, ontology):
    sheets = {"Scopus": EXPORT, "IEEE": [EXPORT[0], ["Trust"]], "Excluded": EXPORT}
    batch, _ = read_records(save(sheets, "s.xlsx"), ontology)
    assert [row.paper.title for row in batch.papers] == ["On maps", "Trust"]
    assert list(map(str, batch.problems)) == ["s.xlsx [Excluded]: this worksheet is not read"]
    sheets = {"Scopus": EXPORT, "Codes": [["Paper", "Goals"], ["10.1000/a", "Design"]]}
    batch, _ = read_records(save(sheets, "s.xlsx"), ontology)
    assert [row.annotation[:2] for row in batch.annotations] == [("10.1000/a", "Design")]


@pytest.mark.parametrize(("cell", "classes"), [("Field studies", ["FieldStudies"]), ("Good", [])])
def test_a_column_added_to_a_list_of_references(save, ontology, cell, classes):
    batch, sheet = read_records(save([[*EXPORT[0], "How?"], [*EXPORT[1], cell]]), ontology)
    assert [row.annotation.subject for row in batch.annotations] == classes
    assert sheet or batch.papers[0].paper.id == "10.1000/a"


@pytest.mark.parametrize(
    "text",
    [
        "id,lab,web\np1,1,0\np2,0,0\np3,,\n",
        "paper,class,value\np1,lab,1\np2,lab,0\np3,lab,\np3,web,\n",
    ],
)
def test_a_row_of_noes_differs_from_an_empty_one(save, text):
    assert ("p2", None) in [row[:2] for row in read_sheet(save(text)).batch.answered]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1. Cost\n2. Skill", "1. Skill\n2. Cost"], {"q.cost", "q.skill"}),
        (["#cost #skill", "#cost"], {"q.cost", "q.skill"}),
        (["<50", ">50"], {"q.under_50"}),
        (["Yes - all of the data", "Yes - some of the data", "No"], {"q.yes_all_of_the_data"}),
        (["x", "x", "(x)"], {"codes.q"}),
    ],
)
def test_ways_to_answer(save, coding, cells, first):
    rows = [[f"p{n}", cell, "logs"] for n, cell in enumerate(cells * 3)]
    assert coding(read_sheet(save([["id", "q", "method"], *rows])))["p0"] == {*first, "method.logs"}


def test_a_category_named_once_holds_for_the_rows_below(save, coding):
    rows = "Detection,p1,2020\n,p2,2021\n,p3,2020\nTheory,p4,2019\n,p5,2020\n,p6,2022\n"
    sheet = read_sheet(save(f"Category,Paper,Date\n{rows}"))
    assert coding(sheet)["p6"] == {"category.theory"}
    assert sheet.batch.papers[-1].paper.year == 2022


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Decision", ["Null kept", "Rejected null", "Inconclusive"]),
        ("Screening", ["Single screening", "Duplicate screening", "None"]),
        ("Selection", ["Random", "Included all", "None"]),
        ("Topic", ["The #MeToo movement", "Elections"]),
        ("Platform", ["X", "X", "X", "X", "Facebook", "Reddit"]),
    ],
)
def test_answers_that_only_look_like_decisions_tags_or_ticks(save, coding, heading, cells):
    cells = cells * 2
    rows = [[f"p{n}", cell, "logs"] for n, cell in enumerate(cells)]
    found = coding(read_sheet(save([["id", heading, "method"], *rows])))
    assert found == {
        f"p{n}": {"method.logs", f"{heading} {cell}".lower().replace(" ", ".", 1).translate(NAMED)}
        for n, cell in enumerate(cells)
    }


def test_screening_and_coding_in_one_workbook_are_both_read(save, ontology):
    sheets = {
        "Screening": [["id", "title", "rater1"], ["p1", "Maps", "include"], ["p2", "Sea", "no"]],
        "Extraction": [["id", "Goals"], ["p1", "Design"]],
    }
    batch, _ = read_records(save(sheets, "s.xlsx"), ontology)
    assert [(row.paper, row.include) for row in batch.decisions] == [("p1", True), ("p2", False)]
    assert [row.annotation[:2] for row in batch.annotations] == [("p1", "Design")]


@pytest.mark.parametrize("name", ["Duplicates", "Removed", "Rejected papers"])
def test_references_that_were_set_aside_stay_out(save, ontology, name):
    batch, _ = read_records(save({"All": EXPORT, name: [EXPORT[0], ["Trust"]]}, "s.xlsx"), ontology)
    assert [row.paper.title for row in batch.papers] == ["On maps"]
