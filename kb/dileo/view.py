"""An embedded study as it stood at one moment, to query while others go on writing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dileo import files
from dileo.store.snapshot import Snapshot

if TYPE_CHECKING:
    from dileo.study import Study


class View:
    def __init__(self, study: Study) -> None:
        self._backend = study.db.backend
        watched = (study.settings.path, study.settings.ontology, *study.ontology.files)
        self._files = set(map(str, watched))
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

    def _file_marks(self) -> list[object]:
        return list(map(files.mark, self._files))
