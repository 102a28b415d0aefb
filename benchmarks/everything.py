"""Every feature through the command line, Python and HTTP, at several sizes.

    python benchmarks/everything.py [PAPERS...] [FEATURE...]

By default it runs every feature at 100, 10000 and 100000 papers.

"First" is the command's first run, which fills its caches; the other columns come after it.
The command line's times are of the whole process. A door that lacks the feature shows "-".
"""

import itertools
import re
import sys
import tempfile
import time
from pathlib import Path

from dileo import Study
from dileo.report import write_report
from measure import DILEO, process, table
from serving import SAVE, serving
from studies import write_sheets


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def features(study, client, scratch):
    """Each feature's name, command, Python call and HTTP request."""
    fresh = itertools.count()

    def get(path, **parameters):
        return lambda: client.get(path, params=parameters).raise_for_status()

    def post(path, **form):
        return lambda: _accepted(client.post(path, data=form))

    def mine_by_http():
        post("/patterns")()
        while "<progress" in client.get("/patterns").text:
            time.sleep(0.05)

    def save_by_http():
        post("/sparql", update=SAVE.format(paper="p1", group=next(fresh)))()

    return [
        ("mine", "mine", study.runs.mine, mine_by_http),
        ("list runs", "runs", study.runs.list, get("/patterns")),
        (
            "report",
            f"report {scratch}/r.html",
            lambda: write_report(study, study.runs.get(), scratch / "r.html"),
            get("/report/download", file="report.html"),
        ),
        (
            "plan",
            "plan Design",
            lambda: study.insights.plan("Design"),
            get("/plan", **{"class": "Design"}),
        ),
        ("trends", "trends", study.insights.trends, get("/trends")),
        ("gaps", "gaps Goals Means", lambda: study.insights.gaps("Goals", "Means"), get("/gaps")),
        ("list papers", "papers", study.papers.list, get("/papers")),
        (
            "query",
            "query papers-with -p class=FieldStudies",
            lambda: study.query("papers-with", **{"class": "FieldStudies"}),
            get("/sparql", query=study.queries.text("papers-with", **{"class": "FieldStudies"})),
        ),
        ("validate --full", "validate --full", lambda: study.validate(full=True), None),
        (
            "search",
            "search usability metadata",
            lambda: study.search.find("usability metadata"),
            get("/papers", q="usability metadata"),
        ),
        (
            "suggest for a paper",
            "suggest --paper p3",
            lambda: study.suggestions.for_paper("p3"),
            get("/annotate/suggestions", paper="p3"),
        ),
        (
            "keywords of a paper",
            "keywords candidates p3",
            lambda: study.keywords.candidates("p3"),
            get("/keywords", paper="p3"),
        ),
        (
            "definitions of a paper",
            "glossary candidates p3",
            lambda: study.glossary.candidates(["p3"]),
            get("/glossary/candidates", paper="p3"),
        ),
        ("duplicates", "duplicates", lambda: study.papers.duplicates.list(), None),
        ("agreement", "agreement", study.adjudication.agreement, get("/agreement")),
        ("differences", "coders diff", study.adjudication.differences, get("/adjudicate")),
        ("ontology check", "ontology check", study.engineering.check, None),
        (
            "codebook",
            f"ontology docs {scratch}/c.html",
            lambda: study.engineering.write_codebook(scratch / "c.html"),
            None,
        ),
        ("export", f"export {scratch}/all.nq", lambda: study.export(scratch / "all.nq"), None),
        (
            "decide",
            "screen decide p{n} include --rater a",
            lambda: study.screening.decide("p7", "b", True),
            post("/screen", paper="p8", decision="include"),
        ),
        (
            "next to screen",
            "screen next --rater a",
            lambda: study.screening.next("a"),
            get("/screen"),
        ),
        (
            "annotate",
            "annotate p1 Record --group c{n}",
            lambda: study.codings.add([("p1", "Record", None, None, "python")]),
            save_by_http,
        ),
    ]


def _accepted(reply):
    assert reply.status_code < 400, reply.text


def _parts(sheet):
    """A sheet in pieces that the server's limit on a request admits."""
    with sheet.open("rb") as file:
        header = file.readline()
        while lines := file.readlines(90_000_000):
            yield header + b"".join(lines)


def importing(scratch, sheets, every_door):
    """Return the timings, the command's peak memory, and the study that it made."""
    studies = [Study.create(scratch / door) for door in ("command", "python", "http")]
    command = process(DILEO, "-C", studies[0].folder, "import", *sheets)
    if not every_door:
        return command, "-", "-", studies[0]
    python = seconds(lambda: studies[1].import_files(sheets))
    with serving(studies[2]) as connect, connect() as client:
        uploads = [{"files": (path.name, part)} for path in sheets for part in _parts(path)]
        http = seconds(lambda: [_accepted(client.post("/", files=part)) for part in uploads])
    assert len({study.papers.count() for study in studies}) == 1
    return command, python, http, studies[0]


def measure(scratch, papers, only):
    imported, python, http, study = importing(
        scratch, write_sheets(scratch, papers, with_abstracts=True), not only or "import" in only
    )
    rows, mined = [("import", imported.wall, "-", python, http, round(imported.peak_mb))], None
    sample = [f"p{n}" for n in range(min(papers, 1000))]
    for coder, left_out in (("a", "Report"), ("b", "Compare")):
        coded = study.codings.all(papers=sample).values()
        study.codings.add((a for paper in coded for a in paper if left_out not in a), coder)
    with serving(study) as connect, connect() as client:
        client.cookies.set("dileo-name", "c")
        for name, command, call, request in features(study, client, scratch):
            if only and name not in (*only, "mine"):
                continue
            first, again = (
                process(DILEO, "-C", study.folder, *re.sub("{n}", str(n), command).split())
                for n in (1, 2)
            )
            mined = mined or first
            by_http = seconds(request) if request else "-"
            rows.append(
                (name, first.wall, again.wall, seconds(call), by_http, round(first.peak_mb))
            )
    print(f"{papers:,} papers, in seconds\n")
    table(("Feature", "First", "Command", "Python", "HTTP", "Peak MB"), rows)
    return imported.wall + mined.wall, max(imported.peak_mb, mined.peak_mb)


if __name__ == "__main__":
    totals = []
    names = [word for word in sys.argv[1:] if not word.isdigit()]
    for size in [int(word) for word in sys.argv[1:] if word.isdigit()] or (100, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            wall, peak = measure(Path(folder), size, names)
        totals.append((f"{size:,}", wall, round(peak)))
    table(("Papers", "Import and mine (s)", "Peak MB"), totals)
