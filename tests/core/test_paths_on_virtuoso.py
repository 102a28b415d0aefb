"""Virtuoso's plan for a property path follows what else it holds, and some plans are wrong."""

import random

import pytest

import servers
from dileo import Annotation, Paper, Study
from dileo.core.store.remote.virtuoso import may_err
from dileo_queries import shipped

PREFIXES = """@prefix : <http://example.org/scheme#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:C0 a owl:Class . :C1 a owl:Class .
"""
BELOW = "?paper ds:hasAnnotation/a/rdfs:subClassOf* <http://example.org/scheme#C0>"
NOT_BELOW = """SELECT DISTINCT ?paper { ?paper ds:hasAnnotation/a ?class MINUS {
  SELECT DISTINCT ?class { ?class rdfs:subClassOf* <http://example.org/scheme#C0> } LIMIT 100
} } ORDER BY ?paper"""


@pytest.fixture
def new_server(virtuoso, tmp_path):
    """It errs most when nearly empty, which the one that the tests share is not."""
    with servers.virtuoso(tmp_path / "server") as url:
        yield url


def random_study(folder, store, seed):
    """Two facets, whose classes have one parent or two."""
    rng = random.Random(seed)
    parents = [(n, rng.randrange(n % 2, n, 2)) for n in range(2, 12) for _ in range(2)]
    scheme = folder.with_suffix(".ttl")
    axioms = (f":C{n} a owl:Class ; rdfs:subClassOf :C{up} .\n" for n, up in parents)
    scheme.write_text(PREFIXES + "".join(axioms), "utf-8")
    study = Study.create(folder, scheme, store)
    ids = [f"p{n}" for n in range(rng.choice([3, 4, 6]))]
    study.papers.add(*(Paper(id, year=rng.randrange(2000, 2003)) for id in ids))
    study.codings.add([Annotation(id, f"C{rng.randrange(2, 12)}") for id in ids])
    study.screening.decide("p0", "a", include=False)
    return study


def answers(study):
    asked = [("unused-classes", {}), (f"SELECT DISTINCT ?paper {{ {BELOW} }} ORDER BY ?paper", {})]
    asked += [(NOT_BELOW, {}), ("lacking", {"facet": "C0"}), ("lacking", {"facet": "C1"})]
    asked += [('SELECT ?paper { ?paper dcterms:identifier "p1"^^xsd:string }', {})]
    for name in ("C0", "C1", "C4", "C11"):
        asked += [("papers-with", {"class": name}), ("by-year", {"class": name})]
    return [study.query(query, **parameters).rows for query, parameters in asked]


def test_it_answers_as_the_embedded_store_does(new_server, tmp_path):
    for seed in range(3):
        here = random_study(tmp_path / f"here{seed}", None, seed)
        there = random_study(tmp_path / f"there{seed}", new_server, seed)
        assert answers(there) == answers(here)
        for study in (here, there):
            study.codings.add([Annotation("p1", "C4"), Annotation("p2", "C11")])
            study.updates.run(f"INSERT {{ ?paper dcterms:title 'Below' }} WHERE {{ {BELOW} }}")
        assert answers(there) == answers(here)
        assert there.papers.get("p1").title == "Below"


@pytest.mark.parametrize(
    "path", ["a/rdfs:subClassOf*", "<urn:p>+", "(ds:p|^ds:q) *", "(a)?", "ds:p?/ds:q", "(:p/a)+"]
)
def test_a_repeated_path_is_not_left_to_it(path):
    assert may_err(f"SELECT ?s {{ ?s {path} ?o }} LIMIT 5")


def test_other_queries_stay_on_the_server():
    assert not may_err("SELECT (COUNT(*) * 2 AS ?n) { ?a a/ds:p?b FILTER (?a + 1 = 'a*') }")
    bound = {
        name: query.bind(dict.fromkeys(query.parameters, "<urn:x>"))
        for name, query in shipped().items()
    }
    assert [name for name in bound if may_err(bound[name])] == ["unused-classes"]
