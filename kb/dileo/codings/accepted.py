"""The accepted coding as a table, kept in the study's cache and brought up to date from the log."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dileo import cache
from dileo.codings.table import CodingTable, read_papers, read_table
from dileo.terms import DEFAULT

if TYPE_CHECKING:
    from dileo.study import Study

_ARRAYS = ("individuals", "types", "links")
_FEW_PAPERS = 5_000


def accepted_table(study: Study) -> CodingTable:
    db, path = study.db, study.cache / "coding.npz"
    with study.session():
        now = {"revision": db.revision(), "data": db.data_revision()}
        changed = None
        if kept := cache.load(path):
            (then, fields), arrays = kept
            table = CodingTable(**fields, **arrays)
            if then["data"] == now["data"]:
                return table
            changed = None if table.shared else db.changed_since(then["revision"])
        if changed is not None and len(changed) <= _FEW_PAPERS:
            table = table.without(changed).joined(read_papers(db, study.ontology, changed))
        else:
            table = read_table(db, study.ontology, DEFAULT)
    fields = dict(vars(table))
    arrays = {name: fields.pop(name) for name in _ARRAYS}
    cache.save(path, [now, fields], arrays)
    return table
