"""The lists of papers that the workbench's counts lead to, kept so that links outlast a restart."""

import hashlib
import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from dileo.model.errors import DileoError
from dileo.report.paper_lists import PaperLists

_KEPT_BYTES = 200_000_000  # beyond which the lists that were shown longest ago are dropped
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS lists (key TEXT PRIMARY KEY, reader TEXT, list BLOB);
CREATE TABLE IF NOT EXISTS shown (key TEXT PRIMARY KEY, time REAL) WITHOUT ROWID;
"""
_USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDER_HALF = """
DELETE FROM shown WHERE time < (
    SELECT time FROM shown ORDER BY time LIMIT 1 OFFSET (SELECT COUNT(*) / 2 FROM shown)
);
DELETE FROM lists WHERE key NOT IN (SELECT key FROM shown);
"""


class SavedList(NamedTuple):
    heading: str
    total: int  # more than there are ids, if only some of the papers are known
    ids: list[str]


class SavedLists(PaperLists):
    """A list is named by a digest of its content, so the same count always has the same link.

    `reader` is the coder for whom the page is made, who can open no list of anyone else's.
    """

    def __init__(self, folder: Path, reader: str | None) -> None:
        self._path = folder / "paper-lists-1.sqlite"
        self._reader = reader or ""
        self._made: dict[str, bytes] = {}

    def _target(self, ids: Set[str], heading: str, total: int) -> Markup:
        content = json.dumps(SavedList(heading, total, sorted(ids))).encode()
        key = hashlib.sha256(content + self._reader.encode()).hexdigest()[:24]
        self._made[key] = content
        return Markup('href="/papers?list={}"').format(key)

    def save(self) -> None:
        """Call this before a page with links is sent."""
        if not self._made:
            return
        try:
            self._save()
        except sqlite3.OperationalError:  # locked, or a full disk: the page is still worth showing
            return
        except sqlite3.DatabaseError:  # damaged
            self._path.unlink(missing_ok=True)
            self._save()

    def _save(self) -> None:
        now = time.time()
        with self._open() as db:
            for key, content in self._made.items():
                if not db.execute("SELECT 1 FROM lists WHERE key = ?", [key]).fetchone():
                    row = key, self._reader, zlib.compress(content, 1)
                    db.execute("INSERT OR IGNORE INTO lists VALUES (?, ?, ?)", row)
            db.executemany("REPLACE INTO shown VALUES (?, ?)", ((key, now) for key in self._made))
            if db.execute(_USED_BYTES).fetchone()[0] > _KEPT_BYTES:
                db.executescript(_DROP_OLDER_HALF)

    def get(self, key: str) -> SavedList:
        query = "SELECT list FROM lists WHERE key = ? AND ? IN ('', reader)"
        try:
            with self._open() as db:
                row = db.execute(query, [key, self._reader]).fetchone()
        except sqlite3.DatabaseError:
            row = None
        if row is None:
            raise DileoError(
                "this list is not kept here; go back, reload, and choose the count again"
            )
        return SavedList(*json.loads(zlib.decompress(row[0])))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
            db.executescript(_SCHEMA)
            yield db
