import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dileo.model.errors import DileoError, InvalidDataError
from dileo.readers.ontology import read_ontology
from dileo.readers.tables import read_table
from dileo.sheets import read_sheet
from dileo.sheets.dispatch import holds_codes
from dileo.sheets.saved_mapping import shown_mapping
from dileo_ontology import DILEO, load


@pytest.fixture(scope="module")
def ontology():
    return load(DILEO)


def problems(sheet):
    return [f"{problem.where}: {problem.message}" for problem in sheet.batch.problems]


def test_rows_of_a_paper_are_groups(save):
    sheet = read_sheet(save("id,task,scale\np1,a,x1\np1,b,y1\np2,a,y1\n"))
    assert [(*row.annotation[:2], row.annotation.group) for row in sheet.batch.annotations] == [
        ("p1", "task.a", "1"),
        ("p1", "scale.x1", "1"),
        ("p1", "task.b", "2"),
        ("p1", "scale.y1", "2"),
        ("p2", "task.a", None),
        ("p2", "scale.y1", None),
    ]


def test_rows_of_two_coders_are_two_codings(save):
    sheet = read_sheet(save("paper,rater,task,scale\np1,a,sum,open\np1,b,sum,open\n"))
    assert {(r.coder, r.annotation.group) for r in sheet.batch.annotations} == {
        ("a", None),
        ("b", None),
    }


def test_uncoded_row_is_a_paper_without_classes(save, coding):
    sheet = read_sheet(save("id,method\np1,survey\np2,\np3,N/A\n"))
    assert [row.paper.id for row in sheet.batch.papers] == ["p1", "p2", "p3"]
    assert coding(sheet) == {"p1": {"method.survey"}}
    assert sheet.mapping.nothing_applies == ["N/A"]


def test_papers_that_share_an_id_are_kept_apart(save, coding):
    sheet = read_sheet(
        save(
            "id,title,method\n1,On maps,a\n2,On music,a\n3,Tags,b\n4,Law,b\n5,Video,b\n1,Trust,b\n"
        )
    )
    assert coding(sheet).keys() == {"1: On maps", "2", "3", "4", "5", "1: Trust"}
    assert "cells A2, A7: 2 different titles" in problems(sheet)[0]


def test_nothing_is_dropped_in_silence(save, coding):
    rows = [["id", "include", "method", "open data", "notes"]]
    rows += [[f"p{n}", "yes", "survey", "no", ""] for n in range(9)]
    rows += [["p9", "yes", "#REF!", "maybe", "odd"], ["p10", "no", "survey", "yes", ""], []]
    rows += [["", "", "survey"], ["Total", "", "", 1]]
    sheet = read_sheet(save({"Plans": [["Later"], ["more"]], "Codes": rows}, "s.xlsx"))
    assert len(coding(sheet)) == 9
    assert sorted(problem.where for problem in sheet.batch.problems) == [
        "s.xlsx [Codes], row 11, cell C11",
        "s.xlsx [Codes], row 11, cell D11",
        "s.xlsx [Codes], row 12, cell B12",
        "s.xlsx [Codes], row 14, cell A14",
        "s.xlsx [Codes], row 15",
        "s.xlsx [Plans]",
    ]


def test_sheet_without_headings_is_refused(save):
    with pytest.raises(InvalidDataError, match="add a row of headings"):
        read_sheet(save("p1,survey,lab\np2,logs,lab\np3,survey,field\n"))


def test_file_that_is_no_sheet_is_refused(save, ontology):
    with pytest.raises(InvalidDataError, match="no column names papers"):
        read_sheet(save('{\n "a": 1,\n "b": 2\n}\n', "settings.json"), ontology)


def test_inferred_ontology_is_owl_that_reads_the_sheet_alike(save, coding):
    path = save(
        "id,method,setting\np1,Qualitative > Interview,other\np2,other; C++,Lab\np3,C,lab\n"
    )
    sheet = read_sheet(path)
    saved = read_ontology(save(sheet.turtle, "inferred.ttl"))
    names = {term.name: term for term in saved.classes.values()}
    assert [saved.classes[iri].name for iri in saved.facets] == ["method", "setting"]
    assert names["method.interview"].parents == (names["method.qualitative"].iri,)
    assert names["setting.other"].label == "setting: other"
    assert coding(read_sheet(path, saved)) == coding(sheet)


def test_columns_and_values_match_an_ontology(save, coding, ontology):
    path = save(
        "Ref,Goal,How?,Record,Country\np1,design,Field studies,x,UK\np2,Design,SurveyStudies,,UK\n"
    )
    sheet = read_sheet(path, ontology)
    assert coding(sheet) == {
        "p1": {"Design", "FieldStudies", "Record"},
        "p2": {"Design", "SurveyStudies"},
    }
    assert sheet.mapping.ignore == {"Country": "no class or field of the ontology"}


def test_unknown_and_misplaced_classes_are_errors_by_cell(save, ontology):
    sheet = read_sheet(save("id,Means\np1,FeildStudies\np2,Design\np3,FieldStudies\n"), ontology)
    assert problems(sheet)[:2] == [
        "sheet.csv, row 2, cell B2: unknown class 'FeildStudies'; did you mean FieldStudies?",
        "sheet.csv, row 3, cell B3: 'Design' is not under Means but under Goals",
    ]
    assert sheet.fixes == {"FeildStudies": "FieldStudies"}


def test_export_with_added_codes_is_a_coding_sheet(save, ontology):
    export = "Title,Authors,Document Type{}\nOn maps,Lee,Report{}\n"
    assert holds_codes(read_table(save(export.format(",Goals", ",Design"))), ontology)
    assert not holds_codes(read_table(save(export.format("", ""))), ontology)


def test_dileo_is_used_for_its_own_terms(save, fixtures, ontology):
    for path in (fixtures / "table1/annotations.csv", save("id,Goals\np1,Design\n")):
        sheet = read_sheet(path)
        assert (sheet.turtle, sheet.ontology.digest) == (None, ontology.digest)
    assert read_sheet(save("paper,class\np1,Design\np1,Usability\np1,Record\np2,Diary\n")).turtle


def test_tidy_sheet_keeps_its_names_and_gives_facets(save, coding):
    sheet = read_sheet(
        save("paper,class\np1,m.survey\np1,s.lab\np2,M.Survey\np2,m.logs\np3,s.web\np3,m.survey\n")
    )
    assert sheet.mapping is None
    assert coding(sheet)["p2"] == {"m.survey", "m.logs"}
    assert [sheet.ontology.classes[iri].name for iri in sheet.ontology.facets] == ["m", "s"]


def test_tidy_links_give_properties(save):
    sheet = read_sheet(save("paper,subject,property,object\np1,Cat,eats,Fish\np2,Dog,Eats,Meat\n"))
    assert {row.annotation.property for row in sheet.batch.annotations} == {"eats"}
    assert [link.name for link in sheet.ontology.properties.values()] == ["eats"]
    assert len(sheet.ontology.facets) == 2


HEADINGS = [
    "ID",
    "Title",
    "Year",
    "paper",
    "class",
    "Coder",
    "Category",
    "Code",
    "Studies",
    "Means",
]
VALUES = ["", "", "x", "0", "1", "2004", "P1", "P2", "Total", "Design", "a, b", "[a][b]", "a > b"]
CELLS = st.sampled_from([*HEADINGS, *VALUES, "-", "[]", ";", "m: s", '"', "_", "²", "\\"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(rows=st.lists(st.lists(CELLS, max_size=6), max_size=7), matched=st.booleans())
def test_any_sheet_reads_alike_under_its_saved_proposal(save, ontology, rows, matched):
    path, used = save(rows), ontology if matched else None
    sheet = None
    with contextlib.suppress(DileoError):
        sheet = read_sheet(path, used)
    if sheet and sheet.mapping:
        again = read_sheet(path, used, save(shown_mapping(sheet), "m.toml"))
        assert again.batch.annotations == sheet.batch.annotations


@pytest.mark.parametrize("piece", ["(", "-", "#", "(select ", " > a", "a@"])
def test_a_long_heading_or_cell_is_read(save, coding, piece):
    """Patterns that took quadratic time would need many minutes for these."""
    text = f"a{piece * (200_000 // len(piece))}!z"
    sheet = read_sheet(save([["id", text, "method", "extra"], ["p1", "x", "logs", text]]))
    assert "method.logs" in coding(sheet)["p1"]
