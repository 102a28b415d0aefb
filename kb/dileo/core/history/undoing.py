"""What taking a change back would do, and which later work rests on it.

An undo leaves the study as if the change had never been made. So what someone else also asserted
stays, and an undo of an undo makes the change again.
"""

import functools
from collections.abc import Collection, Iterator

from dileo.core.history.log import Log
from dileo.core.history.patch import Header, Patch
from dileo.core.history.summary import is_bookkeeping
from dileo.core.history.timeline import Timeline
from dileo.core.history.topics import is_detail
from dileo.model import progress, terms
from dileo.model.terms import DEFAULT, Quad, Term
from dileo.model.vocabulary import DS, PAPERS, RUNS, TYPE, paper_id

Node = tuple[Term, Term]  # and its graph; a paper is one node in all graphs


class Undo:
    """With `paper`, only what the change did to that paper is reversed, as an ordinary change."""

    @progress.stage("Reading the change")
    def __init__(self, log: Log, timeline: Timeline, id: str, paper: str | None = None) -> None:
        self._log, self._timeline, self._id = log, timeline, id
        self._root, self._redo = timeline.root[id], not timeline.applies[id]
        self._patch = patch = log.patch(self._root)
        work = (quad for quad in patch.quads() if not is_bookkeeping(quad))
        only = _merged_with(paper, patch) if paper else set()
        self.is_whole = not only or all(paper_id(quad[0]) in only for quad in work)
        if not self.is_whole:
            parts = (patch.removed, patch.added, patch.restated)
            self._patch = Patch(*([q for q in part if paper_id(q[0]) in only] for part in parts))
        self._since = self._root if self._redo else timeline.last[self._root]
        self._others = [
            other
            for other in timeline.standing()
            if timeline.root[other] != self._root and not timeline.knew(self._since, other)
        ]

    @progress.stage("Reversing the change")
    def effect(self) -> Patch:
        timeline, touched = self._timeline, set(self._patch.quads())
        undo = Header("", "", "", prev=tuple(timeline.heads), undoes=self._id)
        subjects = {quad[0] for quad in touched}
        read = functools.cache(
            lambda id: self._patch if id == self._root else self._log.patch(id, subjects)
        )
        before, after = (
            each.replay(lambda id, _: read(id), touched)
            for each in (timeline, Timeline({**timeline.headers, "undo": undo}))
        )
        return Patch(sorted(before - after), sorted(after - before))

    def restores_valid(self, rules: str) -> bool:
        """Whether this returns to the very state before the change, valid under these rules."""
        timeline, id = self._timeline, self._id
        later = (each for each in timeline.standing() if not timeline.knew(id, each))
        return (
            self.is_whole
            and timeline.is_linear
            and all(not timeline.applies[e] and timeline.knew(timeline.root[e], id) for e in later)
            and all(timeline.headers[each].valid == rules for each in timeline.headers[id].prev)
        )

    def only_rewinds(self) -> bool:
        """Whether this just returns its papers to a state never found valid, such as a merge."""
        timeline, papers = self._timeline, _papers(self._patch)
        later = (id for id in self._others if timeline.knew(id, self._since))
        roots = (timeline.root[id] for id in later if timeline.applies[id])
        was_valid = timeline.headers[self._id].valid and timeline.is_linear
        return not (self._redo or was_valid) and not any(
            timeline.headers[id].edits or papers & _papers(self._log.patch(id)) for id in roots
        )

    def dependents(self, lost: Collection[Term]) -> list[str]:
        """Changes that would lose their footing, newest first. `lost` are terms that it drops.

        A run is not among them: it goes stale, as it does when a paper is removed.
        """
        if not self._others:
            return []
        timeline, done = self._timeline, self._own_work()
        quads, made = {*done.added, *done.removed}, _created(done)
        needed = set(_nodes(done.removed)) - _created(done.reversed())
        details = {quad[:2] for quad in done.removed if is_detail(quad)}

        def rests_on_it(id: str) -> bool:
            root = timeline.root[id]
            if not timeline.applies[id]:  # a redo may need what another undo has taken away
                relevant = self._redo and timeline.knew(self._root, root)
                return relevant and not needed.isdisjoint(_created(_work(self._log.patch(root))))
            if not timeline.knew(id, self._since):
                return False
            later = _work(self._log.patch(root))
            return (
                not quads.isdisjoint(later.quads())
                or not made.isdisjoint(_nodes(later.added))
                or not needed.isdisjoint(_created(later.reversed()))
                or any((s, p) in details or p in lost or o in lost for s, p, o, _ in later.added)
            )

        return list(filter(rests_on_it, reversed(self._others)))

    def _own_work(self) -> Patch:
        """What is to be reversed, less what another copy did too, which will stay."""
        timeline = self._timeline
        if self._redo:
            return _work(self._patch.reversed())
        done = _work(self._patch)
        added, removed = set(done.added), set(done.removed)
        for id in self._others:
            if timeline.applies[id] and timeline.concurrent(id, self._since):
                twin = self._log.patch(timeline.root[id])
                added.difference_update(twin.added, twin.restated)
                removed.difference_update(twin.removed)
        return Patch(list(removed), list(added), done.restated)


def _work(patch: Patch) -> Patch:
    def kept(quads: list[Quad]) -> list[Quad]:
        return [q for q in quads if not is_bookkeeping(q) and not _of_a_run(q)]

    return Patch(kept(patch.removed), kept(patch.added), kept(patch.restated))


def _papers(patch: Patch) -> set[str | None]:
    """None stands for whatever is of no paper."""
    return {paper_id(quad[0]) for quad in _work(patch).quads()}


def _of_a_run(quad: Quad) -> bool:
    return quad[0].startswith(RUNS) and quad[1:3] != (TYPE, DS.Run)


def _created(patch: Patch) -> set[Node]:
    """Nodes that got their first type."""
    old = {(s, g) for s, p, _, g in (*patch.removed, *patch.restated) if p == TYPE}
    return {(s, g) for s, p, _, g in patch.added if p == TYPE} - old


def _nodes(quads: list[Quad]) -> Iterator[Node]:
    for s, _, o, graph in quads:
        for term in (s, o):
            yield term, graph
            if term.startswith(PAPERS):
                yield f"{term[:-1].partition('/')[0]}>", DEFAULT


def _merged_with(paper: str, patch: Patch) -> set[str | None]:
    """The paper, and any that the change made one with it; half a merge would lose one."""
    merges = [(paper_id(s), terms.value(o)) for s, p, o, _ in patch.added if p == DS.formerId]
    kept = {paper, *(keep for keep, drop in merges if drop == paper)}
    return kept.union(drop for keep, drop in merges if keep in kept)
