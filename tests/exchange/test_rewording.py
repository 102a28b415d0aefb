import pytest

from dileo import Annotation, Study
from dileo.model.errors import DileoError

LABEL, DEFINITION = 'Rest & "other", né', "If <none> fits; else not."
TURTLE = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:A a owl:Class . :B a owl:Class .  # stays
:A1 rdfs:subClassOf :A ; rdfs:label "Other"@en .
:B1 rdfs:subClassOf :B ; rdfs:label "Other"@en ; rdfs:comment "Old." .
"""
FILES = {
    "s.ttl": TURTLE,
    "bare.ttl": TURTLE.replace('; rdfs:label "Other"@en ; rdfs:comment "Old."', ""),
    "s.csv": "class,parent,label,definition\nA,,,\nB,,,\nA1,A,Other,\nB1,B,Other,Old.\n",
    "narrow.csv": "class;parent;label\r\nA;;\r\nB;;\r\nA1;A;Other\r\nB1;B;Other",
}


@pytest.mark.parametrize("file", FILES)
def test_only_that_class_is_reworded_and_undo_puts_it_back(tmp_path, file):
    (tmp_path / file).write_bytes(FILES[file].encode())
    study = Study.create(tmp_path / "study", tmp_path / file)
    study.codings.add([Annotation("p", "B1")])
    before = study.settings.ontology.read_bytes()
    study.scheme.reword("B1", LABEL, DEFINITION)
    other, changed = (study.ontology.class_named[name] for name in ("A1", "B1"))
    assert (other.label, changed.label, changed.definition) == ("Other", LABEL, DEFINITION)
    assert study.codings.get("p") == {Annotation("p", "B1")}
    with pytest.raises(DileoError, match="not emptied"):
        study.scheme.reword("B1", " ")
    study.history.undo()
    assert study.settings.ontology.read_bytes() == before
