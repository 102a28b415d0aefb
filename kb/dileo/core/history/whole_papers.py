"""Clashes over a whole paper: whether it stays, and which of two has an id."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from dileo.core.history.patch import Patch
from dileo.core.history.sides import ByChange, Effects, grouped, sides_of, with_carried
from dileo.core.history.timeline import Timeline
from dileo.core.history.topics import ID, STAYS, Thing
from dileo.model import terms
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import DCTERMS, DS, SUGGESTIONS_GRAPH, TYPE, paper_id, paper_iri


class Late(NamedTuple):
    """Work on a paper that had lost its id to another, by a copy that had not heard."""

    thing: Thing
    settlement: str
    changes: ByChange
    all_changes: ByChange  # to the id, early or late
    new_id: str | None  # None if the paper was not kept


def of_whole_papers(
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
    for thing, by_change in grouped(patches, partial(_of_paper, wanted, STAYS)).items():
        is_paper, sides = (thing.subject, TYPE, DS.Paper, DEFAULT), sides_of(timeline, by_change)
        stay = [side for side in sides.values() if side.get(is_paper) is not False]
        if len(stay) < len(sides) and any(any(side.values()) for side in stay):
            found[thing] = with_carried(timeline, sides, inherited.get(thing.subject, {}))
        elif titled := titles.get(paper_id(thing.subject)):
            # What was done to the paper after the copies met does not say which of them it is.
            apart = (id for id in by_change if not all(timeline.knew(id, t) for t in titled))
            sides = sides_of(timeline, {id: by_change[id] for id in apart})
            if all(side.get(is_paper) for side in sides.values()) and differ(sides.values()):
                found[thing._replace(aspect=ID)] = sides
    return found


def late_work(timeline: Timeline, patches: Mapping[str, Patch]) -> Iterator[Late]:
    settling = [id for id in patches if timeline.headers[id].settles and timeline.in_force(id)]
    lost = [
        (id, quad)
        for id in settling
        for quad in patches[id].removed
        if quad[1] == DCTERMS.title and Thing(quad[0], ID).key() in timeline.headers[id].settles
    ]
    if not lost:
        return
    work = grouped(patches, partial(_of_paper, {paper_id(title[0]) for _, title in lost}, ID))
    for id, title in lost:
        thing, paper = Thing(title[0], ID), paper_id(title[0])
        by_change = work[thing]
        known = {other: effects for other, effects in by_change.items() if timeline.knew(id, other)}
        own = [other for other in known if known[other].get(title)]
        titled = (o for o in known if any(q[:2] == title[:2] for q in known[o]) and o not in own)
        rivals = [o for o in titled if not any(timeline.knew(each, o) for each in own)]
        deciders = [each for each in settling if thing.key() in timeline.headers[each].settles]
        late = {
            other: effects
            for other, effects in by_change.items()
            if any(timeline.knew(other, each) for each in own)
            and not any(timeline.knew(other, each) for each in rivals)
            and not any(timeline.knew(each, other) for each in deciders)
        }
        if late:
            named = (paper_id(q[0]) or "" for q in patches[id].added if q[1:] == title[1:])
            new_id = next((name for name in named if name.startswith(f"{paper}-")), None)
            yield Late(thing, id, late, by_change, new_id)


def of_late_work(timeline: Timeline, patches: Mapping[str, Patch]) -> dict[Thing, ByChange]:
    """The first version is the settlement's, and leaves the paper with that id as it was."""
    found: dict[Thing, ByChange] = {}
    work: dict[Thing, ByChange] = {}
    for each in late_work(timeline, patches):
        work[each.thing] = each.all_changes
        found.setdefault(each.thing, {each.settlement: {}}).update(each.changes)
    for thing, (settlement, *late) in found.items():
        by_change = work[thing]
        rest = {q: there for o in by_change if o not in late for q, there in by_change[o].items()}
        found[thing][settlement] = {q: rest.get(q, False) for o in late for q in by_change[o]}
    sides = {thing: sides_of(timeline, by_change) for thing, by_change in found.items()}
    return {thing: each for thing, each in sides.items() if len(each) > 1}


def renamed(side: Effects, old: str, new: str) -> Effects:
    """One copy's paper, with all its work, under another id."""
    start, other = paper_iri(old)[:-1], paper_iri(new)[:-1]

    def moved(term: Term) -> Term:
        return other + term[len(start) :] if paper_id(term) == old else term

    return {
        (moved(s), p, terms.text(new) if p == DCTERMS.identifier else moved(o), graph): there
        for (s, p, o, graph), there in side.items()
    }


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
