"""Kept files, and documents whose names mislead."""

import shutil

import docx
import pytest

from dileo import Annotation, Study
from dileo.model.records import Paper

LOGS, MAPS = "Reading search logs: a method", "How children read maps on tablets"
OTHER = "Steam engines of the northern valleys"


@pytest.fixture
def study(tmp_path):
    study = Study.create(tmp_path / "study")
    study.papers.add(Paper("1", LOGS), Paper("Lee04", MAPS, doi="10.1000/maps"))
    return study


@pytest.fixture
def save(tmp_path):
    def write(name, title, body="The whole text of it."):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(f"# {title}\r\n\r\n{body}".encode())
        return path

    return write


@pytest.mark.parametrize(
    ("name", "title", "paper", "warned"),
    [
        ("1.md", LOGS, "1", False),
        ("1.md", MAPS, "Lee04", True),
        ("1.md", OTHER, "1-2", False),
        ("1.md", "Supplementary material for the reviewers", "1", False),
        ("Lee04.md", OTHER, "Lee04", True),
        ("Lee04.md", LOGS, "1", True),
    ],
)
def test_a_name_does_not_count_against_the_text(study, save, name, title, paper, warned):
    done = study.documents.attach([save(name, title)], lang="en")
    assert ([each.paper for each in done.attachments], bool(done.problems)) == ([paper], warned)
    assert study.papers.get("1").title == LOGS


def test_unmatched_files_of_one_name_make_a_paper_each(study, save):
    titles = [OTHER, "Bees and their winter stores", "A short history of the pencil"]
    paths = [save(f"{n}/download.md", title) for n, title in enumerate(titles)]
    for some in (paths[:2], paths[2:], paths):
        study.documents.attach(some, lang="en")
    ids = ["download", "download-2", "download-3"]
    assert study.papers.ids() == ["1", "Lee04", *ids]
    assert [study.papers.get(id).title for id in ids] == titles


@pytest.mark.parametrize(("title", "paper"), [(MAPS, "Lee04"), (OTHER, "final")])
def test_a_title_that_is_only_large_and_bold(study, tmp_path, title, paper):
    word = docx.Document()
    word.add_paragraph().add_run(title).bold = True
    word.add_heading("Introduction")
    word.add_paragraph("The whole text of it.")
    word.save(tmp_path / "final.docx")
    [attached] = study.documents.attach([tmp_path / "final.docx"]).attachments
    assert (attached.paper, study.papers.get(paper).title) == (paper, title)


def test_a_moved_document_takes_along_the_paper_that_only_it_made(dileo, study, save):
    study.documents.attach([path := save("a.md", OTHER), save("b.md", "Bees and their stores")])
    study.codings.add([Annotation("b", "Design")], "coder")
    study.documents.move("a", "Lee04")
    dileo("-C", study.folder, "attach", "--move", "b", "--paper", "10.1000/maps")
    assert study.papers.ids() == ["1", "Lee04", "b"]
    listed = [(each.paper, each.file, each.supplement) for each in study.documents]
    assert listed == [("Lee04", "a.md", False), ("Lee04", "b.md", True)]
    assert study.documents.original("Lee04").read_bytes() == path.read_bytes()


def test_files_outlast_undo_and_a_sync_and_are_not_published(study, save, tmp_path):
    paths = [save("x/a.md", LOGS, "One two three four five six."), save("y/a.md", "Appendix")]
    study.documents.attach(paths, paper="1", lang="en")
    study.documents.detach("1")
    assert study.documents.original("1") is None
    study.history.undo()
    copy = Study(shutil.copytree(study.folder, tmp_path / "copy")).documents
    kept = [copy.original("1", name) for name in ("a.md", "a (2).md")]
    assert [path.read_bytes() for path in kept] == [path.read_bytes() for path in paths]

    kept[0].write_bytes(b"# Read")  # half copied
    assert copy.original("1") is None
    copy.attach(paths[:1], lang="en")
    assert copy.original("1") == kept[0]

    study.publish(tmp_path / "public")
    public = b"".join(path.read_bytes() for path in (tmp_path / "public").iterdir())
    assert b"One two" not in public
    assert kept[0].name.encode() not in public
