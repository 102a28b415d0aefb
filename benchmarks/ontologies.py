"""Loading ontologies, beside rdflib's parsing of the same statements, and each file's verdict."""

import tempfile
from functools import partial
from pathlib import Path

import rdflib

from dileo_ontology import DILEO, load
from dileo_ontology.checks import check
from measure import cpu_seconds, data_folder, table

RDFLIB_FORMATS = {".ttl": "turtle", ".owl": "xml"}


def best_ms(work, repeats):
    return round(1000 * min(cpu_seconds(work)[0] for _ in range(repeats)))


def row(path):
    peer = RDFLIB_FORMATS.get(path.suffix)
    theirs = best_ms(lambda: rdflib.Graph().parse(path, format=peer), 5) if peer else "not read"
    result = check(load(path))
    verdict = "consistent" if result.consistent else "inconsistent"
    empty = f", {len(result.unsatisfiable)} unsatisfiable" * bool(result.unsatisfiable)
    return path.name, result.classes, verdict + empty, best_ms(partial(load, path), 5), theirs


def synthetic_row(folder, terms):
    stanzas = (
        f'[Term]\nid: X:{n}\nname: term {n}\ndef: "What term {n} means." [X:ref]\n'
        f'synonym: "word {n}" EXACT []\n' + f"is_a: X:{n // 2}\nis_a: X:{n // 3}\n" * bool(n)
        for n in range(terms)
    )
    obo, turtle = Path(folder, "large.obo"), Path(folder, "large.ttl")
    obo.write_text("format-version: 1.2\n\n" + "\n".join(stanzas))
    seconds, ontology = cpu_seconds(partial(load, obo))
    turtle.write_text(ontology.turtle())
    return terms, len(ontology.triples), seconds, cpu_seconds(partial(load, turtle))[0]


if __name__ == "__main__":
    data = data_folder()
    paths = [DILEO, *sorted(data.glob("ontologies/*")), *data.glob("studies/*/original/*.obo")]
    table(["File", "Classes", "Verdict", "dileo, ms", "rdflib, ms"], map(row, paths))
    with tempfile.TemporaryDirectory() as scratch:
        sizes = (synthetic_row(scratch, terms) for terms in (1_500, 15_000))
        table(["Classes", "Triples", "OBO, s", "Turtle, s"], sizes)
