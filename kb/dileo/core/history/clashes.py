"""Where two copies changed the same thing, each without knowing of the other.

The study holds both versions until a later change to that thing, or a decision, settles it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from dileo.core.history.log import Log
from dileo.core.history.patch import Patch
from dileo.core.history.sides import ByChange, Effects, footing, grouped, sides_of, with_carried
from dileo.core.history.summary import describe
from dileo.core.history.timeline import Timeline
from dileo.core.history.topics import ID, STAYS, Thing, Topics, is_detail
from dileo.core.history.whole_papers import late_work, of_late_work, of_whole_papers
from dileo.model import terms
from dileo.model.terms import Quad
from dileo.model.vocabulary import DCTERMS, DS, TYPE, paper_id
from dileo_ontology import Ontology

LateIds = dict[tuple[str | None, str], str | None]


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


def find(
    log: Log,
    timeline: Timeline,
    ontology: Ontology,
    differ: Callable[[Collection[Effects]], bool] = lambda _: False,
) -> Iterator[tuple[Clash, ByChange]]:
    """Each open clash, with what each of its versions did.

    `differ` says whether what copies have added under one id are different papers.
    """
    if not (patches := _since_the_fork(log, timeline)):
        return
    topics = Topics(ontology, (quad for patch in patches.values() for quad in patch.quads()))
    touches, carried = grouped(patches, topics.of), grouped(patches, topics.carrying)
    for thing, id, effects in [
        *_stranded(timeline, touches, carried),
        *_repeated(timeline, touches, patches),
    ]:
        both = touches[thing] | {id: touches[thing].get(id, {}) | effects}
        touches[thing] = {each: both[each] for each in patches if each in both}
    open_ = {
        thing: with_carried(timeline, sides, carried.get(thing, {}))
        for thing, by_change in touches.items()
        if len(by_change) > 1 and _disagree(thing, sides := sides_of(timeline, by_change))
    }
    open_ |= of_whole_papers(timeline, patches, open_, differ)
    open_ |= of_late_work(timeline, patches)
    for id in filter(timeline.in_force, patches):
        if keys := set(timeline.headers[id].settles):
            for thing, sides in list(open_.items()):
                if thing.key() in keys and all(timeline.knew(id, side) for side in sides):
                    del open_[thing]
    whole = {paper_id(thing.subject) for thing in open_ if thing.aspect in (STAYS, ID)}
    for thing, sides in sorted(open_.items()):
        if thing.aspect in (STAYS, ID) or paper_id(thing.subject) not in whole:
            versions = [_version(timeline, id, effects) for id, effects in sides.items()]
            yield Clash(thing.key(), paper_id(thing.subject), str(thing), versions), sides


def keeping(sides: ByChange, kept: str) -> Effects:
    """What must be there, and what not, for one version to stand alone."""
    others = {q: not there for id, side in sides.items() if id != kept for q, there in side.items()}
    return others | sides[kept]


def keeping_all(timeline: Timeline, sides: ByChange) -> Effects:
    """All is there already, but for what a decision took out, or what another's work rests on."""
    removed = {id: {q for q, there in side.items() if not there} for id, side in sides.items()}
    back = set[Quad]().union(*(removed[id] for id in sides if timeline.headers[id].settles))
    back -= set.intersection(*removed.values())
    for id, other in permutations(sides, 2):
        back |= set() if timeline.headers[id].edits else footing(sides[id], sides[other])
    return dict.fromkeys(sorted(back), True)


def late_ids(log: Log, timeline: Timeline) -> LateIds:
    """By id and change that came late to it, the id that its paper has now, if any."""
    found = late_work(timeline, _since_the_fork(log, timeline))
    return {
        (paper_id(late.thing.subject), id): late.new_id for late in found for id in late.changes
    }


def _stranded(
    timeline: Timeline, touches: Mapping[Thing, ByChange], carried: Mapping[Thing, ByChange]
) -> Iterator[tuple[Thing, str, Effects]]:
    """Work on a class that another copy removed, other than by an edit of the ontology."""
    for thing in touches.keys() & carried.keys():
        for id, effects in touches[thing].items():
            for other, built in () if timeline.headers[id].edits else carried[thing].items():
                if timeline.concurrent(id, other) and footing(effects, built):
                    yield thing, other, built


def _repeated(
    timeline: Timeline, touches: Mapping[Thing, ByChange], patches: Mapping[str, Patch]
) -> Iterator[tuple[Thing, str, Effects]]:
    """A detail that one copy gave again, as a sheet does, while another corrected it."""
    for id in filter(timeline.in_force, patches):
        for quad in filter(is_detail, patches[id].restated):
            by_change = touches.get(thing := Thing(*quad[:2]), {})
            corrected = any(
                timeline.concurrent(id, other)
                and effects.get(quad) is False
                and other not in touches.get(Thing(quad[0], TYPE), ())  # not with its whole paper
                for other, effects in by_change.items()
            )
            if corrected and not any(timeline.knew(other, id) for other in by_change):
                yield thing, id, {quad: True}


def _since_the_fork(log: Log, timeline: Timeline) -> dict[str, Patch]:
    if not (forked := dict.fromkeys(timeline.forked())):
        return {}
    ids = list(timeline.headers)
    patches = {id: log.patch(id) for id in ids[ids.index(next(iter(forked))) :]}
    for id in patches.keys() - forked:  # a decision that was undone has decided nothing
        root = timeline.root[id]
        if root in patches and root not in forked and not timeline.in_force(root):
            patches[id] = Patch()
    return patches


def _disagree(thing: Thing, sides: ByChange) -> bool:
    largest = max(sides.values(), key=len, default={})
    if not all(side.items() <= largest.items() for side in sides.values()):
        return True
    # Of a coding, one copy may just have done more. A detail or a record is one answer.
    return not thing.coded and any(side != largest for side in sides.values())


def _version(timeline: Timeline, id: str, effects: Effects) -> Version:
    removed, added = ([q for q in effects if effects[q] == there] for there in (False, True))
    header, what = timeline.headers[id], describe(Patch(removed, added), papers=False)
    if any(quad[1:3] == (TYPE, DS.Paper) for quad in added):
        what += "".join(f", titled “{terms.value(q[2])}”" for q in added if q[1] == DCTERMS.title)
    return Version(id, header.who, header.when, what)
