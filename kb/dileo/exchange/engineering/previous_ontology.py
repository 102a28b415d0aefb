"""What the store remembers of the ontology as it was before an edit."""

from __future__ import annotations

from pyoxigraph import RdfFormat, Triple, parse

from dileo.core.workspace import Workspace
from dileo.model import nodes, terms
from dileo_ontology import Ontology, UnknownTermError
from dileo_ontology.diff import Difference, compare
from dileo_ontology.index import triple
from dileo_ontology.vocabulary import BUILT_IN, CLASS, OWL, TYPE

_USES = {
    CLASS: "?s a ?term",
    OWL + "ObjectProperty": "?s ?term ?o FILTER EXISTS { ?paper ds:hasAnnotation ?o }",
}


def _parsed(ntriples: str | None) -> list[Triple]:
    return [quad.triple for quad in parse(ntriples or "", RdfFormat.N_TRIPLES)]


def last_changes(workspace: Workspace) -> list[Difference]:
    """From the last ontology under which the study was valid to the present one."""
    now, facets = workspace.ontology, workspace.settings.facets
    previous = _parsed(workspace.db.previous_ontology())
    if not previous:
        return []
    try:
        old = Ontology(previous, prefixes=now.prefixes, facets=facets)
    except UnknownTermError:
        old = Ontology(previous, prefixes=now.prefixes)
    # The store respells some literals, so both versions are compared as it holds them.
    stored = nodes.ntriples(nodes.ontology_triples(now))
    new = Ontology(_parsed(stored), prefixes=now.prefixes, facets=facets)
    new.classification = now.classification
    return compare(old.classified(), new.classified())


def former_terms(workspace: Workspace) -> Ontology:
    """The terms that the last edits took out of the ontology."""
    return _only_lost(workspace.ontology, _parsed(workspace.db.previous_ontology()))


def orphaned_terms(workspace: Workspace) -> Ontology:
    """The terms that annotations use and the ontology lacks, however long ago they went."""
    statements = []
    if not workspace.validator.known_valid():
        for kind, pattern in _USES.items():
            statements += [triple(iri, TYPE, kind) for iri in _used(workspace, pattern)]
    return _only_lost(workspace.ontology, statements)


def _only_lost(now: Ontology, statements: list[Triple]) -> Ontology:
    gone = [
        statement
        for statement in statements
        if (iri := str(statement.subject)[1:-1]) not in now.classes and iri not in now.properties
        if statement.predicate.value == TYPE or terms.is_literal(str(statement.object))
    ]
    return Ontology(gone, prefixes=now.prefixes)


def _used(workspace: Workspace, pattern: str) -> set[str]:
    found = set()
    for graph in workspace.db.coding_graphs():
        where = terms.in_graph(graph, f"?paper ds:hasAnnotation ?s . {pattern}")
        rows = workspace.db.select(f"SELECT DISTINCT ?term {{ {where} }}")
        found |= {terms.value(term) for (term,) in rows}
    return {iri for iri in found if not iri.startswith(BUILT_IN)}
