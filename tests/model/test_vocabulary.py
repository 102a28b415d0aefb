import re
from pathlib import Path

from dileo_ontology import DILEO, load, reasoner
from dileo_ontology.vocabulary import DEFINITION, DS, LABEL

ROOT = Path(__file__).parents[2]
VOCABULARY = load(DILEO.with_name("study.ttl"))


def test_the_vocabulary_defines_exactly_the_terms_that_are_used():
    sources = [
        path.read_text(encoding="utf-8")
        for folder in ("kb", "ontology", "queries")
        for suffix in ("py", "rq")
        for path in (ROOT / folder).rglob(f"*.{suffix}")
    ]
    used = set(re.findall(r'(?:\bDS\.|\bds:|\bDS \+ ")([A-Za-z]+)', "\n".join(sources)))
    defined = {
        iri.removeprefix(DS)
        for iri, _ in VOCABULARY.index.pairs(DEFINITION)
        if VOCABULARY.index.objects(iri, LABEL)
    }
    assert used == defined


def test_an_export_is_consistent_with_the_vocabulary(demo, tmp_path):
    demo.export(tmp_path / "all.nt")
    data = (tmp_path / "all.nt").read_text(encoding="utf-8")
    assert reasoner.first_inconsistent(VOCABULARY.ntriples(), [data]) is None
