"""CPU time of the workbench's pages and of the report, in a small study and a large one.

python benchmarks/workbench.py [FOLDER]    (a FOLDER keeps the studies for the next time)
"""

import statistics
import sys
import tempfile
import uuid
from pathlib import Path

from starlette.testclient import TestClient

from dileo import Study
from dileo.model.spreadsheets import write_table
from dileo.report import write_report
from dileo.web.app import create_app
from dileo.web.workbench.coding_form import encode
from measure import cpu_seconds, table
from studies import write_sheets

SIZES = (200, 20_000)
PAGES = (
    *("/", "/papers", "/papers?q=survey", "/screen", "/annotate?paper=p7", "/annotate"),
    *("/annotate/suggestions?paper=p7", "/adjudicate", "/adjudicate?paper=p0", "/agreement"),
    *("/keywords", "/glossary/candidates", "/patterns", "/gaps", "/trends", "/plan?class=Design"),
)


def build(folder, papers):
    """All papers coded, half screened by two raters, and a fiftieth coded by two more coders."""
    if (folder / "study").exists():
        return Study(folder / "study")
    study = Study.create(folder / "study")
    votes = [(f"p{n}", *["include" if n % 9 != 8 else "exclude"] * 2) for n in range(papers // 2)]
    write_table(folder / "votes.csv", ("paper", "a", "b"), votes)
    study.import_files([*write_sheets(folder, papers), folder / "votes.csv"])
    for seed, coder in enumerate("ab"):
        study.import_files(write_sheets(folder / coder, papers // 50, seed)[1], coder)
    study.runs.mine()
    return study


def save(client, study):
    """Save one more class through the annotation form; returns the request's CPU seconds."""
    form = {"paper": "p7", "group": uuid.uuid4().hex, "class": "Record"}
    form |= {"version": study.codings.version("p7"), "stored": encode(*study.codings.get("p7"))}
    seconds, answer = cpu_seconds(
        lambda: client.post("/annotate", data=form, follow_redirects=False)
    )
    assert answer.status_code == 303, answer.text
    return seconds


def measure(study):
    """By page, milliseconds at its first visit, and at a later one just after a save."""
    app = create_app(Study(study.folder))
    client = TestClient(app, "http://127.0.0.1", cookies={"dileo-name": "a"})
    client.headers["Authorization"] = f"Bearer {study.team.owner_token()}"

    def visit(page):
        return cpu_seconds(lambda: client.get(page).raise_for_status())[0]

    times = {
        "saving": (save(client, study), statistics.median(save(client, study) for _ in range(9)))
    }
    for page in PAGES:
        first = visit(page)
        save(client, study)
        times[f"`{page}`"] = first, visit(page)
    fresh = Study(study.folder)
    run, path = fresh.runs.get(), study.folder / "report.html"
    times["writing the report"] = [
        cpu_seconds(lambda: write_report(fresh, run, path))[0] for _ in "12"
    ]
    return {name: [round(1000 * seconds) for seconds in pair] for name, pair in times.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        small, large = (measure(build(folder / str(size), size)) for size in SIZES)
    header = ("CPU ms", *(f"{size:,}: {when}" for size in SIZES for when in ("first", "later")))
    table(header, ((name, *small[name], *large[name]) for name in small))
