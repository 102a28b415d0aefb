"""What the reasoner concludes is counted, explained and exported, and is never stored."""

import json
import random
import urllib.parse
import urllib.request

import pyoxigraph as ox
import pytest

from dileo import Annotation, Study, Value
from dileo.analysis.query_terms import visible
from dileo.review.codings.accepted import accepted_table
from dileo_ontology import OntologyError, load
from ontology.random_ontologies import plain_hermit

M = "https://example.org/m#"
QUANTITATIVE = "SELECT ?p { ?p ds:hasAnnotation ?x . ?x a :Quantitative }"


@pytest.fixture
def study(tmp_path, fixtures):
    study = Study.create(tmp_path / "study", fixtures / "ontologies/methods.ttl")
    study.codings.add(
        [
            ("p1", "Interview", "mainlyYields", "Numbers"),
            ("p2", "Survey"),
            ("p3", "Interview", "yields", "Words"),
        ]
    )
    return study


def with_class(study, name):
    """By the shipped query, which must agree with the table that is mined."""
    ids = {row[0] for row in study.query("papers-with", **{"class": name}).rows}
    table = accepted_table(study.workspace)
    rows = {table.iris[kind]: rows for kind, rows in table.papers_by_class().items()}
    assert {table.papers[row] for row in rows.get(M + name, [])} == ids
    return ids


def test_a_paper_counts_for_what_follows_from_its_coding(study, dileo, tmp_path):
    assert with_class(study, "Quantitative") == {"p1", "p2"}
    assert (M + "Interview", M + "yields", M + "Numbers", 1) in study.query("link-counts").rows
    assert accepted_table(study.workspace).inferred == {M + "Quantitative"}
    assert "Quantitative (inferred)" in dileo("-C", study.folder, "query", "class-counts").stdout
    assert Annotation("p1", "Quantitative") not in study.codings.all()["p1"]
    study.export(tmp_path / "all.nq")
    lines = (tmp_path / "all.nq").read_text(encoding="utf-8").split("\n")
    assert not [line for line in lines if line.startswith("<urn:dileo:paper") and "Quant" in line]


def test_inferences_follow_writes_undo_and_edits(study, dileo):
    assert with_class(study, "Quantitative") == {"p1", "p2"}
    study.codings.replace("p1", [("p1", "Interview")])
    study.codings.add([("p3", "Interview", "yields", "Numbers")])
    assert with_class(study, "Quantitative") == {"p2", "p3"}
    dileo("-C", study.folder, "undo")
    assert with_class(study, "Quantitative") == {"p2"}
    file = study.settings.ontology
    text = file.read_text(encoding="utf-8")
    file.write_text(text.replace("From :Numbers ] ) ]", "From :Words ] ) ]"), encoding="utf-8")
    assert with_class(study, "Quantitative") == {"p3"}
    changes = dileo("-C", study.folder, "ontology", "diff", "--json")["changes"]
    assert [each["removed"] for each in changes if each["term"] == "inferences"] == [
        ["Survey is below Quantitative"]
    ]


@pytest.mark.slow
def test_a_users_query_sees_inferences_only_when_it_asks(study, serve):
    assert study.query(QUANTITATIVE).rows == []
    assert len(study.query(QUANTITATIVE, inferred=True).rows) == 2
    for pattern in (
        "<urn:dileo:paper:p1/Numbers> :comesFrom <urn:dileo:paper:p1/Interview>",
        "<urn:dileo:paper:p1/Numbers> ?link ?method FILTER (?link = :comesFrom)",
        "<urn:dileo:paper:p3/Words> a ?kind FILTER (STRENDS(STR(?kind), 'Data'))",
        ":Survey rdfs:subClassOf :Quantitative",
    ):
        answers = [bool(study.query(f"ASK {{ {pattern} }}", inferred=on)) for on in (False, True)]
        assert answers == [False, True], pattern
    served = serve(study.folder)
    for flag, count in (("true", 2), ("false", 0)):
        asked = urllib.parse.urlencode({"query": QUANTITATIVE, "inferred": flag})
        url = f"{served.url.rstrip('/').removesuffix('/sparql')}/sparql?{asked}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {served.token}"})
        with urllib.request.urlopen(request) as response:
            assert len(json.load(response)["results"]["bindings"]) == count


@pytest.mark.parametrize(
    ("pattern", "any_class", "any_property"),
    [
        ("?x a :A ; :p ?y . ?y :q/a :B", False, False),
        ("?x a :A, ?other", True, False),
        (":A ^a ?x . ?x a/:p ?y", True, False),
        ("?x :p [ ?q 1 ]", True, True),
        ("?x :p ?y ; ?q ?z", True, True),
        ("?x !(:p) ?y", True, True),
    ],
)
def test_what_a_query_can_see(pattern, any_class, any_property):
    seen = visible(f"PREFIX : <{M}> SELECT ?x ?y ?z {{ {pattern} }}")
    assert (seen.any_class, seen.any_property) == (any_class, any_property)


def test_restrictions_are_blank_nodes_to_a_query(study):
    parents = "SELECT ?parent { :Trial rdfs:subClassOf ?parent FILTER %s(?parent) }"
    assert study.query(parents % "isIRI").rows == [(M + "Method",)]
    assert len(study.query(parents % "isBlank").rows) == 2


def test_why_gives_the_least_that_is_needed(study, dileo):
    found = dileo("-C", study.folder, "why", "p1", "Quantitative", "--json")
    assert set(found["assertions"]) == {
        "p1 has an Interview",
        "p1 has a Numbers",
        "the Interview mainlyYields the Numbers",
    }
    assert set(found["axioms"]) == {
        "Every Interview is a Method",
        "If x mainlyYields y, then x yields y",
        "A Quantitative is by definition a Method that yields a Numbers",
    }
    assert "does not follow" in dileo("-C", study.folder, "why", "p3", "Quantitative").stdout
    assert study.reasoning.why("p2", "Survey").axioms == []


@pytest.mark.slow
def test_what_only_hermit_can_infer_is_counted_and_explained(study):
    with study.settings.ontology.open("a", encoding="utf-8") as file:
        file.write(":Data owl:equivalentClass [ a owl:Class ; owl:unionOf ( :Numbers :Words ) ] .")
        file.write(
            ":Interview rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :mainlyYields ;"
        )
        file.write(" owl:allValuesFrom [ a owl:Class ; owl:complementOf :Words ] ] .")
    study.codings.add([("p4", "Interview", "mainlyYields", "Data")])
    assert with_class(study, "Numbers") == {"p1", "p4"}
    axioms = study.reasoning.why("p4", "Numbers").axioms
    assert "Every Interview mainlyYields only (not a Words)" in axioms


@pytest.mark.slow
def test_dileos_kinds_of_paper_are_inferred_and_not_mined(demo):
    coded = demo.codings.all()
    link = ("PerformanceMeasurement", "hasConstituent", "Compare")
    expected = {paper for paper in coded if Annotation(paper, *link) in coded[paper]}
    assert {row[0] for row in demo.query("papers-with", **{"class": "Benchmarking"})} == expected
    assert expected and not demo.ontology.infers_annotations
    assert demo.reasoning.why(min(expected), "Benchmarking").follows


@pytest.mark.slow
def test_plain_hermit_puts_the_papers_that_have_a_path_in_its_class(tmp_path):
    study, chain = Study.create(tmp_path / "study"), ("Effectiveness", "hasConstituent", "Record")
    rest = ("Record", "hasPerformed", "FieldStudies")
    rows = [Annotation(f"p{n}", *link) for n in range(12) for link in (chain, rest)]
    rows += [Annotation("split", *chain, "1"), Annotation("split", *rest, "2")]
    rows += [Annotation(f"q{n}", "ServiceQuality", "isAimingAt", "Design") for n in range(12)]
    study.codings.add(rows)
    study.runs.mine(clusters={row.paper: str(row.paper[0] == "q") for row in rows})
    exported = study.reasoning.export_paths(tmp_path / "paths.ttl")
    data = study.query("CONSTRUCT WHERE { ?s ?p ?o }").body
    stated = [tuple(map(str, quad.triple)) for quad in ox.parse(data, ox.RdfFormat.N_TRIPLES)]
    stated = [t for t in stated if t[0].startswith("<urn:dileo:paper") and t[2].startswith("<")]
    entailed = plain_hermit(load(tmp_path / "paths.ttl"), stated)
    wanted = f"<{exported.classes[' '.join(chain + rest[1:])]}>"
    assert {s for s, _, o in entailed if o == wanted} == {
        f"<urn:dileo:paper:p{n}>" for n in range(12)
    }


def test_an_inferred_class_is_no_finding_beside_its_premises(study):
    rng, rows = random.Random(0), []
    for n in range(60):  # two independent choices, of which Quantitative repeats one
        method, data = rng.choice(["Interview", "Old"]), rng.choice(["Numbers", "Words"])
        rows.append((f"q{n}", method, "yields", data))
    study.codings.add(rows)
    run = study.runs.mine()
    assert not any("Quantitative" in each.classes for each in run.associations)
    for pattern in run.patterns:
        names = {feature.name for feature in pattern.features}
        assert not names >= {"Quantitative", "Numbers"}
        assert all(f.inferred == (f.name == "Quantitative") for f in pattern.features)
    counts = [count for facet in study.describe().facets for count in facet.counts]
    assert [count.label for count in counts if count.inferred] == ["Quantitative"]

    assert study.insights.surprising_gaps() == []  # though Quantitative never meets Words
    grid = study.insights.gaps("Method", "Data")
    gaps = {(cell.row, cell.column) for cell in grid.gaps}
    assert gaps == {("Survey", "Numbers"), ("Survey", "Words"), ("Trial", "Numbers")}
    barred = [(cell.row, cell.column) for row in grid.cells for cell in row if not cell.allowed]
    assert barred == [("Trial", "Words")]  # a Trial yields only Numbers

    def planned(name):
        plan = study.insights.plan(name)
        choices = [*plan.links, *(each for facet in plan.facets.values() for each in facet)]
        return {step for each in choices for step in each.steps}, choices

    assert "Numbers" not in planned("Quantitative")[0] >= {"Interview", "Old"}
    assert "Quantitative" not in planned("Numbers")[0] >= {"Interview", "yields"}
    assert [each.steps for each in planned("Old")[1] if each.inferred] == [("Quantitative",)]


def test_a_class_defined_by_a_papers_field_is_no_facet(study):
    facets = study.ontology.facets
    with study.settings.ontology.open("a", encoding="utf-8") as file:
        file.write("""
            :sites a owl:DatatypeProperty ; rdfs:range xsd:integer ;
                rdfs:domain <https://w3id.org/dileo/study#Paper> .
            :SingleSite a owl:Class ; owl:equivalentClass
                [ a owl:Restriction ; owl:onProperty :sites ; owl:hasValue 1 ] .""")
    study.codings.add([Value("p1", None, "sites", 1), Value("p2", None, "sites", 2)])
    assert study.ontology.facets == facets
    assert [row[0] for row in study.query("papers-with", **{"class": "SingleSite"}).rows] == ["p1"]


def test_the_workbench_marks_an_inferred_class(study, serve):
    served = serve(study.folder)
    url = f"{served.url}/gaps?rows=Method&columns=Data"
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {served.token}"})
    with urllib.request.urlopen(request) as response:
        assert "Quantitative (inferred)" in response.read().decode()


def test_a_link_is_marked_once_it_is_mostly_inferred(study):
    assert study.query("link-counts").inferred == {M + "Quantitative"}
    study.codings.add([("p4", "Interview", "mainlyYields", "Numbers")])
    assert study.query("link-counts").inferred == {M + "Quantitative", M + "yields"}


def test_nothing_is_counted_without_the_inferences_that_the_reasoner_cannot_make(study):
    with (study.folder / "methods.ttl").open("a", encoding="utf-8") as file:
        file.write(":yields a owl:TransitiveProperty, owl:FunctionalProperty .\n")
    with pytest.raises(OntologyError, match="cannot handle"):
        study.query("class-counts")
    assert len(study.query("SELECT ?p { ?p a ds:Paper }")) == 3
