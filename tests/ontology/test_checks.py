import socket
from pathlib import Path

import pytest

from dileo_ontology import DILEO, load
from dileo_ontology.diff import Difference, compare

SAMPLES = Path(__file__).parent / "syntaxes"


def found(result, *rules):
    return {(p["rule"], p["where"]) for p in result["problems"] if not rules or p["rule"] in rules}


def test_dileo_passes_every_check(dileo):
    result = dileo("ontology", "check", DILEO, "--fail-on", "info", "--json")
    assert (result["consistent"], result["classes"], result["problems"]) == (True, 61, [])


def test_the_reasoner_sees_every_pair_of_a_disjointness_in_functional_syntax(dileo):
    result = dileo("ontology", "check", SAMPLES / "methods.ofn", "--json", code=1)
    assert (result["consistent"], result["unsatisfiable"]) == (True, ["Mixed"])
    assert "both Review and Trial, which are disjoint" in result["problems"][0]["message"]


def test_gaps_are_warnings_that_fail_only_on_request(dileo, turtle_file):
    path = turtle_file("""
        :Method a owl:Class ; rdfs:label "method" ; skos:definition "How." ; ds:facet 1 .
        :Old a owl:Class ; owl:deprecated true ; ds:facet 2 .
        :A a owl:Class ; rdfs:subClassOf :Methd, :B ; rdfs:label "same" ; rdfs:comment "A." .
        :B a owl:Class ; rdfs:subClassOf :A ; rdfs:label "Same" .
        :C a owl:Class ; rdfs:subClassOf :Method, :Old ; rdfs:comment "C." .
        :p a owl:ObjectProperty ; rdfs:label "p" ; rdfs:comment "P." ; rdfs:domain :A .
        :q a owl:ObjectProperty ; rdfs:label "q" ; rdfs:comment "Q." ; owl:inverseOf :p .
        <http://e/> a owl:Ontology ; owl:imports <http://e/absent> .
    """)
    assert found(dileo("ontology", "check", path, "--json")) == {
        ("not-read", ""),
        ("undeclared", "Methd"),
        ("cycle", "A"),
        ("cycle", "B"),
        ("deprecated-parent", "C"),
        ("shared-label", "A"),
        ("missing-label", "C"),
        ("missing-definition", "B"),
        ("missing-range", "p"),
        ("missing-domain", "q"),
        ("several-facets", "C"),
    }
    text = dileo("ontology", "check", path, "--fail-on", "warning", code=1).stdout
    assert "warning [undeclared] Methd: used but never declared; did you mean Method?" in text


def test_a_misspelt_keyword_is_an_error(dileo, turtle_file):
    path = turtle_file(":A a owl:Class ; rdfs:subclassOf :B .")
    assert "did you mean subClassOf?" in dileo("ontology", "check", path, code=1).stdout


def test_an_axiom_that_a_reasoner_would_skip_is_an_error(dileo, turtle_file):
    path = turtle_file("""
        :A a owl:Class ; rdfs:subClassOf "B" .
        :B rdfs:subClassOf [ a owl:Restriction ; owl:someValuesFrom :A ] .
    """)
    result = dileo("ontology", "check", path, "--json", code=1)
    assert found(result, "malformed") == {("malformed", "A"), ("malformed", "B")}


def test_an_inconsistency_names_its_axioms_and_fetches_no_import(dileo, turtle_file):
    with socket.create_server(("127.0.0.1", 0)) as server:
        path = turtle_file(f"""
            [] a owl:Ontology ; owl:imports <http://127.0.0.1:{server.getsockname()[1]}/o> .
            :A owl:disjointWith :B . :C rdfs:subClassOf :B . :i a :A, :B .
        """)
        result = dileo("ontology", "check", path, "--json", code=1)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    axioms = {line.strip() for line in result["problems"][0]["message"].splitlines()[1:]}
    assert result["consistent"] is False
    assert axioms == {":A owl:disjointWith :B", ":i a :A", ":i a :B"}


def test_an_ontology_outside_owl_dl_gets_no_verdict(dileo, turtle_file):
    path = turtle_file(":p a owl:TransitiveProperty, owl:FunctionalProperty . :A a owl:Class .")
    result = dileo("ontology", "check", path, "--json", code=1)
    assert (result["consistent"], found(result, "not-owl-dl")) == (None, {("not-owl-dl", "")})


@pytest.mark.parametrize(
    ("name", "classes", "unsatisfiable"),
    [
        ("ontologies/bfo-core.ofn", 36, []),
        ("ontologies/bfo-core.owl", 36, []),
        ("ontologies/crepes.owx", 7, []),
        ("ontologies/deo.owl", 46, []),
        ("ontologies/deo.ttl", 46, []),
        ("ontologies/fabio.ttl", 263, []),
        ("ontologies/oeo-shared.omn", 68, []),
        ("ontologies/pizza.owl", 99, ["CheeseyVegetableTopping", "IceCream"]),
        ("ontologies/skos.ttl", 4, []),
        ("studies/goslim_arabidopsis/original/goslim_generic.obo", 149, []),
    ],
)
def test_published_ontologies_get_a_verdict(dileo, data, name, classes, unsatisfiable):
    result = dileo("ontology", "check", data / name, "--json", code=int(bool(unsatisfiable)))
    assert (result["consistent"], result["classes"]) == (True, classes)
    assert result["unsatisfiable"] == unsatisfiable


@pytest.mark.parametrize("names", [("bfo-core.ofn", "bfo-core.owl"), ("deo.owl", "deo.ttl")])
def test_two_syntaxes_of_a_published_ontology_agree(data, names):
    one, other = (load(data / "ontologies" / name) for name in names)
    assert (one.classes, one.properties, one.facets) == (
        other.classes,
        other.properties,
        other.facets,
    )


def test_a_comparison_ignores_syntax():
    assert compare(load(SAMPLES / "methods.rdf"), load(SAMPLES / "methods.omn")) == []


def test_a_comparison_lists_terms_axioms_and_likely_renamings(dileo, write):
    text = (SAMPLES / "methods.ttl").read_text(encoding="utf-8")
    text = text.replace(":Mixed a", ":Mixes a").replace("someValuesFrom", "allValuesFrom")
    path = write(text.replace(":Survey :Trial :Review", ":Survey :Trial"))
    changes = compare(load(SAMPLES / "methods.ttl"), load(path))
    assert [(each.kind, each.term, each.successor) for each in changes] == [
        ("removed", "Mixed", "Mixes"),
        ("added", "Mixes", None),
        ("changed", "Poll", None),
        ("changed", "other axioms", None),
    ]
    axiom = ":Poll rdfs:subClassOf [ a owl:Restriction ; {} ]"
    assert changes[2] == Difference(
        "Poll",
        "changed",
        (axiom.format("owl:onProperty :serves ; owl:someValuesFrom :Goal"),),
        (axiom.format("owl:allValuesFrom :Goal ; owl:onProperty :serves"),),
    )
    assert "now Mixes?" in dileo("ontology", "diff", SAMPLES / "methods.ttl", path).stdout


def test_an_unsatisfiable_class_is_explained_by_the_axioms_that_it_takes(dileo, turtle_file):
    path = turtle_file("""
        :Numbers owl:disjointWith :Words . :Other rdfs:subClassOf :Words .
        :yields a owl:ObjectProperty ; rdfs:range :Numbers .
        :Diary rdfs:subClassOf :Method,
            [ a owl:Restriction ; owl:onProperty :yields ; owl:someValuesFrom :Words ] .
    """)
    message = dileo("ontology", "check", path, "--json", code=1)["problems"][0]["message"]
    assert {line.strip() for line in message.splitlines()[1:]} == {
        "Every Diary yields a Words.",
        "Everything yields only Numbers.",
        "Nothing is both a Numbers and a Words.",
    }
