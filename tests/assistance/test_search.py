import contextlib
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copies import with_caches
from dileo import Study
from dileo.assistance.search.index import Entry, Index, Selection
from dileo.assistance.search.query import any_class
from dileo.model.errors import DileoError, LimitError
from dileo.model.records import Annotation, Paper

PAPERS = (
    Paper("title", "Digital libraries for children", 2004, "We describe a tool that they like."),
    Paper("text", "A portal", 2008, "It is one of the user's tools in a library of digital maps."),
    Paper("asked", "What the teachers think", 2006, "We sent a questionnaire to all of them."),
    Paper("coded", "Notes on the C++ API", 2010, keywords=("interoperability",)),
    Paper("de", "Archive", 2012, "Wir haben die Häuser mit einer Befragung der Nutzer untersucht."),
    Paper(
        "pl", "Wyniki", None, "To jest praca o bibliotekach, która nie jest długa i ma się dobrze."
    ),
)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("search") / "study")
    study.papers.add(*PAPERS)
    study.codings.add([Annotation("coded", "SurveyStudies"), Annotation("title", "FieldStudies")])
    study.codings.add([Annotation("text", "SurveyStudies")], coder="a")
    study.search.rebuild()
    return study


@pytest.fixture
def study(shared, tmp_path):
    return with_caches(shared.folder, tmp_path / "study")


def found(study, text="", **filters):
    return [hit.paper for hit in study.search.find(text, **filters)]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.marks]


@pytest.mark.parametrize(
    ("query", "papers"),
    [
        ("digital library", ["title", "text"]),
        ("the LIBRARIES, for children?", ["title"]),
        ('"digital library"', ["title"]),
        ("“user's tool”", ["text"]),
        ('digital "maps', ["text"]),
        ("interoperable", ["coded"]),
        ("c++", ["coded"]),
        ("Haus", ["de"]),
        ("biblioteka", ["pl"]),
        ("library NOT zebra", []),
        ("title:portal*", []),
        ("?!", []),
    ],
)
def test_words_match_in_any_inflection_and_stay_words(shared, query, papers):
    assert found(shared, query) == papers


@pytest.mark.parametrize(
    "query", ["survey studies", "Befragungen", "badania ankietowe", "inqueritos"]
)
def test_a_label_in_any_language_finds_text_and_annotations(shared, query):
    assert set(found(shared, query)) == {"asked", "coded", "de"}


def test_the_words_as_typed_come_first_and_quotes_keep_to_them(shared):
    first, *others = shared.search.find("questionnaires")
    assert (first.paper, marked(first)) == ("asked", ["questionnaire"])
    assert first.score >= 1 > others[0].score
    assert {hit.snippet for hit in others} >= {"Annotated with survey studies"}
    assert found(shared, '"questionnaire"') == ["asked"]


def test_a_class_finds_its_subclasses(shared):
    assert {"coded", "title"} <= set(found(shared, "Means"))
    assert found(shared, classes=["Means"]) == ["coded", "title"]
    assert found(shared, "library", classes=["Means"]) == ["title"]
    assert found(shared, classes=["Means", "SurveyStudies"]) == ["coded"]


def test_a_class_name_as_the_ontology_spells_it_finds_annotations(shared):
    assert "coded" in found(shared, "SurveyStudies")


def test_years_and_pages(shared):
    assert found(shared, years=(2006, 2010)) == ["coded", "text", "asked"]
    assert found(shared, "library", years=(2005, None)) == ["text"]
    assert found(shared, limit=2, offset=1) == ["coded", "text"]


def test_a_pattern_of_the_latest_run(study):
    study.codings.add(Annotation(f"m{n}", ("Design", "Record")[n % 2]) for n in range(12))
    run = study.runs.mine(method="paper", k=2)
    for pattern in run.patterns:
        assert set(found(study, pattern=pattern.number)) == set(pattern.papers)
    with pytest.raises(DileoError, match="no pattern 9"):
        study.search.find(pattern=9)


def test_small_writes_update_the_index_in_place(study):
    (path,) = study.workspace.cache.glob("search*")
    inode = path.stat().st_ino
    other = Study(study.folder)
    other.papers.add(Paper("new", "On zebras"), Paper("text", abstract="It is about the moon."))
    other.codings.add([Annotation("new", "Design")])
    other.papers.remove("title")
    assert found(study, "zebra", classes=["Goals"]) == ["new"]
    assert found(study, "library") == []
    assert path.stat().st_ino == inode


def test_accepted_keywords_definitions_and_documents_are_found(study, tmp_path):
    (tmp_path / "full.txt").write_text(
        "It is dull. " * 90 + "We saw the walruses. " + "It ends. " * 90
    )
    study.documents.attach([tmp_path / "full.txt"], paper="text")
    study.keywords.add("asked", ["pedagogy"])
    entry = study.glossary.add("gazetteer", "A list of toponyms.", paper="title")
    (hit,) = study.search.find("walrus")
    assert (hit.paper, marked(hit)) == ("text", ["walruses"])
    assert hit.snippet.startswith("… ") and hit.snippet.endswith(" …") and len(hit.snippet) < 210
    assert (found(study, "pedagogy"), found(study, "toponym")) == (["asked"], ["title"])
    study.documents.detach("text")
    study.glossary.reject([entry.id])
    assert found(study, "walrus") == found(study, "toponym") == []


@pytest.mark.parametrize(
    "query", ["Lodz", "strasse", "Lee 2003", "10.1000/XYZ", "trams,buses", "buses;trams"]
)
def test_what_people_type_for_a_paper(study, query):
    text = "Trams and also buses on one Straße of Łódź in 2003"
    study.papers.add(Paper("new", text, authors=("Lee, Ann",), doi="10.1000/xyz"))
    assert found(study, query) == ["new"]


def test_a_label_with_an_acronym_gives_two_names_and_a_function_word_none(tmp_path):
    scheme = "class,parent,label\nm,,Method\na,m,Machine learning (ML)\nb,m,Other\nc,m,IT\n"
    (tmp_path / "scheme.csv").write_text(scheme)
    study = Study.create(tmp_path / "study", tmp_path / "scheme.csv")
    titles = {"long": "Machine learning", "short": "An ML tool", "none": "It is the other way"}
    study.papers.add(*(Paper(id, title) for id, title in titles.items()))
    assert found(study, "machine learning") == ["long", "short"]
    assert found(study, "ML") == ["short", "long"]
    assert set(found(study, "methods")) == {"long", "short"}


@pytest.mark.parametrize(
    "edit", ["UPDATE state SET stemming = 'other'", "ALTER TABLE state DROP COLUMN stemming"]
)
def test_an_index_of_another_version_is_rebuilt(study, edit):
    (path,) = study.workspace.cache.glob("search*")
    with contextlib.closing(sqlite3.connect(path)) as index:
        index.executescript(f"DELETE FROM terms; {edit}")
    assert found(study, "children") == ["title"]


def test_a_new_synonym_works_at_once(study):
    with study.settings.ontology.open("a", encoding="utf-8") as file:
        file.write('\ndileo:FieldStudies skos:altLabel "safari"@en .\n')
    assert found(study, "safaris") == ["title"]


@pytest.mark.parametrize("keep", [0, 7, 5000])
def test_a_damaged_index_is_rebuilt(study, keep):
    (path,) = study.workspace.cache.glob("search*")
    path.write_bytes(path.read_bytes()[:keep])
    assert found(study, "children") == ["title"]


def test_a_very_long_query_is_refused(shared):
    with pytest.raises(LimitError, match="100 words"):
        shared.search.find("word " * 101)


@given(
    st.lists(
        st.sampled_from(['"', "*", "NEAR(", "^", "OR", "tools", "survey", "\0"])
        | st.text(max_size=5)
    )
)
def test_any_query_is_only_text(shared, pieces):
    (path,) = shared.workspace.cache.glob("search*")
    inode = path.stat().st_ino
    for hit in shared.search.find(" ".join(pieces[:15])):
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.marks)
    assert path.stat().st_ino == inode


def test_the_command(shared, dileo):
    search = ("-C", shared.folder, "search")
    hits = dileo(*search, "digital", "library", "--year", "2005-", "--json")
    assert [(hit["paper"], hit["title"], hit["year"]) for hit in hits] == [
        ("text", "A portal", 2008)
    ]
    assert "a [library] of [digital] maps" in dileo(*search, "digital libraries").stdout
    assert "No paper" in dileo(*search, "zebra", "--rebuild").stdout
    assert "2005-2010" in dileo(*search, "--year", "soon", code=2).stderr
    assert "Meens" in dileo(*search, "--class", "Meens", code=2).stderr


def test_a_synonym_that_stems_to_an_everyday_word_finds_nothing_by_it(study):
    study.papers.add(Paper("uses", "We use tape"), Paper("learns", "The learnability of tape"))
    assert found(study, "usability") == ["learns"]
    assert found(study, "use") == ["uses"]


def test_a_rare_word_in_a_class_does_not_go_through_the_whole_class(tmp_path):
    def steps(others):
        path = tmp_path / f"{others}.sqlite"
        titles = {f"p{n}": "Libraries" for n in range(others)} | {"in": "Lynx", "out": "Lynx"}
        with Index.open(path) as index:
            index.add(
                Entry(id, None, "en", ["urn:c"] * (id != "out"), title, "", "", "", "")
                for id, title in titles.items()
            )
        wanted, counted = Selection("lynx", "lynx", any_class(["urn:c"]), *[None] * 3, 9, 0), []
        with closing(sqlite3.connect(path)) as db:
            db.set_progress_handler(lambda: counted.append(1), 1)
            assert Index(db).ids(wanted) == ["in"]
        return len(counted)

    assert steps(2000) < 2 * steps(20)
