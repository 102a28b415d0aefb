"""A stored run, read back."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path as FilePath
from typing import Any, NamedTuple, cast

from dileo.analysis.runs.model import (
    Association,
    Feature,
    Gradient,
    Note,
    Path,
    Pattern,
    Run,
    Settings,
)
from dileo.analysis.runs.predicates import (
    ASSOCIATION,
    ENDS,
    FEATURE,
    FIT,
    PATTERN,
    RUN,
    SETTINGS,
    Fields,
)
from dileo.core import cache
from dileo.core.store.database import Database
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DS, PROV, RDFS, RUNS, paper_id
from dileo_mining.details import Details, Fit, NoteKind
from dileo_ontology import Ontology


def stored(db: Database, run: Term) -> list[Quad]:
    """Everything that is stored of a run."""
    quads: list[Quad] = []
    reached = {run}
    while found := db.describe(reached):
        quads += found
        reached = {o for s, _, o, _ in found if o.startswith(RUNS) and o.startswith(f"{s[:-1]}/")}
    return quads


def cached(workspace: Workspace, run: Term) -> Run:
    """A large run has a statement for each paper, so it is kept in a form that is quick to load."""
    path, revision = _cache_file(workspace, run), workspace.db.run_revision(run)
    if (kept := cache.load(path)) and kept[0][0] == revision:
        outline = _Outline(*kept[0][1])
    else:
        outline = _outline(stored(workspace.db, run))
        cache.save(path, [revision, outline], {})
    return _run(run, outline, workspace.ontology)


def forget(workspace: Workspace, run: Term) -> None:
    with suppress(OSError):
        _cache_file(workspace, run).unlink()


def _cache_file(workspace: Workspace, run: Term) -> FilePath:
    return workspace.cache / f"run-{hashlib.sha256(run.encode()).hexdigest()[:16]}.json"


class _Outline(NamedTuple):
    nodes: dict[Term, dict[Term, list[Term]]]  # but each ds:member is a paper's id, in order
    positions: dict[Term, dict[str, float]]  # by run, in place of a node for each paper


def _outline(quads: list[Quad]) -> _Outline:
    nodes: dict[Term, dict[Term, list[Term]]] = defaultdict(lambda: defaultdict(list))
    for s, p, o, _ in quads:
        nodes[s][p].append(paper_id(o) or "" if p == DS.member else o)
    positions = {}
    for s in [s for s, node in nodes.items() if DS.hasPlace in node]:
        places = [nodes.pop(place, {}) for place in nodes[s].pop(DS.hasPlace)]
        found = (
            (paper, float(terms.value(place[DS.coordinate][0])))
            for place in places
            for paper in place.get(DS.member, ())
        )
        positions[s] = dict(sorted(found))
    for node in nodes.values():
        node.get(DS.member, []).sort()
    return _Outline(nodes, positions)


class _Node:
    def __init__(self, values: Mapping[Term, list[Term]] | None = None) -> None:
        self.values: dict[Term, list[Term]] = defaultdict(list, values or {})

    def text(self, predicate: Term) -> str:
        return terms.value(self.values[predicate][0])

    def fields(self, fields: Fields) -> dict[str, Any]:
        return {n: read(self.text(p)) for n, (p, read) in fields.items() if self.values[p]}


def read(run: Term, quads: list[Quad], ontology: Ontology) -> Run:
    """`stale` is for the caller to find out."""
    return _run(run, _outline(quads), ontology)


def _run(run: Term, outline: _Outline, ontology: Ontology) -> Run:
    nodes = defaultdict(_Node, {s: _Node(values) for s, values in outline.nodes.items()})

    def parts(node: _Node, link: Term, order: Term = DS.position) -> list[_Node]:
        return sorted((nodes[o] for o in node.values[link]), key=lambda n: int(n.text(order)))

    def names(node: _Node) -> tuple[str, ...]:
        ends = (end for end in (DS.featureClass, *ENDS) if node.values[end])
        return tuple(ontology.name(node.text(end)) for end in ends)

    def path(node: _Node) -> Path:
        steps = [names(step) for step in parts(node, DS.hasStep)]
        chain = (steps[0][0], *(name for step in steps for name in step[1:]))
        return Path(chain, int(node.text(DS.support)))

    def papers(node: _Node) -> tuple[str, ...]:
        return tuple(node.values[DS.member])

    def association(node: _Node) -> Association:
        first, second = parts(node, DS.between)
        counts = int(first.text(DS.paperCount)), int(second.text(DS.paperCount))
        steps = names(first), names(second)
        return Association(steps, counts=counts, papers=papers(node), **node.fields(ASSOCIATION))

    def note(node: _Node) -> Note:
        classes, sources = (
            tuple(sorted(ontology.name(terms.value(iri)) for iri in node.values[link]))
            for link in (DS.concerns, DS.dependsOn)
        )
        return Note(cast(NoteKind, node.text(RDFS.label)), classes, sources, papers(node))

    def gradient(node: _Node) -> Gradient:
        low, high = map(pattern, parts(node, DS.hasEnd, DS.number))
        return Gradient((low, high), outline.positions.get(run, {}))

    def pattern(node: _Node) -> Pattern:
        return Pattern(
            **node.fields(PATTERN),
            papers=papers(node),
            features=tuple(
                Feature(names(f), **f.fields(FEATURE)) for f in parts(node, DS.hasFeature)
            ),
            paths=tuple(map(path, parts(node, DS.hasPath))),
            co_occurrences=tuple(map(path, parts(node, DS.hasCoOccurrence))),
        )

    node = nodes[run]
    given = json.loads(node.text(DS.givenClusters)) if node.values[DS.givenClusters] else None
    software = (terms.value(term).partition(" ") for term in sorted(node.values[DS.software]))
    return Run(
        **node.fields(RUN),
        iri=terms.value(run),
        created=datetime.fromisoformat(node.text(PROV.endedAtTime)).isoformat(),
        settings=Settings(**node.fields(SETTINGS), clusters=given),
        versions={name: version for name, _, version in software},
        stale=False,
        patterns=tuple(map(pattern, parts(node, DS.hasCluster, DS.number))),
        details=_details(json.loads(node.text(DS.details))),
        fits=tuple(Fit(**fit.fields(FIT)) for fit in parts(node, DS.hasFit)),
        associations=tuple(map(association, parts(node, DS.hasAssociation))),
        gradient=gradient(node) if node.values[DS.hasEnd] else None,
        notes=tuple(map(note, parts(node, DS.hasNote))),
    )


def _details(kept: dict[str, Any]) -> Details:
    for name in ("costs", "alphas"):
        kept[name] = {weighting: list(map(tuple, rows)) for weighting, rows in kept[name].items()}
    kept["candidates"] = list(map(tuple, kept["candidates"]))
    return Details(**kept)
