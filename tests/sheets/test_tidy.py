import pytest

from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Annotation, AnnotationRow, Paper
from dileo.readers.ontology import read_ontology
from dileo.readers.tables import read_table
from dileo.readers.tidy import parse_year, read_clusters, read_tidy
from dileo.sheets import read_sheet


def test_papers(save):
    batch = read_tidy(read_table(save("ID,Title,Year,Authors,Shelf\np1,A title,2001.0,A; B,7\n")))
    assert [row.paper for row in batch.papers] == [Paper("p1", "A title", 2001, authors=("A", "B"))]
    assert list(map(str, batch.problems)) == ["sheet.csv, column E: the column 'Shelf' is not read"]


def test_links_and_lone_classes(save):
    text = "paper,coder,group,subject,property,object\np1,a,2,A,has,B\np1,,,C,,\n"
    assert read_tidy(read_table(save(text))).annotations == [
        AnnotationRow(Annotation("p1", "A", "has", "B", "2"), "sheet.csv, row 2", "a"),
        AnnotationRow(Annotation("p1", "C"), "sheet.csv, row 3"),
    ]


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("paper,subject,property,object\np1,A,has,\n", "row 2, cell D2"),
        ("paper,subject,property\np1,A,has\n", "row 2"),
        ("paper,class\np1,A\n,B\n", "row 3, cell A3"),
        ("id,year\np1,20x1\n", "row 2, cell B2"),
        ("paper,class,Class\np1,A,B\n", "column C"),
    ],
)
def test_faults_name_their_place(save, text, where):
    problems = read_tidy(read_table(save(text))).problems
    assert [(p.where, p.severity) for p in problems] == [(f"sheet.csv, {where}", "error")]


def test_other_tables_are_not_tidy(save):
    assert read_tidy(read_table(save("paper,method\np1,survey\n"))) is None


@pytest.mark.parametrize(
    "text", ["2004", "2004.0", "2,004", "2004a", "2004-05-06", "6.5.2004", "May 2004"]
)
def test_year_spellings(text):
    assert parse_year(text) == 2004


@pytest.mark.parametrize("text", ["04", "20041", "2004/2005", "0.2004"])
def test_unclear_years(text):
    assert parse_year(text) is None


def test_clusters(save):
    assert read_clusters(save("Paper;Cluster\np1;1\np2;1.0\np3;b\n")) == {
        "p1": "1",
        "p2": "1",
        "p3": "b",
    }
    with pytest.raises(InvalidDataError, match="cell B3, paper p1: an earlier row"):
        read_clusters(save("paper,cluster\np1,1\np1,2\n"))


def test_scheme_sheet(save):
    rows = [
        ["Our scheme"],
        ["Class", "Parent", "Label", "Colour"],
        ["m"],
        ["s", "m", "survey", "red"],
    ]
    ontology = read_ontology(save(rows, "scheme.xlsx"))
    assert ontology.facet_of(ontology.find_class("survey").iri) == ontology.find_class("m").iri
    assert "'Colour' is not read" in ontology.warnings[0]
    with pytest.raises(DileoError, match="dileo mapping"):
        read_ontology(save("paper,class\np1,s\n"))


def test_a_melted_matrix_codes_only_its_ones(save, coding):
    sheet = read_sheet(save(",paper,class,value\n0,p1,a,1\n1,p1,b,0\n2,p2,a,0.0\n3,p2,b,1e+00\n"))
    assert (coding(sheet), sheet.batch.problems) == ({"p1": {"a"}, "p2": {"b"}}, [])


def test_a_failed_formula_is_no_class(save):
    with pytest.raises(InvalidDataError, match="cell B3: a formula gives #REF!"):
        read_sheet(save("paper,class\np1,a\np2,#REF!\n"))


def test_a_first_paper_with_no_digit_in_its_id_is_kept(save):
    rows = [(id_, f"The title of {id_}", f"An abstract of {id_}") for id_ in ("Lee", *"123456789")]
    sheet = read_sheet(save([("id", "title", "abstract"), *rows]))
    assert (len(sheet.batch.papers), sheet.batch.problems) == (10, [])


def test_a_links_sheet_that_lost_a_column_is_no_coding_sheet(save):
    problems = read_sheet(save("paper,property,object\np1,has,B\n")).batch.problems
    assert "the subject is missing" in problems[0].message


def test_mining_a_sheet_with_no_codes_names_it(dileo, save):
    result = dileo("mine", save("id,title\np1,Maps\n"), code=2)
    assert "sheet.csv: nothing to mine" in result.stderr


def test_the_missing_values_of_r_and_pandas_are_no_details(save):
    text = "id,doi,abstract,label\np1,NA,nan,NA\np2,https://doi.org/10.1/a,,\n"
    papers = [row.paper for row in read_tidy(read_table(save(text))).papers]
    assert papers == [Paper("p1"), Paper("p2", doi="10.1/a")]


def test_ids_that_differ_only_in_case_are_pointed_out(save):
    (problem,) = read_tidy(read_table(save("paper,class\nS1,a\ns1,b\n"))).problems
    assert "cell A3: 's1' and 'S1' differ only in case" in str(problem)


@pytest.mark.parametrize("nothing", ["NA", "nan", "-", "owl:Thing"])
def test_a_word_for_no_parent_is_no_class(save, nothing):
    scheme = read_ontology(save(f"class,parent\nMethod,{nothing}\nlogs,Method\nSite,{nothing}\n"))
    assert [scheme.name(facet) for facet in scheme.facets] == ["Method", "Site"]


@pytest.mark.parametrize(
    ("name", "cells", "groups"),
    [
        ("sheet_row", "778", ["7", "7", "8"]),
        ("Experiment", "aab", ["a", "a", "b"]),
        ("row", "123", [None] * 3),
    ],
)
def test_other_names_for_the_group(save, name, cells, groups):
    rows = [("p1", cell, class_) for cell, class_ in zip(cells, "xyz", strict=True)]
    sheet = read_sheet(save([("paper", name, "class"), *rows]))
    assert [row.annotation.group for row in sheet.batch.annotations] == groups
