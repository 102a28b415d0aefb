import logging
import random
from pathlib import Path
from urllib.parse import urlparse

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from rdflib.namespace import RDF, SH

from dileo import Annotation, DileoError, InvalidDataError, Paper, Study
from dileo.core.validation import own_shapes, reach
from dileo.core.validation.rules import Rules
from dileo.model import terms
from dileo.model.vocabulary import DS, paper_id, paper_iri
from dileo.readers.rdf import to_quads

PREFIXES = """
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix ds: <https://w3id.org/dileo/study#> .
@prefix dileo: <https://w3id.org/dileo/ontology#> . @prefix : <http://example.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def with_shapes(tmp_path, shapes):
    study = Study.create(tmp_path / "study")
    (study.folder / "shapes").mkdir()
    (study.folder / "shapes" / "ours.ttl").write_text(PREFIXES + shapes)
    return study


def test_own_shapes_see_the_class_hierarchy_and_every_coding(tmp_path):
    study = with_shapes(
        tmp_path,
        ":s sh:targetClass dileo:Activity ; sh:path dileo:hasPerformed ; sh:minCount 1 ;"
        ' sh:message "say by which means" .',
    )
    study.codings.add([Annotation("p1", "Record", "hasPerformed", "FieldStudies")])
    for coder in (None, "a"):
        with pytest.raises(InvalidDataError, match="paper p2: say by which means"):
            study.codings.add([Annotation("p2", "Record")], coder)
    with pytest.raises(InvalidDataError):
        study.codings.remove([Annotation("p1", "FieldStudies")])


def test_own_shapes_may_compare_papers(tmp_path):
    study = with_shapes(
        tmp_path,
        ':s sh:targetClass ds:Paper ; sh:sparql [ sh:message "one paper a year" ; sh:select """'
        "SELECT $this { $this <https://w3id.org/dileo/study#year> ?y . "
        '?other <https://w3id.org/dileo/study#year> ?y FILTER (?other != $this) }""" ] .',
    )
    study.papers.add(Paper("p1", year=2001))
    with pytest.raises(InvalidDataError, match="one paper a year"):
        study.papers.add(Paper("p2", year=2001))


MEANS = ("FieldStudies", "SurveyStudies")
CITING = """
:s sh:targetClass ds:Paper ; sh:path (:cites ds:hasAnnotation) ; sh:class dileo:Goals .
:t sh:targetClass dileo:Activity ; sh:path dileo:hasPerformed ; sh:maxCount 1 .
"""


@pytest.mark.parametrize("coder", [None, "a"])
def test_a_write_is_judged_as_on_the_whole_graph_though_only_its_surroundings_are_read(
    tmp_path, coder
):
    near = with_shapes(tmp_path / "near", CITING)
    whole = with_shapes(tmp_path / "whole", f"{CITING} :u sh:targetNode :nothing .")
    assert [reach.only_forwards(s.settings.shapes) for s in (near, whole)] == [True, False]
    chance, verdicts = random.Random(0), {near: [], whole: []}
    codes = [("Design",), ("Record",), *(("Record", "hasPerformed", m) for m in MEANS)]
    for study in verdicts:
        study.codings.add([(f"p{n}", "Design") for n in range(4)], coder)
        cites = "<urn:dileo:paper:p0> <http://example.org/cites> <urn:dileo:paper:p1>"
        study.updates.run(f"INSERT DATA {{ {cites} }}")
    for _ in range(12):
        paper, coding = f"p{chance.randrange(3)}", chance.sample(codes, chance.randint(1, 2))
        for study, found in verdicts.items():
            try:
                study.codings.replace(paper, [(paper, *code) for code in coding], coder)
                found.append(set())
            except InvalidDataError as refusal:
                found.append({problem.paper for problem in refusal.problems} - {paper} or {paper})
    assert verdicts[near] == verdicts[whole]
    assert {"p0"} in verdicts[near] and set() in verdicts[near]
    assert near.validate(full=True).conforms
    unrelated = reach.around(
        near.workspace.db, near.workspace.validator.rules, "", [(paper_iri("p3"), "", "", "")], []
    )
    assert {paper_id(quad[0]) for quad in unrelated} == {"p3"}


def test_integer_types_hold_although_the_store_drops_them(tmp_path):
    study = with_shapes(tmp_path, ":s sh:targetSubjectsOf :n ; sh:path :n ; sh:datatype xsd:byte .")
    study.updates.run('INSERT DATA { <urn:a> <http://example.org/n> "5"^^xsd:byte }')
    with pytest.raises(InvalidDataError):
        study.updates.run("INSERT DATA { <urn:b> <http://example.org/n> 500 }")


def test_new_shapes_are_noticed_and_broken_ones_named(demo):
    (demo.folder / "shapes").mkdir()
    shapes = demo.folder / "shapes" / "ours.ttl"
    shapes.write_text(PREFIXES + ":s sh:targetClass ds:Paper ; sh:path :none ; sh:minCount 1 .")
    with pytest.raises(InvalidDataError):
        demo.runs.mine()
    shapes.write_text(PREFIXES + ':s sh:targetClass ds:Paper ; sh:path :none ; sh:minCount "x" .')
    with pytest.raises(DileoError, match=r"ours\.ttl"):
        demo.validate()


SHT = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")
MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")


def w3c_cases(folder):
    for path in sorted(folder.rglob("*.ttl")):
        graph = rdflib.Graph().parse(path)
        for case in graph.subjects(RDF.type, SHT.Validate):
            action, result = graph.value(case, MF.action), graph.value(case, MF.result)
            data, shapes = (
                Path(urlparse(graph.value(action, role)).path)
                for role in (SHT.dataGraph, SHT.shapesGraph)
            )
            expected = "failure" if result == SHT.Failure else summary(graph, result)
            yield str(path.relative_to(folder)), data, shapes, expected


def summary(graph, report):
    return sorted(
        (
            str(graph.value(result, SH.sourceConstraintComponent)).rpartition("/")[2],
            str(graph.value(result, SH.resultSeverity)),
        )
        for result in graph.objects(report, SH.result)
    )


def plainly(data, shapes):
    try:
        report = pyshacl.validate(str(data), shacl_graph=str(shapes))[1]
        return summary(report, report.value(None, RDF.type, SH.ValidationReport))
    except Exception:
        return "failure"


def through_the_store(study, data, shapes):
    """The suite's data holds axioms, which `import` refuses, so it is stored unchecked."""
    graph = terms.iri(f"urn:case:{data.parent.name}/{data.stem}")
    parsed = ox.parse(path=data, base_iri=data.as_uri())
    quads = [(*quad[:3], graph) for quad in to_quads(parsed, "data")]
    study.workspace.db.write(quads, [], state={DS.validUnder: ""})
    stored = [quad[:3] for quad in study.workspace.db.quads(graph)]
    try:
        found = own_shapes.check(Rules(study.ontology, [shapes]), graph, stored)
    except DileoError:
        return "failure"
    return sorted(
        (terms.value(v.component).rpartition("/")[2], terms.value(v.severity)) for v in found
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_w3c_suite_passes_wherever_plain_pyshacl_does(data, tmp_path, caplog):
    caplog.set_level(logging.CRITICAL)
    study = Study.create(tmp_path / "study")
    passing = [case for case in w3c_cases(data / "w3c-shacl") if plainly(*case[1:3]) == case[3]]
    assert len(passing) > 110
    failing = {
        name for name, *files, expected in passing if through_the_store(study, *files) != expected
    }
    # It needs 55 to differ from "55"^^xsd:byte, and the store keeps both as the integer 55.
    assert failing == {"core/property/datatype-ill-formed.ttl"}
