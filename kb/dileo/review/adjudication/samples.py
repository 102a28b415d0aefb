"""Seeded samples of papers for a second coder."""

from collections.abc import Set
from math import ceil

from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.prose import counted
from dileo.model.vocabulary import DS, PROV, TYPE, mint, paper_id, paper_iri
from dileo.review.adjudication.comparison import digest
from dileo.review.adjudication.rulings import GRAPH

_SHARE = 0.2


def draw(workspace: Workspace, coded: Set[str], size: int | None, seed: int) -> list[str]:
    size = ceil(len(coded) * _SHARE) if size is None else size
    if not 0 < size <= len(coded):
        raise DileoError(f"cannot draw {counted(size, 'paper')}: {len(coded)} are coded")
    drawn = sorted(sorted(coded, key=lambda paper: digest(f"{seed} {paper}"))[:size])
    node, change = mint("sample", str(seed), digest(repr(drawn))), Change()
    if not workspace.db.describe([node], GRAPH):
        said = [(TYPE, DS.Sample), (DS.seed, terms.literal(seed))]
        said += [(DS.member, paper_iri(paper)) for paper in drawn]
        for predicate, term in (*said, (PROV.generatedAtTime, terms.now())):
            change.add(node, predicate, term, GRAPH)
        workspace.commit(change)
    return drawn


def members(workspace: Workspace) -> set[str]:
    pattern = terms.in_graph(GRAPH, "?sample ds:member ?paper")
    rows = workspace.db.select(f"SELECT ?paper {{ {pattern} }}")
    return {paper_id(paper) or "" for (paper,) in rows}
