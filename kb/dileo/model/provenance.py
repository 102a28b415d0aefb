"""Records of who did what to a paper, and when."""

from collections.abc import Iterable

from dileo.model import terms
from dileo.model.change import Change
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, PROV, RDFS, TYPE, paper_id, paper_iri, person_iri

# Before a model's name, in a sheet's column of coders: the row is accepted, and model-labelled.
ACCEPTED_FROM = "accepted from "


def stage_record(
    change: Change,
    node: Term,
    kind: Term,
    graph: Term,
    by: str | None,
    details: Iterable[tuple[Term, Term]] = (),
    *,
    time: Term | None = None,
    where: str = "",
) -> None:
    """`node` is an IRI under its paper's, as `paper_iri` makes them. `time` is now by default."""
    said = [(TYPE, kind), (DS.paper, paper_iri(paper_id(node) or "")), *details]
    said.append((PROV.generatedAtTime, time or terms.now()))
    if by:
        person = person_iri(by)
        said.append((PROV.wasAttributedTo, person))
        change.add(person, TYPE, PROV.Agent, graph)
        change.add(person, RDFS.label, terms.text(by), graph)
    for predicate, term in said:
        change.add(node, predicate, term, graph, where)
