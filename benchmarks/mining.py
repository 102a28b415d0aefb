"""`dileo mine --method paper` as a whole process beside a plain script, and `mine` on large inputs.

OMP_NUM_THREADS=1 python benchmarks/mining.py [ANOTHER_DILEO]

The demo is also mined with the other program, such as that of an earlier release.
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
    runs = [dileo("mine", "--method", "paper", "--json") for _ in range(3)]
    plain = process(
        sys.executable, Path(__file__).with_name("plain_mining.py"), folder / "study.ttl"
    )
    seconds = statistics.median(run.cpu for run in runs)
    found = "K = {k}, α = {alpha}, FI-measure {fi_measure:.3f}".format(**json.loads(runs[0].stdout))
    yield "dileo mine --method paper", seconds, "", found
    yield "rdflib and scikit-learn", plain.cpu, f"{plain.cpu / seconds:.1f}×", plain.stdout.strip()


def demo(program, folder):
    process(program, "demo", folder)
    runs = [process(program, "-C", folder, "mine") for _ in range(3)]
    return process(program, "--version").stdout.strip(), statistics.median(run.cpu for run in runs)


def large(papers, features):
    """In a process of its own, whose memory includes making the data."""
    used = process(sys.executable, __file__, "--large", papers, features)
    return f"{papers:,} × {features}", *json.loads(used.stdout), round(used.peak_mb)


def mine_large(papers, features):
    X, truth, _ = planted(np.random.default_rng(0), 6, papers, features)
    seconds, result = cpu_seconds(lambda: mine(X, facets=np.arange(features) % 4))
    print(json.dumps([seconds, result.k, adjusted_rand_score(truth, result.labels)]))


if __name__ == "__main__":
    if "--large" in sys.argv:
        sys.exit(mine_large(*map(int, sys.argv[2:])))
    with tempfile.TemporaryDirectory() as folder:
        programs = enumerate([DILEO, *sys.argv[1:]])
        table(["The demo", "CPU seconds"], (demo(p, Path(folder, str(n))) for n, p in programs))
        table(["Process", "CPU seconds", "Ratio", "Result"], whole_process(Path(folder, "study")))
    sizes = [(100_000, 24), (100_000, 300)]
    table(["Six types", "CPU seconds", "K", "ARI", "Peak MB"], (large(*size) for size in sizes))
