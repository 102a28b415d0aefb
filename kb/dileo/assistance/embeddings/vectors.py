"""The vectors of texts' sentences, filed by a hash of the text, so that none is made twice.

They are facts about texts: an undo, a sync or a rebuilt store cannot put them out of date.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from dileo.model.errors import DileoError
from dileo_mining.suggestion.model import Floats, Text
from dileo_mining.text.language import language
from dileo_mining.text.matching import matching_language
from dileo_mining.text.segmentation import sentence_spans

_SCHEMA = "CREATE TABLE IF NOT EXISTS texts (key TEXT UNIQUE, vectors BLOB, sentences TEXT)"
_AMONG = "key IN (SELECT value FROM json_each(?))"
_SENTENCES, _CHARACTERS = 20, 4000  # of one text
_SCALE = 127  # a number takes one byte, which moves a cosine by about 0.002


def gist(text: Text) -> str:
    """What is encoded of a paper: its title, keywords, and abstract or else document's opening."""
    parts = text.title, "; ".join(text.keywords), text.abstract or text.document[:_CHARACTERS]
    return "\n\n".join(filter(None, map(str.strip, parts)))[:_CHARACTERS]


def key_of(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def sentences_of(text: str) -> list[str]:
    spans = sentence_spans(text, language(matching_language(text)))[:_SENTENCES]
    return [" ".join(text[start:end].split()) for start, end in spans]


def mean(vectors: Floats) -> Floats:
    total: Floats = vectors.sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-6)


class Vectors:
    def __init__(self, path: Path, width: int) -> None:
        self._path, self._width = path, width

    def missing(self, keys: Iterable[str]) -> set[str]:
        wanted = set(keys)
        with self._open() as db:
            found = db.execute(f"SELECT key FROM texts WHERE {_AMONG}", [json.dumps(list(wanted))])
            return wanted.difference(key for (key,) in found)

    def add(self, texts: Collection[str], encode: Callable[[Sequence[str]], Floats]) -> None:
        split = {key_of(text): sentences_of(text) for text in texts}
        row_of = {s: row for row, s in enumerate({s: 0 for some in split.values() for s in some})}
        if not row_of:
            return
        small = np.rint(encode(list(row_of)) * _SCALE).astype(np.int8)
        rows = (
            (key, small[[row_of[s] for s in some]].tobytes(), json.dumps(some, ensure_ascii=False))
            for key, some in split.items()
        )
        with self._open() as db:
            db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", rows)

    def read(self, keys: Iterable[str]) -> Iterator[tuple[str, Floats]]:
        """Each text's key with a row for each sentence. One text at a time is in memory."""
        query = f"SELECT key, vectors FROM texts WHERE {_AMONG}"
        with self._open() as db:
            for key, blob in db.execute(query, [json.dumps(list(keys))]):
                rows = np.frombuffer(blob, np.int8).reshape(-1, self._width)
                yield key, np.divide(rows, _SCALE, dtype=np.float32)

    def sentences(self, keys: Iterable[str]) -> dict[str, list[str]]:
        query = f"SELECT key, sentences FROM texts WHERE {_AMONG}"
        with self._open() as db:
            found = db.execute(query, [json.dumps(list(keys))])
            return {key: json.loads(sentences) for key, sentences in found}

    def keep_only(self, keys: Iterable[str]) -> None:
        with self._open() as db:
            db.execute(f"DELETE FROM texts WHERE NOT {_AMONG}", [json.dumps(list(keys))])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as db, db:
                db.execute(_SCHEMA)
                yield db
        except sqlite3.OperationalError as error:
            raise DileoError(f"cannot use {self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            with suppress(OSError):
                self._path.unlink()
            raise DileoError("the embeddings were damaged; try again, to make them anew") from error
