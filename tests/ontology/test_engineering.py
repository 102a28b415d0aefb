import re
import shutil
from xml.etree import ElementTree

import openpyxl
import pytest

from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Annotation, Paper
from dileo.model.vocabulary import DS
from dileo.study import Study

pytestmark = pytest.mark.slow  # nearly every test starts Java several times

LINKS = """paper,coder,group,subject,property,object
p1,,,Effectiveness,hasConstituent,Record
p1,,,Measure,hasPerformed,FieldStudies
p1,,,Record,hasPerformed,SurveyStudies
p2,,a,Record,hasPerformed,FieldStudies
p2,,b,Measure,hasPerformed,SurveyStudies
p3,,,Effectiveness,isAimingAt,Design
p4,b,,Record,hasPerformed,FieldStudies
"""
SCHEME = """class;parent;label;definition
method;;Method;
survey;method;"Asking; people";"Two
lines about survey"
poll;survey;Poll;
trial;method;survey;
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engineering")
    (folder / "links.csv").write_text(LINKS)
    study = Study.create(folder / "study")
    study.import_files(folder / "links.csv")
    study.runs.mine(method="paper", k=2)
    return study.folder


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original, tmp_path / "study"))


def edit(study, old, new):
    path = study.settings.ontology
    path.write_text(re.sub(old, new, path.read_text(encoding="utf-8")), encoding="utf-8")


def everything(study, old=None, new=None):
    """Both codings, with one name put in place of another."""
    return {
        (coder, *(new if part == old and old else part for part in annotation))
        for coder in (None, "b")
        for annotations in study.codings.all(coder).values()
        for annotation in annotations
    }


def test_diff_names_the_annotations_and_runs_that_an_edit_breaks(dileo, study):
    before = everything(study)
    assert dileo("-C", study.folder, "ontology", "diff", "--json")["changes"] == []
    edit(study, "dileo:FieldStudies", "dileo:FieldWork")
    impact = dileo("-C", study.folder, "ontology", "diff", "--json", code=1)
    assert [(c["term"], c["successor"]) for c in impact["changes"]] == [
        ("FieldStudies", "FieldWork"),
        ("FieldWork", None),
        ("MixedMethodsEvaluation", None),  # whose definition names it
    ]
    assert {violation["paper"] for violation in impact["violations"]} == {"p1", "p2", "p4"}
    assert impact["stale_runs"] == [study.runs.get().id]
    assert everything(study) == before
    with pytest.raises(InvalidDataError):
        study.runs.mine(method="paper", k=2)


def test_diff_tries_a_candidate_without_adopting_it(study, write):
    text = study.settings.ontology.read_text(encoding="utf-8")
    moved = text.replace(
        "Design a owl:Class ;\n    rdfs:subClassOf dileo:Goals", "Design a owl:Class"
    )
    impact = study.engineering.diff(write(moved))
    assert impact.changes[0].removed == ("dileo:Design rdfs:subClassOf dileo:Goals",)
    assert [violation.paper for violation in impact.violations] == ["p3"]
    assert study.validate().violations == []


@pytest.mark.parametrize("edited_first", [False, True])
@pytest.mark.parametrize("old", ["FieldStudies", "hasPerformed"])
def test_renaming_carries_every_coding_along(dileo, study, old, edited_first):
    expected = everything(study, old, "Renamed")
    text = study.settings.ontology.read_text(encoding="utf-8")
    if edited_first:
        edit(study, f"dileo:{old}", "dileo:Renamed")
    moved = dileo("-C", study.folder, "ontology", "rename", old, "Renamed", "--json")
    assert (moved["papers"], moved["violations"]) == (3, [])
    assert everything(study) == expected
    after = study.settings.ontology.read_text(encoding="utf-8")
    assert after == text.replace(f"dileo:{old}", "dileo:Renamed")


@pytest.mark.parametrize("edited_first", [False, True])
def test_merging_fuses_a_papers_instances_within_each_group(study, edited_first):
    expected = everything(study, "Record", "Measure")
    if edited_first:
        edit(study, r"(?s)dileo:Record a .*?\.\n", "")
    assert study.engineering.merge("Record", "Measure").violations == []
    assert everything(study) == expected
    assert len(study.workspace.db.select("SELECT ?s { ?s a dileo:Measure }")) == 3
    assert "dileo:Record" not in study.settings.ontology.read_text(encoding="utf-8")


def test_annotations_move_even_if_the_old_ontology_is_forgotten(study):
    expected = everything(study, "hasPerformed", "uses")
    study.workspace.db.record({DS.validUnder: ""})
    edit(study, "dileo:hasPerformed", "dileo:uses")
    assert study.workspace.db.previous_ontology() is None
    assert study.engineering.rename("hasPerformed", "uses").violations == []
    assert everything(study) == expected


def test_a_new_copy_knows_what_the_last_edit_did(study, tmp_path):
    edit(study, "dileo:ServiceQuality", "dileo:Quality")
    study.codings.add([("p3", "Quality")])
    copy = Study(shutil.copytree(study.folder, tmp_path / "copy"))
    assert copy.engineering.diff().changes == study.engineering.diff().changes != []


def test_a_refused_move_changes_nothing(study):
    before, text = everything(study), study.settings.ontology.read_bytes()
    with pytest.raises(InvalidDataError, match="would break these"):
        study.engineering.merge("FieldStudies", "Design")
    with pytest.raises(DileoError, match="exists already; to join the two"):
        study.engineering.rename("Record", "Measure")
    with pytest.raises(DileoError, match="Record is below Activity"):
        study.engineering.merge("Activity", "Record")
    assert (everything(study), study.settings.ontology.read_bytes()) == (before, text)


@pytest.mark.parametrize("edited_first", [False, True])
def test_renaming_a_facet_follows_into_the_settings(study, edited_first):
    study.settings.save({"facets": ["Activity", "Means"]})
    if edited_first:
        edit(study, "dileo:Means", "dileo:Methods")
    study.engineering.rename("Means", "Methods")
    assert study.settings.facets == ("Activity", "Methods")
    assert "# Edit this file" in study.settings.path.read_text()


def test_renaming_keeps_the_studys_own_shapes_in_force(study, write):
    shapes = write(
        """@prefix sh: <http://www.w3.org/ns/shacl#> .
        @prefix d: <https://w3id.org/dileo/ontology#> .
        [] sh:targetClass d:Record ; sh:property [ sh:path d:hasPerformed ; sh:minCount 1 ] .""",
        "study/shapes/own.ttl",
    )
    assert shapes in study.engineering.rename("Record", "Observe").files
    with pytest.raises(InvalidDataError):
        study.codings.add([Annotation("p9", "Observe")])


def test_a_scheme_sheet_is_edited_as_it_was_saved(write, tmp_path):
    study = Study.create(tmp_path / "s", write(SCHEME.encode("utf-8-sig"), "scheme.csv"))
    study.codings.add([Annotation("p1", "survey"), Annotation("p2", "poll")])
    study.engineering.rename("survey", "asking people")
    renamed = SCHEME.replace("\nsurvey;", "\nasking people;").replace("l;survey", "l;asking people")
    assert study.settings.ontology.read_bytes() == renamed.encode("utf-8-sig")
    study.engineering.merge("asking people", "trial")
    assert study.settings.ontology.read_text("utf-8-sig").splitlines()[1:] == [
        "method;;Method;",
        "poll;trial;Poll;",
        "trial;method;survey;",
    ]
    assert study.codings.get("p1") == {Annotation("p1", "trial")}


def test_a_class_of_an_import_outside_the_study_is_not_renamed(turtle_file, tmp_path):
    path = turtle_file("""
        [] a owl:Ontology ; owl:imports <https://w3id.org/dileo/ontology> .
        :Diary rdfs:subClassOf <https://w3id.org/dileo/ontology#FieldStudies> .
    """)
    study = Study.create(tmp_path / "s", path)
    with pytest.raises(DileoError, match="one that it imports"):
        study.engineering.rename("FieldStudies", "FieldWork")
    assert study.settings.ontology.read_bytes() == path.read_bytes()


def test_the_codebook_counts_papers_and_links_only_to_itself(dileo, study, tmp_path):
    dileo("-C", study.folder, "ontology", "docs", tmp_path / "book.html")
    page = (tmp_path / "book.html").read_text(encoding="utf-8")
    counts = dict(re.findall(r'(?s)<tr id="term-(\w+)">.*?class="number">(\d+|<span)', page))
    assert [counts[name] for name in ("Record", "Design", "hasPerformed", "Cost")] == [
        "2",
        "1",
        "2",
        "<span",
    ]
    targets = {f"#{name}" for name in re.findall(r' id="([^"]*)"', page)}
    assert set(re.findall(r'(?:href|src)="([^"]*)"', page)) - targets == {"data:,"}


def test_the_codebook_keeps_users_text_as_text(dileo, turtle_file, tmp_path):
    path = turtle_file("""
        :A a owl:Class ; rdfs:label "<script>a</script>" ; skos:definition "</title><script>" .
        :B rdfs:subClassOf :A, :C . :C rdfs:subClassOf :B . :D a owl:Class ; owl:deprecated true .
        :p rdfs:domain :A ; rdfs:range :A ; rdfs:label '"><script>' .
    """)
    dileo("ontology", "docs", tmp_path / "book.html", "--ontology", path)
    page = (tmp_path / "book.html").read_text(encoding="utf-8")
    diagram = ElementTree.fromstring(re.search("(?s)<svg .*?</svg>", page)[0])
    assert "<script>a</script>" in diagram.itertext()
    assert "<script" not in page
    assert re.findall(r' id="term-(\w)"', page) == ["A", "B", "C", "p", "D"]
    dileo("ontology", "docs", path, "--ontology", path, code=2)


def test_the_template_lists_uncoded_papers_and_overwrites_nothing(dileo, study, tmp_path):
    study.papers.add(Paper("p5"))
    path = tmp_path / "coding.xlsx"
    dileo("-C", study.folder, "ontology", "template", path)
    cells = openpyxl.load_workbook(path).active["A"]
    assert [cell.value for cell in cells[1:] if cell.value] == ["p4", "p5"]
    assert "exists" in dileo("-C", study.folder, "ontology", "template", path, code=2).stderr
