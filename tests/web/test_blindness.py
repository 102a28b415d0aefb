"""Every route in the app's table, as the owner, a coder and a stranger."""

import re

import pytest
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
    return study


def client(app, token=None, **headers):
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return TestClient(app, "http://127.0.0.1", headers=headers, follow_redirects=False)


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
        sent[key] = answer.status_code, answer.headers.get("location"), *answer.text.splitlines()
        return answer

    for method, path, who in requests(app):
        for asked in ASKED if who is Who.CODERS and method == "GET" else ASKED[1:3]:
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


@pytest.mark.slow
def test_what_a_coder_is_sent_does_not_depend_on_anyone_else(study):
    study.protocol.set_raters(2, "full text")
    app, token = create_app(study), study.team.invite("b")
    coder = client(app, token)
    everything_sent(app, coder)  # which does whatever these requests can do
    for paper, include in (("p4", True), ("p5", False)):
        study.screening.decide(paper, "b", include)
    study.codings.add([Annotation("p4", "Design")], "b")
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
