"""The history as a blind coder has it: the changes that they made to their own work."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable
from dataclasses import replace

from dileo.core.projection import Projection
from dileo.corpus.papers import Papers
from dileo.exchange.history import SHORT_ID, Details, Entry, History
from dileo.model.errors import ConflictError, DileoError, InvalidDataError
from dileo.model.identity import name_key


class OwnHistory(History):
    """A projection has no history, so whatever is not taken from the `whole` here is empty."""

    def __init__(self, workspace: Projection, papers: Papers, whole: History) -> None:
        super().__init__(workspace, papers)
        self._whole, self._key = whole, name_key(workspace.coder or "")
        self._owns: Callable[[str], bool] = functools.cache(workspace.owns_change)

    def __len__(self) -> int:
        return len(self.list())

    def list(self, paper: str | None = None) -> builtins.list[Entry]:
        entries = self._whole.list(paper and self._papers.get(paper).id)
        return [e for e in entries if name_key(e.who) == self._key and self._owns(e.id)]

    def get(self, id: str) -> Entry:
        found = [entry for entry in self.list() if id and entry.id.startswith(id)]
        if len(found) != 1:
            raise DileoError(f"you have made no change {id!r}")
        return found[0]

    def text(self, id: str) -> str:
        lines = self._whole.text(self.get(id).id).splitlines(keepends=True)
        return "".join(line for line in lines if not line.startswith("H "))

    def details(self, id: str, *, paper: str | None = None) -> Details:
        """Whether anyone else's work rests on the change is not theirs to know."""
        own = {entry.id for entry in self.list()}
        found = self._whole.details(self.get(id).id, paper=paper)
        undone_by = found.undone_by if found.undone_by and found.undone_by.id in own else None
        dependents = [entry for entry in found.dependents if entry.id in own]
        return replace(found, dependents=dependents, undone_by=undone_by)

    def undo(self, id: str | None = None, *, paper: str | None = None) -> Entry:
        with self._workspace.session():
            if id is None and not self.list(paper):
                raise DileoError("you have no change to undo")
            entry = self.list(paper)[0] if id is None else self.get(id)
            if entry.undone:
                raise DileoError(f"{entry.id[:SHORT_ID]} is undone already")
            try:
                return self._whole.undo(entry.id, paper=paper)
            except (ConflictError, InvalidDataError):  # which name that work
                raise ConflictError(
                    "later work rests on this change; make the correction on the paper instead"
                ) from None
