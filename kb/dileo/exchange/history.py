"""A study's changes: listing them, undoing them, and settling clashes between copies."""

from __future__ import annotations

import builtins
import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from dileo.core import writing
from dileo.core.history import clashes, file_edits, patch, summary, topics, undoing
from dileo.core.history.clashes import Clash, LateIds
from dileo.core.history.patch import Header
from dileo.core.history.sides import ByChange, Effects
from dileo.core.history.timeline import Timeline
from dileo.core.history.whole_papers import renamed
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import tags
from dileo.exchange.id_collisions import are_different
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import ConflictError, DileoError, InvalidDataError, Problem
from dileo.model.identity import name_key
from dileo.model.notebook import Listing
from dileo.model.prose import counted, some
from dileo.model.terms import DEFAULT, Term
from dileo.model.vocabulary import DS, TYPE, paper_id, paper_iri
from dileo_ontology import Ontology

SHORT_ID = 8
_DEPENDENTS_LISTED = 10


@dataclass(frozen=True)
class Entry:
    """One change. `added` and `removed` count statements."""

    id: str
    when: str
    who: str
    summary: str
    added: int
    removed: int
    undone: bool = False
    undoes: str | None = None
    tag: str | None = None

    @classmethod
    def of(cls, id: str, header: Header, *, undone: bool = False) -> Entry:
        said = header.when, header.who, header.summary, header.added, header.removed
        return cls(id, *said, undone, header.undoes or None, header.tag or None)

    def __str__(self) -> str:
        return f"{self.id[:SHORT_ID]} by {self.who}: {self.summary}"


@dataclass(frozen=True)
class Details:
    """What a change did, or what it did to one paper."""

    entry: Entry
    summary: str
    papers: builtins.list[str]
    dependents: builtins.list[Entry]  # the later changes to undo first, newest first
    undone_by: Entry | None


class History(Listing[Entry]):
    """Every write is one change. Nothing is ever taken out: an undo is a change too."""

    def __init__(self, workspace: Workspace, papers: Papers) -> None:
        self._workspace, self._papers = workspace, papers
        self._log = workspace.journal.log

    def __len__(self) -> int:
        return len(self._timeline().headers)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.list())

    def list(self, paper: str | None = None) -> builtins.list[Entry]:
        """The changes, newest first.

        Args:
            paper: Only those that touched this paper, which may have been removed since.
        """
        with self._workspace.session():
            timeline = self._timeline()
            return [_entry(timeline, id) for id in self._newest_first(timeline, paper)]

    def get(self, id: str) -> Entry:
        """One change.

        Args:
            id: Its id, the start of that, or its tag.
        """
        timeline = self._timeline()
        return _entry(timeline, _resolve(timeline, id))

    def text(self, id: str) -> str:
        """A change's file, in RDF Patch.

        Args:
            id: Its id, or the start of that.
        """
        return patch.as_text(self._log.content(self.get(id).id))

    def details(self, id: str, *, paper: str | None = None) -> Details:
        """The papers that a change touched, and the later work that rests on it.

        Args:
            id: Its id, or the start of that.
            paper: Only what it did to this paper.
        """
        with self._workspace.session():
            timeline, entry = self._timeline(), self.get(id)
            done, only = self._log.patch(entry.id), paper and self._id_of(paper)
            if only:
                parts = (done.removed, done.added)
                done = patch.Patch(*([q for q in part if paper_id(q[0]) == only] for part in parts))
            papers = {paper_id(quad[0]) or "" for quad in (*done.added, *done.removed)} - {""}
            undo = undoing.Undo(self._log, timeline, entry.id, only)
            last = timeline.last[timeline.root[entry.id]]
            return Details(
                entry,
                summary.describe(done, papers=False),
                sorted(papers),
                [] if entry.undone else [_entry(timeline, id) for id in undo.dependents(())],
                _entry(timeline, last) if entry.undone else None,
            )

    def acting_as(self, name: str | None) -> AbstractContextManager[None]:
        """Within this `with` block, and in this thread, changes are recorded as this person's.

        Args:
            name: Who they are; None leaves the default.
        """
        return summary.acting_as(name)

    def undo(self, id: str | None = None, *, paper: str | None = None) -> Entry:
        """Reverse a change, and return the new change that does so.

        If later work rests on it, ConflictError names that work, and nothing changes.

        Args:
            id: The change's id, or the start of that. By default it is the newest.
            paper: Reverse only what the change did to this paper; by default, its newest change.
        """
        with self._workspace.session():
            timeline = self._timeline()
            if not (ids := self._newest_first(timeline, paper)):
                raise DileoError("the study has no change to undo")
            if (id := _resolve(timeline, id) if id is not None else ids[0]) not in ids:
                raise DileoError(f"the change {id[:SHORT_ID]} did not touch the paper {paper!r}")
            if not timeline.in_force(id):
                undo = _entry(timeline, timeline.last[timeline.root[id]])
                raise DileoError(f"{id[:SHORT_ID]} is undone already; see {undo}")
            return self.get(self._undo(timeline, id, paper and self._id_of(paper)))

    def tag(self, name: str) -> Entry:
        """Name the present state, with its ontology, shapes and settings.

        Args:
            name: What `Study.as_of` will take.
        """
        return self.get(tags.tag(self._workspace, name))

    def tags(self) -> builtins.list[Entry]:
        """The tags, newest first."""
        return [entry for entry in self.list() if entry.tag and not entry.undone]

    def clashes(self) -> builtins.list[Clash]:
        """The things that two copies changed differently. The study holds both versions."""
        with self._workspace.session():
            return [clash for clash, _ in self._clashes()]

    def settle(self, keep: str | None, clash: str | None = None) -> Entry:
        """Decide clashes.

        Args:
            keep: The version that stays, by its change's id or its author; None keeps both.
                Of two papers under one id, the second then gets a new id.
            clash: The clash's id, or its start. By default, every clash that has such a version.
        """
        change, keys = Change(), []
        with self._workspace.session():
            late = {} if keep else clashes.late_ids(self._log, self._timeline())
            for found, sides in self._clashes():
                kept = [v.change for v in found.versions if keep and _is_named(v, keep)]
                if found.id.startswith(clash or "") and (keep is None or len(kept) == 1):
                    keys.append(found.id)
                    effects = (
                        clashes.keeping(sides, kept[0]) if kept else self._both(found, sides, late)
                    )
                    for quad, there in effects.items():
                        change.add(*quad) if there else change.remove([quad])
            if not keys:
                if not any(found.id.startswith(clash or "") for found in self.clashes()):
                    raise DileoError("no clash is open" + f" under the id {clash!r}" * bool(clash))
                raise DileoError(
                    f"{keep!r} is neither the id of a version nor the author of just one; "
                    "`dileo clashes` lists the versions"
                )
            self._workspace.validator.check_change(change)
            title = f"Settle {counted(len(keys), 'clash', 'clashes')}, keeping {keep or 'both'}"
            effect = writing.effect(self._workspace.db, change)
            return self.get(
                self._workspace.record(effect, title, summary.login(), settles=(*keys,))
            )

    def problems(self, *, thorough: bool = False, clashes: bool = True) -> builtins.list[Problem]:
        """Files that are late or damaged, and clashes that wait for a decision.

        Args:
            thorough: Check every file of the history, and not only new ones.
            clashes: Whether to count clashes among them.
        """
        with self._workspace.session():
            if thorough:
                self._log.mend()
            found = self._log.problems()
            if clashes and self._workspace.has_clashes():
                count = counted(len(self.clashes()), "clash", "clashes")
                message = f"copies of the study have {count}; see `dileo clashes`"
                found.append(Problem("", message, "warning"))
        return found

    def may_have_problems(self) -> bool:
        """As of the last use of the study. It costs nothing."""
        return self._workspace.journal.may_clash or bool(self._log.problems())

    def written(self) -> builtins.list[Entry]:
        """The last changes that were made through this object's study, oldest first."""
        return [Entry.of(id, header) for id, header in self._workspace.journal.written]

    def _clashes(self) -> Iterator[tuple[Clash, ByChange]]:
        return clashes.find(self._log, self._timeline(), self._workspace.ontology, are_different)

    def _both(self, clash: Clash, sides: ByChange, late: LateIds) -> Effects:
        """A paper must stay for its work, and two under one id must part."""
        if clash.about == topics.STAYS:
            is_paper = (paper_iri(clash.paper or ""), TYPE, DS.Paper, DEFAULT)
            removals = (side for side in sides.values() if side.get(is_paper) is False)
            return {quad: not there for side in removals for quad, there in side.items()}
        if clash.about != topics.ID or clash.paper is None:
            return clashes.keeping_all(self._timeline(), sides)
        first, *others = sides
        names = (f"{clash.paper}-{n}" for n in itertools.count(2))
        free = (name for name in names if not self._papers.existing([name]))
        effects = clashes.keeping(sides, first)
        for other in others:
            if (clash.paper, other) not in late:
                effects |= renamed(sides[other], clash.paper, next(free))
            elif (id := late[clash.paper, other]) and id in self._papers:
                effects |= renamed(sides[other], clash.paper, self._id_of(id))
            else:
                raise DileoError(
                    f"the late work on {clash.paper} is of a paper that was not kept; keep the "
                    f"version {first[:SHORT_ID]} to drop it, or undo that change and keep both"
                )
        return effects

    def _undo(self, timeline: Timeline, id: str, paper: str | None) -> str:
        workspace, header = self._workspace, timeline.headers[id]
        undo = undoing.Undo(self._log, timeline, id, paper)
        if (header.edits or header.settles) and not undo.is_whole:
            did = "edited the ontology" if header.edits else "settled clashes"
            raise DileoError(f"that change {did}, and is undone whole or not at all")
        before = _terms(workspace.ontology) if header.edits else set()
        contents = file_edits.reversed_contents(
            workspace.folder, header.edits, workspace.own_files()
        )
        with workspace.editing(contents):
            lost = before - _terms(workspace.ontology) if header.edits else set()
            if later := undo.dependents(lost):
                lines = [f"  {_entry(timeline, each)}" for each in later[:_DEPENDENTS_LISTED]]
                lines += [f"  and {len(later) - len(lines):,} more"] * (len(later) > len(lines))
                start = f"later work rests on {id[:SHORT_ID]}, so nothing was changed. Undo first:"
                raise ConflictError("\n".join([start, *lines]))
            workspace.follow_ontology()
            effect, checked, validator = undo.effect(), True, workspace.validator
            try:  # other programs may have written to a server
                if workspace.db.backend.shared or not undo.restores_valid(validator.rules.digest()):
                    validator.check_change(
                        Change(dict.fromkeys(effect.added, ""), set(effect.removed))
                    )
            except InvalidDataError:
                if not undo.only_rewinds():
                    raise
                checked = False
            verb = "Undo" if timeline.applies[id] else "Redo"
            title = f"{verb} {timeline.root[id][:SHORT_ID]}" + f" for {paper}" * (not undo.is_whole)
            undoes = id if undo.is_whole else ""
            return workspace.record(effect, title, summary.login(), checked=checked, undoes=undoes)

    def _timeline(self) -> Timeline:
        with self._workspace.session():
            return self._workspace.journal.timeline()

    def _id_of(self, paper: str) -> str:
        return self._papers.resolve([paper], new=True)[0]

    def _newest_first(self, timeline: Timeline, paper: str | None) -> builtins.list[str]:
        """A run names the papers that it mined, but does not change them."""
        if paper is None:
            return [*reversed(timeline.headers)]
        start = paper_iri(self._id_of(paper))[:-1]
        marks = [f"{verb} {start}{end}" for verb in "AD" for end in ">/"]
        ids = [id for id in timeline.headers if patch.mentions(self._log.content(id), marks)]
        if not ids:
            raise DileoError(f"the study has never had a paper {paper!r}")
        return ids[::-1]


def _entry(timeline: Timeline, id: str) -> Entry:
    return Entry.of(id, timeline.headers[id], undone=not timeline.in_force(id))


def _resolve(timeline: Timeline, name: str) -> str:
    start = name.strip().lower()
    found = tags.tagged(timeline, name) if start else []
    found = found or [id for id in timeline.headers if len(start) > 3 and id.startswith(start)]
    if not found:
        raise DileoError(f"no change has the id or tag {name!r}; see `dileo history`")
    if len(found) > 1:
        raise DileoError(f"{name!r} could be {some(found)}; give one of these")
    return found[0]


def _is_named(version: clashes.Version, name: str) -> bool:
    return name_key(version.who) == name_key(name) or (
        len(name) >= 4 and version.change.startswith(name)
    )


def _terms(ontology: Ontology) -> set[Term]:
    return set(map(terms.iri, (*ontology.classes, *ontology.properties)))
