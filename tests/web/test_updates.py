"""What we take an update to change is what the store's own engine changes."""

import tempfile

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo import nodes
from dileo.store import updates

START = (
    "PREFIX : <urn:x:> INSERT DATA { :a :p :b, 1 . :b :p :c . GRAPH :g { :a :q '};' . :c :p :a } }"
)
OPERATIONS = [
    "INSERT DATA { :d :p '{;#' . GRAPH :g { :e :p 2 } . :f :p :a }",
    "delete data{:a :p :b .graph :g{:c :p :a}}",
    "DELETE WHERE { ?s :p ?o }",
    "DELETE WHERE { GRAPH ?g { ?s :p ?o } }",
    "DELETE { ?s :p ?o } INSERT { ?o :p ?s } WHERE { ?s :p ?o FILTER (isIRI(?o) && 1<2) }",
    "INSERT { GRAPH :h { ?s :r ?o } } # a } comment\n WHERE { ?s ?p ?o }",
    "PREFIX y: <urn:y#> INSERT { y:a y:n ?n } WHERE { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } }",
    "WITH :g DELETE { ?s ?p ?o } WHERE { ?s :q ?o ; ?p ?o }",
    "INSERT { ?s :seen true } USING :g WHERE { ?s ?p ?o }",
    "CLEAR SILENT GRAPH :g",
    "COPY DEFAULT TO :g",
]


@given(st.lists(st.sampled_from(OPERATIONS), min_size=1, max_size=4))
def test_the_effect_of_any_sequence(operations):
    text = "PREFIX : <urn:x:>\n" + " ;\n".join(operations)
    plain = ox.Store()
    plain.update(START)
    before = set(map(nodes.quad, plain))
    for operation in operations:  # its parser takes a PREFIX only at the start
        plain.update(f"PREFIX : <urn:x:> {operation}")
    after = set(map(nodes.quad, plain))
    with tempfile.TemporaryDirectory() as folder:
        ox.Store(folder).update(START)
        assert updates.effect(folder, text, []) == (after - before, before - after)


@pytest.mark.parametrize(
    "update",
    [
        "INSERT DATA { [] <urn:p> 1 }",
        "INSERT { [] <urn:p> 1 } WHERE {}",
        "INSERT { ?n <urn:p> 1 } WHERE { BIND(UUID() AS ?n) }",
    ],
)
def test_a_node_that_an_update_makes_up_is_kept(tmp_path, update):
    [(subject, *_)], removed = updates.effect(tmp_path, update, [])
    assert subject.startswith(("<urn:dileo:blank:", "<urn:uuid:"))
    assert not removed
