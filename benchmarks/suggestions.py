"""F1@5 of suggestions beside baselines, by five-fold cross-validation on three splits.

Run with the names of some sets, or with none for all.
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import dileo
from dileo.assistance.suggestions.fit import concepts_of
from dileo.readers.bibliographies import read_bibliography
from dileo_mining.suggestion import Concept, Suggester, Text, f1_at
from dileo_mining.text.language import language
from dileo_ontology import DILEO, load
from measure import cpu_seconds, data_folder, table

TOP, FOLDS = 5, 5
SEEDS = (2024, 2025, 2026)  # one split's luck moves a margin by as much as 0.01


class Task(NamedTuple):
    concepts: list
    texts: list
    truth: np.ndarray


def task(concepts, texts, gold):
    """`concepts` by class, `texts` and `gold` by paper. Papers with no class are left out."""
    papers = [paper for paper in texts if gold.get(paper, set()) & concepts.keys()]
    truth = np.array([[name in gold[paper] for name in concepts] for paper in papers], np.float32)
    return Task(list(concepts.values()), [texts[paper] for paper in papers], truth)


def flat_concepts(labels, parents):
    place = {name: number for number, name in enumerate(labels)}
    return {
        name: Concept({"": [label]}, parents=[place[p] for p in [parents.get(name)] if p in place])
        for name, label in labels.items()
    }


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def coded_study(name, without=None):
    folder = data_folder() / "studies" / name
    scheme = [
        row for row in rows(folder / "scheme.csv") if without not in (row["class"], row["parent"])
    ]
    concepts = flat_concepts(*({r["class"]: r[key] for r in scheme} for key in ("label", "parent")))
    gold = defaultdict(set)
    for row in rows(folder / "annotations.csv"):
        gold[row["paper"]].add(row["class"])
    papers = rows(folder / "papers.csv")
    return task(concepts, {r["id"]: Text(r["title"], r["abstract"] or "") for r in papers}, gold)


def keyword_taxonomy(name):
    """Keywords of four papers or more, each coded with its last word as a parent class."""
    lines = (data_folder() / "keywords" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    texts, gold, parents = {}, {}, {}
    for document in map(json.loads, lines):
        title, _, abstract = document["text"].partition("\n")
        texts[document["id"]] = Text(title, abstract)
        own = {k.lower(): k.lower().split()[-1] for k in document["keywords"]}
        parents |= {keyword: head for keyword, head in own.items() if keyword != head}
        gold[document["id"]] = {*own, *own.values()}
    uses = Counter(name for names in gold.values() for name in names)
    kept = sorted(name for name in uses if uses[name] >= (4 if name in parents else 12))
    return task(flat_concepts({name: name for name in kept}, parents), texts, gold)


def jcdl_example():
    ontology = load(DILEO)
    classes = list(ontology.classes.values())
    concepts = dict(zip((c.name for c in classes), concepts_of(ontology, classes), strict=True))
    texts = {
        row.paper.doi: Text(row.paper.title or "", row.paper.abstract or "")
        for path in sorted((data_folder() / "jcdl").glob("*.bib"))
        for row in read_bibliography(path).papers
    }
    gold = defaultdict(set)
    for row in rows(Path(dileo.__file__).parent / "exchange" / "example" / "annotations.csv"):
        gold[row["paper"]] |= {row["subject"], row["object"]}
    return task(concepts, texts, gold)


SETS = {
    "acl21": lambda: coded_study("acl21_square_one", without="track"),
    "acl21-tracks": lambda: coded_study("acl21_square_one"),
    "cso": lambda: coded_study("cso_gold"),
    "msr4sa": lambda: coded_study("msr4sa"),
    "jcdl-keywords": lambda: keyword_taxonomy("en_jcdl"),
    "inspec-keywords": lambda: keyword_taxonomy("en_inspec"),
    "jcdl-example": jcdl_example,
}


def plain(task):
    return np.array([f"{text.title}. {text.abstract}" for text in task.texts], object)


def english_names(concept):
    return [*concept.names.get("en", ()), *concept.names.get("", ())]


def commonest(task, train, test):
    return np.tile(task.truth[train].sum(axis=0), (len(test), 1))


def label_count(task, train, test):
    """How often a class's stemmed names occur, weighted by their length."""
    key = language("en").key
    names = [[f" {key(name)} " for name in english_names(concept)] for concept in task.concepts]
    texts = [f" {key(text)} " for text in plain(task)[test]]
    return [[sum(text.count(n) * len(n.split()) for n in own) for own in names] for text in texts]


def label_cosine(task, train, test):
    key = language("en").key
    texts = plain(task)
    space = TfidfVectorizer(sublinear_tf=True, preprocessor=key, ngram_range=(1, 2)).fit(texts)
    names = space.transform([" ".join(english_names(concept)) for concept in task.concepts])
    return (space.transform(texts[test]) @ names.T).toarray()


def logistic(task, train, test):
    texts = plain(task)
    space = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    known, new = space.fit_transform(texts[train]), space.transform(texts[test])
    scores = commonest(task, train, test) / len(train)
    for column in np.flatnonzero(task.truth[train].std(axis=0)):
        model = LogisticRegression(C=3, class_weight="balanced", solver="liblinear")
        scores[:, column] = model.fit(known, task.truth[train, column]).predict_proba(new)[:, 1]
    return scores


def trained(task, train, test):
    labels = np.zeros_like(task.truth)
    labels[train] = task.truth[train]
    suggester = Suggester(task.concepts, task.texts, labels)
    scores = np.zeros((len(test), len(task.concepts)))
    for row, best in enumerate(suggester.suggest([task.texts[i] for i in test], TOP)):
        scores[row, [found.concept for found in best]] = [found.score for found in best]
    return scores


def untrained(task, train, test):
    return trained(task, train[:0], test)


def cross_validate(method, task, seed):
    folds = np.random.default_rng(seed).permutation(len(task.texts)) % FOLDS
    scores = np.zeros_like(task.truth)
    for fold in range(FOLDS):
        scores[folds == fold] = method(task, *map(np.flatnonzero, (folds != fold, folds == fold)))
    return f1_at(TOP, scores, task.truth)


def on_each_split(method, task):
    return np.array([cross_validate(method, task, seed) for seed in SEEDS])


def compare(name):
    task = SETS[name]()
    methods = (commonest, label_count, label_cosine, logistic, untrained, trained)
    runs = [cpu_seconds(lambda method=method: on_each_split(method, task)) for method in methods]
    seconds, by_split = zip(*runs, strict=True)
    f1, reported = np.mean(by_split, axis=1), Suggester(*task).quality(TOP)
    figures = (f"{value:.3f}" for value in (*f1, reported.f1, reported.best_possible_f1))
    margins = by_split[-1] - by_split[f1[:4].argmax()]
    margin = f"{margins.mean():+.3f} ({margins.min():+.3f} to {margins.max():+.3f})"
    return name, *task.truth.shape, *figures, margin, f"{seconds[-1]:.1f} / {seconds[3]:.1f}"


if __name__ == "__main__":
    header = (
        *("Set", "Papers", "Classes", "Commonest", "Label count", "Label cosine", "Logistic"),
        *("dileo, no training", "dileo", "Its own estimate", "Best possible", "Margin"),
        "CPU s, dileo / logistic",
    )
    table(header, map(compare, sys.argv[1:] or SETS))
