import pytest

from dileo.errors import DileoError, InvalidDataError
from dileo.readers.ontology import read_ontology
from dileo.readers.tables import read_table
from dileo.readers.tidy import parse_year, read_clusters, read_tidy
from dileo.records import Annotation, AnnotationRow, Paper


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
