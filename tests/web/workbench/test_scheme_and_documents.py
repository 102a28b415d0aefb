"""The pages of the scheme and of the files, without a browser."""

import csv
import json
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from dileo import Annotation, Study, Value
from dileo.analysis.insights.names import Names
from dileo.model.records import Paper
from dileo.readers.ontology import read_ontology
from dileo.web.app import create_app
from dileo.web.workbench.scheme_tree import SchemeTree

ONTOLOGIES = Path(__file__).parents[2] / "data" / "ontologies"
TANGLED = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Top a owl:Class . :Old rdfs:subClassOf :Top ; owl:deprecated true . :Kept rdfs:subClassOf :Old .
:A rdfs:subClassOf :Top, :B . :B rdfs:subClassOf :A . :Same owl:equivalentClass :Kept .
"""


def owner_of(study):
    headers = {"Authorization": f"Bearer {study.team.owner_token()}"}
    return TestClient(create_app(study), "http://127.0.0.1", headers=headers)


def test_the_tree_has_the_order_of_its_file_and_tells_namesakes_apart():
    path = ONTOLOGIES / "three-levels.csv"
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    tree = SchemeTree(names := Names(read_ontology(path)))
    assert [name for _, name in tree.outline(tree.facets, 1000)] == [row["class"] for row in rows]
    assert {depth for depth, _ in tree.outline(tree.facets, 50)} == {0, 1}
    titles = [term["title"] for term in json.loads(tree.json)["classes"]]
    assert len(set(titles)) == len(rows)
    assert "Other (Qualitative)" in titles
    assert len({names.heading(name) for name in names.members("Method")}) == len(
        names.members("Method")
    )


def test_every_current_class_of_a_tangled_ontology_is_in_the_tree(tmp_path):
    (tmp_path / "o.ttl").write_text(TANGLED, encoding="utf-8")
    tree = SchemeTree(Names(read_ontology(tmp_path / "o.ttl")))
    shown = [name for _, name in tree.outline(tree.facets + tree.others, 1000)]
    assert sorted(shown) == ["A", "B", "Kept", "Same", "Top"]


@pytest.mark.slow
def test_a_class_is_split_sorted_reworded_and_renamed(tmp_path):
    (tmp_path / "s.csv").write_text("class,parent\nMethod,\nSurvey,Method\n", encoding="utf-8")
    study = Study.create(tmp_path / "study", tmp_path / "s.csv")
    study.papers.add(Paper("p1", "A postal survey"), Paper("p2", "Asking around"))
    study.codings.add([Annotation(paper, "Survey") for paper in ("p1", "p2")])
    owner, survey = owner_of(study), {"class": "Survey"}
    etag = owner.get("/scheme/tree").headers["etag"]
    assert owner.get("/scheme/tree", headers={"If-None-Match": etag}).status_code == 304
    queue = owner.post("/scheme/split", data=survey | {"into": "Postal: By letter.\r\n\r\nOnline"})
    assert "A postal survey" in queue.text
    assert owner.get("/scheme/tree", headers={"If-None-Match": etag}).status_code == 200
    owner.post("/scheme/queue", data=survey | {"paper": "p1", "chosen": "Postal"})
    assert "No paper is waiting" in owner.post("/scheme/queue", data=survey | {"paper": "p2"}).text
    owner.post("/scheme/rename", data={"class": "Postal", "name": "Mail"})
    form = {"class": "Mail", "old_label": "Mail", "label": "By mail"}
    assert "By letter." in owner.post("/scheme/reword", data=form).text
    assert owner.post("/scheme/reword", data=form | {"label": "Mine"}).status_code == 409
    assert (
        "Added Diary" in owner.post("/scheme/add", data={"class": "Method", "label": "Diary"}).text
    )
    assert {(a.paper, a.subject) for a in study.codings} == {("p1", "Mail"), ("p2", "Survey")}


@pytest.mark.slow
def test_a_team_brings_its_scheme_and_adds_a_facet_and_a_field(study):
    owner, path = owner_of(study), ONTOLOGIES / "three-levels.csv"
    default, file = study.insights.names.facets, (path.name, path.read_bytes())
    for scheme in (file, ("tangled.ttl", TANGLED)):
        assert "give it on the Scheme page" in owner.post("/", files={"files": scheme}).text
    refused = owner.post("/scheme/replace", files={"file": ("s.csv", "class,parent\n,A\n")})
    assert "s.csv, row 2: the class is empty" in refused.text
    assert owner.post("/scheme/replace", files={"file": file}).status_code == 200
    assert SchemeTree(study.insights.names).json == SchemeTree(Names(read_ontology(path))).json
    owner.post("/scheme/add", data={"label": "Funding source"})
    owner.post("/scheme/field", data={"label": "sample size", "type": "integer", "class": "Method"})
    assert study.insights.names.facets[-2:] == ["Setting", "FundingSource"]
    study.codings.add([Value("p1", "MethodQualitativeOther", "SampleSize", 12)])
    assert "coded already" in owner.post("/scheme/replace", files={"file": file}).text
    for change in study.history.list()[:4]:
        study.history.undo(change.id)
    assert study.insights.names.facets == default


@pytest.mark.slow
def test_an_inferred_class_leads_to_its_reasons(tmp_path):
    study = Study.create(tmp_path / "study", ONTOLOGIES / "methods.ttl")
    study.codings.add([Annotation("p1", "Interview", "mainlyYields", "Numbers")])
    assert study.reasoning.inferred("p1") == ["Quantitative"]
    owner = owner_of(study)
    assert "/why?paper=p1&amp;class=Quantitative" in owner.get("/scheme?class=Quantitative").text
    assert "/why?" not in owner.get("/scheme?class=Interview").text
    page = owner.get("/why?paper=p1").text
    assert "Why it counts for Quantitative" in page
    assert study.reasoning.why("p1", "Quantitative").axioms[0] in page


def test_an_unmatched_file_is_moved_fetched_and_removed(study):
    study.papers.add(Paper("p4", "How the readers of a library give up"))
    owner, page = owner_of(study), b"<h1>Why library readers give up</h1><script>1</script>Text."
    files = [("files", ("x.html", page)), ("files", ("x.pdf", b"broken"))]
    answer = owner.post("/documents", files=files).text
    assert "matched no paper" in answer
    assert "<li>x.pdf: " in answer
    file = {"paper": "x", "file": "x.html"}
    assert 'name="to" value="p4"' in owner.get("/documents/move", params=file).text
    owner.post("/documents/move", data=file | {"to": "p4"})
    assert "x" not in study.papers
    file["paper"] = "p4"
    fetched = owner.get("/documents/file", params=file)
    assert fetched.content == page
    assert fetched.headers["content-disposition"].startswith("attachment")
    owner.post("/documents/remove", data=file)
    assert owner.get("/documents/file", params=file).status_code == 400
