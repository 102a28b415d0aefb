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
QUERY_STEP = 5  # a search takes a tenth of a second, so it is given only some of the sentences
# The classes of jcdl-keywords, in their order, as a model translated them.
POLISH = """
dostęp, analiza, adnotacja, architektura, archiwa, archiwizacja, przeglądanie, projekt Cervantes,
analiza cytowań, klasyfikacja, grupowanie, współpraca, filtrowanie kolaboratywne, zarządzanie
zbiorami, zbiory, nauki obliczeniowe, słowniki kontrolowane, dane, opieka nad danymi, eksploracja
danych, projektowanie, książki cyfrowe, zbiory cyfrowe, opieka nad zasobami cyfrowymi, humanistyka
cyfrowa, biblioteki cyfrowe, biblioteka cyfrowa, ochrona zasobów cyfrowych, cyfrowa biblioteka
wideo, digitalizacja, ujednoznacznianie, grupowanie dokumentów, dokumenty, Dublin Core, edukacja,
edukacyjne biblioteki cyfrowe, identyfikacja encji, ocena, wyszukiwanie eksploracyjne, ekstrakcja,
wyszukiwanie fasetowe, badanie terenowe, filtrowanie, interakcja człowiek-komputer, wskaźnik
wpływu, indeksowanie, ekstrakcja informacji, wyszukiwanie informacji, poszukiwanie informacji,
wizualizacja informacji, repozytorium instytucjonalne, interfejs, projektowanie interfejsu,
interfejsy, interoperacyjność, uczenie się, biblioteki, biblioteka, bibliotekoznawstwo i informacja
naukowa, uczenie maszynowe, zarządzanie, media, metadane, ekstrakcja metadanych, eksploracja,
model, modelowanie, modele, wyszukiwanie informacji muzycznej, ujednoznacznianie nazwisk,
przetwarzanie języka naturalnego, sieci, ontologia, inicjatywa otwartych archiwów, historie
mówione, recenzja naukowa, osobista biblioteka cyfrowa, personalizacja, przeglądarka zdjęć, ochrona
zbiorów, planowanie ochrony zbiorów, przetwarzanie, rozszerzanie zapytań, rozpoznawanie, system
rekomendacyjny, repozytoria, repozytorium, zasoby, odnajdywanie, komunikacja naukowa, nauka, dane
naukowe, literatura naukowa, wyszukiwanie, sieć semantyczna, media społecznościowe, sieć
społecznościowa, sieci społecznościowe, tagowanie społecznościowe, badania, badanie, system,
systemy, tagowanie, eksploracja tekstu, interfejs użytkownika, modelowanie użytkownika, badania
użytkowników, projektowanie zorientowane na użytkownika, wyszukiwanie wideo, wizualizacja, sieć
WWW, archiwizacja stron WWW, eksploracja sieci WWW, światowa sieć WWW, XML
"""


def in_german(task):
    """The scheme's German names alone, for papers in English."""
    concepts = [
        replace(each, names={"": each.names.get("de", ())}, definition="") for each in task.concepts
    ]
    return task._replace(concepts=concepts)


def in_polish(task):
    names = " ".join(POLISH.split()).split(", ")
    pairs = zip(task.concepts, names, strict=True)
    return task._replace(concepts=[replace(each, names={"": [name]}) for each, name in pairs])


def openings(task):
    """The start of each full paper, so that the words and the model read about as much."""
    return task._replace(texts=[replace(t, abstract=t.abstract[:2000]) for t in task.texts])


# The other keyword sets give ten classes or fewer, of which any five are a fair guess.
GROUPS = {
    "Not tuned on": {
        "inspec-keywords": SETS["inspec-keywords"],
        "semeval-keywords": lambda: openings(keyword_taxonomy("en_semeval2010")),
    },
    "Tuned on": {name: SETS[name] for name in ("acl21", "cso", "msr4sa", "jcdl-keywords")},
    "Model-labelled, and JCDL's papers again": {
        "jcdl-example": SETS["jcdl-example"],
        "jcdl-example, German scheme": lambda: in_german(SETS["jcdl-example"]()),
        "jcdl-keywords, Polish scheme": lambda: in_polish(SETS["jcdl-keywords"]()),
    },
}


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
    """Each text is a paper. It looks for its translation among those of each other language."""
    texts = {lang: sentences(lang) for lang in LANGUAGES}
    assert all(list(each) == list(texts["en"]) for each in texts.values())
    papers = [Paper(f"{lang}-{n}", text) for lang in texts for n, text in texts[lang].items()]
    study = study_of(folder / "translations", papers)
    vectors = {
        lang: np.array(study.embeddings.of_texts(list(texts[lang].values()))) for lang in texts
    }

    def by_vectors(lang, other):
        nearest = (vectors[lang] @ vectors[other].T).argmax(axis=1)
        return np.mean(nearest == np.arange(len(nearest)))

    def by_search(lang, n):
        """Of the other languages, the share whose first paper is the translation."""
        first = {}
        for id in study.search.ids(texts[lang][n], meaning=True):
            first.setdefault(*id.split("-"))
        return np.mean([found == n for other, found in first.items() if other != lang])

    def row(lang):
        pairs = [by_vectors(lang, other) for other in texts if other != lang]
        searched = np.mean([by_search(lang, n) for n in list(texts[lang])[::QUERY_STEP]])
        return lang, *(f"{share:.1%}" for share in (searched, np.mean(pairs), min(pairs)))

    print(f"{len(texts['en'])} sentences in each language")
    table(("Query", "By search", "By vectors", "Its worst other language"), map(row, texts))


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


def gain(task, encode):
    """F1@5 by words, and what embeddings add: for each draw of coded papers, and with none."""
    rows = np.random.default_rng(0).permutation(len(task.texts))[:PAPERS]
    texts, truth = [task.texts[row] for row in rows], task.truth[rows]
    names = np.array(encode([names_as_text(concept) for concept in task.concepts]))
    vectors = encode([gist(text) for text in texts])
    encoded = [replace(text, vector=vector) for text, vector in zip(texts, vectors, strict=True)]
    draws = [np.random.default_rng(seed).permutation(len(texts))[:CODED] for seed in range(DRAWS)]

    def both(coded):
        plain = f1(task, texts, truth, coded)
        return plain, f1(task, encoded, truth, coded, names) - plain

    return truth.shape, np.array([both(coded) for coded in draws]), both(np.array([], int))


def suggestions(folder):
    encode = study_of(folder / "suggestions").embeddings.of_texts
    header = "Set", "Papers", "Classes", f"By words, {CODED} coded", "Gain", "None coded", "Gain"
    for group, tasks in GROUPS.items():
        rows, gains = [], []
        for name, make in tasks.items():
            shape, draws, (uncoded, uncoded_gain) = gain(make(), encode)
            plain, mean = draws.mean(axis=0)
            spread = f"{mean:+.3f} ({draws[:, 1].min():+.3f} to {draws[:, 1].max():+.3f})"
            rows.append(
                (name, *shape, f"{plain:.3f}", spread, f"{uncoded:.3f}", f"{uncoded_gain:+.3f}")
            )
            gains.append(mean)
        print(f"{group}: a mean gain of {np.mean(gains):+.3f} with {CODED} coded")
        table(header, rows)


if __name__ == "__main__":
    parts = {"translations": translations, "suggestions": suggestions}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
