"""Part of a study, in a store of its own that follows the whole and passes writes on to it.

Whatever is worked out from this store cannot depend on the rest, so no reader needs a check.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from dileo.core.history import patch as patches
from dileo.core.history.journal import Journal
from dileo.core.history.log import Log
from dileo.core.history.patch import Patch
from dileo.core.store.database import Database
from dileo.core.store.embedded import EmbeddedStore
from dileo.core.workspace import Workspace
from dileo.model.change import Change
from dileo.model.errors import ForbiddenError, InvalidDataError, Problem, has_errors
from dileo.model.terms import DEFAULT, Quad
from dileo.model.vocabulary import DS, TYPE, paper_id
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.core.validation.validator import Validator

_MOST_REPLAYED = 500  # changes; further behind, comparing the two stores is quicker
_REFUSED = "the study does not take this; ask its owner"


class Selector(Protocol):
    """Which statements a projection holds. It may add some that the study does not have."""

    coder: str

    def version(self) -> str:
        """Differs when the choice does. It waits for nobody."""

    def sees(self, quad: Quad) -> bool: ...

    def owns(self, quad: Quad) -> bool:
        """Whether it may be written."""

    def candidates(self, db: Database) -> Iterable[Quad]:
        """At least all that it sees."""

    def extra(self, db: Database, papers: Collection[str]) -> Iterable[Quad]:
        """What it adds about these papers."""


class _Store(EmbeddedStore):
    def __init__(self, folder: Path, whole: Workspace) -> None:
        super().__init__(folder)
        self._whole = whole

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        with self._whole.session(), super().lock():
            yield


class Projection(Workspace):
    """It has caches of its own, and no history. Its revision moves only with what it holds."""

    def __init__(self, whole: Workspace, local: Path, selector: Selector) -> None:
        self.folder, self.settings, self.as_of = whole.folder, whole.settings, whole.as_of
        self.local, self.cache, self.coder = local, local / "cache", selector.coder
        self.db = Database(_Store(local / "store", whole), self._catch_up, self.signature)
        self.journal = Journal(Log(local / "history", local / "spares"), self.db)
        self._whole, self._selector = whole, selector
        self._note = local / "followed.json"
        self._seen = ""

    @property
    def ontology(self) -> Ontology:
        return self._whole.ontology

    def signature(self) -> str:
        """Brings the store up to date, whose own stamp then says all."""
        if self._seen != (now := self._whole.db.stamp() + self._selector.version()):
            with self.session():
                self._seen = now
        return ""

    @cached_property
    def validator(self) -> Validator:
        """Verdicts are facts about the ontology, so they are shared."""
        from dileo.core.validation.validator import Validator

        return Validator(self.db, lambda: self.ontology, self.settings, self._whole.cache)

    def owns_change(self, id: str) -> bool:
        """Whether one of the whole study's changes could have been made from here."""
        patch = self._whole.journal.log.patch(id)
        return bool(patch) and all(map(self._selector.owns, patch.quads()))

    def has_clashes(self) -> bool:
        return False

    def commit(self, change: Change, problems: Sequence[Problem] = ()) -> list[Problem]:
        """The whole study checks a change, but its findings may quote what is not held here."""
        with self.session():
            if has_errors(problems):
                return self.validator.check_change(change, problems)
            if not all(map(self._selector.owns, (*change.added, *change.removed))):
                raise ForbiddenError(f"{self.coder} may change only their own work")
            change.who = self._selector.coder
            try:
                warned = self._whole.commit(change, problems)
            except InvalidDataError:
                self.validator.check_change(change, problems)
                raise ForbiddenError(_REFUSED) from None
            warnings = self.validator.check_change(change, problems) if warned else []
            self._catch_up()
        return warnings

    def record(self, *_: Any, **__: Any) -> NoReturn:
        raise ForbiddenError(_REFUSED)

    def editing(self, contents: Mapping[Path, bytes]) -> NoReturn:
        raise ForbiddenError(_REFUSED)

    def _catch_up(self) -> None:
        heads, version = list(self._whole.journal.heads()), self._selector.version()
        state = self.db.state()
        before, revision = self._followed(), state.get(DS.revision)
        same_rules = state.get(DS.ontologyDigest) == self.ontology.digest
        if same_rules and before == [heads, version, revision]:
            return
        self.follow_ontology()
        patch = self._replayed(before[0], heads) if before[1:] == [version, revision] else None
        if patch is None:
            patch = self._compared()
        if patch:
            self.db.write(patch.added, patch.removed, {})
        # Written last and without waiting for the disk: if it is lost, the stores are compared.
        with contextlib.suppress(OSError):
            self._note.write_text(json.dumps([heads, version, self.db.revision()]), "utf-8")

    def _followed(self) -> list[Any]:
        with contextlib.suppress(OSError, ValueError):
            return list(json.loads(self._note.read_text("utf-8")))
        return []

    def _replayed(self, start: list[str], heads: list[str]) -> Patch | None:
        """What the changes since `start` did here; None unless they form one line."""
        log, line = self._whole.journal.log, list[bytes]()
        while heads != start:
            if len(heads) != 1 or len(line) >= _MOST_REPLAYED:
                return None
            try:
                line.append(log.content(heads[0]))
            except patches.DamagedError:
                return None
            heads = list(patches.read_header(line[-1]).prev)
        held: dict[Quad, bool] = {}
        for patch in map(patches.read_patch, reversed(line)):
            held.update(dict.fromkeys(filter(self._selector.sees, patch.removed), False))
            held.update(dict.fromkeys(filter(self._selector.sees, patch.added), True))
        if any(quad[1] == DS.formerId for quad in held):
            return None  # a merge, after which what is added about one paper is about another
        db = self._whole.db
        for stays in (False, True):
            papers = _papers(quad for quad, is_held in held.items() if is_held == stays)
            held.update(dict.fromkeys(self._selector.extra(db, papers) if papers else (), stays))
        return Patch([q for q in held if not held[q]], [q for q in held if held[q]])

    def _compared(self) -> Patch:
        wanted = set(filter(self._selector.sees, self._selector.candidates(self._whole.db)))
        wanted.update(self._selector.extra(self._whole.db, _papers(wanted)))
        held = {quad for graph in (DEFAULT, *self.db.graphs()) for quad in self.db.quads(graph)}
        held.difference_update((*triple, DEFAULT) for triple in self.db.ontology_triples())
        return Patch(sorted(held - wanted), sorted(wanted - held))


def _papers(quads: Iterable[Quad]) -> set[str]:
    return {paper_id(q[0]) or "" for q in quads if q[1:] == (TYPE, DS.Paper, DEFAULT)}
