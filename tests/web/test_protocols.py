"""The SPARQL protocols, through real clients against a real server."""

import json
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import JSON, POST, POSTDIRECTLY, XML, SPARQLWrapper

from dileo import Annotation, Paper
from dileo.model import limits

PROGRAM = Path(sys.executable).with_name("dileo")
COUNT = "SELECT (COUNT(*) AS ?n) { ?paper a ds:Paper }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
PAPER = "<urn:dileo:paper:new>"
NEW = f'{PAPER} a ds:Paper ; dcterms:identifier "new" .'
TURTLE = (
    "@prefix ds: <https://w3id.org/dileo/study#> . @prefix : <https://w3id.org/dileo/ontology#> . "
)


@pytest.fixture
def server(demo, serve):
    return serve(demo.folder)


@pytest.fixture
def client(server):
    headers = {"Authorization": f"Bearer {server.token}"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=60, trust_env=False) as client:
        yield client


def count(response):
    return int(response.json()["results"]["bindings"][0]["n"]["value"])


def test_three_ways_to_ask_and_every_format(client):
    direct = {"Content-Type": "application/sparql-query"}
    assert count(client.get("/sparql", params={"query": COUNT})) == 243
    assert count(client.post("/sparql", data={"query": COUNT})) == 243
    assert count(client.post("/sparql", content=COUNT, headers=direct)) == 243

    def ask(query, accept):
        return client.get("/sparql", params={"query": query}, headers={"Accept": accept})

    assert ask(COUNT, "text/csv").text == "n\r\n243\r\n"
    assert ask("SELECT (BNODE() AS ?b) {}", "text/csv").text.startswith("b\r\n_:")
    assert ask(COUNT, "text/csv;q=0.1, text/tab-separated-values").text == "?n\n243\n"
    assert ">243<" in ask(COUNT, "application/sparql-results+xml").text
    assert ask(COUNT, "image/png").status_code == ask(COUNT, "text/turtle").status_code == 406
    for kind in (
        "text/turtle",
        "application/n-triples",
        "application/rdf+xml",
        "application/ld+json",
    ):
        response = ask("CONSTRUCT WHERE { ?paper a ds:Paper }", kind)
        assert len(rdflib.Graph().parse(data=response.text, format=kind)) == 243
    assert ask("SELECT {", "*/*").status_code == 400
    description = rdflib.Graph().parse(data=client.get("/sparql").text)
    assert any(str(p).endswith("#endpoint") for p in description.predicates())


def test_dataset_parameters(client, demo):
    graph = "urn:dileo:graph:coder/model-a"
    coded = "SELECT (COUNT(DISTINCT ?p) AS ?n) { %s { ?p ds:hasAnnotation ?a } }"
    expected = len(demo.codings.coded("model-a"))
    as_default = {"query": coded % "", "default-graph-uri": graph}
    assert count(client.get("/sparql", params=as_default)) == expected
    assert count(client.get("/sparql", params=as_default | {"query": coded % "GRAPH ?g"})) == 0
    as_named = {"query": coded % "GRAPH ?g", "named-graph-uri": graph}
    assert count(client.get("/sparql", params=as_named)) == expected
    copy = "INSERT { GRAPH <urn:mine> { ?p <urn:seen> true } } WHERE { ?p ds:hasAnnotation ?a }"
    assert client.post("/sparql", data={"update": copy, "using-graph-uri": graph}).is_success
    assert len(demo.workspace.db.quads("<urn:mine>")) == expected


def test_sparqlwrapper_rdflib_and_curl(server, demo):
    url = f"{server.url}/sparql"
    wrapper = SPARQLWrapper(url, returnFormat=JSON)
    wrapper.setCredentials("owner", server.token)
    wrapper.setMethod(POST)
    wrapper.setQuery(f"INSERT DATA {{ {NEW} }}")
    wrapper.query()
    wrapper.setRequestMethod(POSTDIRECTLY)
    wrapper.setQuery(COUNT)
    assert wrapper.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "244"
    wrapper.setReturnFormat(XML)
    assert ">244<" in wrapper.queryAndConvert().toxml()

    title = 'a + b & "c" %20 é\\u0041'
    store = SPARQLUpdateStore(url, url, auth=("owner", server.token))
    graph = rdflib.Graph(store, identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    graph.add((rdflib.URIRef(PAPER[1:-1]), rdflib.DCTERMS.title, rdflib.Literal(title)))
    assert str(graph.value(rdflib.URIRef(PAPER[1:-1]), rdflib.DCTERMS.title)) == title
    assert demo.papers.get("new").title == title

    curl = ["curl", "-sf", "--noproxy", "*", "--data-urlencode", f"query={COUNT}", url]
    assert json.loads(subprocess.check_output(curl))["head"] == {"vars": ["n"]}


def test_an_invalid_update_stores_nothing_and_returns_the_report(client, demo):
    update = (
        f"INSERT DATA {{ {NEW} }} ; INSERT DATA {{ {PAPER} ds:hasAnnotation <urn:r>, <urn:d> . "
        "<urn:r> a dileo:Record ; dileo:hasPerformed <urn:d> . <urn:d> a dileo:%s }"
    )
    refusal = client.post("/sparql", data={"update": update % "Design"})
    report = rdflib.Graph().parse(data=refusal.text)
    assert refusal.status_code == 422
    assert (None, rdflib.SH.conforms, rdflib.Literal(False)) in report
    assert (None, rdflib.SH.value, rdflib.URIRef("urn:d")) in report
    assert demo.papers.count() == 243
    assert client.post("/sparql", data={"update": update % "FieldStudies"}).status_code == 204
    assert Annotation("new", "Record", "hasPerformed", "FieldStudies") in demo.codings.get("new")
    for forbidden in (
        "CLEAR ALL",
        "DELETE WHERE { dileo:Record ?p ?o }",
        "DELETE WHERE { ?r ds:k ?k }",
    ):
        assert client.post("/sparql", data={"update": forbidden}).status_code == 403
    orphans = f"DELETE DATA {{ {PAPER} a ds:Paper }}"
    assert client.post("/sparql", data={"update": orphans}).status_code == 422


def test_graph_store(client, demo):
    paper = min(demo.codings.coded())
    coding = TURTLE + f"<urn:dileo:paper:{paper.replace('/', '%%2F')}> ds:hasAnnotation [ a :%s ] ."
    graph = {"params": {"graph": "urn:dileo:graph:coder/b"}}
    turtle = graph | {"headers": {"Content-Type": "text/turtle"}}
    assert client.get("/store", **graph).status_code == 404
    assert client.put("/store", content=coding % "Design", **turtle).status_code == 201
    assert client.post("/store", content=coding % "Record", **turtle).status_code == 204
    assert client.put("/store", content=coding % "Nonsense", **turtle).status_code == 422
    assert client.put("/store", content="<not turtle", **turtle).status_code == 400
    assert {a.subject for a in demo.codings.get(paper, "b")} == {"Design", "Record"}
    assert len(rdflib.Graph().parse(data=client.get("/store", **graph).text)) == 4
    assert client.delete("/store", **graph).status_code == 204
    assert "b" not in demo.codings.coders()
    revision, whole = demo.workspace.db.revision(), client.get("/store?default").text
    assert client.put("/store?default", content=whole, headers=turtle["headers"]).is_success
    assert demo.workspace.db.revision() == revision


def test_graph_store_takes_files_and_names_a_new_graph(client):
    files = {
        name: f"<urn:{name}> <urn:p> 1 ; a <{rdflib.OWL.Class}> . <urn:s> <urn:{name}> 2 ."
        for name in "ab"
    }
    made = client.post("/store", files=files)
    assert made.status_code == 201
    assert "such as <urn:a>, is not data" in made.text
    stored = client.get(made.headers["Location"], headers={"Accept": "application/n-triples"})
    assert sorted(line.split()[1] for line in stored.text.splitlines()) == ["<urn:a>", "<urn:b>"]
    assert client.head(made.headers["Location"]).status_code == 200


def test_writes_need_a_token_and_a_coders_token_only_reaches_their_graph(server, demo):
    def post(update, token=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.post(
            f"{server.url}/sparql", data={"update": update}, headers=headers, timeout=60
        ).status_code

    assert post(f"INSERT DATA {{ {NEW} }}") == post(f"INSERT DATA {{ {NEW} }}", "wrong") == 401
    assert httpx.delete(f"{server.url}/store?default", timeout=60).status_code == 401
    assert (
        httpx.get(f"{server.url}/sparql", params={"update": "CLEAR ALL"}, timeout=60).status_code
        == 400
    )
    assert httpx.get(f"{server.url}/sparql", params={"query": COUNT}, timeout=60).status_code == 200
    own = demo.team.invite("a")
    note = "INSERT DATA { GRAPH <urn:dileo:graph:coder/%s> { <urn:x> rdfs:label 'x' } }"
    assert [
        post(f"INSERT DATA {{ {NEW} }}", own),
        post(note % "b", own),
        post(note % "a", own),
    ] == [403, 403, 204]


def test_other_sites_can_neither_read_nor_write(client, server):
    assert server.url.startswith("http://127.0.0.1:")
    for headers in (
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ):
        response = client.get("/sparql", params={"query": COUNT}, headers=headers)
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
        assert client.post("/sparql", data={"update": ""}, headers=headers).status_code == 403
    assert client.get("/sparql", headers={"Origin": server.url}).status_code == 200


def test_the_link_trades_its_token_for_a_cookie(server):
    response = httpx.get(server.link, timeout=60)
    assert (response.status_code, response.headers["location"]) == (303, "/")
    assert "httponly" in response.headers["set-cookie"].lower()


def test_off_loopback_reading_needs_a_token_too(demo):
    from starlette.testclient import TestClient

    from dileo.model.addresses import is_loopback
    from dileo.web.app import create_app

    assert [is_loopback(host) for host in ("0.0.0.0", "::", "::1")] == [False, False, True]
    client = TestClient(create_app(demo, loopback=False))
    assert {client.get(path).status_code for path in ("/", "/sparql", "/store?default")} == {401}
    assert (
        count(client.get("/sparql", params={"query": COUNT, "token": demo.team.owner_token()}))
        == 243
    )


def test_a_runaway_query_is_stopped_and_stalls_nobody(demo, serve):
    url = serve(demo.folder, "--time-limit", "4").url + "/sparql"
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(httpx.get, url, params={"query": RUNAWAY}, timeout=60)
        time.sleep(0.5)
        demo.papers.add(Paper("meanwhile"))
        assert not runaway.done()
        assert count(httpx.get(url, params={"query": COUNT}, timeout=60)) == 244
        assert runaway.result().status_code == 503


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopping_waits_for_no_query_and_leaves_no_snapshot(demo, how):
    command = [PROGRAM, "-C", demo.folder, "serve", "--port", "0"]
    with (
        subprocess.Popen([*command, "--json"], stdout=PIPE, stderr=PIPE) as server,
        ThreadPoolExecutor() as pool,
    ):
        url = json.loads(server.stdout.readline())["sparql"]
        runaway = pool.submit(httpx.get, url, params={"query": RUNAWAY}, timeout=60)
        time.sleep(0.5)
        assert count(httpx.get(url, params={"query": COUNT}, timeout=60)) == 243
        server.send_signal(how)
        assert runaway.result().text == "the server is stopping"
        assert (server.communicate()[1], server.returncode) == (b"", 0)
    assert not list((demo.workspace.local / "snapshots").iterdir())


def test_on_a_full_disk_queries_go_on_within_the_time_limit(demo):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [PROGRAM, "-C", demo.folder, "serve", "--port", "0", "--json", "--time-limit", "3"]
    with subprocess.Popen(command, stdout=PIPE, preexec_fn=fill) as server:
        shown = json.loads(server.stdout.readline())
        with httpx.Client(auth=("", shown["token"]), timeout=60) as client:
            forms = {"update": f"INSERT DATA {{ {NEW} }}"}, {"query": RUNAWAY}, {"query": COUNT}
            write, runaway, counted = (client.post(shown["sparql"], data=form) for form in forms)
        server.terminate()
    assert (write.status_code, runaway.status_code, count(counted)) == (503, 503, 243)
    assert "cannot write" in write.text


def test_an_oversized_request_is_refused(client):
    chunks = (b" " * limits.MB for _ in range(limits.UPLOAD_BYTES // limits.MB + 1))
    headers = {"Content-Type": "application/sparql-query"}
    assert client.post("/sparql", content=chunks, headers=headers).status_code == 413


def test_the_server_sees_an_edit_to_the_ontology(client, demo):
    ask = {"query": "ASK { dileo:DiaryStudies rdfs:subClassOf dileo:Means }"}
    assert client.get("/sparql", params=ask).json()["boolean"] is False
    with demo.settings.ontology.open("a") as file:
        file.write("dileo:DiaryStudies a owl:Class ; rdfs:subClassOf dileo:Means .")
    assert client.get("/sparql", params=ask).json()["boolean"] is True
