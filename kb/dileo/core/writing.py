"""The one write path: find what a change really changes, validate it, and record it whole."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

from dileo.core.history import summary
from dileo.core.history.patch import Header, Patch, timestamp
from dileo.core.store.database import Database
from dileo.model import nodes
from dileo.model.change import Change
from dileo.model.terms import DEFAULT, Quad
from dileo.model.vocabulary import DS, PAPERS, TYPE

_MANY_PAPERS = 100


def effect(db: Database, change: Change) -> Patch:
    """The change, less what is so already, in the store's own spelling of values."""
    objects = (quad[2] for quad in itertools.chain(change.added, change.removed))
    spellings = nodes.stored_spellings(objects)
    spellings = {given: stored for given, stored in spellings.items() if given != stored}
    said: Iterable[Quad] = change.added
    dropped = change.removed
    if spellings:
        said = dict.fromkeys((s, p, spellings.get(o, o), g) for s, p, o, g in said)
        dropped = {(s, p, spellings.get(o, o), g) for s, p, o, g in dropped}
    if not db.state().get(DS.heads) and not dropped:  # the first change
        return Patch(added=list(said))
    # Looking up every node of a large import would take longer than storing it.
    papers = {s for s, p, o, g in said if p == TYPE and o == DS.Paper and g == DEFAULT}
    new = set[str]()
    if len(papers) > _MANY_PAPERS:
        papers.difference_update(s for (s,) in db.select("SELECT ?s { ?s a ds:Paper }"))
        new = {paper[:-1] for paper in papers if paper.startswith(PAPERS)}
    nodes_said = {(quad[0], quad[3]) for quad in said}
    known = (node for node in nodes_said if node[0][:-1].partition("/")[0] not in new)
    held = db.held(itertools.chain(known, ((quad[0], quad[3]) for quad in dropped)))
    patch = Patch(
        sorted(held.intersection(dropped).difference(said)), [q for q in said if q not in held]
    )
    if restated := held.intersection(said):
        touched = {(node, graph) for s, _, o, graph in patch.quads() for node in (s, o)}
        patch.restated = sorted(quad for quad in restated if (quad[0], quad[3]) in touched)
    return patch


def header(patch: Patch, title: str = "", who: str = "", **details: Any) -> Header:
    what = summary.describe(patch, title=title)
    text = f"{title}: {what}" if title and patch else title or what[0].upper() + what[1:]
    text, who = (each.encode(errors="replace").decode() for each in (text, who))  # odd file names
    return Header(timestamp(), who or summary.author(patch), text, **details)
