"""What we take an update to change is what the store's own engine changes."""

import tempfile

import pyoxigraph as ox
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dileo import DileoError, Study
from dileo.core.store import syntax, updates
from dileo.model import nodes

START = (
    "PREFIX : <urn:x:> INSERT DATA { :a :p :b, 1 . :b :p :c . GRAPH :g { :a :q '};' . :c :p :a } }"
)
OPERATIONS = [
    "",
    "INSERT DATA { :d :p '{;#' . GRAPH :g { :e :p 2 } . :f :p :a ; :x\\#y 01, 1.50, 'x'@EN }",
    "delete data{:a :p :b .graph :g{:c :p :a}}",
    "DELETE WHERE { ?s :p ?o }",
    "DELETE WHERE { GRAPH ?g { ?s :p ?o } }",
    "DELETE { ?s :p ?o } INSERT { ?o :p $s } WHERE { ?s :p ?o FILTER (isIRI(?o) && 1<2) }",
    "INSERT { GRAPH :h { ?s :r ?o } } # a } comment\n WHERE { ?s ?p ?o }",
    "INSERT { ?o ?s ?none . ?o :r ?s . GRAPH ?none { :a :b :c } :a ?o :z } WHERE { ?s :p ?o }",
    "PREFIX y: <urn:y#> INSERT { y:a y:n ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } }",
    "WITH :g DELETE { ?s ?p ?o } WHERE { ?s :q ?o ; ?p ?o }",
    "WITH :new INSERT { :a :b :c } WHERE {}",
    "WITH :g INSERT { ?s :in ?g } WHERE { ?s :q ?o GRAPH ?g { ?s ?p ?any } }",
    "INSERT { ?s :seen true } USING :g WHERE { ?s ?p ?o }",
    "INSERT { ?s :using ?g } using named<urn:x:g> WHERE { GRAPH ?g { ?s ?p ?o } }",
    "CREATE SILENT GRAPH :g",
    "CLEAR SILENT GRAPH :g",
    "CLEAR DEFAULT",
    "DROP NAMED",
    "DROP ALL",
    "COPY DEFAULT TO :g",
    "ADD GRAPH :g TO DEFAULT",
    "MOVE SILENT DEFAULT TO GRAPH <urn:x:h>",
    "MOVE :g TO :g",
]


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(st.sampled_from(OPERATIONS[1:]), min_size=1, max_size=3))
@example([OPERATIONS[1], ""])
def test_the_effect_of_any_sequence(operations):
    steps = updates.steps("PREFIX : <urn:x:>\n" + " ;\n".join(operations), [])
    plain = ox.Store()
    plain.update(START)
    before = set(map(nodes.quad, plain))
    if updates.needs_copy(steps):
        with tempfile.TemporaryDirectory() as folder:
            ox.Store(folder).update(START)
            change = updates.effect_on_copy(steps, folder)
    else:
        found = steps[0].select and plain.query(steps[0].select)
        change = updates.effect(steps, found and found.serialize(format=ox.QueryResultsFormat.TSV))
    for operation in operations:  # its parser takes a PREFIX only at the start
        plain.update(f"PREFIX : <urn:x:> {operation}")
    assert before - change.removed | set(change.added) == set(map(nodes.quad, plain))


def test_each_node_that_an_update_makes_up_is_kept(tmp_path, store):
    study = Study.create(tmp_path / "s", store=store)
    study.updates.run("INSERT DATA { [] <urn:p> 1 . _:b <urn:p> 2, 3 }")
    study.updates.run("INSERT { [] <urn:p> ?n } WHERE { VALUES ?n { 4 4 } }")
    study.updates.run("INSERT { ?n <urn:p> 5 } WHERE { BIND(UUID() AS ?n) }")
    rows = study.query("SELECT ?s ?o { ?s <urn:p> ?o } ORDER BY ?o").rows
    assert [o for _, o in rows] == [1, 2, 3, 4, 4, 5]
    assert len({s for s, _ in rows}) == 5
    assert all(s.startswith(("urn:dileo:blank:", "urn:uuid:")) for s, _ in rows)


def test_an_error_in_a_later_operation_names_its_own_line(tmp_path):
    study = Study.create(tmp_path / "s")
    with pytest.raises(DileoError, match="line 4,"):
        study.updates.run("INSERT DATA {\n<urn:a> <urn:b> 1\n} ;\nDELETE DATA { <urn:a> ! }")
    for malformed in ("INSERT DATA { ?s <urn:b> 1 }", "DELETE DATA { [] <urn:b> 1 }", "CLEAR"):
        with pytest.raises(DileoError, match="syntax error"):
            study.updates.run(malformed)


@given(st.text("{}<>\"'#\\\n ;a:"))
def test_an_outline_keeps_every_place(text):
    assert len(syntax.outline(text)) == len(text)
