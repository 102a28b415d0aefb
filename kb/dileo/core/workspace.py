"""What every part of a study stands on: settings, ontology, store, validation and caches."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core import writing
from dileo.core.settings import Settings
from dileo.core.store.database import Database
from dileo.core.store.opening import open_backend
from dileo.model import files
from dileo.model.change import Change
from dileo.model.errors import DileoError, Problem
from dileo.readers.ontology import read_ontology
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.core.validation.validator import Validator


class Workspace:
    """Parts read through `db`, collect statements in a `Change`, and `commit` it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = Settings(folder)
        self.cache = folder / "cache"
        self._loaded: tuple[object, Ontology] | None = None
        self._loading = threading.Lock()
        backend = open_backend(folder, self.settings.section("store"))
        self.db = Database(backend, lambda: self.ontology)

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

    def session(self) -> AbstractContextManager[None]:
        """Hold the store, so that nobody else writes between the calls inside."""
        return self.db.session()

    def commit(self, change: Change, problems: Sequence[Problem] = ()) -> list[Problem]:
        """Validate and store a change, and return the warnings.

        `problems` are those met in making it. With any error, InvalidDataError lists them all.
        """
        return writing.commit(self.db, self.validator, change, problems)

    def check_not_own_file(self, path: Path) -> None:
        settings = self.settings
        own = (settings.path, settings.ontology, *self.ontology.files, *settings.shapes)
        in_store = path.resolve().is_relative_to((self.folder / "store").resolve())
        if in_store or (path.exists() and any(path.samefile(file) for file in own)):
            raise DileoError(f"{path} is one of the study's own files; write to another")


def _signature(path: Path, facets: Sequence[str], ontology: Ontology) -> object:
    """What changes when the ontology's files, or the choice of them, is edited."""
    return path, facets, [files.stat_signature(file) for file in (path, *ontology.files)]
