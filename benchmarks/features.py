"""Each feature as a command, a Python call and an HTTP request, for everything.py."""

import itertools
import shutil
import time
from collections.abc import Callable
from typing import NamedTuple

from dileo.report import write_report
from measure import DILEO, process
from serving import SAVE

EXPORTS = ("csv", "bib", "ris", "tsv", "nq", "trig", "ttl", "nt", "rdf", "jsonld")


class Feature(NamedTuple):
    name: str
    command: str  # {n} differs each time
    call: Callable | None = None
    request: Callable | None = None
    once: bool = False  # it keeps nothing, or cannot be repeated
    before: Callable = lambda: None


def add_two_coders(study):
    sample = [f"p{n}" for n in range(min(study.papers.count(), 1000))]
    for coder, left_out in (("a", "Report"), ("b", "Compare")):
        if coder not in study.codings.coders():
            coded = study.codings.all(papers=sample).values()
            study.codings.add((a for paper in coded for a in paper if left_out not in a), coder)


def accepted(reply):
    assert reply.status_code < 400, f"{reply.url}: {reply.status_code}"
    return reply


def features(study, client, scratch):
    fresh = itertools.count()

    def get(path, **parameters):
        return lambda: accepted(client.get(path, params=parameters))

    def post(path, **form):
        return lambda: accepted(client.post(path, data=form))

    def mine_by_http():
        post("/patterns")()
        while "<progress" in client.get("/patterns").text:
            time.sleep(0.5)

    def save_by_http():
        post("/sparql", update=SAVE.format(paper="p1", group=f"h{next(fresh)}"))()

    def once(name, command, before=lambda: None):
        return name, command, None, None, True, before

    def no_store():
        shutil.rmtree(study.workspace.local)

    def only_the_import():
        for entry in study.history.list()[:-1]:
            if not (entry.undone or entry.undoes):
                process(DILEO, "-C", study.folder, "undo", entry.id)

    first_import = study.history.list()[-1].id
    having = {"class": "FieldStudies"}
    rows = [
        ("describe", "describe", study.describe, get("/describe")),
        ("mine", "mine", study.runs.mine, mine_by_http),
        ("runs", "runs", study.runs.list, get("/patterns")),
        (
            "plan",
            "plan Design",
            lambda: study.insights.plan("Design"),
            get("/plan", **{"class": "Design"}),
        ),
        ("trends", "trends", study.insights.trends, get("/trends")),
        ("gaps", "gaps Goals Means", lambda: study.insights.gaps("Goals", "Means"), get("/gaps")),
        ("surprises", "gaps", study.insights.surprising_gaps),
        (
            "cross",
            "describe --rows Means --columns year",
            lambda: study.describe().cross("Means", "year"),
            get("/describe/cross", rows="Means", columns="year"),
        ),
        (
            "report",
            f"report {scratch}/r.html",
            lambda: write_report(study, study.runs.get(), scratch / "r.html"),
            get("/report/download", file="report.html"),
        ),
        ("estimate", "estimate", study.estimates.estimate, get("/estimates")),
        ("why", "why p3 Goals", lambda: study.reasoning.why("p3", "Goals")),
        ("papers", "papers", study.papers.list, get("/papers")),
        (
            "query",
            "query papers-with -p class=FieldStudies",
            lambda: study.query("papers-with", **having),
            get("/sparql", query=study.queries.text("papers-with", **having)),
        ),
        (
            "search",
            "search usability metadata",
            lambda: study.search.find("usability metadata"),
            get("/papers", q="usability metadata"),
        ),
        (
            "suggest",
            "suggest --paper p3",
            lambda: study.suggestions.for_paper("p3"),
            get("/annotate/suggestions", paper="p3"),
        ),
        (
            "keywords",
            "keywords candidates p3",
            lambda: study.keywords.candidates("p3"),
            get("/keywords", paper="p3"),
        ),
        (
            "definitions",
            "glossary candidates p3",
            lambda: study.glossary.candidates(["p3"]),
            get("/glossary/candidates", paper="p3"),
        ),
        ("duplicates", "duplicates", lambda: study.papers.duplicates.list(), get("/duplicates")),
        ("agreement", "agreement", study.adjudication.agreement, get("/agreement")),
        ("differences", "coders diff", study.adjudication.differences, get("/adjudicate")),
        ("ontology-check", "ontology check", study.engineering.check),
        (
            "codebook",
            f"ontology docs {scratch}/c.html",
            lambda: study.engineering.write_codebook(scratch / "c.html"),
        ),
        ("flow", "screen status", study.screening.flow, get("/")),
        ("history", "history", study.history.list, get("/history")),
        (
            "annotate",
            "annotate p1 Record --group c{n}",
            lambda: study.codings.add([("p1", "Record", None, None, f"p{next(fresh)}")]),
            save_by_http,
        ),
        ("undo", "undo", study.history.undo),
        once("validate", "validate"),
        once("validate-full", "validate --full"),
        once("table", f"table {scratch}/t.csv"),
        once("write-up", f"report --write-up {scratch}/paper"),
        once("papers-json", "papers --json"),
        *(once(f"export-{suffix}", f"export {scratch}/all.{suffix}") for suffix in EXPORTS),
        once("export-xlsx", f"export {scratch}/some.xlsx --included"),
        once("export-included", f"export {scratch}/some.nq --included"),
        once("export-decisions", f"export {scratch}/decided.csv --decisions"),
        once("publish", f"publish {scratch}/out"),
        ("next", "screen next --rater c", lambda: study.screening.next("c"), get("/screen")),
        (
            "decide",
            "screen decide p{n} exclude --rater c",
            lambda: study.screening.decide("p7", "c", False),
            post("/screen", paper="p8", decision="exclude"),
        ),
        once("rebuild", "history", no_store),
        once("undo-import", f"undo {first_import}", only_the_import),
    ]
    before = dict.fromkeys(("agreement", "differences"), lambda: add_two_coders(study))
    found = (Feature(*row) for row in rows)
    return [each._replace(before=before.get(each.name, each.before)) for each in found]
