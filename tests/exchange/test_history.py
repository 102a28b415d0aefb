"""History, undo, tags and publishing."""

import gc
import os
import shutil

import pytest

from copies import clone, quads
from dileo import Annotation, ConflictError, DileoError, Paper, Study
from dileo.model import progress


@pytest.fixture
def small(tmp_path):
    study = Study.create(tmp_path / "small")
    study.papers.add(Paper("p1", "One"), Paper("p2", "Two"))
    study.codings.add([Annotation("p1", "SurveyStudies"), Annotation("p2", "FieldStudies")])
    return study


WRITES = {
    "remove": lambda s: s.papers.remove("p1"),
    "merge": lambda s: s.papers.duplicates.merge("p1", "p2"),
    "drop": lambda s: s.updates.run("DROP GRAPH <urn:dileo:graph:coder/a>"),
    "values": lambda s: s.updates.run("INSERT DATA { <urn:a> <urn:b> '01'^^xsd:int, 1.50, true }"),
    "rename": lambda s: s.engineering.rename("SurveyStudies", "Surveys"),
    "rename unused": lambda s: s.engineering.rename("Design", "Plan"),
    "merge classes": lambda s: s.engineering.merge("SurveyStudies", "FieldStudies"),
}


@pytest.mark.parametrize("kind", WRITES)
def test_any_write_is_undone_and_redone(small, kind, tmp_path):
    def state(study=small):
        return quads(study), study.settings.ontology.read_bytes()

    small.codings.add([Annotation("p1", "Record")], coder="a")
    before = state()
    WRITES[kind](small)
    after = state()
    assert after != before
    small.history.undo()
    assert state() == before
    small.history.undo()
    assert state() == after == state(clone(small, tmp_path / "clone"))


def test_history_and_undo_in_every_store(study, dileo, write):
    sheet = write("codes.csv", "paper,class\np1,Design\np2,Record\n")
    said = dileo("-C", study.folder, "import", sheet, "--coder", "Ann").stderr
    assert "Import codes.csv: added 2 papers, Design and Record" in said
    [entry] = dileo("-C", study.folder, "history", "--json")
    assert (entry["who"], entry["when"][-1]) == ("Ann", "Z")
    assert "\nA <urn:dileo:paper:p1> " in dileo("-C", study.folder, "history", entry["id"]).stdout
    dileo("-C", study.folder, "undo", entry["id"][:8])
    assert quads(study) == set()
    assert "undone already" in dileo("-C", study.folder, "undo", entry["id"], code=2).stderr
    assert [each.undone for each in study.history] == [False, True]


def test_later_work_is_named_and_nothing_changes(small, dileo):
    small.screening.decide("p2", "Ann", True)
    decided, _, added = small.history
    before = quads(small)
    refusal = dileo("-C", small.folder, "undo", added.id, code=2).stderr
    assert f"{decided.id[:8]} by Ann" in refusal
    assert (quads(small), len(small.history)) == (before, 3)


def test_unrelated_later_work_stays(small):
    for paper in ("p1", "p2"):
        small.screening.decide(paper, "Ann", True)
    for name in ("Design", "Record"):
        small.codings.add([Annotation("p1", name)], coder="Ann")
    _, design, _, first, *_ = small.history
    small.history.undo(design.id)
    small.history.undo(first.id)
    assert small.codings.get("p1", "Ann") == {Annotation("p1", "Record")}
    assert [(d.paper, d.rater) for d in small.screening.decisions()] == [("p2", "Ann")]
    assert small.people.names() == ["Ann"]


def test_only_an_undo_to_a_state_that_was_valid_goes_unchecked(small):
    def checks(id):
        heard = set()
        with progress.listening(lambda stage, *_: heard.add(stage)):
            small.history.undo(id)
        return "Validating" in heard

    def added(paper):
        small.codings.add([Annotation(paper, "Record")])
        return small.history.list()[0].id

    first, second = added("p1"), added("p2")
    assert not checks(second)
    assert not checks(first)  # what came after it is undone
    first, second = added("p1"), added("p2")
    assert checks(first)  # to a state that the study never had
    assert checks(second)
    last = added("p1")
    with small.settings.ontology.open("a", encoding="utf-8") as file:
        file.write("<urn:x:New> a <http://www.w3.org/2002/07/owl#Class> .\n")
    assert checks(last)  # under other rules


def test_a_redo_needs_its_paper(small):
    undone = small.history.undo()
    small.history.undo(small.history.list()[-1].id)
    with pytest.raises(ConflictError, match=r"Undo .*removed 2 papers"):
        small.history.undo(undone.id)


def test_one_paper_has_a_history_and_an_undo(small):
    small.papers.add(Paper("p10"))
    assert len(small.history.list("p1")) == 2
    small.history.undo(paper="p1")
    assert small.codings.all() == {"p2": {Annotation("p2", "FieldStudies")}}


def test_undoing_a_rename_keeps_later_edits_to_the_file(small):
    file, extra = small.settings.ontology, b"\ndileo:Extra a owl:Class .\n"
    original = file.read_bytes()
    small.engineering.rename("Design", "Plan")
    renamed = small.history.list()[0]
    file.write_bytes((file.read_bytes() + extra).replace(b"\n", b"\r\n"))
    edited = file.read_bytes()
    small.codings.add([Annotation("p1", "Plan")])
    with pytest.raises(ConflictError, match="Added Plan"):
        small.history.undo(renamed.id)
    assert file.read_bytes() == edited
    small.history.undo()
    small.history.undo(renamed.id)
    assert file.read_bytes() == (original + extra).replace(b"\n", b"\r\n")


@pytest.mark.slow
def test_undoing_a_restore_brings_back_the_ontology_and_settings(small, tmp_path):
    small.export(backup := tmp_path / "backup.nq")
    other = Study.create(tmp_path / "other", title="Mine")
    with other.settings.ontology.open("a", encoding="utf-8") as file:
        file.write("# my own note\n")
    before = {path: path.read_bytes() for path in other.workspace.own_files()}
    other.import_files(backup)
    assert (other.settings.title, quads(other)) == (small.settings.title, quads(small))
    other.history.undo()
    assert ({path: path.read_bytes() for path in before}, quads(other)) == (before, set())


def test_no_data_of_a_deleted_or_temporary_study_is_kept(small, tmp_path):
    deleted, past = clone(small, tmp_path / "deleted"), small.as_of(small.history.list()[0].id)
    kept = [study.workspace.local for study in (deleted, past) if study.papers.count()]
    shutil.rmtree(deleted.folder)
    del past
    gc.collect()
    assert [folder.exists() for folder in kept] == [True, False]
    os.utime(small.workspace.local / "study-path", (0, 0))
    Study(small.folder)
    assert not kept[0].exists()


def test_a_tag_keeps_the_data_and_the_ontology(demo, dileo, tmp_path):
    demo.export(tmp_path / "then.nq")
    patterns = [len(pattern.papers) for pattern in demo.runs.get().patterns]
    dileo("-C", demo.folder, "tag", "submitted")
    demo.papers.remove(*sorted(demo.codings.coded())[:30])
    demo.engineering.rename("Design", "Plan")
    dileo("-C", demo.folder, "export", tmp_path / "again.nq", "--as-of", "submitted")
    assert (tmp_path / "again.nq").read_bytes() == (tmp_path / "then.nq").read_bytes()
    mined = dileo("-C", demo.folder, "mine", "--as-of", "submitted", "--json")
    assert [len(pattern["papers"]) for pattern in mined["patterns"]] == patterns
    assert [tag["tag"] for tag in dileo("-C", demo.folder, "tag", "--json")] == ["submitted"]
    with pytest.raises(DileoError, match="not changed"):
        demo.as_of("submitted").papers.add(Paper("lost"))


def test_a_published_copy_has_no_history_and_no_full_text(small, write, tmp_path):
    small.documents.attach([write("one.txt", "The words of the publisher.")], paper="p1")
    small.papers.remove("p2")
    published = "".join(path.read_text() for path in small.publish(tmp_path / "public"))
    assert "publisher" not in published
    assert "Two" not in published
    restored = Study.create(tmp_path / "restored")
    restored.import_files(tmp_path / "public" / "study.nq")
    assert restored.codings.all() == small.codings.all()


def test_no_command_overwrites_a_file_unasked(small, dileo, write, tmp_path):
    own = write("coding.csv", "my work")
    assert "--force" in dileo("-C", small.folder, "export", own, code=2).stderr
    with pytest.raises(DileoError):
        small.export(own)
    assert own.read_text() == "my work"
    dileo("-C", small.folder, "export", own, "--force")
    dileo("-C", small.folder, "export", own)  # it is the study's now, and unedited
    dileo("-C", Study.create(tmp_path / "empty").folder, "export", own, code=2)
    own.write_text(own.read_text() + "p3,edited\n")
    dileo("-C", small.folder, "export", own, code=2)
    for command in (("validate", "--report"), ("ontology", "docs")):
        dileo("-C", small.folder, *command, write("page.html", "mine"), code=2)
    dileo("demo", write("report.html", "mine").parent, code=2)
    assert (tmp_path / "report.html").read_text() == (tmp_path / "page.html").read_text() == "mine"
