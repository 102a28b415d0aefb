"""A stored run, read back."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any, cast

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
from dileo.core.store.database import Database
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


class _Node:
    def __init__(self) -> None:
        self.values: dict[Term, list[Term]] = defaultdict(list)

    def text(self, predicate: Term) -> str:
        return terms.value(self.values[predicate][0])

    def fields(self, fields: Fields) -> dict[str, Any]:
        return {n: read(self.text(p)) for n, (p, read) in fields.items() if self.values[p]}


def read(run: Term, quads: list[Quad], ontology: Ontology) -> Run:
    """`stale` is for the caller to find out."""
    nodes: dict[Term, _Node] = defaultdict(_Node)
    for s, p, o, _ in quads:
        nodes[s].values[p].append(o)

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
        return tuple(sorted(paper_id(paper) or "" for paper in node.values[DS.member]))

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
        places = (nodes[place] for place in node.values[DS.hasPlace])
        positions = ((id, float(p.text(DS.coordinate))) for p in places for id in papers(p))
        return Gradient((low, high), dict(sorted(positions)))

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
