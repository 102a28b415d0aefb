"""Screening order against ASReview 3's default model, from the same two starting records.

Usage: python benchmarks/screening.py PEER_PYTHON [--more]

PEER_PYTHON has benchmarks/peers/screening.txt installed. --more adds reviews that played no part
in choosing the settings: finding, from titles and abstracts, the documents indexed with a word.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from dileo_mining.screening import work_saved
from measure import DILEO, data_folder, process, table

PEER = Path(__file__).parent / "peers" / "screening_asreview.py"
LABEL = "label_included"
INDEX_WORDS = (
    *("librar", "medical", "security", "manufactur", "fuzzy", "neural"),
    *("internet", "robot", "image", "education", "database", "web"),
)


def compare(sheet, peer_python, seeds):
    with sheet.open(encoding="utf-8") as file:
        labels = [row[LABEL] == "1" for row in csv.DictReader(file)]
    runs = []
    for seed in seeds:
        ours = process(
            DILEO, "screen", "simulate", sheet, "--label", LABEL, "--seed", seed, "--json"
        )
        order = json.loads(ours.stdout)["order"]
        peer = json.loads(process(peer_python, PEER, sheet, LABEL, *order[:2]).stdout)
        saved = work_saved(order, labels), work_saved(peer["order"], labels)
        runs.append((*saved, ours.cpu, peer["cpu"]))
    return sheet.stem, len(labels), sum(labels), *map(fmean, zip(*runs, strict=True))


def indexed_reviews(folder):
    with (data_folder() / "keywords" / "en_inspec.jsonl").open(encoding="utf-8") as file:
        documents = [json.loads(line) for line in file]
    for word in INDEX_WORDS:
        sheet = folder / f"Inspec {word}.csv"
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["title", "abstract", LABEL])
            for document in documents:
                title, _, abstract = document["text"].partition("\n")
                writer.writerow(
                    [title, abstract, int(word in " ".join(document["keywords"]).lower())]
                )
        yield sheet


def main(peer_python, *options):
    sheets = [
        data_folder() / "screening" / f"{n}.csv" for n in ("Kitchenham_2010", "Cohen_2006_ADHD")
    ]
    seeds = (0, 1, 2)
    with tempfile.TemporaryDirectory() as folder:
        if "--more" in options:
            sheets, seeds = list(indexed_reviews(Path(folder))), (0,)
        table(
            ["Review", "Records", "Included", "WSS@95", "ASReview", "CPU s", "ASReview CPU s"],
            (compare(sheet, peer_python, seeds) for sheet in sheets),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
