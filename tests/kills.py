"""Kill a writer at random moments, and check that nothing is lost or half written.

    python tests/kills.py [ROUNDS] [SEED]

Each round makes one kind of write on a copy of the study, to learn its outcome and duration. Then
another process makes it on the study itself, and gets SIGKILL or Ctrl-C at a random moment.
Afterwards the study must be as before or as the copy, and as its history alone.
"""

import random
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path

from copies import with_caches
from dileo import Annotation, Paper, Study
from dileo.model import files
from dileo.model.terms import DEFAULT
from dileo.model.vocabulary import PREVIOUS_ONTOLOGY_GRAPH, STATE_GRAPH

_LOCAL = (STATE_GRAPH, PREVIOUS_ONTOLOGY_GRAPH)
_UNREPEATABLE = re.compile(r'"[^"]*"\^\^<[^>]*#dateTime>|(?<=:run:)\w+|"[0-9a-f]{8}"')


def _first(study):
    return min(study.codings.coded())


def _import(study, n):
    rows = (f"bulk{n}-{row},Record,hasPerformed,FieldStudies\n" for row in range(750))
    sheet = study.folder.with_suffix(".csv")
    sheet.write_text("paper,subject,property,object\n" + "".join(rows))
    study.import_files(sheet)


def _remove(study, n):
    study.papers.remove(
        *[id for id in study.papers.ids() if id.startswith("bulk")] or [_first(study)]
    )


def _attach(study, n):
    text = study.folder.parent / f"document{n}.txt"
    text.write_text(f"A digital library is a managed collection of {n} documents.")
    study.documents.attach([text], paper=_first(study))


def _edit_ontology(study, n):
    line = f"dileo:New{n} a owl:Class ; rdfs:subClassOf dileo:Means .\n"
    files.write_text(study.settings.ontology, study.settings.ontology.read_text() + line)
    study.workspace.db.revision()


def _rename(study, n):
    names = study.ontology.class_named
    study.engineering.rename(
        next(name for name in names if name.startswith("Report")), f"Report{n}"
    )


def _undo(study, n):
    study.history.undo(next(entry.id for entry in study.history if "Import" in entry.summary))


def _prepare(folder, kind, n):
    """Returns the study that the round works on."""
    if kind == "migrate":
        shutil.rmtree(folder.with_name("format-1"), ignore_errors=True)
        with tarfile.open(Path(__file__).parent / "data" / "format-1.tar.xz") as archive:
            archive.extractall(folder.parent, filter="data")
        return folder.with_name("format-1")
    if kind == "restore":
        empty = Study.create(folder.with_name(f"empty{n}")).folder
        Study(folder).export(empty / "backup.nq")
        return empty
    if kind == "undo rename":
        _rename(Study(folder), n)
    if kind == "undo":
        _import(Study(folder), f"{n}-undone")
    if kind == "merge":
        other = with_caches(folder, folder.with_name("other"))
        _import(other, n)
        Study(folder).papers.add(Paper(f"own{n}"))
        shutil.copytree(other.folder / "history", folder / "history", dirs_exist_ok=True)
    return folder


WRITES = {
    "annotate": lambda study, n: study.codings.add(
        [Annotation(f"new{n}", "Measure", "hasPerformed", "ExpertStudies")], coder=f"coder{n % 2}"
    ),
    "correct": lambda study, n: study.codings.replace(
        _first(study), [Annotation("", "Effectiveness", "isAimingAt", "Design", str(n))]
    ),
    "large import": _import,
    "remove papers": _remove,
    "add paper": lambda study, n: study.papers.add(Paper(f"paper{n}", f"Title {n}", 2001)),
    "screen": lambda study, n: study.screening.decide(_first(study), f"rater{n}", True),
    "accept coding": lambda study, n: study.adjudication.accept("model-a", replace=True),
    "mine": lambda study, n: study.runs.mine(k=3, seed=n),
    "delete run": lambda study, n: [study.runs.delete(run.id) for run in study.runs.list()[:1]],
    "attach": _attach,
    "keyword": lambda study, n: study.keywords.add(_first(study), [f"keyword {n}"]),
    "update": lambda study, n: study.updates.run(
        f"DELETE {{ ?p ds:year ?y }} INSERT {{ ?p ds:year {n} }} WHERE {{ ?p ds:year ?y }}"
    ),
    "edit ontology": _edit_ontology,
    "rename": _rename,
    "undo rename": lambda study, n: study.history.undo(),
    "undo": _undo,
    "merge": lambda study, n: study.papers.count(),  # with another copy's changes just arrived
    "migrate": lambda study, n: study.papers.count(),
    "restore": lambda study, n: study.import_files(study.folder / "backup.nq"),
}
KINDS = list(WRITES)


def contents(folder):
    """All that the study holds, less the times and ids that differ between two tries."""
    study = Study(folder)
    with study.session():
        graphs = [
            DEFAULT,
            *(graph for graph in study.workspace.db.backend.graphs() if graph not in _LOCAL),
        ]
        quads = (" ".join(quad) for graph in graphs for quad in study.workspace.db.quads(graph))
        return Counter(_UNREPEATABLE.sub("", quad) for quad in quads if ":blank:" not in quad)


def one_round(folder, kind, n, rng):
    """Return "lost", "torn", or how far the write got."""
    folder, control = _prepare(folder, kind, n), folder.with_name("control")
    before = None if kind in ("merge", "migrate") else contents(folder)  # reading would do those
    start = with_caches(folder, control), time.perf_counter()
    WRITES[kind](start[0], n)
    duration = time.perf_counter() - start[1]
    command = [sys.executable, __file__, "--write", folder, kind, str(n)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer:
        assert writer.stdout.readline() == b"ready\n"
        time.sleep(duration * rng.uniform(0.2, 1.6))
        writer.send_signal(rng.choice([signal.SIGKILL] * 4 + [signal.SIGINT]))
        acknowledged = b"done" in writer.stdout.read()
    found = contents(folder)
    rebuilt = folder.with_name(f"rebuilt{n}")
    from_history = contents(shutil.copytree(folder, rebuilt))
    shutil.rmtree(rebuilt)
    if from_history != found:
        return "torn"
    if found == contents(control):
        return "acknowledged" if acknowledged else "stored"
    return "torn" if found != before else "lost" if acknowledged else "not stored"


def run(scratch, rounds, seed):
    rng, folder = random.Random(seed), scratch / "study"
    Study.demo(folder).runs.mine()
    outcomes = Counter()
    for n in range(rounds):
        kind = KINDS[n % len(KINDS)]
        outcome = one_round(folder, kind, n, rng)
        print(n, kind, outcome, sep="\t", file=sys.stderr)
        outcomes[outcome] += 1
    outcomes["invalid"] = len(Study(folder).validate(full=True).violations)
    return outcomes


def write(folder, kind, n):
    """Warm up on a copy, so that the kill falls in the write and not in an import."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        WRITES[kind](with_caches(folder, Path(scratch, "warm")), n)
    study = Study(folder)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    print("ready", flush=True)
    WRITES[kind](study, n)
    print("done", flush=True)
    time.sleep(30)
    sys.exit()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
    rounds, seed = map(int, [*sys.argv[1:], *["200", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = run(Path(scratch), rounds, seed)
    print(*(f"{name}: {n}" for name, n in outcomes.items()), sep="\n")
    sys.exit(bool(outcomes["lost"] + outcomes["torn"] + outcomes["invalid"]))
