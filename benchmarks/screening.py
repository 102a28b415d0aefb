"""The screening order beside ASReview 3's default model, and the stopping rule beside buscarpy.

Usage: python benchmarks/screening.py PEER_PYTHON [reviews] [constructed] [stopping]

PEER_PYTHON has benchmarks/peers/screening.txt installed, or else another version of dileo.
"""

import csv
import json
import sys
import tempfile
from collections import defaultdict
from math import ceil
from pathlib import Path
from statistics import fmean

import numpy as np

from dileo_mining.screening import Settings, simulate, stopping, vectorise, work_saved
from measure import DILEO, data_folder, process, table
from pattern_data import read

PEERS = Path(__file__).with_name("peers")
SEEDS, STOPPING_SEEDS = range(3), range(10)
CANDIDATES = [Settings(0.1, 0.3), Settings(0.35, 0.3), Settings(0.8, 0.3), Settings(0.8, 0.5)]
CPU = ("CPU s", "Peer CPU s", "without start-up")
LABEL = "label_included"
INDEX_WORDS = (
    *("librar", "medical", "security", "manufactur", "fuzzy", "neural"),
    *("internet", "robot", "image", "education", "database", "web"),
)
UNSEEN_WORDS = (  # which played no part in choosing the model
    *("commerce", "graph", "schedul", "quantum", "linguist", "vehicle"),
    *("genetic", "multimedia", "stability", "legislat", "wireless", "visuali"),
)


def replay(sheet, peer_python, seed):
    """WSS@95 and CPU time of both; the peer's also without start-up and reading."""
    labels = [row[LABEL] == "1" for row in read(sheet)]
    command = "screen", "simulate", sheet, "--label", LABEL, "--seed", seed, "--json"
    ours = process(DILEO, *command)
    order = json.loads(ours.stdout)["order"]
    if (other := Path(peer_python).with_name("dileo")).exists():
        peer = process(other, *command)
        theirs = json.loads(peer.stdout)["order"]
        return work_saved(order, labels), work_saved(theirs, labels), ours.cpu, peer.cpu, np.nan
    peer = process(peer_python, PEERS / "screening_asreview.py", sheet, LABEL, *order[:2])
    found = json.loads(peer.stdout)
    saved = work_saved(order, labels), work_saved(found["order"], labels)
    return *saved, ours.cpu, peer.cpu, found["cpu"]


def keyword_tasks(name, words):
    with (data_folder() / "keywords" / f"{name}.jsonl").open(encoding="utf-8") as file:
        documents = [json.loads(line) for line in file]
    for word in words:
        yield [
            (*document["text"].partition("\n")[::2], word in " ".join(document["keywords"]).lower())
            for document in documents
        ]


def class_tasks(name):
    """Every second class with 12 to 85 papers."""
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


def sheets():
    paths = sorted((data_folder() / "screening").glob("*.csv"))
    return {path.stem: path for path in paths if LABEL in read(path)[0]}


def load(sheet):
    rows = read(sheet)
    features = vectorise([row["title"] for row in rows], [row["abstract"] for row in rows])
    return features, [row[LABEL] == "1" for row in rows]


def mean_saved(features, labels, settings):
    """Each replay ends at 95% recall."""
    saved = []
    for seed in SEEDS:
        order, missing = [], ceil(0.95 * sum(labels))
        for row in simulate(features, labels, seed=seed, settings=settings):
            order.append(row)
            if not (missing := missing - labels[row]):
                break
        saved.append(work_saved(order, labels))
    return fmean(saved)


def reviews(peer_python):
    """Each review is scored with the settings that do best on the others."""
    loaded = map(load, sheets().values())
    saved = np.array([[mean_saved(*review, each) for each in CANDIDATES] for review in loaded])
    names, chosen, rows = list(sheets()), [], []
    for number, sheet in enumerate(sheets().values()):
        best = np.delete(saved, number, axis=0).mean(axis=0).argmax()
        chosen.append(str(tuple(CANDIDATES[best])))
        shipped, peer, *cpu = np.mean([replay(sheet, peer_python, seed) for seed in SEEDS], axis=0)
        rows.append((saved[number, best], peer, saved[number, best] - peer, shipped, *cpu))
    header = ["Review", "Settings", "Left out", "Peer", "Lead", "Shipped settings", *CPU]
    lines = zip([*names, "Mean"], [*chosen, ""], [*rows, np.mean(rows, axis=0)], strict=True)
    table(header, ((name, settings, *row) for name, settings, row in lines))
    means = zip(map(str, CANDIDATES), saved.mean(axis=0), strict=True)
    table(["Settings", "Mean WSS@95 of all reviews"], means)


def constructed(peer_python):
    """Find the documents that people gave some keyword or class."""
    kinds = {
        "Inspec index terms": keyword_tasks("en_inspec", INDEX_WORDS),
        "Other Inspec terms, unseen": keyword_tasks("en_inspec", UNSEEN_WORDS),
        "ACL 2021 classes": class_tasks("acl21_square_one"),
    }
    rows = []
    for name, tasks in kinds.items():
        runs = [replay_task(records, peer_python) for records in tasks]
        ahead = sum(ours > peer for ours, peer, *_ in runs)
        rows.append((name, f"{ahead} of {len(runs)}", *np.mean(runs, axis=0)))
    table(["Task", "Ahead", "WSS@95", "Peer", *CPU], rows)


def against_buscarpy(found, peer_python):
    """The largest difference in p, and whether buscarpy's first falls below 0.05 at our stop."""
    stop, decisions = stopping.stopping_point(found, len(found)), "".join(f"{y:d}" for y in found)
    points = [*range(1, stop, 25), stop - 1, stop]
    peer = process(peer_python, PEERS / "screening_buscarpy.py", decisions, *points)
    theirs = np.nan_to_num(json.loads(peer.stdout))  # NaN: too few are left to miss 95%
    ours = [stopping.p_value(found[:read], len(found)) for read in points]
    return np.abs(theirs - ours).max(), theirs[-1] < stopping.SIGNIFICANCE <= theirs[:-1].min()


def stop_and_recall(found):
    stop = stopping.stopping_point(found, len(found))
    return 1 - stop / len(found), sum(found[:stop]) / sum(found)


def stopping_row(name, orders):
    unread, recall = np.transpose(list(map(stop_and_recall, orders)))
    return name, f"{sum(recall >= 0.95)} of {len(orders)}", recall.min(), unread.mean()


def stopping_rows(peer_python):
    for name, sheet in sheets().items():
        features, labels = load(sheet)
        orders = [[labels[r] for r in simulate(features, labels, seed=s)] for s in STOPPING_SEEDS]
        yield *stopping_row(name, orders), *against_buscarpy(orders[0], peer_python)
    rng = np.random.default_rng(0)
    orders = [[True] * 50 + list(rng.permutation(600) < 10) for _ in range(500)]
    yield *stopping_row("50 at once, then 10 at random among 600", orders), "", ""


def stopping_rule(peer_python):
    header = ["Review", "Reached 95%", "Lowest recall", "Unread", "p less buscarpy's", "Same stop"]
    table(header, stopping_rows(peer_python))


if __name__ == "__main__":
    parts = {"reviews": reviews, "constructed": constructed, "stopping": stopping_rule}
    for part in sys.argv[2:] or parts:
        parts[part](sys.argv[1])
