from dileo_ontology import DILEO, load, reasoner
from dileo_ontology.reasoning.realisation import ruled_out

ONTOLOGY = """
@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:yields a owl:ObjectProperty .
:Words a owl:Class . :Images a owl:Class .
:Numbers a owl:Class ; owl:disjointWith :Words, :Images .
:Diary a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :yields ;
    owl:allValuesFrom [ a owl:Class ; owl:unionOf ( :Words :Images ) ] ] .
"""


def test_a_link_that_fails_in_every_case_is_ruled_out(write):
    logic = load(write(ONTOLOGY)).logic
    links = [("<urn:x:Diary>", "<urn:x:yields>", f"<urn:x:{n}>") for n in ("Numbers", "Words")]
    assert ruled_out(logic, links) == {links[0]}


def test_links_that_the_rules_settle_start_no_java(monkeypatch):
    ontology = load(DILEO)
    monkeypatch.delattr(reasoner, "entailments")
    links = [tuple(f"<{iri}>" for iri in link) for link in ontology.allowed_links()]
    assert links and not ruled_out(ontology.logic, links)
