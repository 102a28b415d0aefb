import re
from pathlib import Path

import pytest

from dileo_ontology import DILEO, load
from dileo_ontology.editing import Source, UneditableError, merged, renamed
from dileo_ontology.vocabulary import OWL

SAMPLES = Path(__file__).parent / "syntaxes"
O = "http://example.org/o#"  # noqa: E741


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "jsonld", "ofn", "omn", "owx"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_renaming_changes_the_references_and_nothing_else(write, suffix, encoding):
    before = (SAMPLES / f"methods.{suffix}").read_text(encoding="utf-8").replace("\n", "\r\n")
    after = renamed(Source(before.encode(encoding)), O + "Survey", O + "Asking")
    ontology = load(write(after))
    assert ontology.find_class("Poll").parents == (O + "Asking",)
    assert ontology.classes[O + "Asking"].label == "Survey"
    assert after.decode(encoding).replace("Asking", "Survey") == before
    assert "mentions Asking" not in after.decode(encoding)


def test_renaming_spares_namesakes_and_follows_xml_tags(write):
    text = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://example.org/o#" xmlns:x="http://x/">
        <rdf:Description rdf:about="http://example.org/o#Description"><x:p>1</x:p></rdf:Description>
        <Description rdf:about="http://x/Description"></Description></rdf:RDF>"""
    expected = re.sub("(?<=[#<])Description|(?<=</)Description", "Goal", text)
    assert renamed(Source(text.encode()), O + "Description", O + "Goal").decode() == expected


def test_a_term_that_is_spelled_indirectly_is_not_half_renamed(turtle_file):
    path = turtle_file("@prefix s: <http://example.org/o#Sur> . :Survey :p s:vey .")
    with pytest.raises(UneditableError):
        renamed(Source(path.read_bytes()), O + "Survey", O + "Asking")


@pytest.mark.parametrize("suffix", ["ttl", "rdf"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_merging_hands_over_subclasses_and_labels(write, suffix, encoding):
    before = (SAMPLES / f"methods.{suffix}").read_text(encoding="utf-8")
    after = merged(Source(before.encode(encoding)), O + "Survey", O + "Trial")
    ontology = load(write(after))
    assert O + "Survey" not in ontology.ntriples()
    assert ontology.find_class("Poll").parents == (O + "Trial",)
    assert ontology.find_class("Trial").synonyms == {"en": ("Survey",), "fr": ("Enquête",)}
    disjoint = [ontology.index.members(head) for _, head in ontology.index.pairs(OWL + "members")]
    assert disjoint == [[O + "Trial", O + "Review"]]
    assert "A comment that mentions Survey." in after.decode(encoding)


def test_merging_keeps_comments_inside_statements_and_makes_no_class_empty(turtle_file, write):
    path = turtle_file("""
        :A a owl:Class ;  # why A is here
            rdfs:subClassOf :Top, [ owl:onProperty :p ; owl:allValuesFrom :Top ] .
        :B   a   owl:Class ; owl:disjointWith :A, # about A
            :C .
        :C   rdfs:subClassOf   :Top .
        [] a owl:Axiom ; owl:annotatedSource :B ; owl:annotatedProperty owl:disjointWith ;
            owl:annotatedTarget :A .
    """)
    after = merged(Source(path.read_bytes()), O + "A", O + "B").decode()
    assert [line.strip() for line in after.splitlines()[6:] if line.strip()] == [
        "# why A is here",
        "# about A",
        ":B a owl:Class ;",
        "owl:disjointWith :C .",
        ":C   rdfs:subClassOf   :Top .",
    ]


def test_merging_skos_concepts_keeps_the_narrower_ones(turtle_file, write):
    path = turtle_file(":P skos:narrower :A . :A skos:narrower :C . :Q skos:narrower :B .")
    ontology = load(write(merged(Source(path.read_bytes()), O + "A", O + "B")))
    assert ontology.ancestors(O + "C") == {O + "B", O + "Q"}


def test_every_class_of_dileo_can_be_renamed(shipped):
    source = Source(DILEO.read_bytes())
    for facet in shipped.facets:
        for iri in (facet, *shipped.children(facet)):
            assert renamed(source, iri, iri + "X").count(f":{shipped.name(iri)}X".encode())


def test_other_syntaxes_are_left_to_an_editor():
    with pytest.raises(UneditableError, match="only in Turtle and RDF/XML"):
        merged(Source((SAMPLES / "methods.omn").read_bytes()), O + "Survey", O + "Trial")
