"""Every feature through the command line, Python and HTTP, in CPU seconds, with peak memory.

    python benchmarks/everything.py 100 10000 100000
    python benchmarks/everything.py 100 50000 --only runs plan --doors command --repeat 5
    python benchmarks/everything.py FOLDER --skip search suggest

Each argument is a number of papers, or the folder of a study that was made by studies.py, which is
changed. "First" is the command's first run, and "Again" one with nothing written since. Every
other, through any door, comes right after an annotation was saved.
A door that lacks the feature shows "-".
"""

import argparse
import contextlib
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

from dileo import Study
from features import features
from measure import DILEO, cpu_seconds, process, table
from serving import serving
from studies import write_review, write_sheets


def built(scratch, papers, options):
    study = Study.create(scratch / "study")
    sheets = write_sheets(scratch, papers, with_abstracts=True)
    jobs = {"import": sheets} | (
        {"import review": write_review(scratch, papers)} if options.review else {}
    )
    for name, paths in jobs.items():
        used = process(DILEO, "-C", study.folder, "import", *paths)
        print(f"{name}: {used.cpu:.3g} CPU seconds, {used.peak_mb:,.0f} MB", flush=True)
    return study


def server_seconds(request):
    def used():
        times = (child.cpu_times() for child in psutil.Process().children(recursive=True))
        return sum(each.user + each.system for each in times)

    before = used()
    request()
    return used() - before


def timed(study, feature, options, numbers):
    """The seconds of the command at first, again and after a write, of Python and of HTTP."""

    def command():
        words = feature.command.replace("{n}", str(next(numbers) % 100)).split()
        return process(DILEO, "-C", study.folder, *words)

    def after_writes(work, warm=False):
        if warm:
            work()
        taken = []
        for _ in range(options.repeat):
            had = {a.subject for a in study.codings.get("p2")}
            edit = study.codings.remove if "Recommend" in had else study.codings.add
            edit([("p2", "Recommend")])
            taken.append(work())
        return taken

    feature.before()
    first = command()
    again = [command() for _ in range(0 if feature.once else options.repeat)]
    later = [] if feature.once else after_writes(command)
    cells = [statistics.median(u.cpu for u in us) if us else "-" for us in ([first], again, later)]
    for door, work, clock in (
        ("python", feature.call, lambda: cpu_seconds(feature.call)[0]),
        ("http", feature.request, lambda: server_seconds(feature.request)),
    ):
        wanted = work and door in options.doors and options.repeat and not feature.once
        cells.append(statistics.median(after_writes(clock, warm=True)) if wanted else "-")
    return *cells, round(max(used.peak_mb for used in (first, *again, *later)))


def measured(study, scratch, options):
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        client = None
        if "http" in options.doors:
            client = stack.enter_context(stack.enter_context(serving(study))())
            client.post("/name", data={"name": "c"})
        for feature in features(study, client, scratch):
            wanted = feature.name in (options.only or [feature.name])
            if wanted and feature.name not in options.skip:
                try:
                    yield feature.name, *timed(study, feature, options, numbers)
                except (Exception, SystemExit) as error:  # the other rows are still of use
                    print(f"{feature.name} failed: {error}", file=sys.stderr)
            elif feature.name == "mine" and not len(study.runs):
                yield feature.name, *timed(study, feature._replace(once=True), options, numbers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=["100", "10000", "100000"])
    parser.add_argument("--only", nargs="+", default=[], metavar="FEATURE")
    parser.add_argument("--skip", nargs="+", default=[], metavar="FEATURE")
    parser.add_argument("--doors", nargs="+", default=["command", "python", "http"])
    parser.add_argument("--repeat", type=int, default=1, help="a median of so many; 0 for First")
    parser.add_argument("--review", action="store_true", help="add screening, venues and groups")
    options = parser.parse_args()
    for given in options.studies:
        with tempfile.TemporaryDirectory() as folder:
            study = built(Path(folder), int(given), options) if given.isdigit() else Study(given)
            print(f"{study.papers.count():,} papers\n")
            header = "Feature", "First", "Again", "After a write", "Python", "HTTP", "Peak MB"
            table(header, measured(study, Path(folder), options))
