import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import BlankNode

from dileo_ontology import Ontology, OntologyError, UnknownTermError, from_scheme, load
from dileo_ontology.index import triple
from dileo_ontology.syntaxes import parse_bytes
from dileo_ontology.vocabulary import FIRST, NIL, REST, XSD

O = "http://example.org/o#"  # noqa: E741


def names(ontology, iris):
    return sorted(map(ontology.name, iris))


def test_dileo_has_its_four_facets_and_21_features(shipped):
    assert list(map(shipped.name, shipped.facets)) == ["Goals", "Dimensions", "Activity", "Means"]
    assert [len(shipped.descendants(facet)) for facet in shipped.facets] == [3, 5, 7, 6]
    features = [iri for facet in shipped.facets for iri in shipped.descendants(facet)]
    links = [shipped.name(link) for _, link, _ in shipped.allowed_links(features)]
    assert {name: links.count(name) for name in links} == {
        "isAimingAt": 15,
        "hasConstituent": 35,
        "hasPerformed": 42,
    }


def test_dileo_has_synonyms_and_labels_in_eight_languages(shipped):
    for term in shipped.classes.values():
        assert sorted(term.labels) == ["bg", "cs", "de", "en", "nl", "pl", "pt", "ro"]
        assert term.synonyms["en"]
        assert shipped.find_class(term.label) == term


def test_has_performed_stands_for_its_equivalent_and_its_inverse(shipped):
    main, same, inverse = map(shipped.find_property, ("hasPerformed", "isPerformedIn", "isMeansOf"))
    assert (same.canonical, same.inverted, same.ranges) == (main.iri, False, main.ranges)
    assert (inverse.canonical, inverse.inverted, inverse.domains) == (main.iri, True, main.ranges)


def test_loading_turtle_imports_no_heavy_library():
    script = "import sys, dileo_ontology as o; o.load(o.DILEO).digest; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rdflib", "owlready2", "pyhornedowl"}.intersection(modules)


@pytest.mark.parametrize(
    "text",
    [
        "FieldStudies",
        " field  STUDIES ",
        "field_studies",
        "Feldstudien",
        "dileo:FieldStudies",
        "https://w3id.org/dileo/ontology#FieldStudies",
    ],
)
def test_a_class_is_found_however_it_is_written(shipped, text):
    assert shipped.find_class(text).name == "FieldStudies"


@pytest.mark.parametrize("text", ["FieldStudy", "FeildStudies", "ethnography"])
def test_a_near_miss_is_an_error_with_a_hint(shipped, text):
    with pytest.raises(UnknownTermError, match=r"did you mean FieldStudies\?"):
        shipped.find_class(text)


def test_shared_labels_and_names_are_never_guessed(turtle):
    ontology = turtle("""
        @prefix x: <http://x/> .
        :C1 rdfs:subClassOf :Agent ; rdfs:label "Other" .
        :C2 rdfs:subClassOf x:Agent ; rdfs:label "Other" .
    """)
    with pytest.raises(UnknownTermError, match="ambiguous: write C1 or C2"):
        ontology.find_class("other")
    with pytest.raises(UnknownTermError, match="ambiguous: write o:Agent or x:Agent"):
        ontology.find_class("Agent")
    assert ontology.find_class("other", within="http://x/Agent").name == "C2"


def test_the_hierarchy_follows_equivalence_definitions_and_cycles(turtle):
    ontology = turtle("""
        :A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :C owl:equivalentClass :A .
        :D owl:equivalentClass [ owl:intersectionOf ( :C [ a owl:Restriction ] ) ] .
        :U owl:equivalentClass [ owl:unionOf ( :E :F ) ] . :E a owl:Class . :F a owl:Class .
    """)
    assert names(ontology, ontology.ancestors(O + "D")) == ["A", "B", "C"]
    assert names(ontology, ontology.descendants(O + "A")) == ["B", "C", "D"]
    assert names(ontology, ontology.descendants(O + "U")) == ["E", "F"]
    assert names(ontology, ontology.facets) == ["A", "U"]


def test_skos_concepts_are_classes(turtle):
    ontology = turtle("""
        :S a skos:ConceptScheme ; skos:hasTopConcept :c1 .
        :c1 skos:prefLabel "Methode"@de, "method"@en-GB ; skos:narrower :c2 .
        :c3 a skos:Concept ; skos:broader :c2 ; skos:altLabel "poll"@en .
    """)
    assert ontology.facets == (ontology.find_class("method").iri,)
    assert names(ontology, ontology.ancestors(O + "c3")) == ["c1", "c2"]
    assert ":c3 a skos:Concept, owl:Class ;\n    rdfs:subClassOf :c2" in ontology.turtle()


def test_facets_are_chosen_then_marked_then_the_top_classes(turtle):
    body = ":A rdfs:subClassOf :T . :B rdfs:subClassOf :T . :C rdfs:subClassOf :A, :B . "
    marked = body + ":A ds:facet true . :B ds:facet 2 . :T ds:facet 10 . :C ds:facet false ."
    assert turtle(body).facets == (O + "T",)
    assert turtle(marked).facets == (O + "B", O + "T", O + "A")
    assert turtle(marked).facet_of(O + "C") == O + "B"
    assert turtle(marked, facets=["a"]).facet_of(O + "B") is None
    with pytest.raises(OntologyError, match="A: ds:facet takes a whole number, not 'first'"):
        turtle(body + ':A ds:facet "first" .')
    with pytest.raises(UnknownTermError, match="among the facets: unknown class 'Z'"):
        turtle(body, facets=["Z"])


def test_properties_inherit_their_ends(turtle):
    ontology = turtle("""
        :wide a owl:ObjectProperty, owl:InverseFunctionalProperty ;
            rdfs:domain [ owl:unionOf ( :A :B ) ] ; rdfs:range :C, [ owl:complementOf :A ] .
        :narrow a owl:ObjectProperty ; rdfs:subPropertyOf [ owl:inverseOf :wide ] ; rdfs:range :B .
        :size rdfs:range xsd:int .
    """)
    narrow, size = map(ontology.find_property, ("narrow", "size"))
    assert (narrow.domains, narrow.functional) == (({O + "C"},), True)
    assert narrow.ranges == ({O + "A", O + "B"}, {O + "B"})
    assert (size.kind, size.ranges) == ("data", ({XSD + "int"},))
    assert ontology.allows(O + "C", narrow.iri, O + "B")
    assert not ontology.allows(O + "C", narrow.iri, O + "A")


def test_every_named_individual_is_known(turtle):
    ontology = turtle("""
        :p a owl:ObjectProperty . :i a :A ; :p :j .
        :A owl:equivalentClass [ owl:oneOf ( :k ) ], [ owl:onProperty :p ; owl:hasValue :l ] .
        [] a owl:AllDisjointClasses ; owl:members ( :A :B ) .
    """)
    assert names(ontology, ontology.individuals) == ["i", "j", "k", "l"]


def test_the_digest_sees_into_class_expressions(turtle):
    body = ":A rdfs:subClassOf [ owl:unionOf ( :B {} ) ] . :B rdfs:subClassOf [ :p :C ] ."
    assert turtle(body.format(":C")).digest == turtle(f"# note\n{body.format(':C')}").digest
    assert turtle(body.format(":C")).digest != turtle(body.format(":D")).digest


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([FIRST, REST]), st.integers(0, 5))))
def test_any_tangle_of_blank_nodes_survives_turtle(edges):
    nodes = [*(BlankNode() for _ in range(4)), O + "a", NIL]
    ontology = Ontology([triple(nodes[s], p, nodes[o]) for s, p, o in edges], prefixes={})
    again = Ontology(parse_bytes(ontology.turtle().encode()).triples, prefixes={})
    assert (len(again.triples), again.digest) == (len(ontology.triples), ontology.digest)


def test_a_scheme_has_several_parents_and_reports_an_unlisted_one():
    rows = [
        (2, "GO:1", "", "process", "A process."),
        (3, "metric.f1", "GO:1; other", None, None),
        (4, "", "", "", ""),
        (5, "both", "Process", "", ""),
        (6, "both", "metric.f1", "", ""),
    ]
    ontology = from_scheme(rows, source="scheme.csv")
    assert names(ontology, ontology.find_class("both").parents) == ["GO:1", "metric.f1"]
    assert names(ontology, ontology.facets) == ["GO:1", "other"]
    assert [warning[:17] for warning in ontology.warnings] == ["scheme.csv, row 3"]
    with pytest.raises(OntologyError, match=r"scheme.csv, row 7: the class is empty"):
        from_scheme([*rows, (7, "", "both", "", "")], source="scheme.csv")


def test_a_schemes_facets_keep_the_order_of_its_rows():
    rows = [(2, "task", "", "", ""), (3, "a", "input", "", ""), (4, "input", "", "", "")]
    ontology = from_scheme(rows, source="scheme.csv")
    assert list(map(ontology.name, ontology.facets)) == ["task", "input"]


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1).map(str.strip).filter(bool))
def test_any_scheme_id_stays_the_name(name):
    written = from_scheme([(2, name, "", "", "")], source="scheme.csv").turtle()
    ontology = Ontology(parse_bytes(written.encode()).triples, prefixes={})
    assert ontology.find_class(name).name == name


def test_imports_come_from_the_catalog_from_file_names_and_from_headers(turtle_file, write):
    main = turtle_file("""
        <http://e/main> a owl:Ontology ; owl:imports <http://e/listed>, <http://e/v2/named.ttl>,
            <http://e/declared/>, <http://e/missing> .
    """)
    catalog = write(
        """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="">
        <uri name="http://e/listed" uri="my%20parts/a.ttl"/></group></catalog>""",
        "catalog-v001.xml",
    )
    parts = [
        turtle_file("[] owl:imports <http://e/main> . :A a owl:Class .", "my parts/a.ttl"),
        turtle_file(":B a owl:Class .", "named.ttl"),
        turtle_file("<http://e/declared> a owl:Ontology . :C a owl:Class .", "c.owl"),
    ]
    turtle_file("<http://e/missing/not> a owl:Ontology . :D a owl:Class .", "missing.ttl")
    ontology = load(main)
    assert names(ontology, ontology.classes) == ["A", "B", "C"]
    assert ontology.files == (main, *parts, catalog)
    assert ["<http://e/missing>" in warning for warning in ontology.warnings] == [True]


def test_an_ontology_can_extend_dileo_by_importing_it(turtle):
    ontology = turtle("""
        <http://e/main> a owl:Ontology ; owl:imports <https://w3id.org/dileo/ontology> .
        :Diary rdfs:subClassOf <https://w3id.org/dileo/ontology#FieldStudies> .
    """)
    assert ontology.name(ontology.facet_of(O + "Diary")) == "Means"
    assert len(ontology.files) == 1


def test_a_flat_skos_list_is_one_facet(turtle_file):
    concepts = ":a a skos:Concept . :b a skos:Concept . "
    for text, facet in ((concepts, "Concepts"), (concepts + ":S a skos:ConceptScheme .", "S")):
        ontology = load(turtle_file(text))
        assert [ontology.name(iri) for iri in ontology.facets] == [facet]
        assert len(ontology.children(ontology.facets[0])) == 2


def test_any_kind_of_broader_makes_a_parent(fixtures):
    ontology = load(fixtures / "ontologies/broader-generic.ttl")
    assert [ontology.classes[iri].label for iri in ontology.facets] == ["Method", "Setting"]


def test_a_definition_may_sit_in_a_node(turtle_file):
    path = turtle_file("""
        :A a owl:Class ; <http://www.geneontology.org/formats/oboInOwl#hasDefinition>
            [ rdfs:label "First." ] .
        :B a owl:Class ; skos:definition
            [ <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "Second." ] .
    """)
    assert [term.definition for term in load(path).classes.values()] == ["First.", "Second."]
