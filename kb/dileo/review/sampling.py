"""The random sample for estimates.

Each paper has a fixed random number, and the sample is the papers with the lowest. So a larger
sample contains a smaller one, and a paper that is included later has the same chance as any other.
"""

import hashlib
from collections.abc import Iterable, Set
from typing import NamedTuple

from dileo.core.store.database import Database
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.vocabulary import DS, PROV, TYPE, last_part, mint, paper_id, paper_iri
from dileo.review.screening import Screening

GRAPH = mint("graph", "estimates")


class Draw(NamedTuple):
    seed: int
    limits: list[str]  # the highest number of each draw
    coded_before: set[str]  # these are counted as they are, and the sample stands for the rest

    def number(self, paper: str) -> str:
        return hashlib.sha256(f"estimate {self.seed} {paper}".encode()).hexdigest()[:16]

    def order(self, papers: Iterable[str]) -> list[str]:
        return sorted(papers, key=self.number)

    def members(self, included: Set[str], coded: Set[str]) -> list[str]:
        """The sample as the study is now, in the order drawn."""
        last = max(self.limits, default="")
        frame = included - (self.coded_before & coded)
        return self.order(paper for paper in frame if self.number(paper) <= last)


def population(papers: Papers, screening: Screening) -> set[str]:
    """What a sample is drawn from. See `Estimates.population`."""
    if "included" in screening.status().values():
        return screening.included()
    return set(papers.ids()) - screening.excluded()


def read_draw(db: Database) -> Draw | None:
    """Of copies that drew with different seeds, the first to do so counts."""
    pattern = terms.in_graph(GRAPH, "?s ds:seed ?seed ; prov:generatedAtTime ?time")
    draws = sorted(db.select(f"SELECT ?time ?seed ?s {{ {pattern} }}"))
    if not draws:
        return None
    _, seed, _ = draws[0]
    nodes = [node for _, own, node in draws if own == seed]
    before = {paper_id(o) or "" for _, p, o, _ in db.describe(nodes, GRAPH) if p == DS.codedBefore}
    return Draw(int(terms.value(seed)), list(map(last_part, nodes)), before)


def stage_draw(draw: Draw, papers: list[str], change: Change) -> None:
    node = mint("estimate-sample", str(draw.seed), draw.number(papers[-1]))
    said = [(TYPE, DS.Sample), (DS.seed, terms.literal(draw.seed))]
    said += [(DS.member, paper_iri(paper)) for paper in papers]
    said += [(DS.codedBefore, paper_iri(paper)) for paper in draw.coded_before]
    for predicate, term in (*said, (PROV.generatedAtTime, terms.now())):
        change.add(node, predicate, term, GRAPH)
