"""The index: an SQLite file with each paper's text and an FTS5 table of its word stems."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from dileo.assistance.search.words import stemmed, stemming_rules

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (revision TEXT, stemming TEXT);
CREATE TABLE IF NOT EXISTS languages (lang TEXT PRIMARY KEY, papers INTEGER);
CREATE TABLE IF NOT EXISTS papers (
    number INTEGER PRIMARY KEY, paper TEXT UNIQUE, year INTEGER, lang TEXT, classes TEXT
);
CREATE TABLE IF NOT EXISTS texts (
    number INTEGER PRIMARY KEY, title TEXT, text TEXT, keywords TEXT, definitions TEXT, source TEXT
);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
    title, text, keywords, definitions, source, classes, tokenize = "ascii tokenchars '+#_'"
);
"""
_RELEVANCE = "-bm25(terms, 4, 1, 3, 2, 1, 3)"  # a weight for each column
_FILTER = """
    (:first IS NULL OR year >= :first) AND (:last IS NULL OR year <= :last)
    AND (:papers IS NULL OR paper IN (SELECT value FROM json_each(:papers)))
    AND (:classes IS NULL OR number IN (SELECT rowid FROM terms WHERE terms MATCH :classes))
"""
_RANKED = f"""
SELECT number, paper, (number IN (SELECT rowid FROM terms WHERE terms MATCH :literal))
    + 1 - 1 / (1 + {_RELEVANCE}) AS score
FROM terms CROSS JOIN papers ON number = terms.rowid
WHERE terms MATCH :wide AND {_FILTER.replace("number IN", "+number IN")}
ORDER BY score DESC, paper LIMIT :limit OFFSET :offset
"""
_LISTED = f"""
SELECT number, paper, 0.0 FROM papers WHERE {_FILTER}
ORDER BY year DESC, paper LIMIT :limit OFFSET :offset
"""
_ENTRY = """
SELECT paper, year, lang, classes, title, text, keywords, definitions, source
FROM papers JOIN texts USING (number) WHERE number = ?
"""


class Entry(NamedTuple):
    """What can be searched of one paper."""

    paper: str
    year: int | None
    lang: str
    classes: list[str]  # IRIs
    title: str
    text: str
    keywords: str
    definitions: str  # and the quotes, notes and free text of its coding
    source: str  # the authors and the DOI


class Selection(NamedTuple):
    """None leaves a condition out. The texts are FTS5 expressions."""

    wide: str | None  # what a paper must match
    literal: str | None  # what puts it first
    classes: str | None
    first: int | None
    last: int | None
    papers: Collection[str] | None
    limit: int
    offset: int


def class_token(iri: str) -> str:
    """A term that no word can equal."""
    return "_" + hashlib.blake2b(iri.encode(), digest_size=8).hexdigest()


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["Index"]:
        """Whatever is written inside the block is one transaction."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.executescript(_SCHEMA)
            yield cls(connection)

    @property
    def revision(self) -> str | None:
        """The state of the store that the index shows; None if its stems are not today's."""
        query = "SELECT revision FROM state WHERE stemming = ?"
        row = self._db.execute(query, [stemming_rules()]).fetchone()
        return row[0] if row else None

    @revision.setter
    def revision(self, revision: str) -> None:
        self._db.execute("DELETE FROM state")
        self._db.execute("INSERT INTO state VALUES (?, ?)", [revision, stemming_rules()])

    def languages(self) -> list[str]:
        """The papers' languages, commonest first."""
        rows = self._db.execute(
            "SELECT lang FROM languages WHERE papers ORDER BY papers DESC, lang"
        )
        return [lang for (lang,) in rows]

    def add(self, entries: Iterable[Entry]) -> None:
        for paper, year, lang, classes, *texts in entries:
            row = (paper, year, lang, json.dumps(classes))
            number = self._db.execute("INSERT INTO papers VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            self._db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?)", (number, *texts))
            terms = [stemmed(text, lang) for text in texts]
            self._db.execute(
                "INSERT INTO terms (rowid, title, text, keywords, definitions, source, classes) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (number, *terms, " ".join(map(class_token, classes))),
            )
            self._count(lang, 1)

    def remove(self, papers: Iterable[str]) -> None:
        for paper in papers:
            found = self._db.execute("SELECT number, lang FROM papers WHERE paper = ?", [paper])
            for number, lang in found.fetchall():
                for table in ("papers", "texts", "terms"):
                    self._db.execute(f"DELETE FROM {table} WHERE rowid = ?", [number])
                self._count(lang, -1)

    def select(self, selection: Selection) -> list[tuple[Entry, float]]:
        self._db.execute("BEGIN")  # so that no row vanishes between the two steps
        return [(self._entry(number), score) for number, _, score in self._rows(selection)]

    def ids(self, selection: Selection) -> list[str]:
        return [paper for _, paper, _ in self._rows(selection)]

    def _rows(self, selection: Selection) -> list[tuple[int, str, float]]:
        papers = None if selection.papers is None else json.dumps(list(selection.papers))
        values = selection._asdict() | {"papers": papers}
        if selection.wide and selection.classes:  # or all of a large class would be listed first
            values["classes"] = f"({selection.wide}) AND ({selection.classes})"
        return self._db.execute(_RANKED if selection.wide else _LISTED, values).fetchall()

    def _entry(self, number: int) -> Entry:
        paper, year, lang, classes, *texts = self._db.execute(_ENTRY, [number]).fetchone()
        return Entry(paper, year, lang, json.loads(classes), *texts)

    def _count(self, lang: str, step: int) -> None:
        self._db.execute(
            "INSERT INTO languages VALUES (?1, ?2) ON CONFLICT DO UPDATE SET papers = papers + ?2",
            (lang, step),
        )
