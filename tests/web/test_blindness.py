"""Every route in the app's table, as the owner, a coder and a stranger."""

import re
from functools import partial

import httpx
import pytest
from lxml import html
from starlette.routing import Mount
from starlette.testclient import TestClient

from dileo.model.records import Annotation, Paper, Quote
from dileo.study import Study
from dileo.web.app import create_app
from dileo.web.permissions import Who, declared

ABSTRACT = "We ran a survey with a questionnaire to inform the design of a digital library."
TRACES = re.compile("(?i)zanzibar|quetzal")  # the other coder's name, and what they write
OTHER, OWN = "<urn:dileo:graph:coder/Zanzibar>", "<urn:dileo:graph:coder/b>"
ASKED = (
    {},
    {"paper": "p1"},
    {"paper": "p2", "stage": "full text", "coder": "Zanzibar", "rater": "Zanzibar"},
    {"paper": "p3", "class": "Record", "name": "class-counts"},
    {"paper": "p1", "file": "p1.txt"},
    {"stage": "full text", "after": "p1"},
    {"q": "survey"},
    {"q": "quetzal"},
    {"screening": "included"},
)
EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } ORDER BY ?g ?s ?p ?o"
ANNOTATED = "SELECT * { ?paper ds:hasAnnotation/a ?class } ORDER BY ?paper ?class"
DECISION = "GRAPH <urn:dileo:graph:screening> { <urn:dileo:paper:p1/decision/Zanzibar> ds:include"
UPDATES = (
    f"DROP GRAPH {OTHER}",
    f"COPY {OTHER} TO {OWN}",
    f"ADD DEFAULT TO {OTHER}",
    f"DELETE DATA {{ {DECISION} true }} }}",
    f"INSERT DATA {{ {DECISION} true }} }}",
    "DELETE WHERE { GRAPH ?g { ?s ds:reason ?o } }",
    f"INSERT {{ GRAPH {OWN} {{ ?s ds:hasAnnotation ?o }} }} WHERE {{ ?s ds:hasAnnotation ?o }}",
    f"INSERT {{ GRAPH {OWN} {{ ?s a ?o }} }} WHERE {{ GRAPH {OTHER} {{ ?s a ?o }} }}",
    f"INSERT DATA {{ GRAPH {OWN} {{ <urn:dileo:paper:p1> ds:hasAnnotation 1 }} }}",
)


@pytest.fixture(params=["embedded", pytest.param("oxigraph", marks=pytest.mark.slow)])
def study(tmp_path, request):
    store = None if request.param == "embedded" else request.getfixturevalue(request.param)
    return started(tmp_path, store)


def started(folder, store=None):
    study = Study.create(folder / "study", store=store)
    study.papers.add(*(Paper(f"p{n}", f"Paper {n}", 2000 + n, ABSTRACT) for n in range(1, 7)))
    (folder / "p1.txt").write_text(ABSTRACT * 5)
    study.documents.attach([folder / "p1.txt"], paper="p1")
    return study


def client(app, token=None, **headers):
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return TestClient(app, "http://127.0.0.1", headers=headers, follow_redirects=False)


def note(lowest, answer):
    asked = answer.request.method, answer.request.url.path
    lowest[asked] = min(answer.status_code, lowest.get(asked, 500))


def requests(app):
    """Each route with each of its methods, and who it says may use it."""
    for route in app.routes:
        if isinstance(route, Mount):
            assert declared(route) is Who.ANYONE, "walk this mount's routes too"
            assert route.path in ("/static", "/design")
        else:
            assert declared(route) is not Who.ANYONE
            path = re.sub(r"\{.*?\}", "p1", route.path)
            yield from ((method, path, declared(route)) for method in sorted(route.methods))


def everything_sent(app, visitor, changes=()):
    sent = {}

    def ask(method, path, **given):
        answer = visitor.request(method, path, **given)
        assert answer.status_code < 500, (method, path, given, answer.text)
        key = f"{method} {path} {given}"
        sent[key] = answer.status_code, dict(answer.headers), *answer.text.splitlines()
        return answer

    for method, path, who in requests(app):
        for asked in ASKED if who is Who.CODERS and method == "GET" else ASKED[1:4]:
            answer = ask(method, path, **{"params" if method == "GET" else "data": asked})
            for listed in re.findall(r"/papers\?list=\w+", answer.text):
                ask("GET", listed)
    for id in changes:
        ask("GET", "/history/change", params={"id": id})
    for query in (EVERYTHING, ANNOTATED, f"ASK FROM {OTHER} {{ ?s ?p ?o }}"):
        ask("GET", "/sparql", params={"query": query})
    ask("GET", "/sparql", params={"query": ANNOTATED, "inferred": "true"})
    ask("GET", "/sparql", params={"query": ANNOTATED, "default-graph-uri": OTHER[1:-1]})
    for update in UPDATES[:1] + UPDATES[2:]:
        ask("POST", "/sparql", data={"update": update})
    ask("GET", "/store?default")
    for graph in (OTHER, "<urn:dileo:graph:screening>", "<urn:dileo:graph:provenance>"):
        for method in ("GET", "DELETE"):
            ask(method, "/store", params={"graph": graph[1:-1]})
    return sent


def everything_written(study, coder):
    """The answers to real writes on papers that the other works on. Each is taken back."""
    own = {"graph": OWN[1:-1]}
    held = coder.get("/store", params=own, headers={"Accept": "application/n-triples"}).text
    coding = held.replace("paper:p4", "paper:p3")
    turtle = {"params": own, "headers": {"Content-Type": "text/turtle"}}
    (form,) = html.fromstring(coder.get("/annotate?paper=p1").text).xpath("//form[@id='coding']")
    answers = [
        coder.post("/screen", data={"paper": "p1", "decision": "exclude"}),
        coder.post("/screen/undo", data={"paper": "p1"}),
        coder.post("/annotate", data=dict(form.form_values(), **{"class": "Report", "next": "1"})),
        coder.get("/annotate?after=p1"),
        coder.post("/history/undo", data={"id": study.history.list()[0].id}),
        coder.post(
            "/query/update", data={"update": f"INSERT DATA {{ GRAPH {OWN} {{ {coding} }} }}"}
        ),
        coder.delete("/store", params=own),
        coder.post("/store", content=coding, **turtle),
        coder.put("/store", content=held, **turtle),
    ]
    coder.cookies.clear()
    assert all(answer.status_code < 400 for answer in answers), answers
    said = (f"{answer.status_code} {dict(answer.headers)} {answer.text}" for answer in answers)
    # An undo's notice has the change's id, and a cookie that is dropped has the time.
    return [re.sub(r"(?<=%20)[0-9a-f]{8}|expires=[^;]*", "", each) for each in said]


def work_as_another(study, flipped):
    for n in range(1, 6):
        include = (n % 2 == 1) != flipped
        study.screening.decide(f"p{n}", "Zanzibar", include, "quetzal")
        if include:
            study.screening.decide(f"p{n}", "Zanzibar", n != 3, "quetzal", "full text")
    for paper in ("p1", "p2", "p3"):
        coded = Annotation(paper, "Design" if flipped else "Record")
        study.codings.replace(paper, [coded, Quote(coded, "a survey", "quetzal")], "Zanzibar")
    study.adjudication.accept("Zanzibar")
    study.screening.decide("p1", "consensus", flipped, "quetzal")
    study.suggestions.reject([Annotation("p1", "Record" if flipped else "Design")])
    for coder in ("Zanzibar", "Zanzibar too"):
        study.codings.replace("p4", [coded._replace(paper="p4")], coder)
    study.adjudication.adjudicate("p4", [coded._replace(paper="p4")], "Zanzibar")
    study.history.tag(f"quetzal {flipped}")


@pytest.mark.slow
def test_what_a_coder_is_sent_does_not_depend_on_anyone_else(study):
    study.protocol.set_raters(2, "full text")
    app, token = create_app(study), study.team.invite("b")
    coder, answered = client(app, token), {}
    coder.event_hooks = {"response": [partial(note, answered)]}
    everything_sent(app, coder)  # which does whatever these requests can do
    for paper, include in (("p4", True), ("p5", False)):
        study.screening.decide(paper, "b", include)
    study.codings.add([Annotation("p4", "Design")], "b")
    written = everything_written(study, coder)
    coder.get("/sparql", params={"query": "ASK {}", "inferred": "true"})
    coder.get("/annotate/suggestions?paper=p1")  # which then learn from that coding
    ids = [entry.id for entry in study.seen_by("b").history][:3]
    before = everything_sent(app, coder, ids)
    assert "p4/decision/b" in str(before["GET /sparql " + str({"params": {"query": EVERYTHING}})])
    for flipped in (False, True):
        work_as_another(study, flipped)
        after = everything_sent(app, coder, ids)
        for key in before:
            assert after[key] == before[key], key
    for key, sent in before.items():
        assert "zanzibar" in key.lower() or "quetzal" in key or not TRACES.search(str(sent)), key
    theirs = {"id": study.history.list()[0].id}
    assert coder.get("/history/change", params=theirs).status_code == 400
    assert coder.post("/history/undo", data=theirs).status_code == 400
    assert everything_written(study, coder) == written
    # A route that only ever refused has not been tried. Nobody with a coding of their own rejects.
    own = {(method, path) for method, path, who in requests(app) if who is Who.CODERS}
    tried = {asked for asked in own if asked[0] == "HEAD" or answered[asked] < 400}
    assert own - tried == {("POST", "/annotate/reject")}
    assert coder.post("/sparql", data={"update": UPDATES[1]}).status_code == 204
    assert study.codings.all("b") == {}

    # A view that is made afresh, as on another day, holds no more than one that followed.
    study.team.revoke("b")
    fresh = client(app, study.team.invite("c"))
    assert not TRACES.search(fresh.get("/sparql", params={"query": EVERYTHING}).text)
    owner = client(app, study.team.owner_token())
    assert TRACES.search(owner.get("/sparql", params={"query": EVERYTHING}).text)


def test_each_route_admits_only_those_that_it_names(tmp_path):
    study = started(tmp_path)
    app, token = create_app(study), study.team.invite("b")
    coder, table = client(app, token), list(requests(app))
    for method, path, who in table:
        for stranger in (client(app), client(app, "wrong")):
            answer = stranger.request(method, path)
            assert (answer.status_code, "Paper 1" in answer.text) == (401, False), path
        if who is not Who.CODERS:
            assert coder.request(method, path).status_code == 403, path
        assert who is not Who.UNBLINDED or method in ("GET", "HEAD"), path
    study.team.set_blind(False)
    for method, path, who in table:
        if who is Who.OWNER:
            assert coder.request(method, path).status_code == 403, path
    assert coder.get("/no-such-page").status_code == 404


def test_a_server_on_every_address_needs_a_token_over_loopback_too(tmp_path, serve):
    study = started(tmp_path)
    study.screening.decide("p1", "Zanzibar", False, "quetzal")
    served, table = serve(study.folder, "--host", "0.0.0.0"), list(requests(create_app(study)))
    with httpx.Client(
        base_url=f"http://127.0.0.1:{httpx.URL(served.url).port}", timeout=60
    ) as visitor:
        assert {visitor.request(method, path).status_code for method, path, _ in table} == {401}
        visitor.auth = "", study.team.invite("b")
        for method, path, who in table:
            assert who is Who.CODERS or visitor.request(method, path).status_code == 403, path
        for token, sees in ((study.team.invite("b"), False), (served.token, True)):
            found = visitor.get("/sparql", params={"query": EVERYTHING}, auth=("", token))
            assert (found.status_code, bool(TRACES.search(found.text))) == (200, sees)


@pytest.mark.slow
def test_the_owner_opens_every_page_and_can_lift_blindness(study):
    work_as_another(study, False)
    app = create_app(study)
    owner, coder = client(app, study.team.owner_token()), client(app, study.team.invite("b"))
    assert owner.post("/team/blindness", data={"blind": "no"}).status_code == 303
    for method, path, who in requests(app):
        for visitor in (owner, coder)[: 1 + (who is not Who.OWNER)] if method == "GET" else ():
            status = visitor.get(path, params=ASKED[1]).status_code
            assert status < 500, path
            assert status not in (401, 403), path
    assert TRACES.search(coder.get("/store", params={"graph": OTHER[1:-1]}).text)
    assert coder.post("/sparql", data={"update": UPDATES[0]}).status_code == 403
    revision, form = study.revision(), ASKED[2] | {"update": UPDATES[0], "decision": "include"}
    for method, path, who in requests(app):  # reading everything, they still change nobody's work
        if who is Who.CODERS and method not in ("GET", "HEAD"):
            coder.request(method, path, data=form | {"id": study.history.list()[0].id})
            assert study.revision() == revision, path
    owner.post("/team/blindness", data={"blind": "yes"})
    assert coder.get("/store", params={"graph": OTHER[1:-1]}).status_code == 404
