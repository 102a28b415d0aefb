"""Writing all or nothing to a server whose requests need not be atomic.

A write goes to staging graphs, one triple then commits it, and whoever next takes a turn finishes
moving it into place. It goes in parts, because servers limit a transaction's size and time.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection

from dileo.core.store import backend
from dileo.core.store.remote import virtuoso
from dileo.core.store.remote.catalogue import MAIN, Catalogue, forget, note, restamp
from dileo.core.store.remote.client import Client
from dileo.model import terms
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS

TRIPLES_IN_A_PART = 10_000
_TRIPLES_IN_A_REQUEST = 1_000


def stage(client: Client, write: str, added: Collection[Quad], removed: Collection[Quad]) -> None:
    """A staging graph is named GRAPH:WRITE-PART:remove or GRAPH:WRITE-PART:add."""
    safe = virtuoso.disguised if client.runs("Virtuoso") else str
    changes = itertools.chain(((q, "remove") for q in removed), ((q, "add") for q in added))
    for number in itertools.count():
        if not (part := list(itertools.islice(changes, TRIPLES_IN_A_PART))):
            return
        places = {g: f"{(g or MAIN)[:-1]}:{write}-{number:06}" for g in {q[3] for q, _ in part}}
        client.update(note(*((DS.staged, f"{place}>") for place in places.values())))
        quads = [(s, p, safe(o), f"{places[graph]}:{verb}>") for (s, p, o, graph), verb in part]
        for start in range(0, len(quads), _TRIPLES_IN_A_REQUEST):
            block = backend.data_block(quads[start : start + _TRIPLES_IN_A_REQUEST])
            client.update(f"INSERT DATA {block}")


def commit(client: Client, write: str) -> None:
    client.update(note((DS.committed, terms.text(write))))


def finish(client: Client, catalogue: Catalogue) -> None:
    """Move a committed write into place, and drop one that was not. Each step can be redone."""
    parts: dict[str, list[str]] = defaultdict(list)
    for place in catalogue.staged:
        graph, _, part = place[:-1].rpartition(":")
        if part.partition("-")[0] in catalogue.committed:
            parts[part] += _moves(place, f"{graph}>")
        parts[part] += _drops(place)
    if requests := [parts[part] for part in sorted(parts)]:
        requests[0][:0] = restamp()
        requests[-1] += forget(DS.committed), forget(DS.staged)
    for operations in requests:
        client.update(*operations)


def _moves(place: Term, graph: Term) -> list[str]:
    target, old, new = (terms.in_graph(name, "?s ?p ?o") for name in (graph, *_graphs(place)))
    return [
        note((DS.hasGraph, graph)),
        f"DELETE {{ {target} }} WHERE {{ {old} }}",
        f"INSERT {{ {target} }} WHERE {{ {new} }}",
    ]


def _drops(place: Term) -> list[str]:
    return [f"{verb} SILENT GRAPH {name}" for name in _graphs(place) for verb in ("CLEAR", "DROP")]


def _graphs(place: Term) -> tuple[Term, Term]:
    return f"{place[:-1]}:remove>", f"{place[:-1]}:add>"
