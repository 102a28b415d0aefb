"""The index as a cache. Its file holds its revision, since every process updates it in place."""

import contextlib
import sqlite3
from pathlib import Path

from dileo.assistance.search.entries import EntryReader
from dileo.assistance.search.index import Index
from dileo.core.cache import Cache
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import files
from dileo.model.errors import DileoError


class IndexFile(Cache[Path]):
    def __init__(self, workspace: Workspace, papers: Papers, entries: EntryReader) -> None:
        super().__init__(workspace, slow=True)
        self._papers, self._entries = papers, entries
        self._path = workspace.cache / "search-1.sqlite"

    def _kept(self) -> tuple[str, Path] | None:
        with Index.open(self._path) as index:
            return (revision, self._path) if (revision := index.revision) else None

    def _updated(self, value: Path, papers: set[str], revision: str) -> Path:
        with Index.open(value) as index:
            index.remove(papers)
            index.add(self._entries.read(sorted(papers)))
            index.revision = revision
        return value

    def _built(self, revision: str) -> Path:
        try:
            with contextlib.ExitStack() as held, files.replacing(self._path) as scratch:
                with Index.open(scratch) as index:
                    index.add(self._entries.read(self._papers.ids()))
                    index.revision = revision
                # SQLite would take a journal of the old file for the new one's, and play it back.
                held.enter_context(self._workspace.session())
                self._path.with_name(f"{self._path.name}-journal").unlink(missing_ok=True)
        except sqlite3.OperationalError as error:
            raise DileoError(f"cannot write {self._path}: {error}") from error
        return self._path
