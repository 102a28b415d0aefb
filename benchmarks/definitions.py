"""Scores of the definition extractor by sentence. With --train, first retrain the shipped filter.

Sets that the filter trains on are scored by cross-validation, and the others by the shipped filter.
"""

import json
import random
import sys
import zlib
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from dileo.readers.documents import read_documents
from dileo.readers.documents.plain import parse
from dileo_mining.text.analysis import analyse_all
from dileo_mining.text.definitions.candidates import find_candidates
from dileo_mining.text.definitions.filter import SHIPPED, THRESHOLD, shipped_filter
from dileo_mining.text.definitions.training import Example, train
from dileo_mining.text.document import LANGUAGES
from dileo_mining.text.language import language
from dileo_mining.text.segmentation import sentence_spans
from measure import DILEO, data_folder, process, table

FOLDS, SHUFFLES = 5, 3
# The weight of a set's definitions, and of its other sentences. W00 leaves many definitions
# unmarked, and WCL's are much alike.
TRAINING = {
    "w00": (3.0, 2.0),
    "wcl": (0.75, 1.5),
    "de_bgb": (0.3, 0.3),
    "pl_wiki_weak": (0.3, 0.3),
    "model-written": (1.8, 1.8),
    "papers": (1.8, 1.1),
    "treebanks": (0.0, 0.3),
}
UNSEEN = ["deft", *(f"model_labelled_{lang}" for lang in LANGUAGES)]
TREEBANK_SENTENCES = 300


class Sentence(NamedTuple):
    candidates: list
    is_definition: bool
    term: str | None


def rows(name):
    if name == "model-written":
        for file in sorted(Path(__file__).with_name("definition_sentences").glob("*.txt")):
            for line in file.read_text(encoding="utf-8").splitlines()[1:]:
                yield {"text": line[2:], "lang": file.stem, "definition": line[0] == "+"}
    elif name == "papers":
        for file in sorted(Path(__file__).with_name("definition_labels").glob("*.txt")):
            yield from labelled_in_papers(file)
    elif name == "treebanks":  # running text, in which hardly a sentence is a definition
        for lang in sorted(set(LANGUAGES) - {"bg"}):  # Bulgarian is for evaluation only
            lines = (data_folder() / f"treebanks/{lang}.txt").read_text("utf-8").splitlines()
            for line in [line for line in lines if len(line) >= 60][::3][:TREEBANK_SENTENCES]:
                yield {"text": line, "lang": lang, "definition": False}
    else:
        with (data_folder() / f"definitions/{name}.jsonl").open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def labelled_in_papers(file):
    """The file knows a sentence only by its checksum, since the text is not ours to copy."""
    labels = {line[2:]: line[0] == "+" for line in file.read_text("utf-8").splitlines()[1:]}
    for document in read_documents([data_folder() / f"keywords/{file.stem}.jsonl"])[0]:
        for start, end in sentence_spans(document.text, language(document.lang)):
            text = document.text[start:end]
            if (key := f"{zlib.crc32(text.encode()):08x}{len(text):03x}") in labels:
                yield {"text": text, "lang": document.lang, "definition": labels.pop(key)}


def load(name, leave_out=()):
    labelled = [row for row in rows(name) if row["text"] not in leave_out]
    documents = [parse("", row["text"], row["lang"]) for row in labelled]
    return [
        Sentence(
            list(find_candidates(replace(document, tagged=tagged))),
            row["definition"],
            row.get("term"),
        )
        for row, document, tagged in zip(
            labelled, documents, analyse_all(documents, lemmas=False), strict=True
        )
    ]


def examples(sets, left_out=None):
    for name, sentences in sets.items():
        for index, (candidates, is_definition, term) in enumerate(sentences):
            if index % FOLDS == left_out:
                continue
            if is_definition:  # a labelled text may hold several sentences
                candidates = sorted(candidates, key=lambda c: (c.term != term, c.start - c.end))[:1]
            for candidate in candidates:
                yield Example(candidate, is_definition, TRAINING[name][not is_definition])


def scores(sentences, filters):
    """Precision, recall, F1 and LT4eL's F; then the F1 of the grammar alone."""
    found = [
        any(filters[index % len(filters)].score(each) >= THRESHOLD for each in sentence.candidates)
        for index, sentence in enumerate(sentences)
    ]
    grammar = [bool(sentence.candidates) for sentence in sentences]
    return *measures(sentences, found), measures(sentences, grammar)[2]


def terms_right(sentences):
    """The share of definitions whose proposed term is the gold one, or holds it, or lies in it."""
    return mean(
        any(a in b or b in a for a in (each.term.lower() for each in sentence.candidates))
        for sentence in sentences
        if sentence.candidates and (b := (sentence.term or "").lower())
    )


def measures(sentences, found):
    gold = [sentence.is_definition for sentence in sentences]
    hits = sum(a and b for a, b in zip(gold, found, strict=True))
    p, r = hits / max(1, sum(found)), hits / sum(gold)
    return (p, r, 2 * p * r / (p + r), 3 * p * r / (2 * p + r)) if hits else (0.0,) * 4


def cross_validate(sets, seed):
    sets = {name: random.Random(seed).sample(own, len(own)) for name, own in sets.items()}
    filters = [train(list(examples(sets, fold))) for fold in range(FOLDS)]
    return {name: scores(sets[name], filters) for name in sets if name != "treebanks"}


def means(results):
    return [mean(column) for column in zip(*results, strict=True)]


def classifier():
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    return make_pipeline(vectoriser, LogisticRegression(C=3, class_weight="balanced"))


def texts_and_labels(names):
    labelled = [row for name in names for row in rows(name)]
    return [row["text"] for row in labelled], [row["definition"] for row in labelled]


def baseline():
    """F1 of a sentence classifier: from the filter's training sets, and from one set alone."""
    model = classifier().fit(*texts_and_labels(TRAINING))
    unseen = {name: texts_and_labels([name]) for name in UNSEEN}
    f1 = {name: f1_score(labels, model.predict(texts)) for name, (texts, labels) in unseen.items()}
    table(["Set", "F1 of tf-idf with logistic regression"], f1.items())
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    alone = {name: texts_and_labels([name]) for name in ("w00", "wcl", "deft")}
    f1 = {
        name: f1_score(labels, cross_val_predict(classifier(), texts, labels, cv=folds))
        for name, (texts, labels) in alone.items()
    }
    table(["Set", "F1 when cross-validated on that set alone"], f1.items())


def main():
    sets = {name: load(name) for name in TRAINING}
    if "--train" in sys.argv:
        SHIPPED.write_text(train(list(examples(sets))).table(), encoding="utf-8")
    rounds = [cross_validate(sets, seed) for seed in range(SHUFFLES)]
    results = {name: means([each[name] for each in rounds]) for name in rounds[0]}
    results |= {name: scores(load(name), [shipped_filter()]) for name in UNSEEN}
    eight = [result for name, result in results.items() if name.startswith("model_labelled")]
    results["mean of the eight"] = means(eight)
    header = ["Set", "Precision", "Recall", "F1", "LT4eL's F", "F1 without the filter"]
    table(header, ([name, *(f"{x:.3f}" for x in result)] for name, result in results.items()))
    table(["Shuffle", "F1 on W00"], ([seed, each["w00"][2]] for seed, each in enumerate(rounds)))
    table(["Set", "Terms right"], ([name, terms_right(sets[name])] for name in ("w00", "wcl")))
    baseline()
    speed()


def speed():
    papers = data_folder() / "keywords/en_semeval2010.jsonl"
    with papers.open(encoding="utf-8") as lines:
        words = sum(len(json.loads(line)["text"].split()) for line in lines)
    used = process(DILEO, "glossary", papers, "--json")
    found = json.loads(used.stdout)
    row = [words, round(words / used.cpu), mean(len(each["definitions"]) for each in found)]
    table(["Words", "Words per CPU second", "Definitions per paper"], [row])


if __name__ == "__main__":
    main()
