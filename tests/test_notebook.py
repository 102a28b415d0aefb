"""What a notebook needs: frames, graphs, collections, short reprs, and a run that draws itself."""

import html
import pickle
import sys

import pytest
import rdflib

from dileo import DileoError, Paper, Study
from dileo.readers.documents import read_documents
from dileo.sheets import read_sheet

DS = rdflib.Namespace("https://w3id.org/dileo/study#")


def test_the_graph_answers_as_the_study_does(demo):
    graph, query = demo.graph(), "SELECT ?paper { ?paper ds:hasAnnotation/a dileo:Design }"
    assert sorted(str(row.paper) for row in graph.query(query)) == sorted(
        paper for (paper,) in demo.query(query)
    )
    assert len(set(graph.subjects(rdflib.RDF.type, DS.Paper))) == 243
    assert len(set(demo.graph("Model-A").subjects(DS.hasAnnotation))) == len(
        demo.codings.all("model-a")
    )
    with pytest.raises(DileoError, match="nobody"):
        demo.graph("nobody")


def test_frames_hold_what_the_study_holds(demo):
    demo.papers.add(Paper("undated"))
    papers = demo.papers.to_frame()
    assert (len(papers), papers.year.dtype, papers.year.isna().sum()) == (244, "Int64", 1)
    answer = demo.query("class-counts")
    assert list(answer.to_frame().columns) == answer.variables
    matrix, run = demo.runs.matrix(), demo.runs.get()
    designed = {paper for paper, coding in demo.codings.all().items() if _has(coding, "Design")}
    assert set(matrix.index[matrix["Design"] == 1]) == designed
    assert matrix.shape == (run.mined, run.feature_count)
    members = run.to_frames()["members"]
    assert len(members) == sum(len(pattern.papers) for pattern in run.patterns)


def _has(coding, name):
    return any(annotation.subject == name for annotation in coding)


def test_without_pandas_the_error_names_the_extra(demo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(DileoError, match="`pandas` extra"):
        demo.papers.to_frame()


def test_collections_have_a_length_and_iterate(demo):
    for name in "papers runs codings screening documents keywords glossary history".split():
        part = getattr(demo, name)
        assert len(part) == len(list(part)), name
        assert len(repr(part)) < 40
    assert (len(demo.papers), len(demo.runs)) == (243, 1)
    assert next(iter(demo.papers)).id in demo.papers and "typo" not in demo.papers
    assert set(demo.codings) == set().union(*demo.codings.all().values())
    assert demo.query("ASK {}") and not demo.query("ASK { <urn:x:a> ?p ?o }")


def test_reprs_are_short(demo):
    run = demo.runs.get()
    shown = (demo, run, run.patterns[0], demo.query("matrix"), demo.adjudication.agreement())
    for each in (*shown, demo.insights.plan("Design"), demo.insights.gaps("Means", "Goals")):
        assert len(repr(each)) < 600, type(each)


def test_a_run_draws_itself_and_still_pickles(demo):
    run = demo.runs.get()
    page = html.unescape(run._repr_html_())
    assert page.startswith("<iframe") and "Pattern 1" in page and "Comparison studies" in page
    assert pickle.loads(pickle.dumps(run)) == run


def test_a_sheet_with_no_findings_has_every_frame_and_claims_no_pattern(tmp_path):
    sheet = tmp_path / "even.csv"
    rows = (f"S{n},{['diary', 'survey'][n % 2]},{['home', 'lab'][n // 2 % 2]}" for n in range(24))
    sheet.write_text("\n".join(["Ref,Method,Setting", *rows]), encoding="utf-8")
    assert len(read_sheet(str(sheet)).batch.annotations) == 48
    study = Study.from_sheet(str(sheet), str(tmp_path / "study"))[0]
    run = study.runs.mine()
    frames = run.to_frames()
    assert list(frames) == "patterns features paths members associations structures places".split()
    assert frames["members"].empty and "Paper" in frames["members"]
    assert "structure 'none', 0 patterns" in repr(run)
    with pytest.raises(DileoError, match='"classes" or "links"'):
        study.runs.matrix("link")


def test_one_name_or_path_stands_for_a_list(demo, tmp_path):
    paper = min(demo.codings.all())
    assert demo.codings.all(papers=paper) == {paper: demo.codings.get(paper)}
    file = tmp_path / "notes.md"
    file.write_text("# Notes\n\nWe watched the readers of a map library.", encoding="utf-8")
    assert len(read_documents(str(file))[0]) == 1
    assert [each.paper for each in demo.documents.attach(file, paper=paper).attachments] == [paper]
    demo.protocol.add_search("Scopus", files="scopus.ris")
    assert demo.protocol.get().searches[0].files == ("scopus.ris",)
    assert demo.screening.write_sheet(str(tmp_path / "decisions.csv")) == len(demo.screening)
