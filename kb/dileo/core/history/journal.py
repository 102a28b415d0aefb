"""Keeping the store in step with the history, and writing to both.

A change's file is written first, and the store follows. A store on a server carries the files too,
so that all who share it have them, and there the one write to the server comes first.
"""

import base64
import contextlib
import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from dileo.core.history import patch as patches
from dileo.core.history.log import Log, digest
from dileo.core.history.patch import Header, Patch
from dileo.core.history.timeline import Timeline
from dileo.core.store.database import Database
from dileo.model import progress, terms
from dileo.model.errors import DileoError, ForbiddenError, Problem
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS, HISTORY_GRAPH, last_part, mint

_BYTES_IN_A_LITERAL = 300_000
_FILES_CHECKED_AT_OPENING = 100


class Journal:
    def __init__(self, log: Log, db: Database) -> None:
        self.log, self._db = log, db
        self.written: list[tuple[str, Header]] = []  # the last few, by this object
        self.may_clash = False
        self._checked: tuple[str, str] | None = None

    def catch_up(self, state: Mapping[Term, str]) -> bool:
        """Returns whether the store may have changed. The caller holds its lock."""
        self.may_clash = bool(state.get(DS.mayClash))
        now = self.log.signature(), state.get(DS.historyDigest, "0")
        if now == self._checked:
            return False
        if self._checked is None:
            self.log.mend(_FILES_CHECKED_AT_OPENING)
        if self._db.backend.shared and (now[0] != now[1] or self._lacks_whole_files()):
            self._download()
        if behind := self.log.signature() != now[1] or bool(self.log.problems()):
            with contextlib.suppress(ForbiddenError):  # who may only read sees what the server has
                self._apply(self.log.timeline(), state.get(DS.heads, "").split())
            now = now[0], self._db.state().get(DS.historyDigest, "0")
        self._checked = now
        return behind

    def heads(self) -> tuple[str, ...]:
        return tuple(self._db.state().get(DS.heads, "").split())

    def timeline(self) -> Timeline:
        """What the store holds. A file that arrives during a session waits for the next."""
        timeline, heads = self.log.timeline(), self.heads()
        if list(heads) == timeline.heads:
            return timeline
        if not timeline.headers.keys() >= set(heads):
            raise DileoError(f"files have just gone from {self.log.folder}; try again")
        return Timeline({id: timeline.headers[id] for id in timeline.ancestry(heads)})

    def nquads(self) -> Collection[bytes]:
        """All that the history holds, as lines. That is quicker than asking the store for it."""
        return self.timeline().held(lambda id: patches.read_nquads(self.log.content(id)))

    @progress.stage("Saving")
    def append(self, header: Header, patch: Patch) -> str:
        """Record a change that follows all that the store holds, and return its id."""
        state = self._db.state()
        heads = tuple(state.get(DS.heads, "").split())
        header = dataclasses.replace(
            header, prev=heads, added=len(patch.added), removed=len(patch.removed)
        )
        id, content = patches.encode(header, patch)
        name = self.log.name_for(id, content, heads)
        after = _state([id], int(state.get(DS.historyDigest, "0"), 16) ^ digest([id]), header.valid)
        if header.undoes and not self.log.timeline().is_linear:  # it may open a clash again
            after[DS.mayClash], self.may_clash = "true", True
        if self._db.backend.shared:
            self._db.write(patch.added, patch.removed, after, _carried(id, name, content))
            with contextlib.suppress(DileoError):  # the next command fetches it
                self.log.write(name, content)
        else:
            self.log.write(name, content)
            try:
                self._db.write(patch.added, patch.removed, after)
            except Exception:  # as on a full disk: the caller is told that nothing was stored
                (self.log.folder / name).unlink()
                raise
        self.written = [*self.written[-99:], (id, header)]
        return id

    def adopt(self, header: Header, patch: Patch) -> None:
        """Make what the store holds already a first change."""
        id, content = patches.encode(header, patch)
        name = self.log.name_for(id, content, ())
        if id not in self.log.timeline().headers:
            self.log.write(name, content)
        valid = self._db.state().get(DS.validUnder, "")
        carried = _carried(id, name, content) if self._db.backend.shared else []
        self._db.write([], [], _state([id], digest([id]), valid), carried)

    @progress.stage("Updating the store from the history")
    def _apply(self, timeline: Timeline, heads: Sequence[str]) -> None:
        if not timeline.headers.keys() >= set(heads):  # as after `git checkout` of an older state
            self._db.backend.replace_with(None)
            lost = ", ".join(id[:8] for id in heads if id not in timeline.headers)
            message = f"work up to {lost} is no longer in history/, and is left out of the study"
            self.log.notices.append(Problem("", message, "warning"))
            heads = []
        applied = set(timeline.ancestry(heads))
        if not (new := [id for id in timeline.headers if id not in applied]):
            return
        touched = None
        if applied:
            roots = {timeline.root[id] for id in new}
            touched = {quad for id in roots for quad in self.log.patch(id).quads()}
        held = list(timeline.replay(self.log.patch, touched))  # in far less memory than a set
        # Copies that were each valid can be invalid together.
        valid = timeline.headers[timeline.heads[0]].valid if len(timeline.heads) == 1 else ""
        state = _state(timeline.heads, digest(timeline.headers), valid)
        self.may_clash = not timeline.is_linear
        state[DS.mayClash] = "true" * self.may_clash
        carried = [
            quad
            for id in (new if self._db.backend.shared else ())
            for quad in _carried(id, self.log.name(id), self.log.content(id))
        ]
        self._db.write(held, (touched or set()).difference(held), state, carried)

    def _lacks_whole_files(self) -> bool:
        return self._checked is None and self.log.whole() != self.log.names().keys()

    def _download(self) -> None:
        known, listed = self.log.whole(), self._db.select(terms.scan(DS.fileName, HISTORY_GRAPH))
        lacking = {s: terms.value(name) for s, name in listed if last_part(s) not in known}
        pieces = defaultdict(list)
        for s, p, o, _ in self._db.describe(lacking, HISTORY_GRAPH):
            if p == DS.content:
                pieces[s].append(terms.value(o))
        for s, name in lacking.items():
            parts = (base64.b64decode(piece.partition(" ")[2]) for piece in sorted(pieces[s]))
            self.log.write(name, b"".join(parts))


def _state(heads: Collection[str], history: int, valid: str) -> dict[Term, str]:
    return {DS.heads: " ".join(heads), DS.historyDigest: f"{history:x}", DS.validUnder: valid}


def _carried(id: str, name: str, content: bytes) -> list[Quad]:
    """A change's file as statements."""
    starts = range(0, len(content), _BYTES_IN_A_LITERAL)
    pieces = (base64.b64encode(content[n : n + _BYTES_IN_A_LITERAL]).decode() for n in starts)
    numbered = ((DS.content, f"{n:06} {piece}") for n, piece in enumerate(pieces))
    said = itertools.chain([(DS.fileName, name)], numbered)
    return [(mint("change", id), p, terms.text(text), HISTORY_GRAPH) for p, text in said]
