"""`validate --full` beside other validators and reasoners, each as a whole process.

    PEER_PYTHON=... python benchmarks/validating.py

PEER_PYTHON has the packages of peers/validation.txt. The peers get their input ready-made.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import pyhornedowl

from dileo import Study
from dileo.model import terms
from dileo.model.vocabulary import TYPE
from dileo_ontology import shapes
from measure import DILEO, process, table
from studies import write_sheets

PYSHACL = """
import sys, pyshacl
assert pyshacl.validate(sys.argv[1], shacl_graph=sys.argv[2], allow_warnings=True)[0]
"""
SHIFTY = """
import sys, pathlib, shifty
data, shapes = map(pathlib.Path, sys.argv[1:])
assert shifty.validate_algebra(data, shapes, infer=False, minimum_severity="violation").conforms
"""


def prepare(folder, papers):
    study = Study.create(folder / "study")
    study.import_files(write_sheets(folder, papers))
    study.export(folder / "data.nt")
    (folder / "shapes.ttl").write_text(shapes.turtle(shapes.derive(study.ontology)))
    return study


def functional_syntax(study, path):
    """Konclude's own input: the axioms, and only the assertions that a reasoner needs."""
    text = study.ontology.graph().serialize(format="xml")
    axioms = pyhornedowl.open_ontology_from_string(text, "rdf").save_to_string("ofn")
    rules, said = study.workspace.validator.rules, []
    for s, p, o, _ in study.workspace.db.quads(terms.DEFAULT):
        if p == TYPE and o in rules.classes:
            said.append(f"ClassAssertion({o} {s})")
        elif p in rules.logical:
            said.append(f"ObjectPropertyAssertion({p} {s} {o})")
    path.write_text(axioms.rstrip().removesuffix(")") + "\n".join(said) + "\n)")


def ours(study):
    runs = [process(DILEO, "-C", study.folder, "validate", "--full") for _ in range(3)]
    return sorted(runs)[1]


def row(papers, name, mine, *peers):
    wall, cpu = sum(peer.wall for peer in peers), sum(peer.cpu for peer in peers)
    each = " + ".join(f"{peer.wall:.1f}" for peer in peers)
    return f"{papers:,}", mine.wall, name, each, wall / mine.wall, cpu / mine.cpu


def main(scratch):
    small, large = scratch / "10000", scratch / "20000"
    study = prepare(small, 10_000)
    shacl = process(sys.executable, "-c", PYSHACL, small / "data.nt", small / "shapes.ttl")
    rows = [row(10_000, "pySHACL", ours(study), shacl)]
    study = prepare(large, 20_000)
    functional_syntax(study, large / "data.ofn")
    peer = os.environ.get("PEER_PYTHON", sys.executable)
    shifty = process(peer, "-c", SHIFTY, large / "data.nt", large / "shapes.ttl")
    konclude = process("Konclude", "consistency", "-w", "2", "-i", large / "data.ofn")
    assert "is consistent" in konclude.stdout, konclude.stdout
    rows.append(row(20_000, "pyshifty + Konclude", ours(study), shifty, konclude))
    table(("Papers", "dileo (s)", "Peers", "Peers (s)", "Ratio", "Ratio of CPU time"), rows)
    starts = {
        "dileo --help": (DILEO, "--help"),
        "import rdflib": (sys.executable, "-c", "import rdflib"),
    }
    table(
        ("Process", "Milliseconds"),
        [
            (name, 1000 * statistics.median(process(*c).wall for _ in range(15)))
            for name, c in starts.items()
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
