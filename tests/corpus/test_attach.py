import pytest

from dileo import Study
from dileo.model.errors import DileoError
from dileo.model.records import Paper
from dileo.readers.documents import read_documents

TITLE = "Reading search logs: a method"
BODY = "A **session** is a sequence of queries that one user sends."


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(
        Paper("Lee04", TITLE, abstract="We read logs.", doi="10.1000/AB.12"), Paper("bare")
    )
    return study


@pytest.fixture
def save(tmp_path):
    def write(name, text=BODY):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "text", "paper", "by"),
    [
        ("Lee04.md", BODY, "Lee04", "id"),
        ("lee04.md", BODY, "Lee04", "id"),
        ("10.1000_ab.12.md", BODY, "Lee04", "doi"),
        ("Reading search logs - a method.md", BODY, "Lee04", "title"),
        ("x.md", f"# {TITLE.upper()}\n{BODY}", "Lee04", "title"),
        ("x.md", f"{TITLE}. https://doi.org/10.1000/ab.12. {BODY}", "Lee04", "doi"),
        ("x.md", f"# Another\nAs doi:10.1000/ab.12 shows. {BODY}", "x", "new"),
    ],
)
def test_matching(study, save, name, text, paper, by):
    (attachment,) = study.documents.attach([save(name, text)]).attachments
    assert (attachment.paper, attachment.matched_by, attachment.lang) == (paper, by, "en")
    assert study.papers.get(paper).title == ("Another" if by == "new" else TITLE)
    assert study.documents.list() == [attachment]


def test_title_and_abstract_stand_in_for_a_document(study, save):
    summary = f"{TITLE}\n\nWe read logs."
    assert [document.text for document in study.documents.all()] == [summary]
    study.documents.attach([save("a.txt", "First.")], paper="Lee04")
    study.documents.attach([save("b.txt", "Second.")], paper="Lee04", lang="de", replace=True)
    assert (study.documents.get("Lee04").text, study.documents.get("Lee04").lang) == (
        "Second.",
        "de",
    )
    study.documents.detach("Lee04")
    assert study.documents.get("Lee04").text == summary
    with pytest.raises(DileoError, match="no paper 'nobody'"):
        study.documents.all(["nobody"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_supplement_is_kept_beside_the_full_text(study, save, order):
    body = " ".join(f"word{n}" for n in range(80))
    texts = {"main.md": f"# {TITLE}\n\n{body}", "more.md": f"# {TITLE}\n\nAppendix: zebra tables."}
    for name, text in list(texts.items())[::order]:
        study.documents.attach([save(name, text)], lang="en")
    study.documents.attach([save("mended.md", f"{texts['main.md']} end")], lang="en")
    listed = [(each.paper, each.file, each.supplement) for each in study.documents.list()]
    assert listed == [("Lee04", "mended.md", False), ("Lee04", "more.md", True)]
    assert study.documents.get("Lee04").text.endswith("word79 end")
    assert "Lee04" in repr(study.search.find("zebra"))
    study.documents.detach("Lee04", "mended.md")
    assert "zebra" in study.documents.get("Lee04").text


def test_bad_files_are_reported_and_the_rest_is_attached(dileo, study, save):
    files = save("bare.md"), save("BARE.txt"), save("broken.pdf"), save("empty.txt", "")
    result = dileo("-C", study.folder, "attach", *files, "--json", code=1)
    assert [each["file"] for each in result["attachments"]] == ["BARE.txt"]
    assert len(result["problems"]) == 3
    assert study.papers.ids() == ["Lee04", "bare"]
    assert "BARE.txt" in dileo("-C", study.folder, "attach").stdout
    dileo("-C", study.folder, "attach", "--remove", "bare")
    assert study.documents.list() == []


def test_an_export_holds_the_documents(study, save, tmp_path):
    path = save("bare.md", f'# A "title" \\ here\n{BODY}\n\n|a|b|\n|-|-|')
    study.documents.attach([path])
    study.export(tmp_path / "all.nq")
    copy = Study.create(tmp_path / "copy")
    copy.import_files([tmp_path / "all.nq"])
    assert copy.documents.get("bare") == read_documents([path], "en")[0][0]


def test_a_removed_paper_takes_its_document_along(study, save):
    study.documents.attach([save("bare.md")])
    study.papers.remove("bare")
    assert study.documents.list() == []
