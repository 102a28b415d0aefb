"""The papers in order of likely inclusion. Their features are kept until a text changes."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from scipy import sparse

from dileo.core.cache import Derived, Stored
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import progress
from dileo.model.records import Paper
from dileo_mining.screening import Features, rank, vectorise

_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class _Index:
    data_revision: str
    checksums: dict[str, int]  # of each paper's text, in the order of the rows
    features: Features | None  # None without papers


class Order:
    """The features depend on the texts alone. What is learnt from decisions is never kept."""

    def __init__(self, workspace: Workspace, papers: Papers) -> None:
        self._workspace = workspace
        self._papers = papers
        file = Stored("screening-features-3.npz", _encode, _decode)
        self._index = Derived(workspace, self._build, self._if_unchanged, file, slow=True)

    def ranked(self, decisions: Mapping[str, bool]) -> Iterator[str]:
        if (index := self._index.get()).features is None:
            return iter(())
        ids = list(index.checksums)
        known = {row: decisions[id_] for row, id_ in enumerate(ids) if id_ in decisions}
        return (ids[row] for row in rank(index.features, known))

    def _if_unchanged(self, index: _Index, changed: set[str]) -> _Index | None:
        if index.data_revision == self._workspace.db.data_revision():
            return index
        now = {id_: _checksum(paper) for id_, paper in self._papers.get_many(changed).items()}
        return index if all(now.get(id_) == index.checksums.get(id_) for id_ in changed) else None

    def _build(self) -> _Index:
        """After a large write the old features may still hold."""
        last = self._index.last
        with progress.stage("Reading titles and abstracts"):
            with self._workspace.session():
                data_revision = self._workspace.db.data_revision()
                if last and last.data_revision == data_revision:
                    return last
                listed = self._papers.list(("title", "abstract"))
            checksums = {paper.id: _checksum(paper) for paper in listed}
            if last and last.checksums == checksums:
                return replace(last, data_revision=data_revision)
            texts = [p.title or "" for p in listed], [p.abstract or "" for p in listed]
            return _Index(data_revision, checksums, vectorise(*texts) if listed else None)


def _checksum(paper: Paper) -> int:
    return zlib.crc32(f"{paper.title}\n{paper.abstract}".encode())


def _encode(index: _Index) -> tuple[object, dict[str, Any]]:
    arrays: dict[str, Any] = {}
    for name, value in index.features._asdict().items() if index.features else ():
        if sparse.issparse(value):
            arrays |= {f"{name}.{part}": getattr(value, part) for part in (*_PARTS, "shape")}
        else:
            arrays[name] = value
    return [index.data_revision, index.checksums], arrays


def _decode(header: Any, arrays: dict[str, Any]) -> _Index:
    def field(name: str) -> Any:
        if name in arrays:
            return arrays[name]
        entries = tuple(arrays[f"{name}.{part}"] for part in _PARTS)
        return sparse.csr_array(entries, tuple(arrays[f"{name}.shape"]))

    return _Index(header[0], header[1], Features(*map(field, Features._fields)) if arrays else None)
