"""Choosing a format by the Accept header."""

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


def choose(request: Request, offered: Mapping[str, str]) -> str | None:
    """The offer that the client likes best, or None if it accepts none."""
    liking = {}
    for position, item in enumerate((request.headers.get("accept") or "*/*").lower().split(",")):
        quality = re.search(r";\s*q=([01](?:\.\d*)?)", item)
        liking[item.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0, -position

    def rank(offer: str) -> tuple[float, int]:
        patterns = (offer, f"{offer.partition('/')[0]}/*", "*/*")
        return next((liking[pattern] for pattern in patterns if pattern in liking), (0, 0))

    best = max(offered, key=rank)
    return offered[best] if rank(best)[0] > 0 else None


def content_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()
