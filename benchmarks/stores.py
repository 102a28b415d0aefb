"""Importing and mining in each kind of store.

python benchmarks/stores.py [PAPERS] [embedded] [oxigraph] [virtuoso]
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

from measure import DILEO, process, table
from studies import write_sheets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import servers

STORES = {
    "embedded": lambda folder: contextlib.nullcontext(),
    "oxigraph": servers.oxigraph,
    "virtuoso": lambda folder: servers.virtuoso(folder, row_cap=10_000_000),
}


def measure(scratch, name, sheets):
    study, login = scratch / name, servers.VIRTUOSO_LOGIN if name == "virtuoso" else {}
    with STORES[name](scratch / f"{name}-server") as url:
        process(DILEO, "init", study, *(("--store", url) if url else ()), env=login)
        steps = [("import", *sheets), ("mine", "--json"), ("annotate", "p1", "Report")]
        done = [process(DILEO, "-C", study, *step, env=login) for step in steps]
    row = name, *(step.wall for step in done), round(max(step.peak_mb for step in done))
    return row, json.loads(done[1].stdout)["patterns"]


if __name__ == "__main__":
    papers = next((int(word) for word in sys.argv[1:] if word.isdigit()), 10_000)
    names = [word for word in sys.argv[1:] if not word.isdigit()] or STORES
    with tempfile.TemporaryDirectory() as folder:
        sheets = write_sheets(Path(folder), papers, with_abstracts=True)
        rows, patterns = zip(*(measure(Path(folder), name, sheets) for name in names), strict=True)
    table(("Store", "Import (s)", "First mining (s)", "Annotate (s)", "dileo's peak MB"), rows)
    print(f"The same patterns in each: {all(found == patterns[0] for found in patterns)}")
