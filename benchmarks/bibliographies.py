"""Reading bibliographies beside bibtexparser and rispy, and screening a large study.

Usage: python benchmarks/bibliographies.py [PAPERS]

The large study is synthetic: its titles and abstracts mix those of the JCDL records.
"""

import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import bibtexparser
import rispy
from bibtexparser.middlewares import LatexDecodingMiddleware

from dileo import Study
from dileo.bibliography.export import write_bibliography
from dileo.readers.bibliographies import read_bibliography
from measure import DILEO, cpu_seconds, data_folder, process, table


def reading(folder, bib, papers):
    ris = folder / "jcdl.ris"
    write_bibliography(papers, ris)
    decoding = [LatexDecodingMiddleware()]
    peers = {
        "bibtexparser, LaTeX decoded": (
            bib,
            lambda: bibtexparser.parse_file(str(bib), None, decoding),
        ),
        "bibtexparser, raw fields": (bib, lambda: bibtexparser.parse_file(str(bib))),
        "rispy, raw fields": (ris, lambda: rispy.load(ris, encoding="utf-8")),
    }
    for name, (path, peer) in peers.items():
        yield name, cpu_seconds(peer)[0], cpu_seconds(lambda p=path: read_bibliography(p))[0]


def synthetic(papers, size):
    rng = random.Random(0)
    words = [word for paper in papers for word in paper.title.split()]
    sentences = [part for paper in papers for part in (paper.abstract or "").split(". ") if part]
    for n in range(size):
        title, abstract = " ".join(rng.sample(words, 9)), ". ".join(rng.sample(sentences, 6))
        yield replace(
            rng.choice(papers), id=f"p{n}", doi=f"10.1/{n}", title=title, abstract=abstract
        )


def screening(folder, papers):
    study = Study.create(folder / "study")
    write_bibliography(papers, folder / "search.ris")
    rows = (f"{p.id},{int('user' in p.title.lower())}\n" for p in papers[: len(papers) // 50])
    (folder / "decisions.csv").write_text("paper,rater1\n" + "".join(rows))
    steps = {
        "import": ("import", folder / "search.ris"),
        "duplicates": ("duplicates",),
        "import decisions on 2%": ("import", folder / "decisions.csv"),
        "screen next, the first time": ("screen", "next", "--rater", "rater1"),
        "screen next, again": ("screen", "next", "--rater", "rater1"),
        "screen status": ("screen", "status"),
    }
    for name, command in steps.items():
        yield name, process(DILEO, "-C", study.folder, *command).cpu
    [paper] = study.screening.next("rater1")
    decide = cpu_seconds(lambda: study.screening.decide(paper.id, "rater1", True))
    yield "decide, in an open study", decide[0]
    yield "next, in an open study", cpu_seconds(lambda: study.screening.next("rater1"))[0]


def main(size="100000"):
    with tempfile.TemporaryDirectory() as name:
        folder, years = Path(name), sorted((data_folder() / "jcdl").glob("*.bib"))
        bib = folder / "jcdl.bib"
        bib.write_bytes(b"\n".join(path.read_bytes() for path in years))
        papers = [row.paper for row in read_bibliography(bib).papers]
        table(["Peer", "Peer CPU s", "dileo CPU s"], reading(folder, bib, papers))
        table(["Step", "CPU s"], screening(folder, list(synthetic(papers, int(size)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
