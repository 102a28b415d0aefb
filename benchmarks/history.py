"""What a history costs. Times are CPU seconds, a server's included.

python benchmarks/history.py import PAPERS DILEO_0_2_0
python benchmarks/history.py export PAPERS
python benchmarks/history.py grow PAPERS FOLDER
python benchmarks/history.py saving
python benchmarks/history.py oxigraph|virtuoso PAPERS
"""

import gzip
import itertools
import os
import resource
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from dileo import Annotation, Study
from dileo.core.history import patch
from dileo.core.store.remote.client import Client
from dileo.model.vocabulary import DS, paper_iri
from measure import DILEO, cpu_seconds, process, table
from studies import write_sheets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import servers


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def importing(scratch, papers, released):
    """The medians of five imports by each version, in turns."""
    rows = []
    for name, abstracts, files in (("No abstracts", 0, 2), ("Abstracts", 1, 2), ("No codes", 1, 1)):
        sheets = write_sheets(scratch, int(papers), with_abstracts=abstracts)[:files]
        used = {released: [], DILEO: []}
        for turn, program in enumerate([released, DILEO] * 5):
            study = scratch / f"{name}-{turn}"
            process(program, "init", study)
            used[program].append(process(program, "-C", study, "import", *sheets).cpu)
        old, new = map(statistics.median, used.values())
        sizes = megabytes(scratch / f"{name}-0" / "store"), megabytes(scratch / f"{name}-1")
        rows.append((name, *sizes, sizes[0] / sizes[1], old, new, new / old))
    table(("Papers", "0.2.0 (MB)", "Now (MB)", "Smaller", "0.2.0 (s)", "Now (s)", "Ratio"), rows)


def exporting(scratch, papers):
    """Beside pyoxigraph's dump of the study's own store."""
    study = scratch / "study"
    process(DILEO, "init", study)
    process(DILEO, "-C", study, "import", *write_sheets(scratch, int(papers), with_abstracts=True))
    Study(study).workspace.db.backend.snapshot(scratch / "store")
    dump = "import sys, pyoxigraph as ox; ox.Store.read_only(sys.argv[1]).dump(sys.argv[2])"
    used = {
        "dileo": process(DILEO, "-C", study, "export", scratch / "ours.nq"),
        "pyoxigraph": process(sys.executable, "-c", dump, scratch / "store", scratch / "dump.nq"),
    }
    table(("Export", "Wall (s)", "CPU (s)", "Peak MB"), ((k, *u[:3]) for k, u in used.items()))


def growing(scratch, papers, study):
    """Make a large study by imports of 100,000 papers each, and keep it."""
    process(DILEO, "init", study)

    def imported(start):
        sheets = write_sheets(scratch, 100_000, seed=start, with_abstracts=True, start=start)
        return start + 100_000, *process(DILEO, "-C", study, "import", *sheets)[:3]

    rows = map(imported, range(0, int(papers), 100_000))
    table(("Papers", "Wall (s)", "CPU (s)", "Peak MB"), rows)


def add_changes(study, total):
    """Small changes, written straight to the history as a sync would bring them."""
    log, heads = study.workspace.journal.log, study.workspace.journal.heads()
    for depth in range(len(study.history) + 1, total + 1):
        quad = (
            paper_iri(f"p{depth % 200}"),
            DS.formerId,
            f'"old{depth}"',
            "<urn:dileo:graph:records>",
        )
        header = patch.Header(patch.timestamp(), "a", "A change", heads, added=1)
        id, content = patch.encode(header, patch.Patch(added=[quad]))
        file = log.folder / f"{depth // 500:03}" / f"{depth:06}-{id}.rdfp"
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
        heads = (id,)


def saving(scratch):
    studies = {}
    for papers, changes in ((200, 10), (20_000, 10), (200, 20_000)):
        study = studies[papers, changes] = Study.create(scratch / f"{papers}-{changes}")
        study.import_files(write_sheets(scratch, papers))
        add_changes(study, changes)
        study.validate()
    python, command = ({size: [] for size in studies} for _ in range(2))
    for n in range(15):
        for size, study in studies.items():
            annotation = Annotation(f"p{n}", "Report", group="new")
            python[size].append(cpu_seconds(lambda s=study, a=annotation: s.codings.add([a]))[0])
            if n < 5:
                step = "annotate", f"p{n}", "Report", "--group", "newer"
                command[size].append(process(DILEO, "-C", study.folder, *step).cpu)
    table(
        ("Papers", "Changes", "Python (ms)", "Command (ms)", "Undo (s)"),
        (
            (
                *size,
                *(round(1000 * statistics.median(each[size])) for each in (python, command)),
                process(DILEO, "-C", study.folder, "undo").cpu,
            )
            for size, study in studies.items()
        ),
    )


@contextmanager
def children(seconds):
    """Appends the CPU time of the processes that end within the block."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    yield
    seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def to_a_server(scratch, name, papers):
    """Beside the server's own bulk route, given the very statements that the import stored."""
    sheets, study = write_sheets(scratch, int(papers), with_abstracts=True), scratch / "study"
    os.environ.update(servers.VIRTUOSO_LOGIN if name == "virtuoso" else {})
    start, seconds, graph = getattr(servers, name), [], "<urn:bulk>"
    with children(seconds), start(scratch / "idle"):
        pass
    with children(seconds), start(scratch / "ours") as url:
        process(DILEO, "init", study, "--store", url)
        used = process(DILEO, "-C", study, "import", *sheets)
    [file] = study.glob("history/0*/*.gz")
    with (
        children(seconds),
        start(scratch / "bulk") as url,
        gzip.open(file, "rt", encoding="utf-8") as text,
    ):
        rows, client = (line[2:-3] for line in text if line.startswith("A ")), Client(url, None)
        began = time.perf_counter()
        if name == "oxigraph":
            assert client.load_atomically((row, graph) for row in rows)
        else:
            while part := list(itertools.islice(rows, 10_000)):  # it stalls on one large request
                assert client.load_graph(graph, ((row,) for row in part))
        wall = time.perf_counter() - began
    ours, bulk = (each - seconds[0] for each in seconds[1:])
    header = (
        "Server",
        "Papers",
        "Import (s)",
        "Of that, dileo",
        "Bulk load (s)",
        "Ratio",
        "Wall ratio",
    )
    table(header, [(name, papers, ours, used.cpu, bulk, ours / bulk, used.wall / wall)])


if __name__ == "__main__":
    what, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        if what != "grow":
            os.environ["DILEO_CACHE"] = f"{folder}/cache"
        process(DILEO, "init", f"{folder}/warm")  # the ontology's classification is kept
        if what in ("oxigraph", "virtuoso"):
            to_a_server(Path(folder), what, *options)
        else:
            parts = {"import": importing, "export": exporting, "grow": growing, "saving": saving}
            parts[what](Path(folder), *options)
