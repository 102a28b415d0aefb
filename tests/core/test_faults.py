"""Kills, a full disk and rival writers."""

import subprocess
import sys
from pathlib import Path

import pytest

import kills
from dileo import Study

PROGRAM = str(Path(sys.executable).with_name("dileo"))


@pytest.mark.slow
def test_a_kill_in_any_kind_of_write_loses_nothing(tmp_path):
    outcomes = kills.run(tmp_path, rounds=len(kills.KINDS), seed=1)
    assert (outcomes["lost"], outcomes["torn"], outcomes["invalid"]) == (0, 0, 0)
    assert outcomes.total() == len(kills.KINDS)


@pytest.mark.parametrize(("papers", "room"), [(300, 0), (300, 200_000), (3000, 200_000)])
def test_a_write_with_no_room_stores_nothing(demo, write, papers, room):
    """A cap on the size of files makes writes fail as a full disk does, and needs no root."""

    def capped(*args):
        cap = f"import os, resource as r, sys; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room}))"
        command = [sys.executable, "-c", f"{cap}; os.execv(sys.argv[1], sys.argv[1:])", PROGRAM]
        return subprocess.run([*command, "-C", demo.folder, *args], capture_output=True, text=True)

    sheet = write("more.csv", "paper,class\n" + "".join(f"n{n},Design\n" for n in range(papers)))
    demo.codings.check("warm", [("warm", "Design")])
    before = kills.contents(demo.folder)
    refused = capped("import", sheet)
    assert (refused.returncode, "cannot write" in refused.stderr) == (2, True), refused.stderr
    assert "Traceback" not in refused.stderr
    assert "243" in capped("query", "SELECT (COUNT(*) AS ?n) { ?p a ds:Paper }").stdout
    assert kills.contents(demo.folder) == before
    assert demo.import_files(sheet).changed


def test_rival_writers_take_turns(demo):
    count_up = (
        "import sys, dileo; study = dileo.Study(sys.argv[1])\n"
        "for _ in range(10):\n"
        "    with study.session():\n"
        "        known = study.papers.get_many(['n'])\n"
        "        study.papers.add(dileo.Paper('n', year=known['n'].year + 1 if known else 1))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", count_up, demo.folder]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert demo.papers.get("n").year == 30


def test_a_damaged_cache_is_rebuilt(demo):
    before = demo.runs.get()
    for file in demo.workspace.cache.glob("*.*"):
        file.write_bytes(file.read_bytes()[:50])
    assert Study(demo.folder).runs.get() == before
    assert Study(demo.folder).validate().conforms


def test_a_store_whose_write_was_cut_short_is_built_again(demo):
    before = kills.contents(demo.folder)
    backend, torn = demo.workspace.db.backend, demo.workspace.db.quads("")[:100]
    with backend.lock():
        backend.apply([], torn)
    (data,) = demo.workspace.local.rglob("data-*")
    assert kills.contents(demo.folder) != before
    (data / "unfinished-write").touch()
    assert kills.contents(demo.folder) == before
    assert len(demo.papers) == 243
