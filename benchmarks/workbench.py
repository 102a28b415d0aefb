"""CPU time of the workbench, in a small study and a large one.

python benchmarks/workbench.py next|pages [FOLDER]    (a FOLDER keeps the studies for the next time)
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lxml import html
from starlette.testclient import TestClient

from dileo import Study
from dileo.model.spreadsheets import write_table
from dileo.web.app import create_app
from measure import table
from studies import write_sheets

SIZES = (200, 20_000)
ROUNDS = 15
PAGES = (
    *("/", "/papers", "/papers?q=survey", "/paper?paper=p7", "/screen/decisions"),
    *("/screen/stopping", "/screen/conflicts", "/team", "/history", "/annotate?paper=p7"),
    *("/annotate/suggestions?paper=p7", "/adjudicate", "/adjudicate?paper=p0", "/agreement"),
    *("/describe", "/gaps", "/trends", "/plan?class=Design"),
)


def build(folder, papers):
    """Half are screened by two raters, a quarter coded, and a fiftieth coded by both raters."""
    if not (folder / "built").exists():
        study = Study.create(folder / "study")
        votes = [(f"p{n}", *["exclude" if n % 3 else "include"] * 2) for n in range(papers // 2)]
        write_table(folder / "votes.csv", ("paper", "a", "b"), votes)
        listed = write_sheets(folder / "all", papers, with_abstracts=True)[0]
        study.import_files([listed, write_sheets(folder, papers // 4)[1], folder / "votes.csv"])
        for seed, coder in enumerate("ab"):
            study.import_files(write_sheets(folder / coder, papers // 50, seed)[1], coder)
        study.team.hand_over("abstract")
        (folder / "built").touch()
    return Study(folder / "study")


class Visitor:
    """Counts the CPU time until each answer is sent, and apart from it what is done afterwards."""

    def __init__(self, study, token):
        self.app, self.waited, self.afterwards = create_app(study), 0, 0
        self.client = TestClient(self.timed, "http://127.0.0.1", cookies={"dileo-name": "a"})
        self.client.headers["Authorization"] = f"Bearer {token}"

    async def timed(self, scope, receive, send):
        start = sent = time.process_time()

        async def sending(message):
            nonlocal sent
            sent = time.process_time()
            await send(message)

        await self.app(scope, receive, sending)
        self.waited += 1000 * (sent - start)
        self.afterwards += 1000 * (time.process_time() - sent)

    def ask(self, method, address, **options):
        """The answer, the milliseconds that it took, and those spent after it."""
        self.waited = self.afterwards = 0
        answer = self.client.request(method, address, **options)
        assert answer.status_code < 400, answer.text
        return answer, self.waited, self.afterwards


def work(visitor, path, choice):
    """Send a page's form and get the next paper, again and again."""
    page, first, _ = visitor.ask("GET", path)
    rounds, papers = [], set()
    for n in range(ROUNDS):
        form = dict(html.fromstring(page.text).xpath(f"//form[@action='{path}']")[0].form_values())
        papers.add(form["paper"])
        sent, saving, _ = visitor.ask("POST", path, data=form | choice(n), follow_redirects=False)
        page, showing, afterwards = visitor.ask("GET", sent.headers["location"])
        rounds.append((saving + showing, showing, afterwards))
    assert len(papers) == ROUNDS
    return first, *map(statistics.median, zip(*rounds, strict=True))


def next_paper(study):
    tasks = {
        "screen": ("/screen", lambda n: {"decision": "exclude" if n % 3 else "include"}),
        "code": ("/annotate", lambda n: {"class": "Record", "next": "1"}),
    }
    tokens = {"owner": study.team.owner_token(), "blind coder": study.team.invite("b")}
    visitors = {who: Visitor(study, token) for who, token in tokens.items()}
    return {(task, who): work(visitors[who], *tasks[task]) for task in tasks for who in tokens}


def pages(study):
    """Each page at its first visit, and at a later one just after a write."""
    owner, times = Visitor(study, study.team.owner_token()), {}
    for n, page in enumerate(PAGES):
        first = owner.ask("GET", page)[1]
        study.codings.add([("p9", "Record", None, None, f"group {time.time()} {n}")])
        times[page] = first, owner.ask("GET", page)[1]
    return times


def in_both(folder, measure):
    with tempfile.TemporaryDirectory() as scratch:  # so that no size pays for loading libraries
        measure(Study(shutil.copytree(build(folder / "200", 200).folder, Path(scratch, "study"))))
    return [measure(build(folder / str(size), size)) for size in SIZES]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if sys.argv[2:] else scratch)
        small, large = in_both(folder, next_paper if sys.argv[1] == "next" else pages)
    if sys.argv[1] == "next":
        for name, at in (("Key to next paper", 1), ("The page alone", 2)):
            rows = ((key, small[key][at], large[key][at]) for key in small)
            shown = ((", ".join(key), round(a), round(b), f"{b / a:.2f}") for key, a, b in rows)
            table((f"{name}, CPU ms", "200", "20,000", "Ratio"), shown)
        once = ((", ".join(key), round(large[key][0]), round(large[key][3])) for key in large)
        table(("At 20,000, CPU ms", "First visit", "After each page"), once)
    else:
        header = (f"{size:,}: {when}" for size in SIZES for when in ("first", "later"))
        rows = ((f"`{page}`", *map(round, (*small[page], *large[page]))) for page in small)
        table(("CPU ms", *header), rows)
