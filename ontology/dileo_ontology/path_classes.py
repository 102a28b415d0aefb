"""Paths of classes and links as OWL classes of the papers that have them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pyoxigraph import Literal, RdfFormat, parse

from dileo_ontology.index import TripleIndex
from dileo_ontology.ontology import Ontology
from dileo_ontology.turtle import TurtleWriter
from dileo_ontology.vocabulary import DS, HAS_ANNOTATION, PAPER, PREFIXES

CODED_WITH = DS + "codedWith"


class PathClass(NamedTuple):
    iri: str
    label: str
    comment: str
    steps: Sequence[str]  # IRIs: a class, then a property and a class, and so on


def as_turtle(
    ontology: Ontology, iri: str, paths: Sequence[PathClass], groups: Mapping[str, Collection[str]]
) -> str:
    """An ontology that declares what it uses, and imports nothing.

    `groups` has, for each class that is coded only inside groups, the names of those.
    """
    lines = [f"@prefix {prefix}: <{base}> ." for prefix, base in PREFIXES.items()]
    lines += [f"<{iri}> a owl:Ontology .", f"<{PAPER}> a owl:Class ."]
    lines += [f"<{HAS_ANNOTATION}> a owl:ObjectProperty .", f"<{DS}group> a owl:DatatypeProperty ."]
    for path in paths:
        definition = _all([f"<{PAPER}>", *_conditions(path.steps, groups)])
        lines.append(
            f"<{path.iri}> a owl:Class ; rdfs:label {Literal(path.label)} ;"
            f" rdfs:comment {Literal(path.comment)} ; owl:equivalentClass {definition} ."
        )
        lines += [f"<{kind}> a owl:Class ." for kind in path.steps[::2]]
        lines += [f"<{p}> a owl:ObjectProperty ." for p in path.steps[1::2] if p != CODED_WITH]
    triples = dict.fromkeys(quad.triple for quad in parse("\n".join(lines), RdfFormat.TURTLE))
    prefixes = ontology.prefixes | {"ds": DS, "path": f"{iri}#"}
    return TurtleWriter(TripleIndex(triples), prefixes).document()


def _conditions(steps: Sequence[str], groups: Mapping[str, Collection[str]]) -> list[str]:
    if CODED_WITH not in steps:
        return [_some(HAS_ANNOTATION, _chain(steps))]
    grouped = [kind for kind in steps[::2] if kind in groups]
    grouped = grouped if len(grouped) > 1 else []
    conditions = [_some(HAS_ANNOTATION, f"<{kind}>") for kind in steps[::2] if kind not in grouped]
    if grouped:  # OWL cannot say that two values are the same, so each name is a case
        names = sorted(set.intersection(*(set(groups[kind]) for kind in grouped)))
        cases = [_all([_in_group(kind, name) for kind in grouped]) for name in names]
        union = f"[ a owl:Class ; owl:unionOf ( {' '.join(cases)} ) ]"
        conditions.append(cases[0] if len(cases) == 1 else union)
    return conditions


def _in_group(kind: str, name: str) -> str:
    value = f"[ a owl:Restriction ; owl:onProperty <{DS}group> ; owl:hasValue {Literal(name)} ]"
    return _some(HAS_ANNOTATION, _all([f"<{kind}>", value]))


def _chain(steps: Sequence[str]) -> str:
    first = f"<{steps[0]}>"
    return _all([first, _some(steps[1], _chain(steps[2:]))]) if len(steps) > 1 else first


def _some(link: str, filler: str) -> str:
    return f"[ a owl:Restriction ; owl:onProperty <{link}> ; owl:someValuesFrom {filler} ]"


def _all(parts: Sequence[str]) -> str:
    return f"[ a owl:Class ; owl:intersectionOf ( {' '.join(parts)} ) ]"
