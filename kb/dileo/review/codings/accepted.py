"""The accepted coding as a table, kept in the study's cache and brought up to date from the log."""

from __future__ import annotations

from dileo.core import cache
from dileo.core.workspace import Workspace
from dileo.model.terms import DEFAULT
from dileo.review.codings.table import CodingTable, read_papers, read_table

_ARRAYS = ("individuals", "types", "links")
_FEW_PAPERS = 5_000


def accepted_table(workspace: Workspace) -> CodingTable:
    db, path = workspace.db, workspace.cache / "coding.npz"
    with workspace.session():
        now = {"revision": db.revision(), "data": db.data_revision()}
        changed = None
        if kept := cache.load(path):
            (then, fields), arrays = kept
            table = CodingTable(**fields, **arrays)
            if then["data"] == now["data"]:
                return table
            changed = None if table.shared else db.changed_since(then["revision"])
        if changed is not None and len(changed) <= _FEW_PAPERS:
            table = table.without(changed).joined(read_papers(db, workspace.ontology, changed))
        else:
            table = read_table(db, workspace.ontology, DEFAULT)
    fields = dict(vars(table))
    arrays = {name: fields.pop(name) for name in _ARRAYS}
    cache.save(path, [now, fields], arrays)
    return table
