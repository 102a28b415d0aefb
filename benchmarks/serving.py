"""`dileo serve` on loopback: saving, querying beside a bare Oxigraph server, and 16 busy clients.

python benchmarks/serving.py
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import pyoxigraph

import dileo_queries
from dileo import Study
from measure import DILEO, table
from studies import write_sheets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import servers

PARAMETERS = {"class": "FieldStudies", "facet": "Means", "paper": "p7"}
SAVE = """INSERT DATA {{
    <urn:dileo:paper:{paper}> ds:hasAnnotation <urn:dileo:paper:{paper}/{group}/Record> .
    <urn:dileo:paper:{paper}/{group}/Record> a dileo:Record ; ds:group "{group}" }}"""


@contextmanager
def serving(study):
    """Yield a function that makes a client with the owner's token."""
    command = [DILEO, "-C", study.folder, "serve", "--port", "0", "--json", "--time-limit", "300"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            shown = json.loads(server.stdout.readline())
            headers = {"Authorization": f"Bearer {shown['token']}"}
            yield lambda: httpx.Client(base_url=shown["url"], headers=headers, timeout=600)
        finally:
            server.terminate()


def build(folder, papers):
    study = Study.create(folder / "study")
    study.import_files(write_sheets(folder, papers))
    study.runs.mine()
    return study


def milliseconds(work, times):
    taken = []
    for n in range(times + 1):
        start = time.perf_counter()
        work(n)
        taken.append(time.perf_counter() - start)
    return 1000 * statistics.median(taken[1:])


def by_turns(*works, seconds=3):
    """The median milliseconds of each, from at least five turns after one to warm up."""
    taken, end = [[] for _ in works], time.monotonic() + seconds
    while len(taken[0]) < 6 or time.monotonic() < end:
        for work, times in zip(works, taken, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return [1000 * statistics.median(times[1:]) for times in taken]


def saving(study):
    def by_update(n):
        update = SAVE.format(paper=f"p{n}", group="http")
        client.post("/sparql", data={"update": update}).raise_for_status()

    def by_python(n):
        study.codings.add([(f"p{n}", "Record", None, None, "python")])

    with serving(study) as connect, connect() as client:
        return milliseconds(by_update, 30), milliseconds(by_python, 30)


def querying(study, folder):
    study.export(folder / "all.nq")
    (folder / "bare").mkdir()
    store = pyoxigraph.Store(folder / "bare" / "data")
    store.bulk_load(path=folder / "all.nq")
    marks = (f"<{iri}> ds:facetPosition {n} ." for n, iri in enumerate(study.ontology.facets, 1))
    store.update(f"{study.queries.prologue()} INSERT DATA {{ {' '.join(marks)} }}")
    store.optimize()
    del store
    accept = {"Accept": "application/sparql-results+json"}
    with serving(study) as connect, connect() as client, servers.oxigraph(folder / "bare") as bare:
        for name, query in dileo_queries.shipped().items():
            given = {key: PARAMETERS[key] for key in query.parameters if key in PARAMETERS}
            form = {"query": study.queries.text(name, **given)}

            def ask(url, form=form):
                client.post(url, data=form, headers=accept).raise_for_status()

            yield name, *by_turns(partial(ask, f"{client.base_url}/sparql"), partial(ask, bare))


def crowd(study, clients=16, seconds=60):
    """Return the statuses, and how many acknowledged writes are missing afterwards."""
    end, papers = time.monotonic() + seconds, study.papers.count()

    def work(number):
        rng, statuses, saved = random.Random(number), Counter(), set()
        with connect() as client:
            while time.monotonic() < end:
                paper, group = f"p{rng.randrange(papers)}", f"c{number}n{statuses.total()}"
                action = rng.choice(("update", "query", "page"))
                if action == "update":
                    reply = client.post(
                        "/sparql", data={"update": SAVE.format(paper=paper, group=group)}
                    )
                    saved |= {group} if reply.is_success else set()
                elif action == "query":
                    reply = client.get(
                        "/sparql", params={"query": f"DESCRIBE <urn:dileo:paper:{paper}>"}
                    )
                else:
                    reply = client.get("/annotate", params={"paper": paper}, follow_redirects=True)
                statuses[action, reply.status_code] += 1
        return statuses, saved

    with serving(study) as connect, ThreadPoolExecutor(clients) as pool:
        results = list(pool.map(work, range(clients)))
    stored = {group for (group,) in study.query("SELECT ?group { ?a ds:group ?group }").rows}
    return sum((r[0] for r in results), Counter()), sum(len(r[1] - stored) for r in results)


def main(scratch):
    small, large = build(scratch / "small", 200), build(scratch / "large", 20_000)
    timed = list(querying(large, scratch))
    timed.append(("all", sum(row[1] for row in timed), sum(row[2] for row in timed)))
    table(
        ("Query", "dileo (ms)", "Oxigraph (ms)", "Ratio"),
        [(name, f"{a:,.1f}", f"{b:,.1f}", a / b) for name, a, b in timed],
    )
    doors = zip(("SPARQL update", "Python"), saving(small), saving(large), strict=True)
    table(
        ("Saving by", "200 papers (ms)", "20,000 (ms)", "Ratio"), [(*r, r[2] / r[1]) for r in doors]
    )
    statuses, missing = crowd(large)
    table(("Request", "Status", "Count"), [(*key, n) for key, n in sorted(statuses.items())])
    print(f"Acknowledged writes that are missing: {missing}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
