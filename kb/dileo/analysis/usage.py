"""How many papers use each term of the ontology."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from dileo.review.codings.table import CodingTable, Integers
from dileo_ontology import Ontology


@dataclass(frozen=True)
class Usage:
    coded: int
    papers: Counter[str]  # by IRI; a class counts the papers of its subclasses too, each once
    about: str  # the study's description, which says who coded it


def count_usage(ontology: Ontology, table: CodingTable, about: str) -> Usage:
    users: dict[str, list[Integers]] = defaultdict(list)
    for kind, papers in table.papers_by_class().items():
        for iri in (table.iris[kind], *ontology.ancestors(table.iris[kind])):
            users[iri].append(papers)
    for link in np.unique(table.links[:, 1]):
        sources = table.links[table.links[:, 1] == link, 0]
        users[table.iris[link]].append(table.individuals[sources, 0])
    counts = Counter({iri: _distinct(np.concatenate(papers)) for iri, papers in users.items()})
    return Usage(_distinct(table.individuals[table.types[:, 0], 0]), counts, about)


def _distinct(papers: Integers) -> int:
    return int(np.count_nonzero(np.bincount(papers)))
