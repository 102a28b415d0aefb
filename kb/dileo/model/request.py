"""A user's query on its way from a door to a store."""

from collections.abc import Sequence
from dataclasses import dataclass

RESULTS_JSON = "application/sparql-results+json"
N_TRIPLES = "application/n-triples"


@dataclass(frozen=True)
class Request:
    """A query, with the formats wanted for its answer."""

    text: str
    results_type: str = RESULTS_JSON
    graph_type: str = N_TRIPLES
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()
    seconds: float | None = None  # after which it is stopped
