"""How fast sheets are read: python benchmarks/sheets.py"""

import csv
import random
import sys
import tempfile
from pathlib import Path

from dileo.model.spreadsheets import write_table
from measure import process, table

READ = "import sys, pathlib; path = pathlib.Path(sys.argv[1]); "
TABLE = READ + "from dileo.readers.tables import read_table; read_table(path)"
SHEET = READ + "from dileo.sheets import read_sheet; read_sheet(path)"
PLAIN = {
    ".csv": READ + "import csv; list(csv.reader(path.open(newline='')))",
    ".xlsx": READ + "import openpyxl; list(openpyxl.load_workbook(path, True).active.values)",
}
FACETS = ["method", "setting", "users", "measure", "data"]


def tidy(path, papers, draw):
    with path.open("w", newline="") as file:
        rows = (
            (f"p{paper}", f"{facet}.value{value}")
            for paper in range(papers)
            for facet in FACETS
            for value in draw.sample(range(20), 3)
        )
        csv.writer(file).writerows([("paper", "class"), *rows])


def coded(path, papers, draw):
    def row(paper):
        cells = ["; ".join(f"{f} {v}" for v in draw.sample(range(20), 2)) for f in FACETS]
        return [f"p{paper}", f"Title {paper}", 2000 + paper % 20, *cells, f"note {draw.random()}"]

    write_table(path, ["id", "title", "year", *FACETS, "findings"], map(row, range(papers)))


def measured(folder):
    for make, papers, suffix in [
        # Smallest first: a child's peak memory starts from this process's.
        (coded, 10_000, ".xlsx"),
        (coded, 10_000, ".csv"),
        (tidy, 10_000, ".csv"),
        (coded, 100_000, ".csv"),
        (tidy, 100_000, ".csv"),
    ]:
        path = folder / f"{make.__name__}{suffix}"
        make(path, papers, random.Random(0))
        plain, cells, sheet = (
            process(sys.executable, "-c", code, path) for code in (PLAIN[suffix], TABLE, SHEET)
        )
        yield path.name, f"{papers:,}", plain.cpu, cells.cpu, sheet.cpu, round(sheet.peak_mb)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Sheet", "Papers", "csv or openpyxl", "read_table", "read_sheet", "Peak MB"]
        table(header, measured(Path(scratch)))
