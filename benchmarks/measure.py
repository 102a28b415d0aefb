"""What the benchmarks share: the data folder, timers and a table printer."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DILEO = str(Path(sys.executable).with_name("dileo"))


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
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=err, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode:
            sys.exit(f"{command} exited with {child.returncode}:\n{err.read()[-2000:]}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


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
