"""What the benchmarks share: the data folder, timers and a table printer."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the test data generators

DILEO = str(Path(sys.executable).with_name("dileo"))
# A process starts with its parent's peak memory, so a small one stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
print("", wall, cpu, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float
    stdout: str


def data_folder():
    if not os.environ.get("DILEO_DATA"):
        sys.exit("Set DILEO_DATA to the folder of third-party data sets.")
    return Path(os.environ["DILEO_DATA"])


def process(*command, env=None):
    """Run a whole process, and measure it together with its children."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
    )
    if done.returncode:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return Usage(*map(float, done.stderr.split()[-3:]), done.stdout)


def cpu_seconds(work):
    """Return the CPU time of `work()` in this process, and its result."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def table(header, rows):
    """Print a Markdown table."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
