"""Windows and macOS cannot be run here, so their traits are."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from dileo import Paper

TITLE = "Łukasz α"


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "Zoë O'Neil"
    (home / "Temp dáta").mkdir(parents=True)
    traits = [str(Path(__file__).with_name("windows_traits")), os.environ.get("PYTHONPATH")]
    for name, value in {
        "HOME": home,
        "TMPDIR": home / "Temp dáta",
        "XDG_CACHE_HOME": home / "Cáche",
        "PYTHONIOENCODING": "cp1252",
        "PYTHONWARNDEFAULTENCODING": 1,
        "PYTHONPATH": os.pathsep.join(filter(None, traits)),
    }.items():
        monkeypatch.setenv(name, str(value))
    return home


def run(folder, *args, code=0):
    command = [sys.executable, "-m", "dileo", *args]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done.stdout + done.stderr * bool(code)


def test_pipes_are_utf8(demo, home):
    demo.papers.add(Paper("new", title=TITLE))
    assert TITLE in run(demo.folder, "papers")
    assert TITLE in run(demo.folder, "query", "SELECT ?title { ?paper dcterms:title ?title }")
    assert TITLE in run(demo.folder, "annotate", "new", TITLE, code=1)


@pytest.mark.slow
def test_a_whole_review(home, serve):
    study = home / "Mý review"
    run(home, "demo", study.name)
    assert (study / "report.html").stat().st_size > 10_000
    (home / "più.csv").write_text(f"paper,title\nnew,{TITLE}\n", encoding="utf-8")
    served = serve(study)
    ask = {"query": f'ASK {{ ?paper dcterms:title "{TITLE}" }}'}
    assert not httpx.get(f"{served.url}/sparql", params=ask, timeout=60).json()["boolean"]
    run(study, "import", "../più.csv")
    assert httpx.get(f"{served.url}/sparql", params=ask, timeout=60).json()["boolean"]
    run(study, "annotate", "new", "Measure", "hasPerformed", "FieldStudies")
    run(study, "annotate", "new", "Measure", "hasPerformed", "Design", code=1)
    assert json.loads(run(study, "validate", "--full", "--json"))["consistent"]
    assert TITLE in run(study, "search", "Łukasz")
    run(study, "search", "--rebuild", "library")
    run(study, "suggest", "--paper", "new")
    run(study, "protocol", "reason", TITLE)
    run(study, "screen", "decide", "new", "maybe", "--rater", "Zoë")
    run(study, "screen", "diagram", "../flów.svg")
    run(study, "export", "../inclüded.ris", "--included")
    run(study, "mine")
    run(study, "why", "new", "Activity")
    run(study, "query", "--inferred", "SELECT ?paper { ?paper a dileo:Benchmarking }")
    run(study, "tag", "mined")
    run(study, "ontology", "rename", "Design", "Plan")
    run(study, "undo")
    assert "Undo" in run(study, "history")
    run(study, "publish", "../públic", "--as-of", "mined")
    run(study, "report", "--write-up", "../wríte up")
    assert "Goals" in run(study, "describe", "--report", "../mäp.html")
    run(study, "table", "../stüdies.xlsx")
    run(study, "export", "../bäckup.nq")
    run(home, "init", "restored")
    run(home / "restored", "import", "../bäckup.nq")
    assert TITLE in run(home / "restored", "papers")
