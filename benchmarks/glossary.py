"""How many glossary entries are usable. docs/benchmarks/definitions.md gives the rule.

python benchmarks/glossary.py train
python benchmarks/glossary.py sheet OLD_DILEO     prints the entries to judge, without their source
python benchmarks/glossary.py score OLD_DILEO     counts what glossary_labels/judged.txt accepts
"""

import json
import sys
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import definitions
from dileo.readers.documents import read_documents
from dileo_mining.text.chain import with_language
from dileo_mining.text.definitions import extraction, find_entries, training, usefulness
from dileo_mining.text.definitions.usage import Usage
from dileo_mining.text.language import language
from dileo_mining.text.segmentation import sentence_spans
from measure import data_folder, process, table

LABELS = Path(__file__).with_name("glossary_labels")
HELD_OUT = {"en_semeval2010": 24, "de_dhd": 12}  # the first by the CRC-32 of their ids
LABELLED = 120  # of the other papers in each set
HELD_OUT_PDFS = ("hindawi_2010-157939.pdf", "peerj-cs-118.pdf")


def checksum(text):
    return f"{zlib.crc32(text.encode()):08x}{len(text):03x}"


def labels(name):
    lines = (LABELS / f"{name}.txt").read_text("utf-8").splitlines()[1:]
    return {line[2:]: line[0] == "+" for line in lines}


def split(name):
    """The held-out lines of a set, and the others."""
    lines = (data_folder() / f"keywords/{name}.jsonl").read_bytes().splitlines(keepends=True)
    lines.sort(key=lambda line: zlib.crc32(json.loads(line)["id"].encode()))
    return lines[: HELD_OUT[name]], lines[HELD_OUT[name] :]


def saved(lines, folder, name):
    (path := Path(folder, f"{name}.jsonl")).write_bytes(b"".join(lines))
    return path


def read(paths):
    return [with_language(document) for document in read_documents(paths)[0]]


def train(folder):
    rows = []
    for name in HELD_OUT:
        usable = labels(name)
        for document in read([saved(split(name)[1][:LABELLED], folder, name)]):
            usage = Usage(document.text, language(document.lang))
            for each, score in extraction.scored_candidates(document):
                if (key := checksum(document.text[each.start : each.end])) in usable:
                    rows.append((usefulness.evidence(each, score, usage), usable[key]))
    model = training.train_usefulness(*zip(*rows, strict=True))
    usefulness.SHIPPED.write_text(model.table(), encoding="utf-8")


def filter_without(documents):
    """The shipped filter learnt from a few sentences of these papers, so it is trained again."""
    spans = ((d, span) for d in documents for span in sentence_spans(d.text, language(d.lang)))
    seen = {document.text[start:end] for document, (start, end) in spans}
    sets = {name: definitions.load(name, leave_out=seen) for name in definitions.TRAINING}
    return training.train(list(definitions.examples(sets)))


def ten_best(folder, old_dileo):
    """By group of papers and by version, a list of entries for each paper."""
    groups = {name: [saved(split(name)[0], folder, name)] for name in HELD_OUT}
    groups["pdf"] = [data_folder() / "pdf" / name for name in HELD_OUT_PDFS]
    documents = {name: read(paths) for name, paths in groups.items()}
    unaware = filter_without([each for own in documents.values() for each in own])
    found = {}
    for name, paths in groups.items():
        old = json.loads(process(old_dileo, "glossary", *paths, "--json").stdout)
        old = [[(d["score"], d["term"], d["text"]) for d in each["definitions"]] for each in old]
        with patch.object(extraction, "shipped_filter", lambda: unaware):
            new = [[(d.score, d.term, worded(d)) for d in find_entries(e)] for e in documents[name]]
        for version, lists in {"old": old, "new": new}.items():
            best = (sorted(own, key=lambda entry: -entry[0])[:10] for own in lists)
            found[name, version] = [[shown(*entry[1:]) for entry in own] for own in best]
    return found


def worded(entry):
    is_both = entry.long_form and entry.type != "abbreviation"
    return f"({entry.long_form}) {entry.text}" if is_both else entry.text


def shown(term, text):
    return " ".join(f"<{term}> {text}".split())


def sheet(folder, old_dileo):
    papers = defaultdict(set)
    for (name, _), lists in ten_best(folder, old_dileo).items():
        for number, own in enumerate(lists):
            papers[name, number].update(own)
    for paper, entries in papers.items():
        print("#", *paper)
        print(*(f"{checksum(entry)} {entry}" for entry in sorted(entries, key=checksum)), sep="\n")


def score(folder, old_dileo):
    """A judgement names the concept of a usable entry, so that a repeat does not count."""
    lines = (LABELS / "judged.txt").read_text("utf-8").splitlines()[1:]
    concepts = {line.split()[1]: line.split()[2:] for line in lines}
    rows = []
    for (name, version), lists in ten_best(folder, old_dileo).items():
        sizes = [len(own) for own in lists]
        usable = [len({c for entry in own for c in concepts[checksum(entry)]}) for own in lists]
        shares = [good / size for good, size in zip(usable, sizes, strict=True) if size]
        counts = len(lists), sizes.count(0), median(sizes), sum(sizes), sum(usable)
        rows.append((name, version, *counts, 100 * sum(usable) / sum(sizes), 100 * fmean(shares)))
    header = ["Set", "Version", "Papers", "With none", "Median entries", "Entries", "Usable"]
    table([*header, "%", "Mean % of a paper"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"train": train, "sheet": sheet, "score": score}[sys.argv[1]](scratch, *sys.argv[2:])
