"""What every part of a study stands on: settings, ontology, store, validation and caches."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dileo.core import writing
from dileo.core.history import clashes, migration, ontologies
from dileo.core.history.file_edits import PendingEdits
from dileo.core.history.git import prepare_for_git
from dileo.core.history.journal import Journal
from dileo.core.history.log import Log
from dileo.core.history.patch import Patch
from dileo.core.local import local_folder
from dileo.core.settings import Settings
from dileo.core.store.database import Database
from dileo.core.store.opening import open_backend
from dileo.model import files
from dileo.model.change import Change
from dileo.model.errors import DileoError, ForbiddenError, InvalidDataError, Problem, has_errors
from dileo.model.vocabulary import DS, FORMAT, RUNS
from dileo.readers.ontology import read_ontology
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.core.validation.validator import Validator


class Workspace:
    """Parts read through `db`, collect statements in a `Change`, and `commit` it."""

    coder: str | None = None  # in a projection, the one person whose work it holds

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = Settings(folder)
        server = self.settings.section("store")
        self.local = local_folder(folder)
        self.cache = self.local / "cache"
        self.as_of = ""  # the tag, in a temporary copy of an earlier state
        self._loaded: tuple[object, Ontology] | None = None
        self._loading = threading.Lock()
        log = Log(self._history_folder(on_server=bool(server)), self.local / "spares")
        self.db = Database(
            open_backend(self.local, server),
            self._catch_up,
            lambda: self.signature() + self.ontology.digest,
        )
        self.journal = Journal(log, self.db)
        self._pending = PendingEdits(folder, self.local / "pending-edits.json")
        if self._pending.note.exists():
            self.db.revision()  # the files are mended before anyone reads the ontology

    @property
    def ontology(self) -> Ontology:
        """The ontology as its files are now."""
        with self._loading:
            path, facets = self.settings.ontology, self.settings.facets
            if self._loaded is None or self._loaded[0] != _signature(path, facets, self._loaded[1]):
                ontology = read_ontology(path, facets)
                self._loaded = _signature(path, facets, ontology), ontology
            return self._loaded[1]

    @cached_property
    def validator(self) -> Validator:
        from dileo.core.validation.validator import Validator

        return Validator(self.db, lambda: self.ontology, self.settings, self.cache)

    def signature(self) -> str:
        """Differs when the store has changes to catch up with. It waits for nobody."""
        return self.journal.log.signature()

    def session(self) -> AbstractContextManager[None]:
        """Hold the store, so that nobody else writes between the calls inside."""
        return self.db.session()

    def start(self) -> None:
        """Of a study with no changes yet."""
        with self.session():
            self.validator.start()
            if not self.db.backend.shared:
                self._saved_ontology()

    def has_clashes(self) -> bool:
        """Looking means reading all that copies did, so the store remembers that there are none."""
        with self.session():
            if not self.journal.may_clash:
                return False
            if any(clashes.find(self.journal.log, self.journal.timeline(), self.ontology)):
                return True
            with suppress(DileoError):
                self.db.record({DS.mayClash: ""})
        return False

    def require_settled(self) -> None:
        """Before working out a result: both versions together are what neither person said."""
        if self.has_clashes():
            message = "copies of the study clash; settle that first, with `dileo clashes`"
            raise InvalidDataError([Problem("", message)])

    def require_sound(self) -> None:
        """Settled and valid."""
        self.require_settled()
        self.validator.require_valid()

    def commit(self, change: Change, problems: Sequence[Problem] = ()) -> list[Problem]:
        """Validate and store a change, and return the warnings.

        `problems` are those met in making it. With any error, InvalidDataError lists them all.
        """
        with self.session():
            patch = writing.effect(self.db, change)
            if not (patch or self._pending.active or has_errors(problems)):
                return []
            warnings = self.validator.check_change(change, problems)
            self.record(patch, change.summary, change.who)
        return warnings

    def record(
        self, patch: Patch, title: str, who: str = "", *, checked: bool = True, **details: Any
    ) -> str:
        """Add a change to the history without validating it, and return its id.

        Unless the caller has `checked` it, the whole study is validated before it is next mined.
        """
        if not self.db.backend.shared and self.journal.log.folder.parent != self.folder:
            raise DileoError(f"cannot write to {self.folder}: it is read-only")
        if self.as_of and not all(quad[0].startswith(RUNS) for quad in patch.quads()):
            raise DileoError(f"the study as of {self.as_of} can be read and mined, but not changed")
        with self.session():
            if not self.journal.heads():
                self.start()
            # Only what the change brings was checked, so an earlier verdict must be of these rules.
            known = checked and self.validator.known_valid()
            valid = self.db.state()[DS.validUnder] if known else ""
            if valid and not self.db.backend.shared:
                details["ontology"] = self._saved_ontology()
            edits = self._pending.edits() if self._pending.active else ()
            header = writing.header(patch, title, who, valid=valid, edits=edits, **details)
            return self.journal.append(header, patch)

    @contextmanager
    def editing(self, contents: Mapping[Path, bytes]) -> Iterator[list[Path]]:
        """Edit some of the study's own files, as part of the change that is committed inside.

        They are put back if none is, even after a kill. This yields those that differ.
        """
        with self.db.backend.lock():
            edited = {path: new for path, new in contents.items() if path.read_bytes() != new}
            if not edited:
                yield []
                return
            try:
                with self._pending.applied(edited):
                    yield list(edited)
            finally:
                self._settle_edits()

    def follow_ontology(self) -> None:
        """Each session begins with this; call it after an edit within one."""
        if self.db.state().get(DS.ontologyDigest) != (ontology := self.ontology).digest:
            self.db.replace_ontology(ontology, partial(ontologies.before, self.journal.log))

    def own_files(self) -> tuple[Path, ...]:
        settings = self.settings
        return settings.path, settings.ontology, *self.ontology.files, *settings.shapes

    def is_own_file(self, path: Path) -> bool:
        folders = (self.folder / name for name in ("history", "originals", "store"))
        inside = any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
        return inside or (path.exists() and any(path.samefile(file) for file in self.own_files()))

    def writing(self, force: bool) -> AbstractContextManager[object]:
        """Around each public call that writes to a path of the caller's."""
        return files.protecting(files.Outputs(self.folder, lambda: force, self.is_own_file))

    def _catch_up(self) -> None:
        if not self.db.backend.shared and migration.has_old_store(self.folder):
            migration.take_old_store(self.folder, self.db, self.journal)
        state = self.db.state()
        if (stored := int(state.get(DS.formatVersion, FORMAT))) > FORMAT:
            raise DileoError(
                f"this study has format {stored}, and this version of dileo "
                f"reads format {FORMAT}; upgrade dileo"
            )
        if stored < FORMAT and self.db.backend.shared:
            with suppress(ForbiddenError):  # someone with a login will do it
                migration.adopt_store(self.db, self.journal)
            state = self.db.state()
        changed = self.journal.catch_up(state)
        self._settle_edits()
        if changed or state.get(DS.ontologyDigest) != self.ontology.digest:
            self.follow_ontology()

    def _saved_ontology(self) -> str:
        state = self.db.state()
        digest, _, id = state.get(DS.savedOntology, "").partition(" ")
        if digest != state[DS.ontologyDigest]:
            id = ontologies.save(self.journal.log, self.db.ontology_triples())
            self.db.record({DS.savedOntology: f"{state[DS.ontologyDigest]} {id}"})
        return id

    def _settle_edits(self) -> None:
        if not self._pending.active and self._pending.note.exists():
            with self.db.session() if self.db.backend.shared else nullcontext():
                if self._pending.note.exists():  # a server may have taken the change, unheard
                    self._pending.settle(self.journal.log.timeline().headers.values())

    def _history_folder(self, *, on_server: bool) -> Path:
        """This computer keeps the history of a study that has none, and cannot be given one."""
        folder, old = self.folder / "history", migration.has_old_store(self.folder)
        if (old or on_server) and not os.access(self.folder, os.W_OK):
            return self.local / "history"
        if on_server:
            prepare_for_git(self.folder, on_server=True)
        elif not old and not folder.is_dir():
            raise DileoError(
                f"{folder} is missing; put it back, or `dileo init` another folder and "
                "`dileo import` an .nq export there"
            )
        return folder


def _signature(path: Path, facets: Sequence[str], ontology: Ontology) -> object:
    """What changes when the ontology's files, or the choice of them, is edited."""
    return path, facets, [files.stat_signature(file) for file in (path, *ontology.files)]
