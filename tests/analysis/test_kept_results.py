"""What is kept between commands gives the results of a study that has kept nothing."""

import contextlib
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copies
from dileo import Study
from dileo.analysis.insights.paper_sets import Catalogue
from dileo.model.errors import DileoError
from dileo.model.records import NOT_REPORTED, Annotation, NoAnswer, Paper, Value
from dileo.model.vocabulary import paper_iri
from dileo.review.codings.table import grouped_by

ONTOLOGY = """@prefix : <urn:x#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Method a owl:Class . :Topic a owl:Class .
:Asking a owl:Class ; rdfs:subClassOf :Method . :Logs a owl:Class ; rdfs:subClassOf :Method .
:Survey a owl:Class ; rdfs:subClassOf :Asking .
:Search a owl:Class ; rdfs:subClassOf :Topic . :Reading a owl:Class ; rdfs:subClassOf :Topic .
:studies a owl:ObjectProperty .
:size a owl:DatatypeProperty ; rdfs:range <http://www.w3.org/2001/XMLSchema#integer> .
"""
METHODS, TOPICS = ["Asking", "Logs", "Survey"], ["Search", "Reading"]
COMMANDS = ["runs", "plan Asking", "trends", "gaps Method Topic", "gaps", "describe"]
COMMANDS += ["describe --rows size --columns Method", "describe --rows venue --columns Topic"]


def said_of(paper, rng):
    group = rng.choice([None, None, "1", "2"])
    return rng.choice(
        [
            Annotation(paper, rng.choice(METHODS + TOPICS), group=group),
            Annotation(paper, rng.choice(METHODS), "studies", rng.choice(TOPICS), group),
            Value(paper, None, "size", rng.randrange(3)),
            Value(paper, "Logs", "size", rng.randrange(3), group),
        ]
    )


def described(paper, rng):
    return Paper(
        paper, year=rng.choice([None, 2001, 2002]), venue=rng.choice([None, "A", "a", "B"])
    )


def edits(study, paper, rng):
    stage = rng.choice(["abstract", "abstract", "full text"])
    return [
        lambda: study.codings.add([said_of(paper, rng)]),
        lambda: study.codings.replace(paper, [said_of(paper, rng)]),
        lambda: study.codings.add([NoAnswer(paper, rng.choice(["Topic", "size"]), NOT_REPORTED)]),
        lambda: study.papers.add(described(paper, rng)),
        lambda: study.papers.remove(paper),
        lambda: study.papers.duplicates.merge(paper, rng.choice(study.papers.ids())),
        lambda: study.screening.decide(paper, rng.choice("ab"), rng.random() < 0.6, stage=stage),
        lambda: study.protocol.set_raters(rng.choice([1, 2]), stage),
        lambda: study.history.undo(),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_results_follow_writes_undos_and_syncs(dileo, tmp_path, write, seed):
    rng, papers = random.Random(seed), [f"p{n}" for n in range(12)]
    study = Study.create(tmp_path / "study", write("scheme.ttl", ONTOLOGY))
    study.papers.add(*(described(paper, rng) for paper in papers))
    study.codings.add(said_of(paper, rng) for paper in papers * 3)
    study.runs.mine(clusters={paper: paper[-1] < "5" for paper in papers})
    other = copies.clone(study, tmp_path / "other")

    def results(folder):
        return [dileo("-C", folder, *command.split(), "--json") for command in COMMANDS]

    seen = [results(study.folder)]
    for step in range(6):
        editing = rng.choice([study, other])
        for _ in range(4):
            with contextlib.suppress(DileoError):
                rng.choice(edits(editing, rng.choice([*papers, "new"]), rng))()
        copies.sync(study, other)
        fresh = copies.clone(study, tmp_path / f"fresh{step}")
        seen.append(results(fresh.folder))
        assert results(study.folder) == seen[-1]
        assert study.insights.plan("Asking") == fresh.insights.plan("Asking")  # kept in memory
        assert study.codings.coded() == fresh.codings.coded()
        assert study.papers.ids() == [paper.id for paper in fresh.papers]
        left_out = {p for p, status in fresh.screening.status().items() if status != "included"}
        assert study.screening.excluded() == left_out
    assert all(map(list.__ne__, seen[:2], seen[-2:]))


def test_a_kept_run_follows_a_write_to_it(demo):
    run = demo.runs.get()
    first, *others = run.groups[0].papers
    demo.history.undo()
    assert demo.runs.list() == []
    demo.history.undo()
    assert demo.runs.get() == run
    db = demo.workspace.db
    db.write([], [q for q in db.mentions([paper_iri(first)]) if run.id in q[0]], {})
    assert demo.runs.get().groups[0].papers == tuple(others)


some = st.sets(st.integers(0, 99), max_size=3) | st.sets(st.integers(0, 99), min_size=4)


@given(some, some)
def test_paper_sets_act_as_sets(one, other):
    ids = [f"p{n:02}" for n in range(100)]
    catalogue = Catalogue({2000: ids[:30], None: ids[30:60], 2001: ids[60:]})
    a, b = ({ids[n] for n in numbers} for numbers in (one, other))
    x, y = catalogue.of(a), catalogue.at(np.sort(catalogue.rows(b)))
    assert (x & y, y & x, a & y, x & {*b, "stranger"}) == (a & b,) * 4
    assert (x - y, a - y, y - a, x | y, catalogue.union([x, b])) == (
        a - b,
        a - b,
        b - a,
        a | b,
        a | b,
    )
    assert {id for id in [*ids, "stranger"] if id in x} == a
    assert x.by_year() == {2000: len(a & {*ids[:30]}), 2001: len(a & {*ids[60:]})}
    assert x.newest(5) == [id for id in ids[60:] + ids[:60] if id in a][:5]


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2**40]), st.integers(-1, 5))))
def test_values_are_grouped_by_key(pairs):
    found = grouped_by(*np.array(pairs, np.int64).reshape(-1, 2).T)
    expected = {key: sorted({v for k, v in pairs if k == key} - {-1}) for key, v in pairs if v >= 0}
    assert {key: values.tolist() for key, values in found.items()} == expected
