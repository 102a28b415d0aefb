import shutil

import pytest
import rdflib

from dileo import Study
from dileo.assistance.suggestions import as_turtle
from dileo.model.errors import DileoError, InvalidDataError
from dileo.model.records import Annotation, Paper

ABSTRACT = (
    "We built a portal for “maps”. Forty students filled in a questionnaire. "
    "We measured the effectiveness of searching."
)
STRICT = """
@prefix : <http://example.org/o#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Animal a owl:Class . :Food a owl:Class ; owl:disjointWith :Animal .
:Grass a owl:Class ; rdfs:subClassOf :Food . :Meat a owl:Class ; rdfs:subClassOf :Food ; owl:disjointWith :Grass .
:Cow a owl:Class ; rdfs:subClassOf :Animal, [ a owl:Restriction ; owl:onProperty :eats ; owl:allValuesFrom :Grass ] .
:Chimera a owl:Class ; rdfs:subClassOf :Animal, :Food .
:Dodo a owl:Class ; rdfs:subClassOf :Animal ; owl:deprecated true .
:eats a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Food .
:prefers a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain :Animal ; rdfs:range :Food .
"""  # noqa: E501
STORED = """
SELECT ?body ?quote ?start ?end { GRAPH ?g {
  ?s a oa:Annotation ; ds:score ?score ; oa:hasBody ?body ; oa:hasTarget ?target .
  ?target oa:hasSelector [ oa:exact ?quote ], [ oa:start ?start ; oa:end ?end ] } }
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("suggest") / "study")
    study.papers.add(Paper("a/1", "A map portal", abstract=ABSTRACT), Paper("bare"), Paper("done"))
    study.codings.add([Annotation("done", "Design")])
    return study.folder


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original, tmp_path / "study"))


@pytest.fixture
def animals(tmp_path):
    scheme = tmp_path / "scheme.csv"
    scheme.write_text("class,parent,label,definition\nhabitat,,,\nwet,habitat,,\ndry,habitat,,\n")
    return Study.create(tmp_path / "animals", scheme)


def code(study, count):
    kinds = [(f"p{n}", *(("otter", "wet"), ("camel", "dry"))[n % 2]) for n in range(count)]
    study.papers.add(
        *(Paper(id, f"On the life of the {animal} in a zoo") for id, animal, _ in kinds)
    )
    study.codings.add(Annotation(id, habitat) for id, _, habitat in kinds)


def names(suggestions):
    return [" ".join(filter(None, found.annotation[1:4])) for found in suggestions]


def stored(study):
    return set(study.workspace.db.quads("<urn:dileo:graph:suggestions>"))


def test_classes_and_links_come_with_their_sentence(study):
    found = study.suggestions.for_paper("a/1", top=5)
    survey = found.classes[names(found.classes).index("SurveyStudies")].evidence
    assert (survey.source, survey.quote) == (
        "abstract",
        "Forty students filled in a questionnaire.",
    )
    assert ABSTRACT[survey.start : survey.end] == survey.quote
    assert "Measure hasPerformed SurveyStudies" in names(found.links)
    assert stored(study) == set()


def test_the_command_covers_papers_without_annotations(study, dileo):
    found = dileo("-C", study.folder, "suggest", "--top", 3, "--json")
    assert [(each["paper"], len(each["classes"])) for each in found] == [("a/1", 3), ("bare", 3)]
    assert {"class", "score", "evidence"} == set(found[0]["classes"][0])
    assert all(each["evidence"] is None for each in found[1]["classes"])
    shown = dileo("-C", study.folder, "suggest", "--paper", "a/1")
    assert "filled in a questionnaire" in shown.stdout and "bare" not in shown.stdout
    assert "Too few papers are coded" in shown.stderr


def test_suggestions_are_web_annotations_that_nothing_mines(study):
    before = study.codings.all(), study.workspace.db.data_revision()
    study.suggestions.propose()
    body = f"<{study.ontology.find_class('SurveyStudies').iri}>"
    (row,) = (row for row in study.workspace.db.select(STORED) if row[0] == body)
    assert row[1] == '"Forty students filled in a questionnaire."'
    assert (study.codings.all(), study.workspace.db.data_revision()) == before
    assert study.workspace.db.select("SELECT ?s { ?s a oa:Annotation }") == []


def test_proposing_again_leaves_nothing_behind(study):
    study.suggestions.propose(top=2)
    first = stored(study)
    study.suggestions.propose(top=8)
    assert len(stored(study)) > len(first)
    study.suggestions.propose(top=2)
    assert stored(study) == first
    study.papers.remove("a/1", "bare")
    assert stored(study) == set()


def test_accepting_adds_to_a_coding_and_keeps_the_evidence(study, dileo):
    study.suggestions.propose()
    link = ("Measure", "hasPerformed", "SurveyStudies")
    dileo("-C", study.folder, "suggest", "accept", "a/1", "survey studies", "--link", *link)
    assert Annotation("a/1", *link) in study.codings.get("a/1")
    study.papers.add(Paper("a/1", abstract="Nothing."))
    study.suggestions.propose(["a/1"], top=1)
    assert any("questionnaire" in row[1] for row in study.workspace.db.select(STORED))


def test_a_coder_accepts_into_their_own_coding(study):
    study.suggestions.accept([Annotation("a/1", "Measure")], coder="a")
    assert study.codings.get("a/1", "a") == {Annotation("a/1", "Measure")}
    assert study.codings.get("a/1") == set()


def test_what_was_rejected_is_not_suggested_again(study, dileo):
    dileo("-C", study.folder, "suggest", "reject", "a/1", "survey studies")
    (found,) = study.suggestions.propose(["a/1"])
    assert len(found.classes) == 5
    assert "SurveyStudies" not in " ".join(names(found.classes + found.links))
    study.suggestions.reject([found.links[0].annotation])
    assert found.links[0] not in study.suggestions.for_paper("a/1", top=5).links


def test_bad_choices_store_nothing(study):
    with pytest.raises(InvalidDataError):
        study.suggestions.accept([Annotation("a/1", "Design", "hasPerformed", "Measure")])
    with pytest.raises(InvalidDataError, match="Nonsense"):
        study.suggestions.reject([Annotation("a/1", "Nonsense")])
    with pytest.raises(DileoError, match="no paper 'typo'"):
        study.suggestions.accept([Annotation("typo", "Design")])
    with pytest.raises(DileoError, match="no paper 'typo'"):
        study.suggestions.for_paper("typo")
    assert stored(study) == set()


def test_an_attached_document_is_quoted(study, tmp_path):
    path = tmp_path / "full.txt"
    path.write_text("The system is new and it is fast.\n\nWe ran a log analysis of the server.")
    study.documents.attach([path], paper="bare")
    found = study.suggestions.for_paper("bare").classes
    evidence = found[names(found).index("LogAnalysisStudies")].evidence
    assert (evidence.source, evidence.quote) == ("document", "We ran a log analysis of the server.")
    assert study.documents.get("bare").text[evidence.start : evidence.end] == evidence.quote


def test_nothing_that_the_reasoner_would_refuse_is_suggested(tmp_path):
    (tmp_path / "strict.ttl").write_text(STRICT)
    study = Study.create(tmp_path / "study", tmp_path / "strict.ttl")
    study.papers.add(Paper("p", "A cow, a dodo and a chimera that like grass and meat"))
    found = study.suggestions.for_paper("p", top=20)
    assert set(names(found.classes)) == {"Animal", "Cow", "Food", "Grass", "Meat"}
    assert "Cow eats Grass" in names(found.links) and "Cow eats Meat" not in names(found.links)
    assert sum(name.startswith("Cow prefers") for name in names(found.links)) == 1


def test_it_learns_and_says_how_well(animals, dileo):
    code(animals, 20)
    animals.papers.add(Paper("new", "A camel and its calf"))
    shown = dileo("-C", animals.folder, "suggest", "--top", 1)
    assert "dry" in shown.stdout and "“A camel and its calf”" in shown.stdout
    assert "20 coded papers, F1@1 is 1.00" in shown.stderr


def test_hopeless_classes_are_printed_only_on_request(animals, dileo):
    code(animals, 200)
    asked = "-C", animals.folder, "suggest", "--paper", "p0"
    assert "0.00" not in dileo(*asked).stdout
    assert "0.00  habitat" in dileo(*asked, "--top", 3).stdout


def test_a_save_does_not_refit_but_growth_makes_the_fit_stale(animals):
    code(animals, 20)
    before = animals.suggestions.for_paper("p0")
    code(animals, 21)
    assert not animals.suggestions.stale
    code(animals, 30)
    assert animals.suggestions.stale and animals.suggestions.for_paper("p0") == before
    animals.suggestions.fit()
    assert not animals.suggestions.stale and animals.suggestions.for_paper("p0") != before


def test_after_recoding_a_paper_gets_what_a_fresh_process_suggests(animals):
    code(animals, 20)
    before = animals.suggestions.for_paper("p1")
    animals.codings.add([Annotation(f"p{n}", "wet") for n in range(20)])
    assert animals.suggestions.stale
    fresh = Study(animals.folder).suggestions.for_paper("p1")
    assert animals.suggestions.for_paper("p1") == fresh != before


def test_a_few_papers_reuse_the_fit_until_the_study_has_changed(animals):
    code(animals, 200)
    first = animals.suggestions.propose(["p0"])
    assert Study(animals.folder).suggestions.propose(["p0"]) == first
    animals.codings.add([Annotation("p1", "wet")])
    assert animals.suggestions.propose(["p0"]) == first
    animals.suggestions.propose()
    assert animals.suggestions.propose(["p0"]) != first
    code(animals, 210)
    assert animals.suggestions.quality().papers == 210


def test_a_document_attached_to_a_coded_paper_is_learnt_from(animals, tmp_path):
    code(animals, 12)
    animals.papers.add(Paper("new", "Dunes"))
    assert animals.suggestions.propose()[0].classes[0].evidence is None
    (tmp_path / "full.txt").write_text("It lives in the dunes of the desert.")
    for paper in ("p1", "p3", "p5", "p7"):
        animals.documents.attach([tmp_path / "full.txt"], paper=paper)
    assert names(animals.suggestions.propose()[0].classes)[0] == "dry"
    assert animals.suggestions.propose()[0].classes[0].score > 0.6


def test_a_coded_paper_that_was_edited_since_the_fit_is_scored_by_its_new_text(animals):
    code(animals, 20)
    animals.suggestions.fit()
    animals.papers.add(Paper("p0", "On the life of the camel in a zoo"))
    best = animals.suggestions.for_paper("p0").classes[0]
    assert best.annotation.subject == "dry" and best.score > 0.5


def test_a_paper_goes_by_its_doi_too(study, dileo):
    study.papers.add(Paper("a/1", doi="10.1000/maps"))
    dileo("-C", study.folder, "suggest", "reject", "10.1000/MAPS", "survey studies")
    (found,) = study.suggestions.propose(["10.1000/maps", "a/1"])
    assert found.paper == "a/1" and "SurveyStudies" not in names(found.classes)
    study.suggestions.accept([Annotation("10.1000/maps", "Design")])
    assert study.codings.get("a/1") == {Annotation("a/1", "Design")}


def test_an_excluded_paper_gets_suggestions_only_when_named(study):
    study.screening.decide("a/1", "a", include=False)
    assert [found.paper for found in study.suggestions.propose()] == ["bare"]
    assert study.suggestions.propose(["a/1"])[0].classes


def test_an_empty_study_has_nothing_to_suggest(animals, dileo):
    assert dileo("-C", animals.folder, "suggest", "--json") == []
    assert dileo("-C", animals.folder, "suggest", "terms", "--json") == []


def test_uncovered_keywords_can_be_pasted_into_the_ontology(study, dileo):
    odd = 'say "no" \\ .'
    study.papers.add(
        Paper("k1", "The first", keywords=("topic maps", "Questionnaires", odd, "once")),
        Paper("k2", "The second", keywords=("Topic map", "questionnaire", odd)),
        Paper(
            "k3",
            abstract="A topic map is a standard for the representation of knowledge.",
            keywords=("topic maps",),
        ),
    )
    found = study.suggestions.uncovered()
    assert [(term.keyword, term.papers) for term in found] == [("topic maps", 3), (odd, 2)]
    assert "standard for the representation" in found[0].definition
    assert len(rdflib.Graph().parse(data=found[1].turtle, format="turtle")) == 2
    assert dileo("-C", study.folder, "suggest", "terms").stdout.strip() == as_turtle(found)
    with study.settings.ontology.open("a", encoding="utf-8") as file:
        file.write(as_turtle(found))
    assert study.ontology.find_class("TopicMaps").label == "topic maps"
    assert study.suggestions.uncovered() == []


def test_a_rejection_outlives_the_renaming_of_its_class(animals):
    code(animals, 2)
    animals.suggestions.reject([Annotation("p0", "dry")])
    animals.engineering.rename("dry", "arid")
    assert set(names(animals.suggestions.for_paper("p0").classes)) == {"habitat", "wet"}
    animals.suggestions.accept([Annotation("p0", "arid")])
    assert "arid" in names(animals.suggestions.for_paper("p0").classes)


def test_a_later_command_uses_the_kept_fit_unless_its_file_is_damaged(animals):
    code(animals, 20)
    first, file = animals.suggestions.propose(["p0"]), animals.workspace.cache / "suggester.npz"
    written = file.stat().st_ino
    animals.screening.decide("p1", "a", include=True)
    animals.codings.add([Annotation("p1", "wet")], coder="a")
    later = Study(animals.folder).suggestions
    assert not later.stale and later.propose(["p0"]) == first and file.stat().st_ino == written
    assert later.quality() == animals.suggestions.quality()
    animals.papers.add(Paper("de", "Das Kamel und die Wüste sind dry"))
    assert later.for_paper("de") == animals.suggestions.for_paper("de")
    animals.history.undo()
    file.write_bytes(file.read_bytes()[:999])
    assert Study(animals.folder).suggestions.propose(["p0"]) == first


def test_a_blind_coder_is_taught_by_their_own_coding_alone(animals):
    code(animals, 12)
    animals.suggestions.fit()
    swapped = [Annotation(f"p{n}", ("dry", "wet")[n % 2]) for n in range(12)]
    animals.codings.add(swapped, coder="a")
    assert names(animals.seen_by("a").suggestions.for_paper("p0").classes)[0] == "dry"
    assert names(animals.suggestions.for_paper("p0").classes)[0] == "wet"
    assert animals.seen_by("b").suggestions.quality() is None


def test_a_very_large_run_is_stored_only_on_request(study, dileo, monkeypatch):
    monkeypatch.setattr("dileo.assistance.suggestions.suggestions.MOST_STORED", 1)
    shown = dileo("-C", study.folder, "suggest")
    assert "bare" in shown.stdout and "--store" in shown.stderr and not stored(study)
    dileo("-C", study.folder, "suggest", "--store")
    assert stored(study)
