import shutil
from xml.etree import ElementTree

import pytest

from dileo import DileoError, Paper, Study
from dileo.assistance.keywords.lom import NAMESPACE
from dileo_mining.text.keywords import Setting

PAPERS = (
    Paper(
        "p1",
        "Query logs & <privacy>",
        abstract="We study the privacy of query logs in digital libraries. "
        "A query log shows what the users want.",
        doi="10.1000/1",
    ),
    Paper(
        "p2", "Music retrieval", abstract="We study the retrieval of music in digital libraries."
    ),
    Paper("bare"),
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("keywords") / "study")
    study.papers.add(*PAPERS)
    return study.folder


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original, tmp_path / "study"))


def candidates(study, paper="p1", **options):
    return [keyword.text.lower() for keyword in study.keywords.candidates(paper, **options)]


def accepted(study, paper="p1"):
    return {keyword.text: keyword.source for keyword in study.keywords.accepted(paper)}


def test_choices_are_stored_with_their_source(study):
    study.keywords.accept("p1", ["query logs", "Query log"])
    study.keywords.edit("p1", "privacy", "user privacy")
    study.keywords.add("p1", ['a "quoted" \\ term'])
    study.keywords.reject("p1", ["digital library"])
    expected = {"query logs": "extracted", "user privacy": "edited", 'a "quoted" \\ term': "added"}
    assert accepted(study) == expected
    assert study.keywords.rejected("p1") == ["digital library", "privacy"]
    assert not {"query logs", "query log", "privacy", "digital libraries"} & {*candidates(study)}
    assert len(candidates(study, top=2)) == 2
    assert "digital libraries" in candidates(study, "p2")
    assert study.validate().conforms


def test_sparql_sees_accepted_keywords_and_no_rejections(study):
    study.keywords.accept("p1", ["privacy"])
    study.keywords.reject("p1", ["users"])
    rows = study.workspace.db.select(
        "SELECT ?l ?p { ?p ds:hasKeyword ?k . ?k skos:prefLabel ?l; dcterms:source ?p }"
    )
    assert rows == [('"privacy"@en', "<urn:dileo:paper:p1>")]
    assert not study.workspace.db.has_match("?paper ds:rejectedKeyword ?text")


def test_a_choice_can_be_reversed(study):
    study.keywords.accept("p1", ["privacy"])
    study.keywords.reject("p1", ["Privacy"])
    assert accepted(study) == {} and not study.workspace.db.has_match("?keyword a ds:Keyword")
    study.keywords.accept("p1", "privacy")
    assert (accepted(study), study.keywords.rejected("p1")) == ({"privacy": "extracted"}, [])
    study.keywords.edit("p1", "privacy", "Privacy")
    assert (accepted(study), study.keywords.rejected("p1")) == ({"Privacy": "edited"}, [])


@pytest.mark.parametrize(
    ("action", "text", "message"),
    [
        ("accept", "pirvacy", "not in the text"),
        ("add", " - ", "needs a letter"),
        ("add", "a\0", "printed"),
    ],
)
def test_a_slip_stores_nothing(study, action, text, message):
    with pytest.raises(DileoError, match=message):
        getattr(study.keywords, action)("p1", ["privacy", text])
    assert accepted(study) == {}


def test_papers_without_text_unknown_and_removed(study):
    study.keywords.add("bare", ["archives"])
    assert (candidates(study, "bare"), accepted(study, "bare")) == ([], {"archives": "added"})
    with pytest.raises(DileoError, match="nobody"):
        study.keywords.accepted("nobody")
    study.papers.remove("bare")
    assert study.keywords.accepted() == [] and not study.workspace.db.has_match(
        "?keyword a ds:Keyword"
    )


def test_lom_export(dileo, study, tmp_path):
    dileo("-C", study.folder, "keywords", "accept", "p1", "privacy")
    dileo("-C", study.folder, "keywords", "add", "p1", "R&D </keyword>")
    dileo("-C", study.folder, "keywords", "export", "p1", tmp_path / "p1.xml")
    general = ElementTree.parse(tmp_path / "p1.xml").find(f"{{{NAMESPACE}}}general")
    strings = general.findall("keyword/string", {"": NAMESPACE})
    assert [(s.text, s.get("language")) for s in strings] == [
        ("privacy", "en"),
        ("R&D </keyword>", "en"),
    ]
    assert general.findtext("title/string", None, {"": NAMESPACE}) == PAPERS[0].title
    assert general.findtext("identifier/entry", None, {"": NAMESPACE}) == "10.1000/1"


def test_commands_edit_reject_and_list(dileo, study):
    def keywords(*args):
        return dileo("-C", study.folder, "keywords", *args, "--json")

    best, second = keywords("candidates", "p1", "--top", 2)[0]["keywords"]
    keywords("reject", "p1", best)
    keywords("edit", "p1", second, "logging")
    assert keywords("list") == [
        {"paper": "p1", "text": "logging", "lang": "en", "source": "edited"}
    ]
    assert [each["id"] for each in keywords()] == ["p1", "p2"]


def test_training_carries_choices_over_to_other_papers(study):
    with pytest.raises(DileoError, match="no keyword is accepted"):
        study.keywords.train()

    def score():
        return {k.text: k.score for k in study.keywords.candidates("p2")}["digital libraries"]

    before = score()
    study.keywords.accept("p1", ["digital libraries"])
    assert study.keywords.train() == 1
    assert score() > before


def test_a_kept_setting_uses_the_study_as_its_corpus(dileo, study):
    study.keywords.keep({"de": Setting("ridf")})
    study.keywords.keep({"EN": Setting("tfidf", 1)})
    assert Study(study.folder).keywords.settings() == {
        "de": Setting("ridf", 3),
        "en": Setting("tfidf", 1),
    }
    scores = {k.text.lower(): k.score for k in study.keywords.candidates("p1")}
    assert (scores["privacy"], scores["libraries"]) == (2, 0)
    assert dileo("-C", study.folder, "keywords", "--json")[0]["scores"][0] == 3


def test_a_mistyped_setting_is_explained(study):
    study.settings.save({"keywords": {"en": {"method": "best"}}})
    with pytest.raises(DileoError, match=r"\[keywords.en\]: the method 'best'"):
        study.keywords.candidates("p1")


def test_comparing_on_accepted_keywords_keeps_the_best(dileo, study):
    study.keywords.accept("p1", ["query logs", "privacy"])
    compared = dileo("-C", study.folder, "evaluate", "compare", "--keep", "--json")
    best = max(compared["scores"], key=lambda score: score["f"])
    assert study.keywords.settings() == {"en": Setting(best["method"], best["max_words"])}
    assert dileo("-C", study.folder, "evaluate", "--json")["keywords"] == [best]


def test_profile_of_a_study(dileo, study):
    study.keywords.accept("p1", ["query logs", "privacy"])
    study.glossary.add("log", "A log is a record.", paper="p2")
    (profile,) = dileo("-C", study.folder, "profile", "--json")
    counts = [
        profile[key] for key in ("documents", "annotated_documents", "keywords", "definitions")
    ]
    assert counts == [2, 2, 2, 1]


def test_a_paper_may_be_named_by_its_doi(study):
    study.keywords.accept("10.1000/1", ["privacy"])
    study.keywords.reject("10.1000/1", ["users"])
    assert accepted(study, "10.1000/1") == {"privacy": "extracted"}
    assert study.keywords.rejected("10.1000/1") == ["users"]
    assert [document.id for document in study.documents.all(["10.1000/1", "p1"])] == ["p1"]


def test_another_spelling_of_a_phrase_is_in_the_text(study):
    study.papers.add(Paper("p3", "Sharing data sets"))
    study.keywords.accept("p3", ["datasets"])
    assert accepted(study, "p3") == {"datasets": "extracted"}
    with pytest.raises(DileoError, match="not in the text"):
        study.keywords.accept("p3", ["tasets"])


@pytest.mark.parametrize("command", ["keywords", "glossary"])
def test_a_paper_in_another_language_is_named(study, dileo, command):
    study.papers.add(Paper("p3", "Les bibliothèques numériques et leurs usagers"))
    told = dileo("-C", study.folder, command, "candidates", "p3").stderr
    assert "warning: p3: the text seems to be in the language 'fr'" in told


@pytest.mark.parametrize(
    "pair", [("AIDS", "aid"), ("Web 2.0", "Web 20"), ("organ", "organization"), ("GPS", "GP")]
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_keyword_never_displaces_another_with_its_stem(study, pair, step):
    first, second = pair[::step]
    study.keywords.add("p1", [first])
    study.keywords.add("p1", [second])
    assert set(accepted(study)) == set(pair)
    study.keywords.reject("p1", [first])
    assert (list(accepted(study)), study.keywords.rejected("p1")) == ([second], [first])


@pytest.mark.parametrize(
    "pair",
    [("hiv", "HIV"), ("LMWHs", "LMWH"), ("data set", "datasets"), ("Libraries", "library")],
)
def test_another_form_of_a_keyword_takes_its_place(study, pair):
    for text in pair:
        study.keywords.add("p1", [text])
    assert list(accepted(study)) == [pair[1]]
