"""Saved studies of each format, migration, and folders that cannot be written to.

An archive is never made again: every later version must open it as it is.
"""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from copies import change_files, clone, quads, sync
from dileo import Paper, Study
from dileo.model.vocabulary import DS, HISTORY_GRAPH, STATE_GRAPH


@pytest.fixture
def saved(fixtures, tmp_path):
    def unpack(format, place="."):
        with tarfile.open(fixtures / f"format-{format}.tar.xz") as archive:
            archive.extractall(tmp_path / place, filter="data")
        return tmp_path / place / f"format-{format}"

    return unpack


@pytest.mark.parametrize("format", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_saved_study_opens_whole(saved, tmp_path, format):
    opened = Study(saved(format))
    assert opened.validate(full=True).violations == []
    study = clone(opened, tmp_path / "clone")
    assert quads(study) == quads(opened)
    assert study.papers.count() == 243
    assert sum(a.property is not None for c in study.codings.all().values() for a in c) == 756
    assert study.codings.coders() == ["model-a", "model-b"]
    assert len(study.screening.excluded()) == 108
    [run] = study.runs.list()
    assert (run.mined, run.stale, sum(len(p.papers) for p in run.patterns)) == (135, False, 135)
    paper = min(study.codings.coded())
    assert "managed collection" in study.documents.get(paper).text
    restored = Study.create(tmp_path / "restored")
    restored.import_files(tmp_path / f"format-{format}.nq")
    assert restored.runs.list() == [run]
    assert restored.codings.all() == study.codings.all()


def test_the_history_of_a_saved_study_still_undoes(saved):
    study = Study(saved(2))
    assert (len(study.history), study.history.problems()) == (8, [])
    assert "Design" in study.as_of("migrated").ontology.class_named
    study.history.undo(next(entry.id for entry in study.history if "Rename" in entry.summary))
    assert "Learnability" not in study.ontology.class_named


def test_two_copies_that_each_migrate_merge(saved):
    a, b = Study(saved(1, "a")), Study(saved(1, "b"))
    gone = a.papers.ids()[0]
    a.papers.remove(gone)
    b.papers.add(Paper("new"))
    assert change_files(a)[0].read_bytes() == change_files(b)[0].read_bytes()
    sync(a, b)
    shutil.copytree(saved(1, "late") / "store", a.folder / "store")  # from a third copy's sync
    assert quads(a) == quads(b)
    assert (a.papers.existing([gone, "new"]), a.history.problems()) == ({"new"}, [])


def test_a_study_of_format_1_on_a_server_migrates(oxigraph, tmp_path):
    study = Study.create(tmp_path / "s", store=oxigraph)
    study.papers.add(Paper("p1", "One"))
    db = study.workspace.db
    with db.session():  # take away all that format 2 brought
        new = [q for q in db.quads(STATE_GRAPH) if q[1] in (DS.heads, DS.historyDigest)]
        db.backend.apply([], db.quads(HISTORY_GRAPH) + new)
        db.record({DS.formatVersion: "1"})
    shutil.rmtree(study.folder / "history")
    study = Study(study.folder)
    assert (len(study.history), study.papers.list()) == (1, [Paper("p1", "One")])
    study.history.undo()
    assert quads(study) == set()


@pytest.mark.parametrize("format", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_read_only_study_is_read_and_exported(saved, tmp_path, format):
    def run(*args):
        unprivileged = ["setpriv", "--bounding-set=-all"] if os.getuid() == 0 else []
        command = [*unprivileged, sys.executable, "-m", "dileo", "-C", folder, *args]
        return subprocess.run(command, capture_output=True, text=True)

    folder = saved(format)
    before = sorted(folder.rglob("*"))
    for path in (folder, *before):
        path.chmod(0o555)
    try:
        assert len(run("papers").stdout.splitlines()) == 244
        assert run("export", tmp_path / "copy.nq").returncode == 0
        refused = run("undo")
        assert (refused.returncode, "cannot write" in refused.stderr) == (2, True), refused.stderr
        assert sorted(folder.rglob("*")) == before
    finally:
        for path in (folder, *before):
            path.chmod(0o755)
    assert Study(folder).papers.count() == 243


def test_a_file_system_without_links(saved, tmp_path):
    """The system refuses links to the store's own code too, as it does on FAT."""
    folder = saved(1)
    script = f"""
import no_links, dileo
study = dileo.Study({str(folder)!r})
study.papers.add(*(dileo.Paper(f"n{{n}}") for n in range(3000)))
study.updates.run("INSERT DATA {{ <urn:a> <urn:b> 1 }} ; DELETE WHERE {{ <urn:a> ?p ?o }}")
assert study.papers.count() == 3243
"""
    subprocess.run([sys.executable, "-c", script], cwd=os.path.dirname(__file__), check=True)


def test_a_write_goes_ahead_while_another_process_reads_the_stamp(tmp_path):
    study = Study.create(tmp_path / "s")
    script = (
        "import sys, dileo; study = dileo.Study(sys.argv[1])\n"
        "with open(study.workspace.local / 'store' / 'stamp', 'rb'):\n"
        "    study.papers.add(dileo.Paper('p1'))"
    )
    traits = {"PYTHONPATH": os.path.join(os.path.dirname(__file__), "..", "windows_traits")}
    subprocess.run(
        [sys.executable, "-c", script, study.folder], env=os.environ | traits, check=True
    )
    assert study.papers.ids() == ["p1"]
