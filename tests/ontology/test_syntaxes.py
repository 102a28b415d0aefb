import contextlib
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dileo_ontology import Ontology, OntologyError, limits, load
from dileo_ontology.syntaxes import parse_bytes
from dileo_ontology.vocabulary import OBO, OWL

SAMPLES = Path(__file__).parent / "syntaxes"
ALIKE = ["ttl", "rdf", "jsonld", "ofn", "omn", "owx"]
RDF_ROOT = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">'
MANCHESTER = "Prefix: : <http://example.org/o#>\nOntology: <http://example.org/o>\n"


def sample(suffix):
    return (SAMPLES / f"methods.{suffix}").read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", ALIKE)
def test_every_syntax_gives_the_same_statements_whatever_the_file_is_called(write, suffix):
    assert load(write(sample(suffix))).digest == load(SAMPLES / "methods.ttl").digest


def test_what_we_write_reads_back(write):
    ontology = load(SAMPLES / "methods.ttl")
    for text in (ontology.turtle(), ontology.graph().serialize(format="nt")):
        assert load(write(text)).digest == ontology.digest


@pytest.mark.parametrize("suffix", [*ALIKE, "obo"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"\n\n{text.rstrip()}".encode(),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "blank-first-lines"],
)
def test_files_as_editors_save_them(write, suffix, save):
    assert load(write(save(sample(suffix)))).digest == load(SAMPLES / f"methods.{suffix}").digest


def test_xml_follows_its_declared_encoding(write):
    text = sample("rdf").replace('"1.0"', '"1.0" encoding="ISO-8859-1"')
    assert load(write(text.encode("latin-1"))).find_class("Survey").labels["fr"] == "Enquête"


def test_relative_iris_in_owl_xml_follow_xml_base(write):
    text = sample("owx").replace('ontologyIRI="http://example.org/o"', 'ontologyIRI="http://x/"')
    assert load(write(text)).classes.keys() == load(SAMPLES / "methods.ttl").classes.keys()


def test_relative_iris_do_not_depend_on_the_folder(write):
    text = "<#A> a <http://www.w3.org/2002/07/owl#Class> ."
    assert load(write(text, "a/one.ttl")).classes == load(write(text, "b/two.ttl")).classes


def test_manchester_cardinalities_on_data_properties_stay_data_restrictions(write, turtle):
    manchester = "DataProperty: size\nClass: A SubClassOf: size max 1, size exactly 2 xsd:int"
    expected = turtle("""
        <http://example.org/o> a owl:Ontology . :size a owl:DatatypeProperty .
        :A rdfs:subClassOf
            [ a owl:Restriction ; owl:onProperty :size ;
              owl:maxCardinality "1"^^xsd:nonNegativeInteger ],
            [ a owl:Restriction ; owl:onProperty :size ; owl:onDataRange xsd:int ;
              owl:qualifiedCardinality "2"^^xsd:nonNegativeInteger ] .
    """)
    assert load(write(MANCHESTER + manchester)).digest == expected.digest


def test_obo_terms_keep_their_ids():
    ontology = load(SAMPLES / "methods.obo")
    survey = ontology.find_class("ME:2")
    assert [term.name for term in ontology.classes.values()] == ["ME:1", "ME:2", "ME:3"]
    assert (survey.definition, survey.synonyms) == ('Asking "many" people.', {"": ("poll",)})
    assert ontology.find_class("ME:9") == ontology.find_class("ME_2") == survey
    assert ontology.facets == survey.parents == (OBO + "ME_1",)
    assert ontology.warnings == ()


def test_obo_property_axioms_that_the_parser_skips_are_added():
    ontology = load(SAMPLES / "methods.obo")
    follows, part_of = (ontology.find_property(name).iri for name in ("follows", "part_of"))
    assert ontology.index.listed(follows, OWL + "propertyChainAxiom") == [follows, part_of]
    assert ontology.index.objects(follows, OWL + "propertyDisjointWith") == [part_of]


def test_obo_clauses_that_would_be_misread_are_left_out_and_reported(write):
    text = sample("obo").replace("part_of ME:1", 'part_of ME:1 {all_only="true"}')
    ontology = load(write(text + "disjoint_over: part_of\nisa: part_of\n", "me.obo"))
    assert "someValuesFrom" not in ontology.turtle()
    assert ontology.warnings == (
        "me.obo: line 15: relationship is not carried over to OWL",
        "me.obo: line 31: disjoint_over is not carried over to OWL",
        "me.obo: line 32: isa is not carried over to OWL",
    )


def test_json_ld_keys_without_a_meaning_are_reported(write):
    ontology = load(write(sample("jsonld").replace('"parent": "o:', '"parnet": "o:')))
    assert ontology.warnings == ("ontology.owl: keys that no context defines are not read: parnet",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sample("ttl").replace(":Goal a owl:Class .", ":Goal a"), "line 9: not valid Turtle"),
        (sample("ofn").replace("SubClassOf(:Trial", "SubclassOf(:Trial"), "line 9: not valid func"),
        (sample("omn").replace("Trial, Review\nC", "Trial Review\nC"), "line 15: not valid Manch"),
        (sample("rdf").replace("#Goal", "#Go al"), "line 12: not valid RDF/XML"),
        (sample("rdf")[:-12], "not valid XML: no element found: line"),
        (sample("owx").replace("Declaration", "Declared"), "line 7: not valid OWL/XML"),
        (sample("obo").replace("name: method", "a method"), "line 6: not valid OBO"),
        (sample("jsonld")[:-3], "not valid JSON: .* line 2"),
        (sample("ttl").encode("cp1252"), "line 9: this is not UTF-8"),
        ("", "holds no statements"),
        ("<!DOCTYPE html><html><body>pizza.owl</body></html>", "a web page"),
        ("<http://e/a> <http://e/b> <<( <http://e/a> <http://e/b> 1 )>> .", "triple term"),
    ],
    ids=range(12),
)
def test_a_fault_is_named_with_its_place(write, content, message):
    with pytest.raises(OntologyError, match=f"ontology.owl: .*{message}"):
        load(write(content))


@pytest.mark.parametrize(
    "content",
    [
        "<http://e/a> <http://e/b> " + "[ <http://e/b> " * 50_000 + "]" * 50_000 + " .",
        "Ontology(SubClassOf(<http://e/a> " + "ObjectComplementOf(" * 50_000,
        MANCHESTER + "Class: A SubClassOf: " + "p some " * 50_000 + "B",
        '{"http://e/a":' * 50_000 + "1" + "}" * 50_000,
        RDF_ROOT + "<e:A><e:p>" * 50_000,
    ],
    ids=["turtle", "functional", "manchester", "json-ld", "xml"],
)
def test_deep_nesting_is_refused(write, content):
    with pytest.raises(OntologyError, match="nested more than 100 deep"):
        load(write(content))


def test_long_flat_expressions_are_no_nesting(write):
    body = "Class: A SubClassOf: " + " and ".join(f"p some B{n}" for n in range(300))
    assert len(load(write(MANCHESTER + body)).classes) == 301


@pytest.mark.parametrize("use", ["<e:A><e:p>&e9;</e:p></e:A>", '<e:A e:p="&e9;"/>'])
def test_entities_that_multiply_are_refused(write, use):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    text = f'<!DOCTYPE r [<!ENTITY e0 "{"x" * 99}">{entities}]>{RDF_ROOT}{use}</rdf:RDF>'
    with pytest.raises(OntologyError, match=r"expand|amplification"):
        load(write(text))


def test_an_entity_cannot_pull_in_another_file(write):
    other = write("private", "other.txt").as_uri()
    text = (
        f'<!DOCTYPE r [<!ENTITY x SYSTEM "{other}">]>{RDF_ROOT}<e:A><e:p>&x;</e:p></e:A></rdf:RDF>'
    )
    with pytest.raises(OntologyError, match="stands for another file"):
        load(write(text))


def test_a_file_over_the_limit_is_refused(write):
    path = write("")
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(OntologyError, match="over the limit of 256 MB"):
        load(path)


def test_neither_contexts_nor_imports_are_fetched(write, turtle):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/remote"
        with pytest.raises(OntologyError, match="is not fetched"):
            load(write(f'{{"@context": "{address}", "@id": "http://e/a"}}'))
        assert address in turtle(f"[] a owl:Ontology ; owl:imports <{address}> .").warnings[0]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@settings(max_examples=150, suppress_health_check=[HealthCheck.too_slow])
@given(st.sampled_from([*ALIKE, "obo"]), st.data())
def test_a_damaged_file_is_refused_or_reads_as_what_can_be_saved(suffix, data):
    text = sample(suffix)
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 30))
    damaged = text[:start] + data.draw(st.text("<>\"'&#:;.()[]{}\\\n é", max_size=3)) + text[end:]
    with contextlib.suppress(OntologyError):
        ontology = Ontology(parse_bytes(damaged.encode()).triples, prefixes={})
        again = Ontology(parse_bytes(ontology.turtle().encode()).triples, prefixes={})
        assert again.classes == ontology.classes
