"""From format 1, where the store in the study's folder was the only record, to a history.

The old store is only read. It is set aside once its statements are safely a change's file, so a
kill at any moment leaves a study that migrates again.
"""

import contextlib
import os
import shutil
import uuid
from collections import defaultdict
from pathlib import Path

from dileo.core.history.git import prepare_for_git
from dileo.core.history.journal import Journal
from dileo.core.history.patch import Header, Patch
from dileo.core.history.summary import describe
from dileo.core.store.database import Database
from dileo.core.store.lock import lock_for
from dileo.model import files, terms
from dileo.model.errors import Problem, StoreError
from dileo.model.terms import DEFAULT, XSD, Quad
from dileo.model.vocabulary import (
    DS,
    FORMAT,
    PROTOCOL_GRAPH,
    PROV,
    RDFS,
    SCREENING_GRAPH,
    TYPE,
    last_part,
    mint,
    paper_id,
)
from dileo.readers.ratings import is_consensus


def has_old_store(study: Path) -> bool:
    return os.path.exists(f"{study}/store/current")


def take_old_store(study: Path, db: Database, journal: Journal) -> None:
    """A study that cannot be written to keeps its old store, and its history is this computer's."""
    old, writable = study / "store", journal.log.folder.parent == study
    with lock_for(old).turn() if writable else contextlib.nullcontext():  # 0.2.0 may be at work
        signature = str(files.stat_signature(old / "stamp"))
        if not writable and db.state().get(DS.migratedFrom) == signature:
            return
        try:
            db.backend.replace_with(old / (old / "current").read_text(encoding="utf-8").strip())
        except StoreError as error:
            if not journal.log.names():
                raise
            # A sync has brought part of the store of a copy that had not migrated yet.
            notice = Problem("", f"{error}; the history alone is used", "warning")
            journal.log.notices += [notice] * (notice not in journal.log.notices)
            return
        if writable:
            prepare_for_git(study)
        else:
            shutil.rmtree(journal.log.folder, ignore_errors=True)
            for file in study.glob("history/[0-9]*/*.rdfp*"):
                copy = journal.log.folder / file.parent.name / file.name
                files.write_bytes(copy, file.read_bytes())
        adopt_store(db, journal)
        db.record({DS.migratedFrom: signature})
    if writable:
        old.rename(study / f"store-format-1-{uuid.uuid4().hex[:6]}")
        shutil.rmtree(study / "cache", ignore_errors=True)
        for name in ("report.html", "validation-report.ttl"):
            files.Outputs(study).remember(study / name)


def adopt_store(db: Database, journal: Journal) -> None:
    """Nothing in the change depends on who migrates or when, so every copy writes the same file."""
    ontology = db.ontology_triples()
    quads = [
        (s, p, o, graph)
        for graph in (DEFAULT, *db.graphs())
        for p in db.predicates(graph)
        for s, o in db.select(terms.scan(p, graph))
        if graph or (s, p, o) not in ontology
    ]
    if rule := _two_raters(quads):
        db.write(rule, [], {})
        quads += rule
    patch = Patch(added=sorted(quads))
    summary = f"The study as it was before it had a history: {describe(patch)}"
    journal.adopt(Header(_last_time(quads), "dileo", summary, added=len(quads)), patch)
    db.record({DS.formatVersion: str(FORMAT)})


def _two_raters(quads: list[Quad]) -> list[Quad]:
    """The protocol's rule that keeps papers waiting for their second rater, as format 1 did.

    Where most papers have only one rater, the second was a cross-check, and nothing need wait.
    """
    raters: dict[str | None, list[str]] = defaultdict(list)
    for s, p, o, graph in quads:
        if graph == PROTOCOL_GRAPH:  # a server's migration was interrupted
            return []
        if graph == SCREENING_GRAPH and p == PROV.wasAttributedTo:
            raters[paper_id(s)].append(last_part(o))
    waiting = sum(len(names) == 1 and not is_consensus(names[0]) for names in raters.values())
    twice = sum(sum(not is_consensus(name) for name in names) > 1 for names in raters.values())
    if not 0 < waiting <= twice:
        return []
    said = {
        TYPE: DS.RaterRule,
        RDFS.label: terms.text("abstract"),
        DS.crossChecked: terms.literal(1.0),
        PROV.generatedAtTime: f'"{_last_time(quads)[:19]}Z"^^<{XSD}dateTime>',
    }
    return [(mint("protocol", "raters", "abstract"), p, o, PROTOCOL_GRAPH) for p, o in said.items()]


def _last_time(quads: list[Quad]) -> str:
    times = (terms.value(o) for _, _, o, _ in quads if o.endswith(f'Z"^^<{XSD}dateTime>'))
    return f"{max(times, default='1970-01-01T00:00:00')[:19]}.000000Z"
