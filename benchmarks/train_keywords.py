"""Train the shipped keyword ranker.

python benchmarks/train_keywords.py
"""

import json
import re

from dileo.readers.documents.plain import parse
from dileo_mining.text.keywords import training
from dileo_mining.text.keywords.ranker import SHIPPED
from measure import data_folder

# Each set's weight in training. Inspec is for evaluation only, and must stay out.
SHARES = {
    "en_semeval2010": 3.0,
    "en_semeval2010 abstracts": 0.45,
    "en_jcdl": 6.0,
    "de_dhd": 2.5,
    "pt_bn110": 0.3,
    "pt_capes": 0.4,
    "pl_pak2018": 0.2,
}
ABSTRACT = re.compile(
    r"\nabstract\s(.{200,2500}?)\n(categories|general terms|keywords|1\.? )", re.I | re.S
)


def records(name):
    path = data_folder() / "keywords" / f"{name.split()[0]}.jsonl"
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def abstract(text):
    """Readers' keywords on a short text teach the ranker to keep long noun phrases whole."""
    found = ABSTRACT.search(text)
    return text.partition("\n")[0] + "\n\n" + (found[1] if found else text[200:1500])


def read(name):
    """The documents as `dileo keywords` sees them, and their gold keywords."""
    cut = abstract if name.endswith("abstracts") else str
    found = records(name)
    return [parse(r["id"], cut(r["text"]), r["lang"]) for r in found], [
        r["keywords"] for r in found
    ]


def all_examples():
    return {name: training.examples(*read(name)) for name in SHARES}


def train(sets):
    data = [example for own in sets.values() for example in own]
    weights = [SHARES[name] / len(own) for name, own in sets.items() for _ in own]
    whole = [e for name, own in sets.items() if not name.endswith("abstracts") for e in own]
    return training.train(data, weights, whole)


if __name__ == "__main__":
    ranker = train(all_examples())
    with SHIPPED.open("wb") as file:
        ranker.save(file)
    print(f"Wrote {SHIPPED.name}, {SHIPPED.stat().st_size // 1000} kB.")
