"""Search by meaning across languages, and what embeddings add to suggestions.

Usage: python benchmarks/embeddings.py FOLDER [translations] [suggestions]

FOLDER keeps the studies, so that a second run encodes nothing.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from dileo import Study
from dileo.assistance.embeddings.vectors import gist
from dileo.assistance.suggestions.fit import names_as_text
from dileo.model.records import Paper
from dileo_mining.suggestion import Suggester, f1_at
from dileo_mining.text.document import LANGUAGES
from measure import data_folder, table
from suggestions import SETS, TOP, keyword_taxonomy

PAPERS, CODED, DRAWS = 150, 30, 8


def in_german(task):
    """The scheme's German names alone, for papers in English."""
    concepts = [
        replace(each, names={"": each.names.get("de", ())}, definition="") for each in task.concepts
    ]
    return task._replace(concepts=concepts)


TASKS = {
    "inspec-keywords": SETS["inspec-keywords"],
    "jcdl-example": SETS["jcdl-example"],
    "capes-keywords": lambda: keyword_taxonomy("pt_capes"),
    "jcdl-example, German scheme": lambda: in_german(SETS["jcdl-example"]()),
} | {f"{name}, tuned on": SETS[name] for name in ("acl21", "cso", "msr4sa", "jcdl-keywords")}


def study_of(folder, papers=()):
    study = Study(folder) if folder.exists() else Study.create(folder)
    study.papers.add(*papers)
    study.embeddings.enable()
    return study


def sentences(lang):
    path = data_folder() / "definitions" / f"model_labelled_{lang}.jsonl"
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return {row["id"].rpartition("-")[2]: row["text"] for row in rows}


def translations(folder):
    """Each text is a paper. It looks for its like among those of each other language."""
    texts = {lang: sentences(lang) for lang in LANGUAGES}
    papers = [Paper(f"{lang}-{n}", text) for lang in texts for n, text in texts[lang].items()]
    study = study_of(folder / "translations", papers)
    vectors = {
        lang: np.array(study.embeddings.of_texts(list(texts[lang].values()))) for lang in texts
    }
    assert all(list(each) == list(texts["en"]) for each in texts.values())
    rows = []
    for lang, own in vectors.items():
        cosines = (own @ others.T for other, others in vectors.items() if other != lang)
        first = [np.mean(each.argmax(axis=1) == np.arange(len(own))) for each in cosines]
        queries = list(texts[lang].items())[::30]
        found = []
        for n, text in queries:  # among all languages at once, through the search itself
            ranked = study.search.ids(text, meaning=True)
            found.append(next(id for id in ranked if id != f"{lang}-{n}").endswith(f"-{n}"))
        rows.append((lang, np.mean(first), min(first), np.mean(found)))
    table(("Query", "First, mean", "First, worst language", "First among all"), rows)


def f1(task, texts, truth, coded, embeddings=None):
    labels, rest = np.zeros_like(truth), np.setdiff1d(np.arange(len(texts)), coded)
    labels[coded] = truth[coded]
    ranked = Suggester(task.concepts, texts, labels, embeddings).suggest(
        [texts[r] for r in rest], TOP
    )
    scores = np.zeros_like(truth[rest])
    for row, best in enumerate(ranked):
        scores[row, [found.concept for found in best]] = [found.score for found in best]
    return f1_at(TOP, scores, truth[rest])


def gain(name, task, encode):
    rows = np.random.default_rng(0).permutation(len(task.texts))[:PAPERS]
    texts, truth = [task.texts[row] for row in rows], task.truth[rows]
    names = np.array(encode([names_as_text(concept) for concept in task.concepts]))
    vectors = encode([gist(text) for text in texts])
    encoded = [replace(text, vector=vector) for text, vector in zip(texts, vectors, strict=True)]
    draws = [np.random.default_rng(seed).permutation(len(texts))[:CODED] for seed in range(DRAWS)]
    figures = []
    for some in (draws, [np.array([], int)]):
        plain = np.mean([f1(task, texts, truth, coded) for coded in some])
        figures += plain, np.mean([f1(task, encoded, truth, c, names) for c in some]) - plain
    return name, *truth.shape, *figures


def suggestions(folder):
    encode = study_of(folder / "suggestions").embeddings.of_texts
    header = "Set", "Papers", "Classes", f"By words, {CODED} coded", "Gain", "None coded", "Gain"
    table(header, (gain(name, make(), encode) for name, make in TASKS.items()))


if __name__ == "__main__":
    parts = {"translations": translations, "suggestions": suggestions}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
