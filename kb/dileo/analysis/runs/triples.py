"""A run as triples, and back."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from dileo.analysis.runs.model import Feature, Path, Pattern, Run, Settings
from dileo.analysis.runs.paths import CODED_WITH
from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import DCTERMS, DS, PROV, RDFS, RUNS, TYPE, mint, paper_id, paper_iri
from dileo.review.codings.triples import TermsByName
from dileo_mining.details import Details
from dileo_ontology import Ontology

FINDINGS = ("solid", "tentative")  # the other clusters are stored, but not as patterns

Fields = dict[str, tuple[Term, Callable[[str], Any]]]
_RUN: Fields = {
    "id": (DCTERMS.identifier, str),
    "input_hash": (DS.inputHash, str),
    "mined": (DS.minedPapers, int),
    "uncoded": (DS.uncodedPapers, int),
    "excluded": (DS.excludedPapers, int),
    "feature_count": (DS.featureCount, int),
    "k": (DS.k, int),
    "weighting": (DS.weighting, str),
    "alpha": (DS.alpha, float),
    "coverage": (DS.coverage, float),
    "dissimilarity": (DS.dissimilarity, float),
    "fi_measure": (DS.fiMeasure, float),
    "p_value": (DS.pValue, float),
    "significant": (DS.significant, lambda text: text in ("true", "1")),
}
_SETTINGS: Fields = {
    "method": (DS.method, str),
    "features": (DS.featureKind, str),
    "k": (DS.chosenK, int),
    "weighting": (DS.chosenWeighting, str),
    "seed": (DS.seed, int),
    "min_papers": (DS.minPapers, int),
    "query": (DS.matrixQuery, str),
}
_PATTERN: Fields = {
    "number": (DS.number, int),
    "status": (DS.status, str),
    "stability": (DS.stability, float),
}
_FEATURE: Fields = {
    "fi": (DS.fi, float),
    "inside": (DS.inside, int),
    "outside": (DS.outside, int),
    "stability": (DS.stability, float),
}
_ENDS = (DS.subject, DS.property, DS.object)


def write(run: Run, ontology: Ontology) -> Iterator[Triple]:
    iris = TermsByName(ontology)
    if "codedWith" not in ontology.property_named:
        iris["codedWith"] = terms.iri(CODED_WITH)
    node = terms.iri(run.iri)
    yield from ((node, TYPE, kind) for kind in (DS.Run, PROV.Activity))
    yield from _fields(node, run, _RUN)
    yield from _fields(node, run.settings, _SETTINGS)
    yield node, PROV.endedAtTime, terms.literal(datetime.fromisoformat(run.created))
    yield node, DS.details, terms.text(json.dumps(dataclasses.asdict(run.details)))
    yield from ((node, DS.software, terms.text(f"{n} {v}")) for n, v in run.versions.items())
    if run.settings.clusters is not None:
        yield node, DS.givenClusters, terms.text(json.dumps(run.settings.clusters))
    for pattern in run.patterns:
        cluster = mint("run", run.id, str(pattern.number))
        yield node, DS.hasCluster, cluster
        yield from _cluster(cluster, pattern, iris)


def _cluster(cluster: Term, pattern: Pattern, iris: dict[str, Term]) -> Iterator[Triple]:
    yield cluster, TYPE, DS.Pattern if pattern.status in FINDINGS else DS.Cluster
    yield from _fields(cluster, pattern, _PATTERN)
    yield cluster, DS.size, terms.literal(len(pattern.papers))
    yield from ((cluster, DS.member, paper_iri(paper)) for paper in pattern.papers)
    for n, feature in enumerate(pattern.features, start=1):
        node = f"{cluster[:-1]}/feature/{n}>"
        yield from _part(cluster, DS.hasFeature, node, n, feature.steps)
        yield node, TYPE, DS.Feature
        yield from _fields(node, feature, _FEATURE)
        ends = _ENDS if len(feature.steps) > 1 else (DS.featureClass,)
        yield from ((node, end, iris[name]) for end, name in zip(ends, feature.steps, strict=True))
    chains = {
        (DS.hasPath, "path"): pattern.paths,
        (DS.hasCoOccurrence, "co-occurrence"): pattern.co_occurrences,
    }
    for (link, word), paths in chains.items():
        for n, path in enumerate(paths, start=1):
            node = f"{cluster[:-1]}/{word}/{n}>"
            yield from _part(cluster, link, node, n, path.steps)
            yield node, TYPE, DS.Path
            yield node, DS.support, terms.literal(path.support)
            for position, start in enumerate(range(0, len(path.steps) - 1, 2), start=1):
                step, names = f"{node[:-1]}/{position}>", path.steps[start : start + 3]
                yield node, DS.hasStep, step
                yield step, DS.position, terms.literal(position)
                yield from ((step, end, iris[name]) for end, name in zip(_ENDS, names, strict=True))


def _part(whole: Term, link: Term, node: Term, n: int, steps: tuple[str, ...]) -> list[Triple]:
    label = terms.text(" ".join(steps))
    return [(whole, link, node), (node, DS.position, terms.literal(n)), (node, RDFS.label, label)]


def _fields(node: Term, source: object, fields: Fields) -> Iterator[Triple]:
    for name, (predicate, _) in fields.items():
        if (value := getattr(source, name)) is not None:
            yield node, predicate, terms.literal(value)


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
        ends = (end for end in (DS.featureClass, *_ENDS) if node.values[end])
        return tuple(ontology.name(node.text(end)) for end in ends)

    def path(node: _Node) -> Path:
        steps = [names(step) for step in parts(node, DS.hasStep)]
        chain = (steps[0][0], *(name for step in steps for name in step[1:]))
        return Path(chain, int(node.text(DS.support)))

    def pattern(node: _Node) -> Pattern:
        return Pattern(
            **node.fields(_PATTERN),
            papers=tuple(sorted(paper_id(paper) or "" for paper in node.values[DS.member])),
            features=tuple(
                Feature(names(f), **f.fields(_FEATURE)) for f in parts(node, DS.hasFeature)
            ),
            paths=tuple(map(path, parts(node, DS.hasPath))),
            co_occurrences=tuple(map(path, parts(node, DS.hasCoOccurrence))),
        )

    node = nodes[run]
    given = json.loads(node.text(DS.givenClusters)) if node.values[DS.givenClusters] else None
    software = (terms.value(term).partition(" ") for term in sorted(node.values[DS.software]))
    return Run(
        **node.fields(_RUN),
        iri=terms.value(run),
        created=datetime.fromisoformat(node.text(PROV.endedAtTime)).isoformat(),
        settings=Settings(**node.fields(_SETTINGS), clusters=given),
        versions={name: version for name, _, version in software},
        stale=False,
        patterns=tuple(map(pattern, parts(node, DS.hasCluster, DS.number))),
        details=_details(json.loads(node.text(DS.details))),
    )


def _details(kept: dict[str, Any]) -> Details:
    for name in ("costs", "alphas"):
        kept[name] = {weighting: list(map(tuple, rows)) for weighting, rows in kept[name].items()}
    kept["candidates"] = list(map(tuple, kept["candidates"]))
    return Details(**kept)
