"""The time of `dileo suggest` on made-up studies. Run with PAPERS CODED CLASSES."""

import csv
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from dileo import Study
from dileo.model import files
from measure import DILEO, cpu_seconds, data_folder, process, table


def write_sheets(folder, papers, coded, classes):
    """Classes named by pairs of words; a paper draws a JCDL sentence for each of six classes."""
    lines = (data_folder() / "keywords/en_jcdl.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [" ".join(json.loads(line)["text"].split()) for line in lines]
    sentences = [s for text in texts for s in text.split(". ") if s.count(" ") > 8]
    draw = random.Random(0)
    own = [draw.sample(sentences, 20) for _ in range(classes)]
    names = [" ".join(sorted(some[0].split(), key=len)[-2:]) for some in own]
    chosen = [draw.sample(range(classes), 6) for _ in range(papers)]
    sheets = {
        "scheme": [("class", "parent", "label")]
        + [(f"c{n}", f"c{n // 10 - 1}" if n >= 10 else "", name) for n, name in enumerate(names)],
        "papers": [("id", "title", "abstract")]
        + [
            (f"p{n}", names[some[0]], ". ".join(draw.choice(own[c]) for c in some))
            for n, some in enumerate(chosen)
        ],
        "classes": [("paper", "class")]
        + [(f"p{n}", f"c{c}") for n in range(coded) for c in chosen[n]],
    }
    for name, rows in sheets.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def measure(folder, *sizes):
    write_sheets(folder, *sizes)
    study = Study.create(folder / "study", folder / "scheme.csv")
    study.import_files([folder / "papers.csv", folder / "classes.csv"])
    suggest, before = (DILEO, "-C", study.folder, "suggest", "--json"), megabytes(study.folder)
    first, later = (process(*suggest, "--paper", f"p{sizes[0] - n}") for n in (1, 2))
    one = [cpu_seconds(lambda n=n: study.suggestions.for_paper(f"p{n}"))[0] for n in range(9)]
    whole = process(*suggest)
    grown = megabytes(study.folder) - before
    peak = round(max(first.peak_mb, whole.peak_mb))
    return *sizes, first.cpu, later.cpu, whole.cpu, 1000 * statistics.median(one), peak, grown


def megabytes(folder):
    return (
        sum(path.stat().st_size for path in (files.study_cache(folder) / "store").rglob("*"))
        // 10**6
    )


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1500, 1200, 200]
    header = (
        *("Papers", "Coded", "Classes", "First --paper, s", "Later --paper, s", "All papers, s"),
        *("for_paper, ms", "Peak MB", "Stored MB"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        table(header, [measure(Path(scratch), *sizes)])
