"""Where two copies changed the same thing, each without knowing of the other.

The study holds both versions until a later change to that thing, or a decision, settles it.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dileo.core.history.log import Log
from dileo.core.history.patch import Patch
from dileo.core.history.summary import describe, is_bookkeeping, short_name
from dileo.core.history.timeline import Timeline
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import (
    CODER_GRAPHS,
    DS,
    PAPERS,
    PROV,
    RUNS,
    TYPE,
    holds_annotations,
    last_part,
    mint,
    paper_id,
    paper_iri,
)

_SUGGESTIONS = mint("graph", "suggestions")
_WHOLE, _CODING = "whole", "coding"
Effects = dict[Quad, bool]  # whether each is there afterwards


class Thing(NamedTuple):
    subject: Term
    aspect: str  # a property, _WHOLE or _CODING
    graph: Term = ""

    def key(self) -> str:
        return hashlib.sha256(" ".join(self).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Version:
    change: str
    who: str
    when: str
    summary: str


@dataclass(frozen=True)
class Clash:
    id: str
    paper: str | None
    about: str
    versions: list[Version]


def find(log: Log, timeline: Timeline) -> Iterator[tuple[Clash, dict[str, Effects]]]:
    """Each open clash, with what each of its versions did."""
    if not (forked := dict.fromkeys(timeline.forked())):
        return
    ids = list(timeline.headers)
    patches = {id: log.patch(id) for id in ids[ids.index(next(iter(forked))) :]}
    for id in patches.keys() - forked:  # a decision that was undone has decided nothing
        root = timeline.root[id]
        if root in patches and root not in forked and not timeline.in_force(root):
            patches[id] = Patch()
    removed = {q[0] for id in forked for q in patches[id].removed if q[1:3] == (TYPE, DS.Paper)}
    gone = {paper_id(paper) for paper in removed} - {None}
    touches: dict[Thing, dict[str, Effects]] = defaultdict(lambda: defaultdict(dict))
    for id, patch in patches.items():
        for present, quads in ((False, patch.removed), (True, patch.added)):
            for quad in quads:
                if thing := _thing(quad):
                    touches[thing][id][quad] = present
                if gone and (paper := paper_id(quad[0])) in gone and quad[3] != _SUGGESTIONS:
                    touches[Thing(paper_iri(paper or ""), _WHOLE)][id][quad] = present
    settled = defaultdict(list)
    for id in patches:
        for key in timeline.headers[id].settles if timeline.in_force(id) else ():
            settled[key].append(id)
    open_ = {}
    for thing, by_change in touches.items():
        sides = _sides(timeline, by_change) if len(by_change) > 1 else {}
        decided = (all(timeline.knew(d, id) for id in sides) for d in settled.get(thing.key(), ()))
        if sides and _disagree(thing, list(sides.values())) and not any(decided):
            open_[thing] = sides
    for thing, sides in sorted(open_.items()):
        whole = Thing(paper_iri(paper_id(thing.subject) or ""), _WHOLE)
        if thing == whole or whole not in open_:
            versions = [_version(timeline, id, effects) for id, effects in sides.items()]
            yield Clash(thing.key(), paper_id(thing.subject), _about(thing), versions), sides


def keeping(sides: dict[str, Effects], kept: str) -> Effects:
    """What must be there, and what not, for one version to stand alone."""
    others = {q: not there for id, side in sides.items() if id != kept for q, there in side.items()}
    return others | sides[kept]


def _thing(quad: Quad) -> Thing | None:
    s, p, _, graph = quad
    if is_bookkeeping(quad) or s.startswith(RUNS) or p == PROV.generatedAtTime:
        return None
    is_paper = s.startswith(PAPERS) and "/" not in s
    if not holds_annotations(graph):
        return None if is_paper or graph == _SUGGESTIONS else Thing(s, "", graph)
    if s.startswith(PAPERS) and (p == DS.hasAnnotation or not is_paper):
        return Thing(paper_iri(paper_id(s) or ""), _CODING, graph)
    return Thing(s, p, graph)


def _sides(timeline: Timeline, by_change: dict[str, Effects]) -> dict[str, Effects]:
    """For each last word on a thing, all that its copy did and the others did not know of."""
    tips: list[str] = []
    for id in by_change:
        tips = [tip for tip in tips if not timeline.knew(id, tip)] + [id]
    sides: dict[str, Effects] = {}
    for tip in tips:
        side = sides[tip] = {}
        for id, effects in by_change.items():
            if timeline.knew(tip, id) and not all(timeline.knew(other, id) for other in tips):
                for quad, present in effects.items():
                    if side.pop(quad, present) == present:  # otherwise it cancels out
                        side[quad] = present
    return {tip: side for tip, side in sides.items() if side}


def _disagree(thing: Thing, sides: Collection[Effects]) -> bool:
    if thing.aspect == _WHOLE:
        is_paper = (thing.subject, TYPE, DS.Paper, "")
        removals = [side.get(is_paper) is False for side in sides]
        worked = (
            any(side.values()) for side, gone in zip(sides, removals, strict=True) if not gone
        )
        return any(removals) and any(worked)
    largest = max(sides, key=len)
    if not all(side.items() <= largest.items() for side in sides):
        return True
    # Of a coding, one copy may just have done more. A detail or a record is one answer.
    return thing.aspect != _CODING and any(side != largest for side in sides)


def _version(timeline: Timeline, id: str, effects: Effects) -> Version:
    removed, added = ([q for q in effects if effects[q] == there] for there in (False, True))
    header = timeline.headers[id]
    return Version(id, header.who, header.when, describe(Patch(removed, added), papers=False))


def _about(thing: Thing) -> str:
    subject, aspect, graph = thing
    if aspect == _WHOLE:
        return "whether the paper stays"
    if aspect == _CODING:
        whose = f"{last_part(graph)}'s" if graph.startswith(CODER_GRAPHS) else "the accepted"
        return f"{whose} coding"
    if paper_id(subject) is None:
        return f"{subject} {aspect}".strip()
    parts = subject[:-1].split("/")[1:]
    return " ".join(short_name(f"{part}>") for part in parts) or f"its {short_name(aspect)}"
