"""Where two copies changed the same thing, each without knowing of the other.

The study holds both versions until a later change to that thing, or a decision, settles it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from dileo.core.history.log import Log
from dileo.core.history.patch import Patch
from dileo.core.history.summary import describe
from dileo.core.history.timeline import Timeline
from dileo.core.history.topics import ID, STAYS, Thing, Topics
from dileo.model import terms
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import DCTERMS, DS, SUGGESTIONS_GRAPH, TYPE, paper_id, paper_iri
from dileo_ontology import Ontology

Effects = dict[Quad, bool]  # whether each is there afterwards
ByChange = dict[str, Effects]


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
    touches, carried = _grouped(patches, topics.of), _grouped(patches, topics.carrying)
    for thing in touches.keys() & carried.keys():
        touches[thing] = _with_stranded(timeline, touches[thing], carried[thing])
    open_ = {
        thing: _with_carried(timeline, sides, carried.get(thing, {}))
        for thing, by_change in touches.items()
        if len(by_change) > 1 and _disagree(thing, sides := _sides(timeline, by_change))
    }
    open_ |= _of_whole_papers(timeline, patches, open_, differ)
    open_ |= dict(_late_work(timeline, patches))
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


def keeping_all(sides: ByChange) -> Effects:
    """What one version removed comes back, if another still had it."""
    removed = [{quad for quad, there in side.items() if not there} for side in sides.values()]
    return dict.fromkeys(set.union(*removed) - set.intersection(*removed), True)


def renamed(side: Effects, old: str, new: str) -> Effects:
    """One copy's paper, with all its work, under another id."""
    start, other = paper_iri(old)[:-1], paper_iri(new)[:-1]

    def moved(term: Term) -> Term:
        return other + term[len(start) :] if paper_id(term) == old else term

    return {
        (moved(s), p, terms.text(new) if p == DCTERMS.identifier else moved(o), graph): there
        for (s, p, o, graph), there in side.items()
    }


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


def _grouped(
    patches: Mapping[str, Patch], things: Callable[[Quad], list[Thing]]
) -> dict[Thing, ByChange]:
    found: dict[Thing, ByChange] = defaultdict(lambda: defaultdict(dict))
    for id, patch in patches.items():
        for present, quads in ((False, patch.removed), (True, patch.added)):
            for quad in quads:
                for thing in things(quad):
                    found[thing][id][quad] = present
    return found


def _of_whole_papers(
    timeline: Timeline,
    patches: Mapping[str, Patch],
    details: Mapping[Thing, ByChange],
    differ: Callable[[Collection[Effects]], bool],
) -> dict[Thing, ByChange]:
    """A paper that one copy removed and another worked on, and two papers under one id."""
    gone = {
        paper_id(q[0]) for p in patches.values() for q in p.removed if q[1:3] == (TYPE, DS.Paper)
    }
    titles = {paper_id(t.subject): sides for t, sides in details.items() if t[1] == DCTERMS.title}
    if not (wanted := (gone | titles.keys()) - {None}):
        return {}
    found, inherited = {}, _inherited(patches)
    for thing, by_change in _grouped(patches, partial(_of_paper, wanted, STAYS)).items():
        is_paper, sides = (thing.subject, TYPE, DS.Paper, DEFAULT), _sides(timeline, by_change)
        stay = [side for side in sides.values() if side.get(is_paper) is not False]
        if len(stay) < len(sides) and any(any(side.values()) for side in stay):
            found[thing] = _with_carried(timeline, sides, inherited.get(thing.subject, {}))
        elif titled := titles.get(paper_id(thing.subject)):
            # What was done to the paper after the copies met does not say which of them it is.
            apart = (id for id in by_change if not all(timeline.knew(id, t) for t in titled))
            sides = _sides(timeline, {id: by_change[id] for id in apart})
            if all(side.get(is_paper) for side in sides.values()) and differ(sides.values()):
                found[thing._replace(aspect=ID)] = sides
    return found


def _late_work(
    timeline: Timeline, patches: Mapping[str, Patch]
) -> Iterator[tuple[Thing, ByChange]]:
    """Work under an id that had been settled as another paper's, by a copy that knew only its own.

    The first version is the settlement's, and leaves the paper with that id as it was.
    """
    settling = [id for id in patches if timeline.headers[id].settles and timeline.in_force(id)]
    for id, title in ((each, q) for each in settling for q in patches[each].removed):
        thing = Thing(title[0], ID)
        if title[1] != DCTERMS.title or thing.key() not in timeline.headers[id].settles:
            continue
        by_change = _grouped(patches, partial(_of_paper, {paper_id(title[0])}, ID))[thing]
        rivals = [
            other
            for other, effects in by_change.items()
            if timeline.knew(id, other)
            and any(q[:2] == title[:2] and q != title for q in effects if effects[q])
        ]
        deciders = [each for each in settling if thing.key() in timeline.headers[each].settles]
        late = {
            other: effects
            for other, effects in by_change.items()
            if not any(timeline.knew(other, each) for each in (id, *rivals))
            and not any(timeline.knew(each, other) for each in deciders)
        }
        rest = {q: there for o in by_change if o not in late for q, there in by_change[o].items()}
        as_it_was = {q: rest.get(q, False) for effects in late.values() for q in effects}
        if len(sides := _sides(timeline, {id: as_it_was, **late})) > 1:
            yield thing, sides


def parted_as(settlement: Patch, paper: str) -> str | None:
    """The new id of the paper that lost this one; None if that paper was not kept."""
    lost = {q[2] for q in settlement.removed if q[:2] == (paper_iri(paper), DCTERMS.title)}
    found = (
        paper_id(s) or "" for s, p, o, _ in settlement.added if p == DCTERMS.title and o in lost
    )
    return next((id for id in found if id.startswith(f"{paper}-")), None)


def _of_paper(wanted: Collection[str | None], aspect: str, quad: Quad) -> list[Thing]:
    paper = paper_id(quad[0])
    is_work = paper in wanted and quad[3] != SUGGESTIONS_GRAPH
    return [Thing(paper_iri(paper or ""), aspect)] * is_work


def _inherited(patches: Mapping[str, Patch]) -> dict[Term, ByChange]:
    """For each paper that was merged away, what that did to the one that was kept.

    If that one took in several, their shares cannot be told apart.
    """
    found: dict[Term, ByChange] = defaultdict(dict)
    for id, patch in patches.items():
        gone = {quad[0] for quad in patch.removed if quad[1:3] == (TYPE, DS.Paper)}
        taken = defaultdict(list)
        for s, p, o, _ in patch.added if gone else ():
            if p == DS.formerId and (paper := paper_iri(terms.value(o))) in gone:
                taken[paper_id(s)].append(paper)
        for present, quads in ((False, patch.removed), (True, patch.added)) if taken else ():
            for quad in quads:
                if len(papers := taken.get(paper_id(quad[0]), [])) == 1:
                    found[papers[0]].setdefault(id, {})[quad] = present
    return found


def _sides(timeline: Timeline, by_change: ByChange) -> ByChange:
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


def _with_stranded(timeline: Timeline, by_change: ByChange, carried: ByChange) -> ByChange:
    """Also the changes that put a link, a value or a quote on what another copy removed."""
    stranded: ByChange = {}
    for id, effects in by_change.items():
        removed = [quad for quad, there in effects.items() if not there]
        gone = {o if p == DS.hasAnnotation else p for _, p, o, _ in removed}
        gone |= {o for s, p, o, _ in removed if p == TYPE and s in gone}
        for other, built in carried.items() if gone else ():
            used = (term for quad, there in built.items() if there for term in quad[::2])
            if timeline.concurrent(id, other) and not gone.isdisjoint(used):
                stranded[other] = built
    if not stranded:
        return by_change
    both = (id for id in timeline.headers if id in by_change or id in stranded)
    return {id: by_change.get(id, {}) | stranded.get(id, {}) for id in both}


def _with_carried(timeline: Timeline, sides: ByChange, carried: ByChange) -> ByChange:
    for id, effects in carried.items():
        own = [tip for tip in sides if not timeline.concurrent(id, tip)]
        for tip in own if len(own) < len(sides) else ():
            _follow(sides[tip], effects)
    return sides


def _follow(side: Effects, effects: Effects) -> None:
    for quad, present in effects.items():
        if side.pop(quad, present) == present:  # otherwise it cancels out
            side[quad] = present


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
