"""A run as triples."""

import dataclasses
import json
from collections.abc import Iterator
from datetime import datetime

from dileo.analysis.runs.model import (
    Pattern,
    Run,
)
from dileo.analysis.runs.paths import CODED_WITH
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
from dileo.model import terms
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import DS, PROV, RDFS, TYPE, mint, paper_iri
from dileo.review.codings.triples import TermsByName
from dileo_ontology import Ontology

FINDINGS = ("solid", "tentative")  # the other clusters are stored, but not as patterns


def write(run: Run, ontology: Ontology) -> Iterator[Triple]:
    iris = TermsByName(ontology)
    if "codedWith" not in ontology.property_named:
        iris["codedWith"] = terms.iri(CODED_WITH)
    node = terms.iri(run.iri)
    yield from ((node, TYPE, kind) for kind in (DS.Run, PROV.Activity))
    yield from _fields(node, run, RUN)
    yield from _fields(node, run.settings, SETTINGS)
    yield node, PROV.endedAtTime, terms.literal(datetime.fromisoformat(run.created))
    yield node, DS.details, terms.text(json.dumps(dataclasses.asdict(run.details)))
    yield from ((node, DS.software, terms.text(f"{n} {v}")) for n, v in run.versions.items())
    if run.settings.clusters is not None:
        yield node, DS.givenClusters, terms.text(json.dumps(run.settings.clusters))
    ends = run.gradient.ends if run.gradient else ()
    for link, patterns in (DS.hasCluster, run.patterns), (DS.hasEnd, ends):
        for pattern in patterns:
            cluster = mint("run", run.id, str(pattern.number))
            finding = pattern.status in FINDINGS and link == DS.hasCluster
            yield node, link, cluster
            yield cluster, TYPE, DS.Pattern if finding else DS.Cluster
            yield from _cluster(cluster, pattern, iris)
    yield from _evidence(node, run, iris)


def _evidence(whole: Term, run: Run, iris: dict[str, Term]) -> Iterator[Triple]:
    for n, fit in enumerate(run.fits, start=1):
        node = f"{whole[:-1]}/fit/{n}>"
        yield from _part(whole, DS.hasFit, node, n, (fit.structure,))
        yield from _fields(node, fit, FIT)
    for n, association in enumerate(run.associations, start=1):
        node = f"{whole[:-1]}/association/{n}>"
        yield from _part(whole, DS.hasAssociation, node, n, (", ".join(association.classes),))
        yield node, TYPE, DS.Association
        yield from _fields(node, association, ASSOCIATION)
        yield from ((node, DS.member, paper_iri(paper)) for paper in association.papers)
        for side, steps in enumerate(association.steps):
            end = f"{node[:-1]}/{side + 1}>"
            yield from _part(node, DS.between, end, side + 1, steps)
            yield end, DS.paperCount, terms.literal(association.counts[side])
            yield from _steps(end, steps, iris)
    for n, (paper, value) in enumerate(run.gradient.positions.items() if run.gradient else ()):
        node = f"{whole[:-1]}/place/{n + 1}>"
        yield whole, DS.hasPlace, node
        yield node, DS.member, paper_iri(paper)
        yield node, DS.coordinate, terms.literal(value)
    for n, note in enumerate(run.notes, start=1):
        node = f"{whole[:-1]}/note/{n}>"
        yield from _part(whole, DS.hasNote, node, n, (note.kind,))
        yield from ((node, DS.concerns, iris[name]) for name in note.classes)
        yield from ((node, DS.dependsOn, iris[name]) for name in note.sources)
        yield from ((node, DS.member, paper_iri(paper)) for paper in note.papers)


def _steps(node: Term, steps: tuple[str, ...], iris: dict[str, Term]) -> Iterator[Triple]:
    ends = ENDS if len(steps) > 1 else (DS.featureClass,)
    return ((node, end, iris[name]) for end, name in zip(ends, steps, strict=True))


def _cluster(cluster: Term, pattern: Pattern, iris: dict[str, Term]) -> Iterator[Triple]:
    yield from _fields(cluster, pattern, PATTERN)
    yield cluster, DS.size, terms.literal(len(pattern.papers))
    yield from ((cluster, DS.member, paper_iri(paper)) for paper in pattern.papers)
    for n, feature in enumerate(pattern.features, start=1):
        node = f"{cluster[:-1]}/feature/{n}>"
        yield from _part(cluster, DS.hasFeature, node, n, feature.steps)
        yield node, TYPE, DS.Feature
        yield from _fields(node, feature, FEATURE)
        yield from _steps(node, feature.steps, iris)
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
                yield from _steps(step, names, iris)


def _part(whole: Term, link: Term, node: Term, n: int, steps: tuple[str, ...]) -> list[Triple]:
    label = terms.text(" ".join(steps))
    return [(whole, link, node), (node, DS.position, terms.literal(n)), (node, RDFS.label, label)]


def _fields(node: Term, source: object, fields: Fields) -> Iterator[Triple]:
    for name, (predicate, _) in fields.items():
        if (value := getattr(source, name)) is not None:
            yield node, predicate, terms.literal(value)
