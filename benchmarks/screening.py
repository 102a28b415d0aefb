"""Screening order against ASReview 3's default model, from the same two starting records.

Usage: python benchmarks/screening.py PEER_PYTHON [--more]

PEER_PYTHON has benchmarks/peers/screening.txt installed. --more runs tasks that played no part
in choosing the settings: finding the documents that people gave some keyword or class.
"""

import csv
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from dileo_mining.screening import work_saved
from measure import DILEO, data_folder, process, table
from pattern_data import read

PEER = Path(__file__).parent / "peers" / "screening_asreview.py"
LABEL = "label_included"
INDEX_WORDS = (
    *("librar", "medical", "security", "manufactur", "fuzzy", "neural"),
    *("internet", "robot", "image", "education", "database", "web"),
)


def replay(sheet, peer_python, seed):
    """WSS@95 and CPU time of both; the peer's also without start-up and reading."""
    labels = [row[LABEL] == "1" for row in read(sheet)]
    ours = process(DILEO, "screen", "simulate", sheet, "--label", LABEL, "--seed", seed, "--json")
    order = json.loads(ours.stdout)["order"]
    peer = process(peer_python, PEER, sheet, LABEL, *order[:2])
    found = json.loads(peer.stdout)
    saved = work_saved(order, labels), work_saved(found["order"], labels)
    return *saved, ours.cpu, peer.cpu, found["cpu"]


def summary(name, runs):
    ahead = sum(ours > peer for ours, peer, *_ in runs)
    return name, f"{ahead} of {len(runs)}", *map(fmean, zip(*runs, strict=True))


def keyword_tasks(name, words):
    with (data_folder() / "keywords" / f"{name}.jsonl").open(encoding="utf-8") as file:
        documents = [json.loads(line) for line in file]
    for word in words:
        yield [
            (*document["text"].partition("\n")[::2], word in " ".join(document["keywords"]).lower())
            for document in documents
        ]


def class_tasks(name):
    """Every second class with 12 to 85 papers. The others helped to choose the settings."""
    folder, members = data_folder() / "studies" / name, defaultdict(set)
    for row in read(folder / "annotations.csv"):
        members[row["class"]].add(row["paper"])
    papers = read(folder / "papers.csv")
    for found in [found for _, found in sorted(members.items()) if 12 <= len(found) <= 85][1::2]:
        yield [(paper["title"], paper["abstract"], paper["id"] in found) for paper in papers]


def replay_task(records, peer_python):
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder) / "task.csv"
        with sheet.open("w", encoding="utf-8", newline="") as file:
            rows = [(title, abstract, int(label)) for title, abstract, label in records]
            csv.writer(file).writerows([("title", "abstract", LABEL), *rows])
        return replay(sheet, peer_python, 0)


def reviews(peer_python):
    for name in "Kitchenham_2010", "Cohen_2006_ADHD":
        sheet = data_folder() / "screening" / f"{name}.csv"
        yield summary(name, [replay(sheet, peer_python, seed) for seed in range(3)])


def more(peer_python):
    kinds = {
        "Inspec index terms": keyword_tasks("en_inspec", INDEX_WORDS),
        "ACL 2021 classes": class_tasks("acl21_square_one"),
    }
    for name, tasks in kinds.items():
        yield summary(name, [replay_task(records, peer_python) for records in tasks])


def main(peer_python, *options):
    header = ["Task", "Ahead", "WSS@95", "ASReview", "CPU s", "ASReview CPU s", "without start-up"]
    table(header, (more if "--more" in options else reviews)(peer_python))


if __name__ == "__main__":
    main(*sys.argv[1:])
