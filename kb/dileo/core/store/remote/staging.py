"""Writing all or nothing to a server whose requests need not be atomic.

A write goes to staging graphs, one triple then commits it, and whoever next takes a turn finishes
moving it into place. It goes in parts, because servers limit a transaction's size and time.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from dileo.core.store import backend
from dileo.core.store.remote import virtuoso
from dileo.core.store.remote.catalogue import MAIN, Catalogue, as_quads, forget, note, restamp
from dileo.core.store.remote.client import Client
from dileo.model import limits, terms
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS

FEWEST_FOR_BULK = 5_000
TRIPLES_IN_A_PART = 10_000
_TRIPLES_IN_A_REQUEST = 1_000


def load(client: Client, write: str, added: Collection[Quad], removed: Collection[Quad]) -> bool:
    """Send a large write in one atomic request, if the server has such a route.

    What it adds goes straight into place, together with the staged removals and their commit.
    """
    if len(added) < FEWEST_FOR_BULK:
        return False
    kept = set(removed).intersection(added)
    parts = list(_parts(write, (), [quad for quad in removed if quad not in kept]))
    facts = [(DS.hasGraph, graph or MAIN) for graph in {quad[3] for quad in added}]
    facts += [(DS.staged, place) for places, _ in parts for place in places]
    facts.append((DS.committed, terms.text(write)))
    quads = ((s, p, o, graph or MAIN) for s, p, o, graph in added)
    staged = (quad for _, part in parts for quad in part)
    return client.load_atomically(itertools.chain(quads, staged, as_quads(facts)))


def stage(client: Client, write: str, added: Collection[Quad], removed: Collection[Quad]) -> None:
    safe = virtuoso.disguised if client.runs("Virtuoso") else str
    for places, part in _parts(write, added, removed):
        client.update(note(*((DS.staged, place) for place in places)))
        quads = [(s, p, safe(o), graph) for s, p, o, graph in part]
        plain = defaultdict(list)
        for quad in filter(virtuoso.loads_faithfully, quads):
            plain[quad[3]].append(quad[:3])
        loaded = {
            graph
            for graph, triples in plain.items()
            if len(triples) >= _TRIPLES_IN_A_REQUEST and client.load_graph(graph, triples)
        }
        quads = [q for q in quads if q[3] not in loaded or not virtuoso.loads_faithfully(q)]
        for request in _requests(quads):
            client.update(f"INSERT DATA {backend.data_block(request)}")


def _requests(quads: list[Quad]) -> Iterator[list[Quad]]:
    start = size = 0
    for end, quad in enumerate(quads, 1):
        size += len(quad[2])
        if end - start == _TRIPLES_IN_A_REQUEST or size > limits.MB or end == len(quads):
            yield quads[start:end]
            start, size = end, 0


def _parts(
    write: str, added: Iterable[Quad], removed: Iterable[Quad]
) -> Iterator[tuple[list[Term], list[Quad]]]:
    """A staging graph is named GRAPH:WRITE-PART:remove or GRAPH:WRITE-PART:add."""
    changes = itertools.chain(((q, "remove") for q in removed), ((q, "add") for q in added))
    for number in itertools.count():
        if not (part := list(itertools.islice(changes, TRIPLES_IN_A_PART))):
            return
        places = {g: f"{(g or MAIN)[:-1]}:{write}-{number:06}" for g in {q[3] for q, _ in part}}
        quads = [(s, p, o, f"{places[graph]}:{verb}>") for (s, p, o, graph), verb in part]
        yield [f"{place}>" for place in places.values()], quads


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
    if parts or catalogue.committed:
        requests = [parts[part] for part in sorted(parts)] or [[]]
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
