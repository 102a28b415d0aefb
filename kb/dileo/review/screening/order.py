"""The papers in order of likely inclusion. Their features are kept until a text changes."""

from __future__ import annotations

import threading
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from scipy import sparse

from dileo.core import cache
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.records import Paper
from dileo_mining.screening import Features, rank, vectorise

_MATRICES = ("words", "bigrams", "word_ngrams")
_VECTORS = ("ngram_scale", "word_shares", "brevity")
_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class _Index:
    revision: str
    data_revision: str
    checksums: dict[str, int]  # of each paper's text, in the order of the rows
    features: Features


class Order:
    def __init__(self, workspace: Workspace, papers: Papers) -> None:
        self._workspace = workspace
        self._papers = papers
        self._file = workspace.cache / "screening-features.npz"
        self._index: _Index | None = None
        self._lock = threading.Lock()

    def ranked(self, decisions: Mapping[str, bool]) -> Iterator[str]:
        with self._lock:
            index = self._index = self._current(self._index or _load(self._file))
        if index is None:
            return iter(())
        ids = list(index.checksums)
        known = {row: decisions[id_] for row, id_ in enumerate(ids) if id_ in decisions}
        return (ids[row] for row in rank(index.features, known))

    def _current(self, index: _Index | None) -> _Index | None:
        db, papers = self._workspace.db, self._papers
        with self._workspace.session():
            revision, data_revision = db.revision(), db.data_revision()
            if index and index.data_revision == data_revision:
                return replace(index, revision=revision)
            changed = db.changed_since(index.revision) if index else None
            if index and changed is not None:
                now = {id_: _checksum(paper) for id_, paper in papers.get_many(changed).items()}
                if all(now.get(id_) == index.checksums.get(id_) for id_ in changed):
                    return replace(index, revision=revision, data_revision=data_revision)
            listed = papers.list(("title", "abstract"))
        if not listed:
            return None
        checksums = {paper.id: _checksum(paper) for paper in listed}
        if index and index.checksums == checksums:
            index = replace(index, revision=revision, data_revision=data_revision)
        else:
            features = vectorise(
                [p.title or "" for p in listed], [p.abstract or "" for p in listed]
            )
            index = _Index(revision, data_revision, checksums, features)
        _save(index, self._file)
        return index


def _checksum(paper: Paper) -> int:
    return zlib.crc32(f"{paper.title}\n{paper.abstract}".encode())


def _save(index: _Index, path: Path) -> None:
    arrays = {name: getattr(index.features, name) for name in _VECTORS}
    for name in _MATRICES:
        matrix = getattr(index.features, name)
        arrays |= {f"{name}.{part}": getattr(matrix, part) for part in (*_PARTS, "shape")}
    cache.save(path, [index.revision, index.data_revision, index.checksums], arrays)


def _load(path: Path) -> _Index | None:
    if (saved := cache.load(path)) is None:
        return None
    (revision, data_revision, checksums), arrays = saved
    parts = {name: arrays[name] for name in _VECTORS}
    for name in _MATRICES:
        entries = tuple(arrays[f"{name}.{part}"] for part in _PARTS)
        parts[name] = sparse.csr_array(entries, tuple(arrays[f"{name}.shape"]))
    return _Index(revision, data_revision, checksums, Features(**parts))
