"""Which change knew of which, and what a study holds after them all.

A statement is in the study if some change in force asserts it, and no change in force that knew of
that one removes it. So the order in which files arrive cannot matter, and nobody removes what they
never saw. This is an observed-remove set.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Set
from typing import TypeVar

from dileo.core.history.patch import Header, Patch
from dileo.model.terms import Quad, Term

Row = TypeVar("Row", bound=Hashable)
ReadPatch = Callable[[str, Collection[Term] | None], Patch]


class Timeline:
    def __init__(self, headers: Mapping[str, Header]) -> None:
        self.headers = {id: headers[id] for id in _in_order(headers)}  # oldest first
        self.waiting = {id: header for id, header in headers.items() if id not in self.headers}
        parents = {parent for header in self.headers.values() for parent in header.prev}
        self.heads = sorted(self.headers.keys() - parents)
        self.root: dict[str, str] = {}  # the change that an undo takes back or brings back
        self.applies: dict[str, bool] = {}  # false for an undo that takes its root back
        self.last: dict[str, str] = {}  # for each root, itself or its newest undo
        # Vector clocks: changes are laid in lanes, in each of which they all follow one another.
        self._lane: dict[str, int] = {}
        self._clock: dict[str, dict[int, int]] = {}
        lengths: dict[int, int] = {}
        for id, header in self.headers.items():
            clock: dict[int, int] = {}
            for parent in header.prev:
                for lane, count in self._clock[parent].items():
                    clock[lane] = max(count, clock.get(lane, 0))
            lane = next((lane for lane in clock if clock[lane] == lengths[lane]), len(lengths))
            clock[lane] = lengths[lane] = lengths.get(lane, 0) + 1
            self._lane[id], self._clock[id] = lane, clock
            self.root[id] = self.root.get(header.undoes, id)
            self.applies[id] = not self.applies.get(header.undoes, False)
            self.last[self.root[id]] = id
        self.is_linear = len(lengths) <= 1

    def knew(self, later: str, earlier: str) -> bool:
        """Whether `earlier` is `later` or one of its ancestors."""
        lane = self._lane[earlier]
        return self._clock[later].get(lane, 0) >= self._clock[earlier][lane]

    def concurrent(self, one: str, other: str) -> bool:
        return not self.knew(one, other) and not self.knew(other, one)

    def forked(self) -> list[str]:
        """The changes that were made while another copy made others."""
        ids, found = list(self.headers), []
        least: dict[int, int] | None = None  # what every later change knew
        for position in reversed(range(0 if self.is_linear else len(ids))):
            clock, lane = self._clock[ids[position]], self._lane[ids[position]]
            unknown_later = least is not None and least.get(lane, 0) < clock[lane]
            if unknown_later or sum(clock.values()) <= position:
                found.append(ids[position])
            least = {n: min(count, clock.get(n, 0)) for n, count in (least or clock).items()}
        return found[::-1]

    def ancestry(self, heads: Collection[str]) -> list[str]:
        return [id for id in self.headers if any(self.knew(head, id) for head in heads)]

    def standing(self) -> list[str]:
        """Of each change and its undos, the last word; oldest first."""
        return [id for id in self.headers if self.last[self.root[id]] == id]

    def in_force(self, id: str) -> bool:
        """Whether what this change or undo did still holds."""
        return self.applies[id] == self.applies[self.last[self.root[id]]]

    def replay(self, read: ReadPatch, among: Collection[Quad] | None = None) -> Set[Quad]:
        """What the study holds, or which of `among` it holds."""
        subjects = None if among is None else {quad[0] for quad in among}

        def rows(id: str) -> tuple[Iterable[Quad], Iterable[Quad]]:
            patch = read(id, subjects)
            return patch.removed, itertools.chain(patch.added, patch.restated)

        held = self.held(rows)
        return held if among is None else {quad for quad in among if quad in held}

    def held(self, read: Callable[[str], tuple[Iterable[Row], Iterable[Row]]]) -> Set[Row]:
        """`read` gives what a change removes and what it asserts, in any one form."""
        asserted: dict[Row, tuple[str, ...]] = {}
        for id in filter(self.applies.__getitem__, self.standing()):
            (removed, added), alone = read(self.root[id]), (id,)
            for row in removed:
                if unseen := self._unseen(asserted.pop(row, ()), id):
                    asserted[row] = unseen
            for row in added:
                if (earlier := asserted.setdefault(row, alone)) is not alone:
                    asserted[row] = self._unseen(earlier, id) + alone
        return asserted.keys()

    def _unseen(self, ids: Iterable[str], by: str) -> tuple[str, ...]:
        return tuple(id for id in ids if not self.knew(by, id))


def _in_order(headers: Mapping[str, Header]) -> Iterable[str]:
    """Parents first, however wrong a clock was, and otherwise by time."""
    children, lacking = defaultdict(list), {id: len(h.prev) for id, h in headers.items()}
    for id, header in headers.items():
        for parent in header.prev:
            children[parent].append(id)
    ready = sorted((header.when, id) for id, header in headers.items() if not header.prev)
    while ready:
        _, id = heapq.heappop(ready)
        yield id
        for child in children[id]:
            lacking[child] -= 1
            if not lacking[child]:
                heapq.heappush(ready, (headers[child].when, child))
