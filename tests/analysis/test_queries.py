"""Each shipped query against an answer worked out from the example's sheets."""

import csv
import http.server
import threading
from collections import Counter

import pytest

import dileo_queries
from dileo import Annotation, DileoError, Paper
from dileo.exchange.demo import EXAMPLE

D = "https://w3id.org/dileo/ontology#"


def sheet(name):
    with (EXAMPLE / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


LINKS = {tuple(row.values()) for row in sheet("annotations")}
CELLS = {(paper, end) for paper, s, _, o in LINKS for end in (s, o)}
YEARS = {row["id"]: int(row["year"]) for row in sheet("papers")}
FIRST = min(LINKS)[0]
MEANS = {name for _, name in CELLS if name.endswith("Studies")}


def having(*names):
    return {paper for paper, name in CELLS if name in names}


def rows(study, query, **parameters):
    def short(cell):
        return cell.removeprefix(D) if isinstance(cell, str) else cell

    return [tuple(map(short, row)) for row in study.query(query, **parameters).rows]


def test_every_shipped_query_is_tested_here_and_has_a_summary():
    with open(__file__, encoding="utf-8") as file:
        source = file.read()
    for name, query in dileo_queries.shipped().items():
        assert f'"{name}"' in source
        assert query.summary.endswith(".")


def test_counts(demo):
    assert len(rows(demo, "matrix")) == len(CELLS)
    assert dict(rows(demo, "class-counts")) == Counter(name for _, name in CELLS)
    assert {r[:3]: r[3] for r in rows(demo, "link-counts")} == Counter(link[1:] for link in LINKS)
    assert dict(rows(demo, "co-occurring", **{"class": "Design"})) == Counter(
        name for paper, name in CELLS if paper in having("Design") and name != "Design"
    )
    assert dict(rows(demo, "by-year", **{"class": "Means"})) == Counter(
        map(YEARS.get, having(*MEANS))
    )


def test_papers(demo):
    found = rows(demo, "annotations", paper=FIRST)
    assert {row[1:] for row in found if row[2]} == {link[1:] for link in LINKS if link[0] == FIRST}
    found = rows(demo, "papers-with", **{"class": "field studies"})
    assert {row[0] for row in found} == having("FieldStudies")
    demo.papers.add(Paper("new"))
    assert [row[0] for row in rows(demo, "uncoded")] == ["new"]  # the other uncoded are excluded
    demo.codings.add([Annotation("new", "Design")])
    coded = {paper for paper, _ in CELLS} | {"new"}
    assert {id for (id,) in rows(demo, "lacking", facet="Means")} == coded - having(*MEANS)
    assert {row[:2] for row in rows(demo, "coders")} == set(
        Counter(coder for _, coder in {(r["paper"], r["coder"]) for r in sheet("codings")}).items()
    )


def test_unused_classes(study):
    study.codings.add([Annotation("p1", "Design")])
    unused = rows(study, "unused-classes")
    assert len(unused) == 20
    assert unused[:2] == [("Goals", "Description"), ("Goals", "Documentation")]


def test_runs(demo):
    run = demo.runs.get()
    found = [p for p in run.patterns if p.status in ("solid", "tentative")]
    assert found
    assert [(r[0], r[2], r[4], r[8]) for r in rows(demo, "runs")] == [
        (run.id, "stable", run.k, run.input_hash)
    ]
    assert {(r[0], r[4], r[5]) for r in rows(demo, "patterns")} == {
        (p.number, f.name, f.fi) for p in found for f in p.features
    }
    assert {r[:2] for r in rows(demo, "members", run=run.id)} == {
        (p.number, paper) for p in found for paper in p.papers
    }
    paths = {(p.number, " ".join(x.steps), x.support) for p in found for x in p.paths}
    assert set(rows(demo, "paths")) == paths
    through = min(paths)[1].split()[-1]
    assert set(rows(demo, "paths-through", **{"class": through})) == {
        path for path in paths if through in path[1].split()
    }


def test_text_file_and_formats(demo, dileo, write):
    def query(*args, **options):
        return dileo("-C", demo.folder, "query", *args, **options)

    text = "SELECT (COUNT(*) AS ?n) { ?i a $kind }"
    n = len(having("Design"))
    answer = query(write("q.rq", text), "-p", "kind=Design", "--json")
    assert answer["results"]["bindings"][0]["n"]["value"] == str(n)
    assert query(text, "-p", "kind=Design", "--format", "csv").stdout.split() == ["n", str(n)]
    assert query("ASK { ?p a ds:Paper }", "--json")["boolean"] is True
    assert query("SELECT ?c { ?x a ds:Nothing } GROUP BY ?c", "--json")["results"]["bindings"] == []
    assert "needs the parameter class" in query("papers-with", code=2).stderr
    assert "line 2" in query("SELECT *\n{ ?s ?p }", code=2).stderr
    assert "an update" in query("DELETE WHERE { ?s ?p ?o }", code=2).stderr
    assert "nested" in query("ASK " + "{" * 9999 + "}" * 9999, code=2).stderr


@pytest.fixture
def listener():
    calls = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            calls.append(self.client_address)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", calls
        server.shutdown()


def test_sparql_never_reaches_the_network(study, listener):
    url, calls = listener
    for query in ("SELECT * { SERVICE <%s> { ?s ?p ?o } }", "ASK{FILTER(1<2)sErViCe<%s>{}}"):
        with pytest.raises(DileoError, match="SERVICE is turned off"):
            study.query(query % url)
    for update in ("LOAD <%s>", "INSERT { ?s ?p ?o } WHERE { SERVICE SILENT <%s> { ?s ?p ?o } }"):
        with pytest.raises(DileoError, match="is turned off"):
            study.updates.run(update % url)
    assert calls == []
    assert study.query('ASK { dileo:ServiceQuality ?service ?load FILTER(?load != "LOAD") }').rows
