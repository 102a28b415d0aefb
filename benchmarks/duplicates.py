"""Finding duplicates, beside bib-dedupe.

Usage: python benchmarks/duplicates.py PEER_PYTHON
       python benchmarks/duplicates.py --large

PEER_PYTHON has benchmarks/peers/duplicates.txt installed. --large times 100,000 records.
"""

import csv
import json
import random
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from dileo.exchange.bibliographies import write_bibliography
from dileo.model.records import Paper
from dileo.review.duplicates.similarity import near_duplicates
from measure import DILEO, cpu_seconds, data_folder, process, table

PEER = Path(__file__).parent / "peers" / "duplicates_bib_dedupe.py"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def papers_in(path):
    return [
        Paper(
            row["ID"],
            row["title"] or None,
            int(row["year"]) if row["year"].isdigit() else None,
            doi=row.get("doi") or None,
            authors=tuple(filter(None, row["author"].split(" and "))),
            venue=row["journal"] or None,
            volume=row["volume"] or None,
            issue=row["number"] or None,
            pages=row["pages"] or None,
            kind="article",
        )
        for row in rows(path)
    ]


def components(pairs):
    groups = {}
    for pair in pairs:
        joined = frozenset(pair).union(*(groups.get(id_, ()) for id_ in pair))
        groups.update(dict.fromkeys(joined, joined))
    return set(groups.values())


def score(merged, listed, works):
    """Works lost, the shares of duplicates merged and merged or listed, and pairs left to read."""
    work = {id_: ids[0] for ids in works for id_ in ids}
    duplicates = sum(len(ids) - 1 for ids in works)
    lost = found = 0
    kept = {}
    for group in components(merged):
        inside = {work.get(id_, id_) for id_ in group}
        lost, found = lost + len(inside) - 1, found + len(group) - len(inside)
        kept.update(dict.fromkeys(group, min(group)))
    right = [(a, b) for a, b in merged + listed if work.get(a, a) == work.get(b, b)]
    shown = sum(len(group) - 1 for group in components(right))
    waiting = {frozenset(kept.get(id_, id_) for id_ in pair) for pair in listed}
    to_read = sum(len(pair) > 1 for pair in waiting)
    return lost, f"{found / duplicates:.1%}", f"{shown / duplicates:.1%}", to_read


def through_the_command_line(papers):
    """The merges, the pairs that stay listed, and the usage of the import and of the merge."""
    with tempfile.TemporaryDirectory() as name:
        file, study = Path(name, "records.ris"), Path(name, "study")
        write_bibliography(papers, file)
        process(DILEO, "init", study)
        imported = process(DILEO, "-C", study, "import", file)
        merging = process(DILEO, "-C", study, "duplicates", "merge", "--certain", "--json")
        listing = process(DILEO, "-C", study, "duplicates", "--json")
    listed = [(pair["first"]["id"], pair["second"]["id"]) for pair in json.loads(listing.stdout)]
    return list(json.loads(merging.stdout)["merged"].items()), listed, imported, merging, listing


def gold_sets(peer):
    for gold in sorted((data_folder() / "duplicates").glob("*_same.csv")):
        path = gold.with_name(gold.name.replace("_same", ""))
        papers, works = papers_in(path), [row["merged_ids"].split(";") for row in rows(gold)]
        name = f"{path.stem}, {len(papers):,} records, {sum(len(w) - 1 for w in works)} duplicates"
        seconds, _ = cpu_seconds(lambda papers=papers: near_duplicates(papers))
        merged, listed, _, merging, _ = through_the_command_line(papers)
        yield name, "dileo", *score(merged, listed, works), seconds, merging.cpu
        usage = process(peer, PEER, path)
        theirs = json.loads(usage.stdout.splitlines()[-1])
        merged = [pair for group in theirs["groups"] for pair in pairwise(group)]
        yield (
            "",
            "bib-dedupe",
            *score(merged, theirs["listed"], works),
            theirs["seconds"],
            usage.cpu,
        )


def many_papers(count):
    """Real details in new combinations. One record in five repeats another."""
    real = papers_in(data_folder() / "duplicates" / "respiratory.csv")
    draw, following = random.Random(0), defaultdict(list)
    for paper in real:
        for word, after in pairwise(["", *paper.title.split()]):
            following[word].append(after)
    papers = []
    while len(papers) < count:
        words = [""]
        while len(words) < 14:
            words.append(draw.choice(following[words[-1]] or following[""]))
        first = draw.randrange(1, 2000)
        paper = replace(
            draw.choice(real),
            id=f"r{len(papers)}",
            title=" ".join(words[1:]),
            authors=tuple(name for other in draw.sample(real, 4) for name in other.authors[-1:]),
            volume=str(draw.randrange(1, 150)),
            pages=f"{first}-{first + 8}",
        )
        papers.append(paper)
        if draw.random() < 0.25:
            papers.append(
                replace(paper, id=f"r{len(papers)}", title=paper.title.upper(), issue=None)
            )
    return papers[:count]


def main():
    if sys.argv[1:] == ["--large"]:
        merged, _, *usages = through_the_command_line(many_papers(100_000))
        steps = ("import", f"duplicates merge --certain ({len(merged):,} merges)", "duplicates")
        timed = ((step, u.cpu, round(u.peak_mb)) for step, u in zip(steps, usages, strict=True))
        table(["100,000 records", "CPU s", "Peak MB"], timed)
    elif len(sys.argv) == 2:
        header = ["Set", "Tool", "Works lost", "Merged", "Merged or listed", "Pairs to read"]
        table([*header, "Matching, CPU s", "Process, CPU s"], gold_sets(sys.argv[1]))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
