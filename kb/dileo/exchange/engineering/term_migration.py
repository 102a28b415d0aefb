"""Moving everything stored from one term to another, in one validated write."""

from __future__ import annotations

from collections.abc import Set

from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import (
    DS,
    PAPERS,
    RUNS,
    TYPE,
    holds_annotations,
    paper_id,
)
from dileo.review.adjudication.rulings import stage_former_name
from dileo_ontology import OntologyClass


def carry(workspace: Workspace, old_iri: str, old_name: str, new_iri: str, summary: str) -> int:
    """Returns the number of papers concerned. Runs stay as they were mined."""
    db, old, new = workspace.db, terms.iri(old_iri), terms.iri(new_iri)
    change, papers = Change(summary=summary), set[str]()
    with db.session():
        for graph in (DEFAULT, *db.graphs()):
            twins = _twins(db, graph, old, new) if holds_annotations(graph) else {}
            uses = _uses(db, graph, old)
            _stage_move(db, graph, uses, {old: new}, twins, change)
            if holds_annotations(graph):
                papers |= _papers(db, graph, {quad[0] for quad in uses})
        stage_former_name(db, change, old_name, new)
        workspace.commit(change)
    return len(papers)


def stage_specialisation(
    db: Database, subclass: OntologyClass, papers: Set[str], change: Change
) -> set[str]:
    """Move these papers' accepted uses of a class's parents down to it; return those with any."""
    new, moved = terms.iri(subclass.iri), set[str]()
    for old in map(terms.iri, subclass.parents):
        waiting = papers - moved
        uses = [
            quad
            for quad in _uses(db, DEFAULT, old)
            if paper_id(quad[0]) in waiting and quad[1] in (TYPE, DS.subject, DS.object)
        ]
        typed = {s for s, p, _, _ in uses if p == TYPE}
        here = {paper for s in typed if (paper := paper_id(s))}
        twins = {s: twin for s, twin in _twins(db, DEFAULT, old, new).items() if s in typed}
        uses = [quad for quad in uses if paper_id(quad[0]) in here]
        _stage_move(db, DEFAULT, uses, {old: new}, twins, change)
        moved |= here
    return moved


def _stage_move(
    db: Database,
    graph: Term,
    uses: list[Quad],
    renamed: dict[Term, Term],
    twins: dict[Term, Term],
    change: Change,
) -> None:
    moved = renamed | twins
    for quad in (*uses, *db.describe(twins, graph), *db.mentions(twins, graph)):
        s, p, o = (moved.get(term, term) for term in quad[:3])
        change.remove([quad])
        change.add(s, p, o, graph)


def _uses(db: Database, graph: Term, term: Term) -> list[Quad]:
    links = db.select(terms.scan(term, graph))
    quads = [*db.mentions([term], graph), *((s, term, o, graph) for s, o in links)]
    return [quad for quad in quads if not quad[0].startswith(RUNS)]


def _papers(db: Database, graph: Term, individuals: set[Term]) -> set[str]:
    found = {paper_id(term) for term in individuals}
    foreign = (term for term in individuals if not term.startswith(PAPERS))
    found |= {paper_id(s) for s, p, _, _ in db.mentions(foreign, graph) if p == DS.hasAnnotation}
    return {paper for paper in found if paper}


def _twins(db: Database, graph: Term, old: Term, new: Term) -> dict[Term, Term]:
    """A paper has one instance of a class in each group, so two that now share a class fuse.

    Individuals that came as RDF under the user's own IRIs keep their identity.
    """

    def instances(kind: Term) -> list[tuple[tuple[str | None, Term], Term]]:
        pattern = terms.in_graph(graph, f"?s a {kind} OPTIONAL {{ ?s ds:group ?group }}")
        rows = sorted(db.select(f"SELECT ?s ?group {{ {pattern} }}"))
        return [((paper_id(s), group), s) for s, group in rows if s.startswith(PAPERS)]

    kept = dict(instances(new))
    return {s: kept[place] for place, s in instances(old) if kept.get(place, s) != s}
