import pyoxigraph as ox

from dileo.core.store.backend import rows
from dileo.model import limits
from dileo.model.terms import XSD


def test_solutions_are_the_same_terms_wherever_a_block_ends(monkeypatch):
    query = 'SELECT ?a ?b { VALUES (?a ?b) { (1 UNDEF) (UNDEF true) ("t\\t😀\\n" 1.5) (1 <a:b>) } }'
    one, true = f'"1"^^<{XSD}integer>', f'"true"^^<{XSD}boolean>'
    expected = [(one, ""), ("", true), ('"t\\t😀\\n"', f'"1.5"^^<{XSD}decimal>'), (one, "<a:b>")]
    for size in range(1, 40):
        monkeypatch.setattr(limits, "MB", size)
        assert rows(ox.Store().query(query)) == expected
    assert rows(ox.Store().query("SELECT ?a { VALUES ?a { UNDEF } }")) == [("",)]
    assert rows(ox.Store().query("SELECT ?a { ?a ?b ?c }")) == []
