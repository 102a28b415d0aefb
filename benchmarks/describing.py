"""`describe` beside pandas and matplotlib: python benchmarks/describing.py PEER_PYTHON

PEER_PYTHON has the packages of peers/describing.txt.
"""

import csv
import random
import shutil
import sys
import tempfile
from pathlib import Path

from measure import DILEO, data_folder, process, table

PEER = Path(__file__).parent / "peers" / "describing_matplotlib.py"
GREEN_AI = [
    *("Venue Type", "Green AI definition", "Study type", "Topic", "Domain", "Type of data"),
    *("Artifact considered", "Considered phase", "Validation type", "Industry involvement"),
    *("Intended reader", "Providing Tool"),
]
MADE_UP = ["Topic", "Domain", "Method", "Setting", "Users", "Measure"]


def made_up(path, papers):
    draw = random.Random(0)

    def row(paper):
        cells = ("; ".join(f"{f} {v}" for v in draw.sample("abcdefghij", 2)) for f in MADE_UP)
        return f"p{paper}", 2000 + paper % 20, *cells

    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("ID", "Year", *MADE_UP), *map(row, range(papers))])
    return path


def measured(peer, folder):
    sheets = {shutil.copy(data_folder() / "sheets" / "green_ai.csv", folder): GREEN_AI}
    sheets |= {made_up(folder / f"{n}-papers.csv", n): MADE_UP for n in (1_000, 10_000)}
    for sheet, facets in sheets.items():
        for job, options, formats in [
            ("Charts as SVG", ("--report", folder / "map.html"), "svg"),
            ("As SVG, PDF and PNG", ("--write-up", folder / Path(sheet).stem), "svg,pdf,png"),
        ]:
            ours = process(DILEO, "describe", sheet, *options, "--force").cpu
            command = peer, PEER, sheet, folder, formats, "Topic", "Domain", *facets
            theirs = process(*command).cpu
            yield Path(sheet).name, job, ours, theirs, theirs / ours


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Sheet", "Job", "dileo", "pandas and matplotlib", "Ratio"]
        table(header, measured(sys.argv[1], Path(scratch)))
