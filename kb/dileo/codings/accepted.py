"""The accepted coding as a table, kept in the study's cache and brought up to date from the log."""

from __future__ import annotations

import contextlib
import json
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dileo import files
from dileo.codings.table import CodingTable, read_papers, read_table
from dileo.errors import DileoError
from dileo.terms import DEFAULT

if TYPE_CHECKING:
    from dileo.study import Study

_ARRAYS = ("individuals", "types", "links")
_FEW_PAPERS = 5_000


def accepted_table(study: Study) -> CodingTable:
    db, path = study.db, study.cache / "coding.npz"
    with study.session():
        now = {"revision": db.revision(), "data": db.data_revision()}
        then, table = _load(path)
        if table and then["data"] == now["data"]:
            return table
        changed = db.changed_since(then["revision"]) if table and not table.shared else None
        if table and changed is not None and len(changed) <= _FEW_PAPERS:
            table = table.without(changed).joined(read_papers(db, study.ontology, changed))
        else:
            table = read_table(db, study.ontology, DEFAULT)
    _save(path, now, table)
    return table


def _load(path: Path) -> tuple[dict[str, str], CodingTable | None]:
    unusable = contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with unusable, np.load(path) as kept:
        state, fields = json.loads(kept["text"].tobytes())
        return state, CodingTable(**fields, **{name: kept[name] for name in _ARRAYS})
    return {}, None


def _save(path: Path, state: dict[str, str], table: CodingTable) -> None:
    fields = dict(vars(table))
    arrays = {name: fields.pop(name) for name in _ARRAYS}
    text = np.frombuffer(json.dumps([state, fields]).encode(), np.uint8)
    with contextlib.suppress(DileoError), files.replacing(path) as scratch:
        np.savez(scratch, text=text, **arrays)
