"""With the real model, which is fetched from Hugging Face or its cache."""

import importlib.util
import shutil

import pytest

from dileo import Study
from dileo.assistance.embeddings import encoder
from dileo.model.errors import DileoError
from dileo.model.records import Annotation, Paper

PAPERS = (
    Paper("en", "A tool", 2004, "It is new. We watched how children look for books to read."),
    Paper("de", "Langzeitarchivierung", 2008, "Wie bleiben alte Dateien auf Magnetband lesbar?"),
    Paper("pl", "Wyszukiwanie muzyki", 2010, "System znajduje piosenkę po zanuconej melodii."),
    Paper("bg", "Търсене на песни", 2012, "Потребителят изпява мелодия и намира песента."),
    Paper("bare"),
)


@pytest.fixture
def off(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(*PAPERS)
    return study


@pytest.fixture
def study(off):
    if not importlib.util.find_spec("sentence_transformers"):
        pytest.skip("install the extra `embeddings`")
    assert off.embeddings.enable() == 4
    return off


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that the model is given from now on, but for the one that identifies it."""
    seen, passages = [], encoder.Encoder.passages

    def watched(self, texts):
        seen.extend(text for text in texts if "field of research" not in text)
        return passages(self, texts)

    monkeypatch.setattr(encoder.Encoder, "passages", watched)
    return seen


def best(study, text, **options):
    return study.search.find(text, meaning=True, **options)[0].paper


def test_it_is_off_until_asked_for(off, dileo, tmp_path):
    assert off.embeddings.model is None
    for option in (("--meaning", "music"), ("--like", "pl")):
        assert "dileo embed" in dileo("-C", off.folder, "search", *option, code=2).stderr
    assert "no folder" in dileo("-C", off.folder, "embed", tmp_path / "none", code=2).stderr
    assert "either words" in dileo("-C", off.folder, "search", "--meaning", code=2).stderr


@pytest.mark.slow
def test_a_query_finds_papers_in_other_languages(study, dileo):
    assert best(study, "preservação de arquivos em fita") == "de"
    first, *others = study.search.find("hoe kinderen boeken zoeken", meaning=True)
    assert (first.paper, first.snippet) == ("en", "We watched how children look for books to read.")
    assert len(others) == 3 and 1 >= first.score > others[0].score
    assert best(study, "query by humming", years=(2011, None)) == "bg"
    assert best(study, "hoe kinderen boeken zoeken", offset=1) == others[0].paper
    like = dileo("-C", study.folder, "search", "--like", "pl", "--json")
    assert [hit["paper"] for hit in like] == study.search.ids(like="pl")
    assert like[0]["paper"] == "bg" and len(like) == 3
    with pytest.raises(DileoError, match="no title"):
        study.search.find(like="bare")


@pytest.mark.slow
def test_vectors_follow_edits_undo_and_sync_and_no_text_is_encoded_twice(study, encoded, tmp_path):
    copy = Study(shutil.copytree(study.folder, tmp_path / "copy"))
    assert copy.embeddings.model is None
    study.papers.add(Paper("en", "Volcanoes", abstract="Lava flows."))
    assert best(study, "Vulkanausbruch") == "en"
    study.history.undo()
    assert best(Study(study.folder), "Kinder suchen Bücher") == "en"
    copy.papers.add(Paper("new", "Playing chess"))
    copy.papers.remove("de")
    shutil.copytree(copy.folder / "history", study.folder / "history", dirs_exist_ok=True)
    assert study.search.ids("Schach", meaning=True)[0] == "new"
    assert "de" not in study.search.ids("Magnetband", meaning=True)
    assert best(study.seen_by("ann"), "Schach") == "new"
    assert sorted(encoded) == ["Lava flows.", "Playing chess", "Volcanoes"]


@pytest.mark.slow
def test_suggestions_cross_languages_only_while_it_is_on(study, tmp_path, dileo):
    (tmp_path / "s.csv").write_text("class,parent\ntopic,\nmusic,topic\nchildren,topic\n")
    other = Study.create(tmp_path / "other", tmp_path / "s.csv")
    other.papers.add(*PAPERS)
    other.codings.add([Annotation("en", "children")])

    def music(study):
        found = study.suggestions.for_paper("bg").classes
        return next(each.score for each in found if each.annotation.subject == "music")

    by_words = music(other)
    other.embeddings.enable()
    assert music(other) == music(Study(other.folder)) > 1.5 * by_words
    dileo("-C", other.folder, "embed", "--off")
    assert music(other) == by_words


@pytest.mark.slow
def test_a_model_in_a_folder_and_one_that_was_swapped(study, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    def save(*words):
        SentenceTransformer(modules=[BoW(vocab=list(words))]).save(str(tmp_path / "my model"))

    save("research", "children", "tool")
    study.embeddings.enable(tmp_path / "my model")
    assert study.search.find("children", meaning=True)[0].score == 1
    save("tool", "children", "research")
    encoder.loaded.cache_clear()
    with pytest.raises(DileoError, match="has changed"):
        best(study, "tool")
    study.embeddings.enable()
    assert best(study, "tool") == "en"
    with pytest.raises(DileoError, match="cannot load"):
        study.embeddings.enable(study.folder)
    assert best(study, "tool") == "en"
