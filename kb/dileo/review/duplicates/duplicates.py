"""`study.papers.duplicates`: listing the papers that may be one, and merging them."""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from dileo.core.workspace import Workspace
from dileo.corpus.details import FIELDS
from dileo.corpus.documents import Documents
from dileo.corpus.origins import GRAPH, OTHER_SOURCES
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.identity import doi_key, fingerprint
from dileo.model.provenance import stage_record
from dileo.model.records import Paper
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DCTERMS, DS, PAPERS, paper_id, paper_iri
from dileo.review.duplicates.similarity import DISTINCTIVE_WORDS, Duplicate, near_duplicates
from dileo.review.screening import Screening

_DETAILS = {DCTERMS.identifier, *FIELDS.values()}


class Duplicates:
    def __init__(
        self, workspace: Workspace, papers: Papers, documents: Documents, screening: Screening
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents
        self._screening = screening

    def list(self) -> builtins.list[Duplicate]:
        """The pairs that wait for a decision, the likeliest first."""
        pattern = terms.in_graph(GRAPH, "?decision ds:paper ?one ; ds:distinctFrom ?other")
        with self._workspace.session():
            papers = self._papers.list(["title", "year", "doi", "authors", "venue"])
            rows = self._workspace.db.select(f"SELECT ?one ?other {{ {pattern} }}")
        distinct = {frozenset(map(paper_id, row)) for row in rows}
        pairs = near_duplicates(papers)
        return [
            pair for pair in pairs if frozenset((pair.first.id, pair.second.id)) not in distinct
        ]

    def dismiss(self, one: str, other: str, by: str | None = None) -> None:
        """Record that two papers are different, so that the pair is no longer listed."""
        change = Change()
        with self._workspace.session():
            one, other = sorted(self._two(one, other))
            node = paper_iri(one, "distinct", other)
            change.remove(self._workspace.db.describe([node], GRAPH))
            details = [(DS.distinctFrom, paper_iri(other))]
            stage_record(change, node, DS.DuplicateDecision, GRAPH, by, details)
            self._workspace.commit(change)

    def merge(self, keep: str, drop: str, by: str | None = None) -> None:
        """Give `keep` the details that it lacks and all that belongs to `drop`, which goes."""
        with self._workspace.session():
            keep, drop = self._two(keep, drop)
            self._merge({drop: keep}, by)

    def merge_certain(self, by: str | None = None) -> dict[str, str]:
        """Merge the pairs with one title and year, unless their DOIs differ: dropped id -> kept."""
        pairs = [pair for pair in self.list() if pair.reason == "same title"]
        kept: dict[str, str] = {}
        groups: dict[str, builtins.list[Paper]] = {}
        listed = {frozenset((pair.first.id, pair.second.id)) for pair in pairs}
        for pair in pairs:
            one, other = (groups.setdefault(p.id, [p]) for p in (pair.first, pair.second))
            joined = one + other
            if one is not other and _certain(joined, listed):
                groups.update((paper.id, joined) for paper in joined)
        for id_, group in groups.items():
            best = min(group, key=lambda paper: (not paper.doi, paper.id))
            if id_ != best.id:
                kept[id_] = best.id
        with self._workspace.session():
            self._merge(kept, by)
        return kept

    def _two(self, one: str, other: str) -> tuple[str, str]:
        one, other = self._papers.get(one).id, self._papers.get(other).id
        if one == other:
            raise DileoError(f"both names are of the paper {one!r}")
        return one, other

    def _merge(self, kept: Mapping[str, str], by: str | None) -> None:
        change = Change()
        self._refuse_contradictions(kept)
        self._refuse_two_documents(kept)
        old = set(self._papers.belongings(kept))
        change.remove(old)
        own = set(self._papers.belongings(kept.values())) - old
        for quad in _moved(old, own, kept):
            change.add(*quad)
        recorded = {paper_id(s) for s, p, _, _ in old | own if p == DS.record}
        for id_ in {*kept, *kept.values()} - recorded:  # so that the flow counts this duplicate
            record = terms.text(f"{fingerprint(Paper(id_))} 1 {OTHER_SOURCES}")
            change.add(paper_iri(kept.get(id_, id_)), DS.record, record, GRAPH)
        for drop, keep in kept.items():
            change.add(paper_iri(keep), DS.formerId, terms.text(drop), GRAPH)
            node, details = paper_iri(keep, "merge", drop), [(DS.merged, terms.text(drop))]
            stage_record(change, node, DS.DuplicateDecision, GRAPH, by, details)
        self._workspace.commit(change)

    def _refuse_contradictions(self, kept: Mapping[str, str]) -> None:
        seen: dict[tuple[str, str], tuple[str, bool]] = {}
        for d in self._screening.decisions():
            paper, include = seen.setdefault(
                (kept.get(d.paper, d.paper), d.rater), (d.paper, d.include)
            )
            if include != d.include:
                raise DileoError(
                    f"{d.rater} decided differently on {paper} and {d.paper}; "
                    "withdraw one decision with `dileo screen undo`, then merge"
                )

    def _refuse_two_documents(self, kept: Mapping[str, str]) -> None:
        seen: dict[str, tuple[str, str]] = {}
        documents = self._documents.attached({*kept, *kept.values()})
        for id_, document in sorted(documents.items()):
            other, text = seen.setdefault(kept.get(id_, id_), (id_, document.text))
            if text != document.text:
                raise DileoError(
                    f"{other} and {id_} have different documents, and a paper has one; "
                    "remove one with `dileo attach --remove PAPER`, then merge"
                )


def _certain(group: Sequence[Paper], listed: set[frozenset[str]]) -> bool:
    """One year, one DOI at most, a title that is no "Editorial", and no pair already dismissed."""
    years, dois = {paper.year for paper in group}, set(map(doi_key, group)) - {None}
    distinctive = len((group[0].title or "").split()) >= DISTINCTIVE_WORDS
    pairs = (frozenset((one.id, other.id)) for one, other in combinations(group, 2))
    return len(years) == 1 and len(dois) < 2 and distinctive and listed.issuperset(pairs)


def _moved(old: set[Quad], own: set[Quad], kept: Mapping[str, str]) -> Iterator[Quad]:
    """The dropped papers' statements, said of the kept ones.

    Annotations and records add up. Of anything else that both have, the kept paper's stays.
    """

    def renamed(term: Term) -> Term:
        drop = paper_id(term)
        if drop is None or drop not in kept:
            return term
        return paper_iri(kept[drop])[:-1] + term[len(paper_iri(drop)) - 1 :]

    def slot(quad: Quad) -> tuple[Term, ...] | None:
        s, p, _, graph = quad
        if "/" not in s:
            return (s, p, graph) if p in _DETAILS else None
        if p == DS.accepted:  # a verdict on a suggestion moves, unless the kept paper has one
            return s, p, graph
        return None if s in individuals else (s, graph)

    individuals = {renamed(o) for _, p, o, _ in old | own if p == DS.hasAnnotation}
    holders = {slot(quad): quad[0] for quad in own}
    for s, p, o, graph in sorted(old):
        quad = (renamed(s), p, renamed(o), graph)
        place = slot(quad)
        if place is None or not s.startswith(PAPERS) or holders.setdefault(place, s) == s:
            yield quad
