"""How search grows with the study. Run with the sizes, by default 10000 100000."""

import statistics
import sys
import tempfile
from pathlib import Path

from dileo import Study
from dileo.model.records import Annotation, Paper
from measure import DILEO, cpu_seconds, process, table
from studies import write_sheets

NEEDLES = 20
QUERIES = {
    "A word in 20 papers": {"text": "zymurgy"},
    "That word and a common one": {"text": "zymurgy people"},
    "That word, in a class and years": {
        "text": "zymurgy",
        "classes": ["Means"],
        "years": (2005, None),
    },
    "Two common words": {"text": "people time"},
    "A class by its German label": {"text": "Befragungen"},
}


def milliseconds(work):
    return 1000 * statistics.median(cpu_seconds(work)[0] for _ in range(9))


def built(size, folder):
    study = Study.create(folder / "study")
    study.import_files(write_sheets(folder, size, with_abstracts=True))
    return study


def measure(study):
    ids = [f"needle{n}" for n in range(NEEDLES)]
    study.papers.add(*(Paper(id, "The people who study zymurgy", year=2010) for id in ids))
    study.codings.add(Annotation(id, "SurveyStudies") for id in ids[::2])
    first, search = process(DILEO, "-C", study.folder, "search", "zymurgy"), study.search
    times = {"The first `dileo search`, s": first.cpu, "Its peak memory, MB": first.peak_mb}
    for name, query in QUERIES.items():
        times[f"{name}, ms"] = milliseconds(lambda query=query: search.find(**query))
    study.papers.add(Paper("new", "On zymurgy in the library"))
    times["The first search after a write, ms"] = (
        1000 * cpu_seconds(lambda: search.find("zymurgy"))[0]
    )
    times["A later `dileo search`, s"] = process(DILEO, "-C", study.folder, "search", "zymurgy").cpu
    return times


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(built(size, Path(tempfile.mkdtemp(dir=scratch)))) for size in sizes]
    table(
        ("CPU time", *(f"{size:,} papers" for size in sizes), "Ratio"),
        (
            (name, *(r[name] for r in results), results[-1][name] / results[0][name])
            for name in results[0]
        ),
    )
