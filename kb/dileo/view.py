"""An embedded study as it stood at one moment, to query while others go on writing."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from dileo.store.snapshot import Snapshot

if TYPE_CHECKING:
    from dileo.study import Study


class View:
    def __init__(self, study: Study) -> None:
        self._backend = study.db.backend
        files = (study.settings.path, study.settings.ontology, *study.ontology.files)
        self._files = set(map(str, files))
        self._marks = self._file_marks()
        with study.session():
            self.prologue = study.queries.prologue()
            self._stamp = self._backend.stamp()
            self._copy = Snapshot(study.folder, self._backend.snapshot)
        self.path = str(self._copy.path)

    def is_current(self) -> bool:
        """It takes microseconds, and waits for nobody."""
        try:
            return self._file_marks() == self._marks and self._backend.stamp() == self._stamp
        except OSError:
            return False

    def _file_marks(self) -> list[tuple[int, int, int]]:
        return [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, self._files)]
