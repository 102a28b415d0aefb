"""Choosing a format by the Accept header."""

import functools
import re
from collections.abc import Mapping

from starlette.requests import Request

# What a client may ask for, and the format that it then gets. The first is the default.
RESULTS = {
    "application/sparql-results+json": "application/sparql-results+json",
    "application/sparql-results+xml": "application/sparql-results+xml",
    "text/csv": "text/csv",
    "text/tab-separated-values": "text/tab-separated-values",
    "application/json": "application/sparql-results+json",
    "application/xml": "application/sparql-results+xml",
}
GRAPHS = {
    "text/turtle": "text/turtle",
    "application/n-triples": "application/n-triples",
    "application/rdf+xml": "application/rdf+xml",
    "application/ld+json": "application/ld+json",
    "application/x-turtle": "text/turtle",
    "application/turtle": "text/turtle",
    "text/n3": "text/turtle",
    "text/plain": "application/n-triples",
    "application/xml": "application/rdf+xml",
    "application/json": "application/ld+json",
}


def choose(request: Request) -> tuple[str | None, str | None]:
    """The client's favourite formats for results and for a graph; None if it accepts none."""
    return _favourites(request.headers.get("accept") or "*/*")


@functools.lru_cache(maxsize=64)
def _favourites(accept: str) -> tuple[str | None, str | None]:
    return _favourite(accept, RESULTS), _favourite(accept, GRAPHS)


def _favourite(accept: str, offered: Mapping[str, str]) -> str | None:
    liking = {}
    for position, item in enumerate(accept.lower().split(",")):
        quality = re.search(r";\s*q=([01](?:\.\d*)?)", item)
        liking[item.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0, -position

    def rank(offer: str) -> tuple[float, int]:
        patterns = (offer, f"{offer.partition('/')[0]}/*", "*/*")
        return next((liking[pattern] for pattern in patterns if pattern in liking), (0, 0))

    best = max(offered, key=rank)
    return offered[best] if rank(best)[0] > 0 else None


def content_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()
