"""Reading bibliographies beside bibtexparser and rispy: python benchmarks/bibliographies.py"""

import tempfile
from pathlib import Path

import bibtexparser
import rispy
from bibtexparser.middlewares import LatexDecodingMiddleware

from dileo.exchange.bibliographies import write_bibliography
from dileo.readers.bibliographies import read_bibliography
from measure import cpu_seconds, data_folder, table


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


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, years = Path(name), sorted((data_folder() / "jcdl").glob("*.bib"))
        bib = folder / "jcdl.bib"
        bib.write_bytes(b"\n".join(path.read_bytes() for path in years))
        papers = [row.paper for row in read_bibliography(bib).papers]
        table(["Peer", "Peer CPU s", "dileo CPU s"], reading(folder, bib, papers))


if __name__ == "__main__":
    main()
