"""Moving all that belongs to one paper to another."""

from collections.abc import Iterator, Mapping

from dileo.corpus.details import FIELDS
from dileo.corpus.origins import GRAPH, OTHER_SOURCES
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.identity import fingerprint
from dileo.model.provenance import stage_record
from dileo.model.records import Paper
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DCTERMS, DS, PAPERS, PROV, last_part, paper_id, paper_iri
from dileo.review.people import is_model

_DETAILS = {DCTERMS.identifier, *FIELDS.values()}


def stage_merge(
    papers: Papers,
    kept: Mapping[str, str],
    change: Change,
    by: str | None,
    reasons: Mapping[str, str],
) -> None:
    """`kept` and `reasons` go by the dropped papers' ids."""
    old = set(papers.belongings(kept))
    change.remove(old)
    own = set(papers.belongings(kept.values())) - old
    for quad in _moved(old, own, kept):
        change.add(*quad)
    recorded = {paper_id(s) for s, p, _, _ in old | own if p == DS.record}
    for id_ in {*kept, *kept.values()} - recorded:  # so that the flow counts this duplicate
        record = terms.text(f"{fingerprint(Paper(id_))} 1 {OTHER_SOURCES}")
        change.add(paper_iri(kept.get(id_, id_)), DS.record, record, GRAPH)
    for drop, keep in kept.items():
        change.add(paper_iri(keep), DS.formerId, terms.text(drop), GRAPH)
        node, details = paper_iri(keep, "merge", drop), [(DS.merged, terms.text(drop))]
        details += [(DS.reason, terms.text(reasons[drop]))] if drop in reasons else []
        stage_record(change, node, DS.DuplicateDecision, GRAPH, by, details)


def _moved(old: set[Quad], own: set[Quad], kept: Mapping[str, str]) -> Iterator[Quad]:
    """The dropped papers' statements, said of the kept ones.

    Annotations add up, with a model's mark on them, and so do records. Of anything else that both
    have, the kept paper's stays.
    """

    def renamed(term: Term) -> Term:
        drop = paper_id(term)
        if drop is None or drop not in kept:
            return term
        return paper_iri(kept[drop])[:-1] + term[len(paper_iri(drop)) - 1 :]

    def slot(quad: Quad) -> tuple[Term, ...] | None:
        s, p, o, graph = quad
        if "/" not in s:
            return (s, p, graph) if p in _DETAILS else None
        if p == DS.accepted:  # a verdict on a suggestion moves, unless the kept paper has one
            return s, p, graph
        is_mark = p == PROV.wasDerivedFrom and is_model(last_part(o))
        return None if is_mark or s in individuals else (s, graph)

    individuals = {renamed(o) for _, p, o, _ in old | own if p == DS.hasAnnotation}
    holders = {slot(quad): quad[0] for quad in own}
    for s, p, o, graph in sorted(old):
        quad = (renamed(s), p, renamed(o), graph)
        place = slot(quad)
        if place is None or not s.startswith(PAPERS) or holders.setdefault(place, s) == s:
            yield quad
