"""What each copy did to one thing, without the others knowing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from dileo.core.history.patch import Patch
from dileo.core.history.timeline import Timeline
from dileo.core.history.topics import Thing
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS, TYPE

Effects = dict[Quad, bool]  # whether each is there afterwards
ByChange = dict[str, Effects]


def grouped(
    patches: Mapping[str, Patch], things: Callable[[Quad], list[Thing]]
) -> dict[Thing, ByChange]:
    found: dict[Thing, ByChange] = defaultdict(lambda: defaultdict(dict))
    for id, patch in patches.items():
        for present, quads in ((False, patch.removed), (True, patch.added)):
            for quad in quads:
                for thing in things(quad):
                    found[thing][id][quad] = present
    return found


def sides_of(timeline: Timeline, by_change: ByChange) -> ByChange:
    """For each last word on a thing, all that its copy did and the others did not know of."""
    tips: list[str] = []
    for id in by_change:
        tips = [tip for tip in tips if not timeline.knew(id, tip)] + [id]
    sides: ByChange = {tip: {} for tip in tips}
    for tip, side in sides.items():
        for id, effects in by_change.items():
            if timeline.knew(tip, id) and not all(timeline.knew(other, id) for other in tips):
                _follow(side, effects)
    return {tip: side for tip, side in sides.items() if side}


def with_carried(timeline: Timeline, sides: ByChange, carried: ByChange) -> ByChange:
    for id, effects in carried.items():
        own = [tip for tip in sides if not timeline.concurrent(id, tip)]
        for tip in own if len(own) < len(sides) else ():
            _follow(sides[tip], effects)
    return sides


def footing(side: Effects, other: Effects) -> set[Quad]:
    """The classes that one side removed, and to which the other gave a link, a value or a quote."""
    removed: dict[Term, list[Quad]] = defaultdict(list)  # by individual
    for quad in (quad for quad, there in side.items() if not there):
        if quad[1] in (DS.hasAnnotation, TYPE, DS.group):
            removed[quad[2 if quad[1] == DS.hasAnnotation else 0]].append(quad)
    added = [quad for quad, there in other.items() if there]
    linked = {term for quad in added for term in quad[::2]}
    groups = {s: o for s, p, o, _ in added if p == DS.group}
    quoted = {(o, groups.get(s)) for s, p, o, _ in added if p in (DS.subject, DS.object)}

    def is_needed(node: Term, quads: Collection[Quad]) -> bool:
        said = {p: o for _, p, o, _ in quads}
        is_quoted = (said.get(TYPE), said.get(DS.group)) in quoted
        return DS.hasAnnotation in said and (node in linked or is_quoted)

    return {quad for node, quads in removed.items() if is_needed(node, quads) for quad in quads}


def _follow(side: Effects, effects: Effects) -> None:
    for quad, present in effects.items():
        if side.pop(quad, present) == present:  # otherwise it cancels out
            side[quad] = present
