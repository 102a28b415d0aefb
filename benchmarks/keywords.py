"""Keyword quality, as F1@10.

python benchmarks/keywords.py PEER_PYTHON [untuned] [quality] [languages] [adapting]
python benchmarks/keywords.py PKE_PYTHON pke

PEER_PYTHON has benchmarks/peers/keywords.txt installed, and PKE_PYTHON keywords_pke.txt.
"""

import csv
import json
import re
import sys
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path
from statistics import fmean, pstdev

import Stemmer

from dileo.readers.bibliographies import read_bibliography
from dileo.readers.documents.plain import parse
from dileo_mining.text.evaluation.keyword_gold import distinct_keys, f1_at
from dileo_mining.text.keywords import extract_keywords, training
from measure import data_folder, process, table
from train_keywords import all_examples, read, train

SETS = ("en_semeval2010", "en_jcdl", "de_dhd", "pt_bn110", "pt_capes", "pl_pak2018", "en_inspec")
FOLDS = 5
YAKE = Path(__file__).with_name("peers") / "keywords_yake.py"
PKE = YAKE.with_name("keywords_pke.py")


def f1_scores(lists, gold, lang):
    """Phrases match by their Snowball stems alone, without dileo's own spelling rules."""
    stem = Stemmer.Stemmer(lang).stemWords

    def key(phrase):
        return " ".join(stem(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", phrase).lower())))

    pairs = zip(lists, gold, strict=True)
    return [100 * f1_at(10, distinct_keys(a, key), distinct_keys(b, key)) for a, b in pairs if b]


def scores(documents, gold, **options):
    lists = extract_keywords(documents, top=10, **options)
    return f1_scores([[k.text for k in own] for own in lists], gold, documents[0].lang)


def with_error(values):
    return f"{fmean(values):.1f} ± {pstdev(values) / len(values) ** 0.5:.1f}"


def by_peer(script, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.json")
        path.write_text(json.dumps(texts), encoding="utf-8")
        return json.loads(process(sys.argv[1], script, path).stdout)


def peer_scores(documents, gold):
    """Those of YAKE, and those of yake-rust."""
    found = by_peer(YAKE, [(document.lang, document.text) for document in documents])
    return [f1_scores(lists, gold, documents[0].lang) for lists in found.values()]


def cso_topics():
    def rows(name):
        with (data_folder() / "studies" / "cso_gold" / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    labels, topics = {row["class"]: row["label"] for row in rows("scheme.csv")}, defaultdict(list)
    for row in rows("annotations.csv"):
        topics[row["paper"]].append(labels[row["class"]])
    return [(row["title"], row["abstract"], topics[row["id"]]) for row in rows("papers.csv")]


def exported_records():
    """Of the sample exports, the records with an abstract and keywords, each title once."""
    files = sorted((data_folder() / "bibliographies").iterdir())
    exports = (read_bibliography(file) for file in files if file.suffix in (".bib", ".ris", ".ciw"))
    papers = {row.paper.title.lower(): row.paper for each in exports for row in each.papers}
    return [(p.title, p.abstract, p.keywords) for p in papers.values() if p.abstract and p.keywords]


def untuned(_sets, _examples):
    """The shipped ranker, on sets that were neither trained nor tuned on."""
    rows = []
    for name, records in {"CSO": cso_topics(), "Exports": exported_records()}.items():
        documents = [parse("", f"{title}\n\n{abstract}", "en") for title, abstract, _ in records]
        data = documents, [keywords for *_, keywords in records]
        columns = scores(*data), scores(*data, method="tfidf"), *peer_scores(*data)
        rows.append((name, len(records), *map(with_error, columns)))
    table(["Set", "Documents", "Learned", "TF-IDF", "YAKE", "yake-rust"], rows)


def quality(sets, examples):
    """Each document is scored by a ranker that was trained without it."""
    held_out, phrases = {name: [] for name in sets}, {name: [] for name in sets}
    for fold in range(FOLDS):
        rest = {
            n: [e for i, e in enumerate(own) if i % FOLDS != fold] for n, own in examples.items()
        }
        ranker = train(rest)
        for name, (documents, gold) in sets.items():
            data = documents[fold::FOLDS], gold[fold::FOLDS]
            held_out[name] += scores(*data, ranker=ranker)
            phrases[name] += scores(*data, ranker=ranker, method="phrases")
    methods = ("tfidf", "ridf", "adridf")
    rows = (
        (
            name,
            len(data[0]),
            with_error(held_out[name]),
            fmean(phrases[name]),
            *(fmean(scores(*data, method=m)) for m in methods),
            *map(fmean, peer_scores(*data)),
        )
        for name, data in sets.items()
    )
    header = ["Set", "Documents", "Learned", "Phrases", "TF-IDF", "RIDF", "ADRIDF"]
    table([*header, "YAKE", "yake-rust"], rows)


def pke(sets, _examples):
    """The shipped ranker beside pke, on the English abstracts that it never trained on."""
    cso = cso_topics()
    documents = [parse("", f"{title}\n\n{abstract}", "en") for title, abstract, _ in cso]
    both = {"Inspec": sets["en_inspec"], "CSO": (documents, [topics for *_, topics in cso])}
    rows = []
    for name, (documents, gold) in both.items():
        found = by_peer(PKE, [document.text for document in documents])
        columns = [scores(documents, gold, method=method) for method in ("learned", "phrases")]
        columns += (f1_scores(lists, gold, "en") for lists in found.values())
        rows.append((name, *map(with_error, columns)))
    table(["Set", "Learned", "Phrases", *found], rows)


def without(lang, examples):
    return train({name: own for name, own in examples.items() if not name.startswith(lang)})


def languages(sets, examples):
    rankers = {lang: without(lang, examples) for lang in sorted({name[:2] for name in sets})}
    rows = (
        (
            name,
            fmean(scores(*data, ranker=rankers[name[:2]])),
            fmean(scores(*data, method="adridf")),
        )
        for name, data in sets.items()
    )
    table(["Set", "Learned without its language", "ADRIDF"], rows)


def adapting(sets, examples):
    """A ranker that never saw the set's language learns from its first papers."""
    rows = []
    for name in ("de_dhd", "pt_capes"):
        ranker = without(name[:2], examples)
        documents, gold = (column[40:] for column in sets[name])
        rankers = [ranker, *(training.adapt(ranker, examples[name][:n]) for n in (3, 10, 40))]
        rows.append((name, *(fmean(scores(documents, gold, ranker=each)) for each in rankers)))
    table(["Set", "No papers", "3", "10", "40"], rows)


if __name__ == "__main__":
    sets, examples = {name: read(name) for name in SETS}, all_examples()
    parts = {part.__name__: part for part in (untuned, quality, languages, adapting)}
    for name in sys.argv[2:] or parts:
        (parts | {"pke": pke})[name](sets, examples)
