"""A study's record on the server of its graphs, and of any write that is under way."""

import uuid
from collections.abc import Iterable
from typing import NamedTuple

from dileo.core.store import backend
from dileo.core.store.remote.solutions import Fetcher
from dileo.model import terms
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS, GRAPHS, HISTORY_GRAPH

MAIN = f"{GRAPHS}default>"  # the default graph is a named one on the server
_GRAPH = f"{GRAPHS}catalogue>"


class Catalogue(NamedTuple):
    stamp: str
    graphs: list[Term]  # other than MAIN and the history
    staged: list[Term]
    committed: list[str]  # writes that are whole, and not yet in place

    @classmethod
    def read(cls, fetcher: Fetcher) -> "Catalogue":
        rows = sorted(fetcher.fetch(f"SELECT ?p ?o {{ {_GRAPH} ?p ?o }}", [_GRAPH]).rows)
        stamps, graphs, staged, committed = (
            [o for p, o in rows if p == predicate and o not in (MAIN, HISTORY_GRAPH)]
            for predicate in (DS.stamp, DS.hasGraph, DS.staged, DS.committed)
        )
        return cls(" ".join(stamps), graphs, staged, list(map(terms.value, committed)))


def as_quads(facts: Iterable[tuple[Term, Term]]) -> list[Quad]:
    return [(_GRAPH, *fact, _GRAPH) for fact in facts]


def note(*facts: tuple[Term, Term]) -> str:
    return f"INSERT DATA {backend.data_block(as_quads(facts))}"


def forget(predicate: Term) -> str:
    return f"DELETE WHERE {{ GRAPH {_GRAPH} {{ {_GRAPH} {predicate} ?value }} }}"


def restamp() -> list[str]:
    """There is never none, which would say that the server has lost the study."""
    stamp = terms.text(uuid.uuid4().hex)
    old = f"GRAPH {_GRAPH} {{ {_GRAPH} {DS.stamp} ?old }}"
    return [
        note((DS.stamp, stamp)),
        f"DELETE {{ {old} }} WHERE {{ {old} FILTER (?old != {stamp}) }}",
    ]
