"""What only a study on a server must cope with. The other tests here run on servers too."""

import dataclasses
import http.client
import http.server
import itertools
import shutil
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote_plus, urlsplit

import httpx
import pytest
from rdflib.compare import isomorphic

from dileo import Annotation, DileoError, Paper, Study
from dileo.core.store.remote import RemoteStore, lease, staging, transport
from dileo.core.store.remote.client import Client


@pytest.fixture(params=["oxigraph", "virtuoso"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy(url):
    """Stands before the server: it hides any row cap, and can refuse or drop a request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def refuse(self, status, header, value, said=b""):
            self.send_response_only(status)
            self.send_header(header, value)
            self.end_headers()
            self.wfile.write(said)
            return True

        def do_POST(self):
            if "Content-Length" not in self.headers:
                return self.refuse(411, "X", "")
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.bodies.append(body)
            if server.refusal and server.refusal(self):
                return None
            challenged = self.path.endswith("-auth") and "Authorization" not in self.headers
            server.budget -= body.startswith(b"update=") and not challenged
            if server.budget < 0:
                return None
            real = http.client.HTTPConnection(urlsplit(url).netloc)
            real.request("POST", self.path, body, dict(self.headers))
            reply = real.getresponse()
            self.send_response_only(reply.status)
            for name in ("Server", "WWW-Authenticate"):
                self.send_header(name, reply.getheader(name, ""))
            self.end_headers()
            self.wfile.write(reply.read())
            return real.close()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.budget, server.refusal, server.bodies = float("inf"), None, []
        server.url = f"http://127.0.0.1:{server.server_port}{urlsplit(url).path}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_same_seed_gives_the_same_patterns_on_a_server(demo, url, tmp_path):
    remote = Study.create(tmp_path / "remote", store=url)
    demo.export(tmp_path / "demo.nq")
    remote.import_files(tmp_path / "demo.nq")
    ours, theirs = (
        dataclasses.replace(s.runs.mine(), iri="", id="", created="") for s in (demo, remote)
    )
    assert ours == theirs
    for name in (
        "class-counts",
        "link-counts",
        "uncoded",
        "unused-classes",
        "coders",
        "patterns",
        "paths",
    ):
        assert remote.query(name).rows == demo.query(name).rows, name
    for name, parameter in {"papers-with": "class", "by-year": "class", "lacking": "facet"}.items():
        given = {parameter: "Means"}
        assert remote.query(name, **given).rows == demo.query(name, **given).rows, name
    assert remote.screening.flow() == demo.screening.flow()


def test_a_silent_row_cap_cuts_nothing(proxy, tmp_path):
    study = Study.create(tmp_path / "s", store=proxy.url)
    ids = [f"p{n:04}" for n in range(1500)]
    study.papers.add(*map(Paper, ids))
    assert Study(study.folder).papers.ids() == ids
    query = "SELECT ?id { ?paper a ds:Paper ; dcterms:identifier ?id } ORDER BY DESC(?id) # }"
    assert [id for (id,) in study.query(query).rows] == ids[::-1]
    kinds = study.query("SELECT ?kind { ?paper a ?kind FILTER (?kind = ds:Paper) }")
    assert len(kinds.rows) == 1500  # rows that are all alike
    assert len(study.query("CONSTRUCT WHERE { ?paper a ds:Paper }").graph()) == 1500


@pytest.mark.parametrize("in_bulk", [0, 5000])
def test_values_come_back_exactly_and_can_be_deleted(url, tmp_path, in_bulk):
    values = (
        *(
            "12",
            "'Łukasz 😀'",
            "12345678901234567",
            r"'Łukasz 😀 \"\t\r\\u0041'",
            "''",
            f"'{'long é ' * 900}'",
        ),
        *("true", "1.5", "1.23456789e0", "1.2345678901234567e-5", "0.30000000000000004e0"),
        *("'0.1'^^xsd:float", "'NaN'^^xsd:double", "'-INF'^^xsd:double", "'P1D'^^xsd:duration"),
        *("'<b>x</b>'^^rdf:XMLLiteral", "'2001'^^xsd:gYear", "'é'@en-GB", r"'😀\u0000\r\\u0041'"),
    )
    data = " ".join(f"<urn:s{n:02}> <urn:b> {value} ." for n, value in enumerate(values))
    data += " ".join(f"<urn:s> <urn:filler> {n} ." for n in range(in_bulk))
    here, there = Study.create(tmp_path / "here"), Study.create(tmp_path / "there", store=url)
    for study in (here, there):
        study.updates.run(f"INSERT DATA {{ {data} }}")
    query = "SELECT ?o ?o_text { ?o_text <urn:b> ?o } ORDER BY ?o_text"
    assert (
        there.query(query).json["results"]["bindings"]
        == here.query(query).json["results"]["bindings"]
    )
    there.updates.run("DELETE WHERE { ?s <urn:b> ?o }")
    assert there.query("ASK { ?s <urn:b> ?o }").rows == [(False,)]


def test_graphs_datasets_and_updates_need_no_download(url, tmp_path, monkeypatch):
    monkeypatch.delattr(RemoteStore, "snapshot")
    coder = "<urn:dileo:graph:coder/a>"
    studies = Study.create(tmp_path / "here"), Study.create(tmp_path / "there", store=url)
    for study in studies:
        study.papers.add(Paper("p1", "FROM <urn:x> {", 2001), Paper("p2", "Two", 2002))
        study.codings.add([Annotation("p1", "Design")], coder="a")
        study.updates.run(
            "DELETE { ?p ds:year ?y } INSERT { ?p ds:year 1999 } WHERE { ?p ds:year ?y "
            "FILTER (?y > 2001) } ; INSERT DATA { <urn:a> <urn:b> 1, 2 } ; "
            "DELETE DATA { <urn:a> <urn:b> 2 }"
        )
    for query in (
        "DESCRIBE <urn:dileo:paper:p1> dileo:Design <urn:a>",
        "DESCRIBE ?p { ?p ds:year ?y } ORDER BY ?y LIMIT 1",
        "describe * where { ?p a ds:Paper }",
        f"DESCRIBE <urn:dileo:paper:p1> FROM {coder}",
        "CONSTRUCT WHERE { ?p ds:year ?y ; dcterms:title ?t }",
        "CONSTRUCT { ?p <urn:n> [ <urn:y> ?y ] . ?y a ?p . ?p a ?none } { ?p ds:year ?y }",
        f"CONSTRUCT FROM {coder} WHERE {{ ?s ?p ?o }}",
        f"SELECT ?g ?p FROM NAMED {coder} {{ GRAPH ?g {{ ?p ds:hasAnnotation ?a }} }}",
        f"SELECT ?p FROM {coder} {{ GRAPH {coder} {{ ?p ds:hasAnnotation ?a }} }}",
        "PREFIX graph: <urn:dileo:> SELECT * { GRAPH graph:graph:coder\\/a { ?p a dileo:Design } }",
        "BASE <urn:x:> SELECT (COUNT(*) AS ?n) { GRAPH <graph:coder/no> { ?s ?p ?o } }",
    ):
        ours, theirs = (study.query(query) for study in studies)
        if ours.is_graph:
            assert len(ours.graph()) > 0
            assert isomorphic(ours.graph(), theirs.graph()), query
        else:
            assert ours.rows == theirs.rows, query


def test_a_lost_connection_leaves_no_half_of_a_batch(proxy, tmp_path, monkeypatch):
    study = Study.create(tmp_path / "s", store=proxy.url)
    monkeypatch.setattr(staging, "TRIPLES_IN_A_PART", 1000)
    batch = [Annotation(f"p{n}", "Record", "hasPerformed", "FieldStudies") for n in range(200)]
    outcomes = []
    for updates in range(1, 20):
        proxy.budget = updates
        try:
            study.codings.add(batch)
        except DileoError as error:
            assert "connection" in str(error)
            outcomes.append("cut")
        proxy.budget = float("inf")
        seen = Study(study.folder)
        assert (seen.papers.count(), len(seen.query("matrix").rows)) in ((0, 0), (200, 400))
        if seen.papers.count():
            break
    assert len(outcomes) >= 4
    assert study.validate().conforms
    assert study.papers.count() == 200


def test_a_bulk_load_that_is_cut_off_stores_nothing(oxigraph, tmp_path, monkeypatch):
    study = Study.create(tmp_path / "s", store=oxigraph)
    study.papers.add(Paper("p0", "Old"))
    papers = [Paper(f"p{n}", "New") for n in range(3000)]
    upload = transport.upload

    def cut(body):
        yield next(body)
        raise ConnectionResetError

    with monkeypatch.context() as patch, pytest.raises(DileoError, match="connection"):
        patch.setattr(transport, "upload", lambda url, kind, body: upload(url, kind, cut(body)))
        study.papers.add(*papers)
    assert (study.papers.list(), len(study.history)) == ([Paper("p0", "Old")], 1)
    study.papers.add(*papers)
    assert set(study.papers.list()) == set(papers)
    study.history.undo()
    assert study.papers.list() == [Paper("p0", "Old")]


def test_other_graphs_and_other_studies_are_left_alone(url, tmp_path):
    server = Client(url, None)
    server.update(
        "INSERT DATA { GRAPH <urn:theirs> { <urn:x> a <https://w3id.org/dileo/study#Paper> } }"
    )
    first, second = (Study.create(tmp_path / name, store=url) for name in "ab")
    first.papers.add(Paper("p1"))
    assert (first.papers.count(), second.papers.count()) == (1, 0)
    for query in (
        "ASK { GRAPH ?g { <urn:x> ?p ?o } }",
        "ASK FROM <urn:theirs> { ?s ?p ?o }",
        "ASK { GRAPH <urn:theirs> { ?s ?p ?o } }",
    ):
        assert second.query(query).rows == [(False,)]
    first.updates.run("DELETE WHERE { ?paper a ds:Paper ; ?p ?o } ; DROP SILENT GRAPH <urn:theirs>")
    with pytest.raises(DileoError, match="no graph of another name"):
        first.updates.run("INSERT DATA { GRAPH <urn:theirs> { <urn:y> <urn:y> 1 } }")
    kept = server.query("SELECT * { GRAPH <urn:theirs> { ?s ?p ?o } }")
    assert len(kept.rows) == 1


def test_two_copies_of_the_folder_take_turns(url, tmp_path):
    here = Study.create(tmp_path / "here", store=url)
    here.papers.add(Paper("counter", year=0))
    there = Study(shutil.copytree(here.folder, tmp_path / "there"))

    def count_up(study):
        for _ in range(4):
            with study.session():
                study.papers.add(Paper("counter", year=study.papers.get("counter").year + 1))

    with ThreadPoolExecutor() as pool:
        list(pool.map(count_up, (here, there)))
    assert here.papers.get("counter").year == 8


def test_a_dead_clients_turn_runs_out(oxigraph, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.2)
    study = Study.create(tmp_path / "s", store=oxigraph)
    turns = f"<urn:dileo:study:{study.settings.section('store')['name']}:graph:turns>"
    ticket = '<urn:dead> <https://w3id.org/dileo/study#ticket> "x"'
    Client(oxigraph, None).update(f"INSERT DATA {{ GRAPH {turns} {{ {ticket} }} }}")
    study.papers.add(Paper("p1"))
    assert study.papers.ids() == ["p1"]


def test_a_login_is_never_stored_printed_or_shared(virtuoso, tmp_path, dileo, monkeypatch):
    dileo("init", tmp_path / "s", "--store", virtuoso)
    assert "dba" not in (tmp_path / "s" / "study.toml").read_text().replace(
        Study(tmp_path / "s").settings.section("store")["name"], ""
    )
    assert not any(
        "Digest" in type(h).__name__ for h in getattr(urllib.request._opener, "handlers", ())
    )
    in_url = dileo("init", tmp_path / "t", "--store", virtuoso.replace("//", "//me:hush@"), code=2)
    monkeypatch.setenv("DILEO_STORE_PASSWORD", "hush")
    wrong = dileo("init", tmp_path / "t", "--store", virtuoso, code=2)
    assert "DILEO_STORE_PASSWORD" in wrong.stderr
    assert "hush" not in in_url.output + wrong.output
    assert not (tmp_path / "t").exists()
    monkeypatch.delenv("DILEO_STORE_USER")
    assert dileo("-C", tmp_path / "s", "papers", "--json") == []  # reading needs no login here


@pytest.mark.parametrize("url", ["oxigraph"], indirect=True)
def test_logins_and_redirects(proxy, tmp_path, monkeypatch):
    def demanding(scheme, credentials):
        return lambda request: (
            request.headers["Authorization"] != f"{scheme} {credentials}"
            and request.refuse(401, "WWW-Authenticate", f'{scheme} realm="team"')
        )

    monkeypatch.setenv("DILEO_STORE_USER", "me")
    monkeypatch.setenv("DILEO_STORE_PASSWORD", "hush")
    proxy.refusal = demanding("Basic", "bWU6aHVzaA==")
    study = Study.create(tmp_path / "s", store=proxy.url)
    proxy.refusal = demanding("Bearer", "abc")
    with pytest.raises(DileoError, match="DILEO_STORE_TOKEN"):
        study.papers.ids()
    monkeypatch.setenv("DILEO_STORE_TOKEN", "abc\n")
    assert study.papers.ids() == []
    for status in (301, 302, 307):  # a redirect that was followed would end in a 501
        proxy.refusal = lambda request, n=status: request.refuse(n, "Location", f"{proxy.url}/new")
        with pytest.raises(DileoError, match=r"has moved to \S+/new"):
            study.papers.ids()


@pytest.mark.parametrize("url", ["oxigraph"], indirect=True)
def test_no_prefix_is_declared_twice(proxy, tmp_path):
    study = Study.create(tmp_path / "s", store=proxy.url)
    query = "prefix rdfs:<http://example.org/> SELECT (rdfs:own AS ?iri) {}"
    assert study.query(query).rows == [("http://example.org/own",)]
    [sent] = [text for body in proxy.bodies if "?iri" in (text := unquote_plus(body.decode()))]
    assert sent.lower().count("prefix rdfs:") == 1
    assert study.queries.text(query) == query


@pytest.mark.parametrize(
    "address",
    ["http://me:hu/hush@127.0.0.1:1/", "http://127.0.0.1:1/?api_key=hush", "http://[hush"],
)
def test_an_address_with_a_secret_is_refused_and_not_repeated(address, tmp_path, dileo):
    said = dileo("init", tmp_path / "s", "--store", address, code=2).output
    assert "a store's address" in said
    assert "hush" not in said


@pytest.mark.parametrize("url", ["oxigraph"], indirect=True)
def test_a_reader_without_a_login_reads_while_a_write_is_staged(proxy, tmp_path):
    study = Study.create(tmp_path / "s", store=proxy.url)
    study.papers.add(Paper("p1"))
    proxy.budget = 3  # the ticket, the note of staging, and the triples
    with pytest.raises(DileoError, match="connection"):
        study.papers.add(Paper("p2"))
    proxy.budget = float("inf")
    proxy.refusal = lambda request: request.path == "/update" and request.refuse(403, "X", "")
    assert Study(study.folder).papers.ids() == ["p1"]


@pytest.mark.parametrize("url", ["oxigraph"], indirect=True)
def test_a_deadlocked_request_is_sent_again(proxy, tmp_path):
    study, turns = Study.create(tmp_path / "s", store=proxy.url), itertools.cycle((True, False))
    said = b"Virtuoso 40001 Error SR172: Transaction deadlocked"
    proxy.refusal = lambda request: next(turns) and request.refuse(500, "X", "", said)
    study.papers.add(Paper("p1"))
    assert study.papers.ids() == ["p1"]


def test_a_server_that_has_lost_the_study_says_so(oxigraph, tmp_path):
    study = Study.create(tmp_path / "s", store=oxigraph)
    study.settings.save({"store": {"url": oxigraph, "name": "gone"}})
    with pytest.raises(DileoError, match="does not hold the study gone"):
        Study(study.folder).papers.ids()


def test_serving_a_study_whose_server_goes_away(proxy, tmp_path, serve):
    study = Study.create(tmp_path / "s", store=proxy.url)
    served = serve(study.folder, "--time-limit", "20")
    new = 'INSERT DATA { <urn:dileo:paper:p1> a ds:Paper ; dcterms:identifier "p1" }'
    with httpx.Client(base_url=served.url, auth=("", served.token), timeout=60) as client:
        assert client.post("/sparql", data={"update": new}).status_code == 204
        described = {"query": "DESCRIBE <urn:dileo:paper:p1>"}
        assert '"p1"' in client.get("/sparql", params=described).text
        assert "p1" in client.get("/papers").text
        proxy.refusal = lambda request: True
        assert client.get("/sparql", params=described).status_code == 503
        assert client.get("/papers").status_code == 503
        proxy.refusal = None
        assert client.get("/papers").status_code == 200
