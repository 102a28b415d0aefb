import pytest
import rdflib
from markdown_it import MarkdownIt
from rdflib.namespace import DCTERMS, SKOS

from dileo import Study
from dileo.model.errors import DileoError
from dileo.model.records import Paper

CACHE = "A cache is a small store that keeps copies of data."
INDEX = "A list of words with their places is called an index."
NASTY = "1. <script>alert(1)</script> *not* [a](link) & `x`"


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(Paper("a:1/x", "Stores", abstract=f"{CACHE} {INDEX}", doi="10.1000/x"))
    return study


@pytest.fixture
def ids(study):
    return {entry.term: entry.id for entry in study.glossary.candidates()}


def test_an_accepted_definition_is_stored_with_its_source(store, tmp_path):
    study = Study.create(tmp_path / "study", store=store)
    study.papers.add(Paper("p", abstract=CACHE))
    (candidate,) = study.glossary.candidates()
    study.glossary.accept([candidate.id])
    assert study.glossary.entries() == [candidate]
    assert study.glossary.candidates() == []
    rows = study.workspace.db.select(
        "SELECT ?quote { ?c skos:prefLabel 'cache'@en ; dcterms:source/dcterms:identifier 'p' ;"
        " prov:wasDerivedFrom/oa:hasSelector/oa:exact ?quote }"
    )
    assert rows == [(f'"{CACHE}"',)]


def test_rejecting_and_changing_ones_mind(study, ids):
    study.glossary.accept([ids["cache"]])
    study.glossary.reject(ids.values())
    assert study.glossary.entries() == study.glossary.candidates() == study.glossary.names() == []
    study.glossary.accept([ids["index"]])
    assert [entry.term for entry in study.glossary.entries()] == ["index"]


def test_an_edit_keeps_the_quote_and_survives_accepting_again(study, ids):
    study.glossary.accept([ids["cache"]], glossary="course 1")
    study.glossary.edit(ids["cache"], text="A fast\nstore.")
    assert study.glossary.names() == ["course 1"]
    study.glossary.accept([ids["cache"]])
    (entry,) = study.glossary.entries("course 1")
    assert (entry.term, entry.text, entry.quote) == ("cache", "A fast store.", CACHE)
    assert study.glossary.entries() == [entry]


def test_adding_never_overwrites_an_edit(study):
    first = study.glossary.add("Recall", "A share.")
    assert study.glossary.add("Recall", "A share.") == first
    study.glossary.edit(first.id, term="Precision")
    study.glossary.add("Recall", "A share.")
    assert [entry.term for entry in study.glossary.entries()] == ["Precision", "Recall"]


def test_mistakes_change_nothing(study, ids, tmp_path):
    glossary = study.glossary
    for mistake, cause in (
        (lambda: glossary.accept([ids["cache"], "no:such"]), "no definition with the id 'no:such'"),
        (lambda: glossary.edit(ids["cache"], term=" "), "term is empty"),
        (lambda: glossary.add("a", "b", paper="nobody"), "no paper"),
        (lambda: glossary.export(tmp_path / "g.md"), "has no entries"),
    ):
        with pytest.raises(DileoError, match=cause):
            mistake()
    assert glossary.names() == []
    glossary.accept([ids["cache"]])
    with pytest.raises(DileoError, match="own files"):
        glossary.export(study.settings.ontology)


def test_decisions_travel_in_an_export_and_go_with_their_paper(study, ids, tmp_path):
    study.glossary.accept([ids["cache"]])
    study.glossary.reject([ids["index"]])
    study.export(tmp_path / "all.nq")
    copy = Study.create(tmp_path / "copy")
    copy.import_files([tmp_path / "all.nq"])
    assert copy.glossary.entries() == study.glossary.entries()
    assert copy.glossary.candidates() == []
    copy.papers.remove("a:1/x")
    assert not copy.workspace.db.has_match("?s oa:exact|skos:inScheme ?o")


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "jsonld", "nt"])
def test_skos(study, ids, tmp_path, suffix):
    study.glossary.accept([ids["cache"]], glossary="basics")
    study.glossary.accept([ids["index"]])
    study.glossary.export(path := tmp_path / f"g.{suffix}", "basics")
    graph = rdflib.Graph().parse(path)
    (concept,) = graph.subjects(rdflib.RDF.type, SKOS.Concept)
    assert graph.value(concept, SKOS.definition) == rdflib.Literal(CACHE, lang="en")
    assert str(graph.value(graph.value(concept, SKOS.inScheme), DCTERMS.title)) == "basics"
    assert str(graph.value(graph.value(concept, DCTERMS.source), DCTERMS.title)) == "Stores"


def test_users_text_stays_text_in_markdown_and_html(study, tmp_path):
    study.glossary.add("<b>", NASTY, paper="a:1/x")
    study.glossary.export(tmp_path / "g.md")
    study.glossary.export(tmp_path / "g.html")
    html = (tmp_path / "g.html").read_text()
    for page in (MarkdownIt().render((tmp_path / "g.md").read_text()), html):
        assert "1. &lt;script&gt;alert(1)&lt;/script&gt; *not* [a](link) &amp; `x`" in page
        assert "&lt;b&gt;" in page and "<script" not in page
    assert 'href="https://doi.org/10.1000/x"' in html


def test_the_commands(dileo, study, ids, tmp_path):
    def glossary(*args):
        return dileo("-C", study.folder, "glossary", *args, "--json")

    assert {entry["id"] for entry in glossary("candidates")} == set(ids.values())
    assert len(glossary("candidates", "a:1/x", "--top", "1")) == 1
    glossary("accept", ids["cache"])
    glossary("edit", ids["index"], "--term", "Index")
    glossary("reject", glossary("add", "Wrong", "Oops.")[0]["id"])
    assert [entry["term"] for entry in glossary("list")] == ["cache", "Index"]
    glossary("export", tmp_path / "g.md")
    assert (tmp_path / "g.md").read_text().startswith(f"# Glossary\n\n## cache\n\n{CACHE}")


def test_a_definition_that_opens_with_a_year_is_no_list_in_markdown(study, tmp_path):
    study.glossary.add("founding", "1984. The year it began.")
    study.glossary.export(tmp_path / "g.md")
    assert "<p>1984. The year it began.</p>" in MarkdownIt().render((tmp_path / "g.md").read_text())


@pytest.fixture
def clinic(tmp_path):
    study = Study.create(tmp_path / "clinic")
    study.papers.add(
        Paper("a", abstract="We saw pulmonary embolism (PE) and deep venous thrombosis (DVT)."),
        Paper("b", abstract="We met patients with a Deep Venous Thrombosis (DVT) on the ward."),
        Paper("c", abstract="We studied deep venous thromboses in the physical education (PE)."),
    )
    return study.glossary


def test_repeats_are_merged_and_the_term_of_many_papers_leads(clinic):
    first, *rest = clinic.candidates()
    assert (first.term, first.paper, first.also_in) == ("DVT", "a", ("b",))
    assert {entry.text for entry in rest} == {"pulmonary embolism", "physical education"}
    assert first.score > clinic.candidates(["a"])[0].score
    assert len(clinic.candidates(every=True)) == 4


@pytest.mark.parametrize("decide", ["accept", "reject"])
def test_a_decision_settles_the_repeats(clinic, decide):
    getattr(clinic, decide)([clinic.candidates()[0].id])
    assert [entry.term for entry in clinic.candidates()] == ["PE", "PE"]
    assert clinic.candidates(["b"]) == []
    assert [entry.term for entry in clinic.candidates(["b"], every=True)] == ["DVT"]


def test_a_definition_keeps_the_long_form_until_its_term_changes(study, tmp_path):
    text = "We used the Java Message Service (JMS). JMS is a set of interfaces that pass messages."
    study.papers.add(Paper("p", abstract=text))
    (found,) = study.glossary.candidates(["p"])
    study.glossary.accept([found.id])
    study.glossary.export(tmp_path / "g.md")
    assert "## JMS (Java Message Service)\n\nJMS is a set" in (tmp_path / "g.md").read_text()
    assert study.workspace.db.has_match("?entry skos:altLabel 'Java Message Service'@en")
    assert study.glossary.edit(found.id, text="An interface.").long_form == found.long_form
    study.glossary.edit(found.id, term="Messaging")
    assert [entry.heading for entry in study.glossary.entries()] == ["Messaging"]


def test_what_is_kept_between_commands_follows_the_texts(study):
    study.papers.add(Paper("b", abstract=CACHE))
    first = study.glossary.candidates()
    again = Study(study.folder).glossary.candidates()
    assert [(e, e.also_in) for e in again] == [(e, e.also_in) for e in first]
    assert {e.term: len(e.also_in) for e in again} == {"cache": 1, "index": 0}
    study.papers.add(Paper("a:1/x", abstract="Nothing is defined here."))
    assert [(e.term, e.paper, e.also_in) for e in study.glossary.candidates()] == [
        ("cache", "b", ())
    ]
