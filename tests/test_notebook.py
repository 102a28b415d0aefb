"""What a notebook needs: frames, graphs, collections, short reprs, and a run that draws itself."""

import html
import pickle
import sys

import pytest
import rdflib

from dileo import DileoError, Paper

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
