"""The accepted coding as a table, kept in the study's cache and brought up to date by paper."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from dileo.core import inference
from dileo.core.cache import Derived, Stored
from dileo.core.inference import Inferred
from dileo.core.workspace import Workspace
from dileo.model import progress
from dileo.model.terms import DEFAULT
from dileo.review.codings.table import CodingTable, read_papers, read_table
from dileo_ontology import Ontology

_ARRAYS = ("individuals", "types", "links")
_FEW_PAPERS = 5_000


def accepted_table(workspace: Workspace, *, inferred: bool = True) -> CodingTable:
    """With the classes and links that follow from it, unless `inferred` is False."""
    db, more = workspace.db, None
    with workspace.session():
        ontology = workspace.ontology
        if inferred and inference.can_infer_annotations(workspace):
            more = inference.inferred(workspace)

        def update(old: CodingTable, papers: set[str]) -> CodingTable | None:
            if old.shared or len(papers) > _FEW_PAPERS or (more and not more.by_paper):
                return None
            return (
                old.without(papers).joined(read_papers(db, ontology, papers, more))
                if papers
                else old
            )

        def build() -> CodingTable:
            with progress.stage("Reading the coding"):
                return read_table(db, ontology, DEFAULT, more)

        file = Stored("coding-inferred.npz" if more else "coding.npz", _encode, _decode, slack=20)
        table = Derived(workspace, build, update, file).get()
    return replace(table, inferred=_mostly_inferred(ontology, table, more)) if more else table


def _mostly_inferred(ontology: Ontology, table: CodingTable, more: Inferred) -> frozenset[str]:
    """The defined classes that were inferred, and what is inferred more often than it is coded."""
    held, added = Counter[str](), Counter[str]()
    for iri, count in zip(table.iris, np.bincount(table.types[:, 1]).tolist(), strict=False):
        held.update(dict.fromkeys(ontology.stated_ancestors(iri), count))
    for kind, nodes in more.members.items():
        added.update(dict.fromkeys(ontology.stated_ancestors(kind[1:-1]), len(nodes)))
    held.update(dict(zip(table.iris, np.bincount(table.links[:, 1]).tolist(), strict=False)))
    added.update({link[1:-1]: len(pairs) for link, pairs in more.pairs.items()})
    marked = {iri for iri, count in added.items() if 2 * count > held[iri] > 0}
    marked |= {kind[1:-1] for kind in more.members.keys() & ontology.logic.defined}
    return frozenset(marked - {*ontology.facets, *ontology.paper_classes})


def _encode(table: CodingTable) -> tuple[object, dict[str, Any]]:
    fields = dict(vars(table))
    return fields, {name: fields.pop(name) for name in _ARRAYS}


def _decode(fields: Any, arrays: dict[str, Any]) -> CodingTable:
    return CodingTable(**fields, **arrays)
