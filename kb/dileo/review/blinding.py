"""What a blind coder may know. Anything that is not named here is kept from them."""

import hashlib
from collections.abc import Collection, Iterator

from dileo.core.projection import Projection
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.corpus import attachments, origins
from dileo.corpus.details import FIELD_NAMES
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.identity import name_key
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import (
    ADJUDICATION_GRAPH,
    CODER_GRAPHS,
    DCTERMS,
    DS,
    PAPERS,
    PEOPLE,
    PROV,
    PROVENANCE_GRAPH,
    TYPE,
    last_part,
    paper_id,
    paper_iri,
)
from dileo.review import protocol, sampling
from dileo.review.screening import ledger
from dileo.review.screening.outcomes import Decision
from dileo.review.team import Team

_DETAILS = (DCTERMS.identifier, *FIELD_NAMES)
_SHARED = (attachments.GRAPH, protocol.GRAPH)
# Not the files that records came from: another tool's export is named for its decisions.
_PARTLY_SHARED = {
    origins.GRAPH: (DS.formerId, DS.paper, DS.sameStudyAs),
    ADJUDICATION_GRAPH: (DS.member,),
    sampling.GRAPH: (DS.seed, PROV.generatedAtTime),  # the order, and no list of papers
}
# The records that end in a person's name, by what comes between their paper and that.
_SIGNED = {
    ledger.GRAPH: (["decision"], ["full-text-decision"]),
    PROVENANCE_GRAPH: (["coding", "by"],),
}


def projection(whole: Workspace, coder: str, team: Team) -> Projection:
    folder = hashlib.sha256(name_key(coder).encode()).hexdigest()[:16]
    return Projection(whole, whole.local / "coders" / folder, CodersShare(coder, team))


class CodersShare:
    """The papers, their documents, the protocol, and one person's own decisions and coding.

    The owner adds two things: the samples that they draw, and outcomes that they have handed over.
    """

    def __init__(self, coder: str, team: Team) -> None:
        self.coder, self._key, self._team = coder, name_key(coder), team

    def version(self) -> str:
        return self._team.handover().id

    def sees(self, quad: Quad) -> bool:
        s, p, o, graph = quad
        if graph == DEFAULT:
            return (p in _DETAILS or (p, o) == (TYPE, DS.Paper)) and _is_paper(s)
        return graph in _SHARED or p in _PARTLY_SHARED.get(graph, ()) or self.owns(quad)

    def owns(self, quad: Quad) -> bool:
        s, _, _, graph = quad
        if graph not in _SIGNED:
            return graph.startswith(CODER_GRAPHS) and name_key(last_part(graph)) == self._key
        if s.startswith(PEOPLE):
            return name_key(last_part(s)) == self._key
        signed = s.startswith(PAPERS) and s.split("/")[1:-1] in _SIGNED[graph]
        return signed and name_key(last_part(s)) == self._key

    def candidates(self, db: Database) -> Iterator[Quad]:
        yield from db.mentions([DS.Paper])
        for p, rows in zip(_DETAILS, db.select_all(map(terms.scan, _DETAILS)), strict=True):
            yield from ((s, p, o, DEFAULT) for s, o in rows)
        for graph in db.graphs():
            if graph in (*_SHARED, *_PARTLY_SHARED, *_SIGNED) or self.owns(("", "", "", graph)):
                yield from db.quads(graph)

    def extra(self, db: Database, papers: Collection[str]) -> Iterator[Quad]:
        """An outcome is the raters' joint word, with no reason and nothing of who said what."""
        handed, change = self._team.handover(), Change()
        merges = db.select(terms.scan(DS.formerId, origins.GRAPH)) if handed.passed else []
        kept = {terms.value(former): paper_id(paper) or "" for paper, former in merges}
        for stage, given in handed.passed.items():
            outcomes = {kept[id]: given[id] for id in sorted(kept.keys() & given)} | dict(given)
            for paper in outcomes.keys() & papers:
                said = Decision(paper, "consensus", outcomes[paper], None, handed.since, stage)
                ledger.stage_addition(said, change)
        return (quad for quad in change.added if quad[0].startswith(PAPERS))


def _is_paper(term: Term) -> bool:
    return (paper := paper_id(term)) is not None and term == paper_iri(paper)
