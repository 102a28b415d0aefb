"""An embedded study as it stood at one moment, to query while others go on writing."""

from __future__ import annotations

from dileo.core.store.snapshot import Snapshot
from dileo.core.workspace import Workspace
from dileo.model import files


class View:
    def __init__(self, workspace: Workspace) -> None:
        self._db = workspace.db
        watched = (workspace.settings.path, workspace.settings.ontology, *workspace.ontology.files)
        self._files = set(map(str, watched))
        self._marks = self._file_marks()
        self._signature = workspace.signature
        self._history = self._signature()
        with workspace.session():
            self._stamp = self._db.backend.stamp()
            self._copy = Snapshot(workspace.local, self._db.backend.snapshot)
        self.path = str(self._copy.path)

    def is_current(self) -> bool:
        """It takes microseconds, and waits for nobody."""
        try:
            now = self._file_marks(), self._signature(), self._db.backend.stamp()
            return now == (self._marks, self._history, self._stamp)
        except OSError:
            return False

    def _file_marks(self) -> list[object]:
        return list(map(files.stat_signature, self._files))
