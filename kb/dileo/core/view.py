"""An embedded study as it stood at one moment, to query while others go on writing."""

from __future__ import annotations

from dileo.core.store.snapshot import Snapshot
from dileo.core.workspace import Workspace
from dileo.model import files


class View:
    def __init__(self, workspace: Workspace) -> None:
        self._backend = workspace.db.backend
        watched = (workspace.settings.path, workspace.settings.ontology, *workspace.ontology.files)
        self._files = set(map(str, watched))
        self._marks = self._file_marks()
        with workspace.session():
            self._stamp = self._backend.stamp()
            self._copy = Snapshot(workspace.folder, self._backend.snapshot)
        self.path = str(self._copy.path)

    def is_current(self) -> bool:
        """It takes microseconds, and waits for nobody."""
        try:
            return self._file_marks() == self._marks and self._backend.stamp() == self._stamp
        except OSError:
            return False

    def _file_marks(self) -> list[object]:
        return list(map(files.stat_signature, self._files))
