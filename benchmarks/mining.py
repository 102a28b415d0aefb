"""`dileo mine --method paper` as a whole process beside a plain script, and `mine` on large inputs.

OMP_NUM_THREADS=1 python benchmarks/mining.py
"""

import json
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dileo_mining.patterns import mine
from measure import DILEO, cpu_seconds, process, table
from pattern_data import TABLE1, planted


def whole_process(folder):
    dileo = partial(process, DILEO, "-C", folder)
    process(DILEO, "init", folder)
    dileo("import", TABLE1)
    dileo("export", folder / "study.ttl")
    runs = [dileo("mine", "--method", "paper", "--json") for _ in range(5)]
    plain = process(
        sys.executable, Path(__file__).with_name("plain_mining.py"), folder / "study.ttl"
    )
    seconds = statistics.median(run.cpu for run in runs)
    found = "K = {k}, α = {alpha}, FI-measure {fi_measure:.3f}".format(**json.loads(runs[0].stdout))
    yield "dileo mine --method paper", seconds, "", found
    yield "rdflib and scikit-learn", plain.cpu, f"{plain.cpu / seconds:.1f}×", plain.stdout.strip()


def large(papers, features):
    """Sizes of one width share their patterns, so that their ARIs can be compared."""
    X, truth, _ = planted(np.random.default_rng(0), 6, 100_000, features)
    X, truth = X[:papers], truth[:papers]
    seconds, result = cpu_seconds(lambda: mine(X, facets=np.arange(features) % 4))
    return f"{papers:,} × {features}", seconds, result.k, adjusted_rand_score(truth, result.labels)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table(["Process", "CPU seconds", "Ratio", "Result"], whole_process(Path(folder, "study")))
    sizes = [(240, 24), (10_000, 24), (100_000, 24), (100_000, 300)]
    table(["Six planted patterns", "CPU seconds", "K", "ARI"], (large(*size) for size in sizes))
