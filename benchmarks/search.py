"""How search grows with the study. Run with the sizes, by default 10000 100000."""

import csv
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from dileo import Study
from dileo.model.records import Paper
from measure import DILEO, cpu_seconds, data_folder, process, table

NEEDLES = 20
QUERIES = {
    "A word in 20 papers": {"text": "zymurgy"},
    "That word and a common one": {"text": "zymurgy library"},
    "That word, in a class and years": {
        "text": "zymurgy",
        "classes": ["Means"],
        "years": (2005, None),
    },
    "Two common words": {"text": "digital library"},
    "A class by its German label": {"text": "Befragungen"},
}


def write_sheets(folder, size):
    """Papers made of the sentences of JCDL abstracts, drawn at random; a tenth are annotated."""
    lines = (data_folder() / "keywords/en_jcdl.jsonl").read_text(encoding="utf-8").splitlines()
    titles, _, abstracts = zip(
        *(json.loads(line)["text"].partition("\n") for line in lines), strict=True
    )
    sentences = [sentence for abstract in abstracts for sentence in abstract.strip().split(". ")]
    draw = random.Random(0)
    papers, classes = [("id", "title", "year", "abstract")], [("paper", "class")]
    for number in range(size):
        abstract = ". ".join(draw.sample(sentences, 6)) + " Zymurgy." * (
            number % (size // NEEDLES) == 0
        )
        papers.append((f"p{number}", draw.choice(titles), draw.randint(2001, 2012), abstract))
        if number % 10 == 0:
            classes.append((f"p{number}", draw.choice(["SurveyStudies", "FieldStudies", "Design"])))
    for name, rows in (("papers.csv", papers), ("classes.csv", classes)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        yield folder / name


def milliseconds(work):
    return 1000 * statistics.median(cpu_seconds(work)[0] for _ in range(9))


def measure(size, folder):
    study = Study.create(folder / "study")
    study.import_files(list(write_sheets(folder, size)))
    search = study.search
    times = {"Building the index, s": cpu_seconds(search.rebuild)[0]}
    for name, query in QUERIES.items():
        times[f"{name}, ms"] = milliseconds(lambda query=query: search.find(**query))
    study.papers.add(Paper("new", "On zymurgy in the library"))
    times["The first search after a write, ms"] = (
        1000 * cpu_seconds(lambda: search.find("zymurgy"))[0]
    )
    times["`dileo search zymurgy`, s"] = process(DILEO, "-C", study.folder, "search", "zymurgy").cpu
    return times


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(size, Path(tempfile.mkdtemp(dir=scratch))) for size in sizes]
    table(
        ("CPU time", *(f"{size:,} papers" for size in sizes), "Ratio"),
        (
            (name, *(r[name] for r in results), results[-1][name] / results[0][name])
            for name in results[0]
        ),
    )
