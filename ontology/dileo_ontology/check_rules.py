"""The checks of an ontology that need no reasoner, each with its severity."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Literal

import pyoxigraph

from dileo_ontology.index import Node
from dileo_ontology.labels import split_iri
from dileo_ontology.ontology import Ontology
from dileo_ontology.terms import Term
from dileo_ontology.vocabulary import DOMAIN, OWL, RANGE, RDFS, SKOS, TYPE

Severity = Literal["error", "warning", "info"]
_Faults = Iterator[tuple[str, str]]  # where, and what
_BETWEEN_TERMS = (
    *(RDFS + word for word in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + word for word in ("equivalentClass", "disjointWith", "inverseOf", "onProperty")),
    *(SKOS + word for word in ("broader", "narrower")),
)
_RESTRICTING = (
    *("someValuesFrom", "allValuesFrom", "hasValue", "hasSelf", "cardinality"),
    *("minCardinality", "maxCardinality", "qualifiedCardinality"),
    *("minQualifiedCardinality", "maxQualifiedCardinality"),
)


def _current_terms(ontology: Ontology) -> Iterator[Term]:
    terms: list[Term] = [*ontology.classes.values(), *ontology.properties.values()]
    return (term for term in terms if not term.deprecated and term.iri not in ontology.undeclared)


def _no_classes(ontology: Ontology) -> _Faults:
    if not ontology.classes:
        yield "", "there are no classes or SKOS concepts"


def _misspelt_vocabulary(ontology: Ontology) -> _Faults:
    from rdflib import namespace

    known = {
        base: {str(iri).removeprefix(base) for iri in dir(vocabulary)}
        for base, vocabulary in (
            (RDFS, namespace.RDFS),
            (OWL, namespace.OWL),
            (SKOS, namespace.SKOS),
        )
    }
    for subject, predicate, value in ontology.index:
        for iri in (predicate, value):
            if isinstance(iri, str) and iri.startswith((RDFS, OWL, SKOS)):
                base, word = split_iri(iri)
                if base in known and word not in known[base]:
                    close = get_close_matches(word, known[base], n=1)
                    hint = f"; did you mean {close[0]}?" if close else ""
                    where = _where(ontology, subject)
                    yield where, f"<{iri}> means nothing, so the statement has no effect{hint}"


def _malformed(ontology: Ontology) -> _Faults:
    index = ontology.index
    for predicate in _BETWEEN_TERMS:
        for subject, value in index.pairs(predicate):
            if isinstance(value, pyoxigraph.Literal):
                fault = f"{split_iri(predicate)[1]} takes a term, not the text {value}"
                yield _where(ontology, subject), fault
    for subject, predicate, value in index:
        if predicate != TYPE and OWL + "Restriction" in index.objects(value, TYPE):
            filled = any(index.objects(value, OWL + word) for word in _RESTRICTING)
            if not (filled and index.objects(value, OWL + "onProperty")):
                yield _where(ontology, subject), "a restriction lacks its property or its values"


def _where(ontology: Ontology, node: Node) -> str:
    return ontology.name(node) if isinstance(node, str) else ""


def _not_read(ontology: Ontology) -> _Faults:
    return (("", warning) for warning in ontology.warnings)


def _undeclared(ontology: Ontology) -> _Faults:
    declared = [term.name for term in _current_terms(ontology)]
    for number, name in enumerate(sorted(map(ontology.name, ontology.undeclared))):
        close = get_close_matches(name, declared, n=1, cutoff=0.8) if number < 20 else []
        yield name, "used but never declared" + (f"; did you mean {close[0]}?" if close else "")


def _cycles(ontology: Ontology) -> _Faults:
    for term in ontology.stated_classes.values():
        for parent in term.parents:
            if parent not in term.equivalents and term.iri in ontology.stated_ancestors(parent):
                yield term.name, f"its parent {ontology.name(parent)} is also below it"


def _deprecated_parents(ontology: Ontology) -> _Faults:
    for term in ontology.classes.values():
        for parent in term.parents:
            if ontology.classes[parent].deprecated and not term.deprecated:
                yield term.name, f"its parent {ontology.name(parent)} is deprecated"


def _shared_labels(ontology: Ontology) -> _Faults:
    names = defaultdict(list)
    for term in _current_terms(ontology):
        names[type(term), ontology.facet_of(term.iri), term.label.casefold()].append(term.name)
    for (_, _, label), (first, *others) in names.items():
        if others:
            yield first, f"shares the label {label!r} with {', '.join(others)}"


def _missing_labels(ontology: Ontology) -> _Faults:
    return ((term.name, "has no label") for term in _current_terms(ontology) if not term.labels)


def _missing_definitions(ontology: Ontology) -> _Faults:
    terms = _current_terms(ontology)
    return ((term.name, "has no definition") for term in terms if not term.definition)


def _missing_domains(ontology: Ontology) -> _Faults:
    for link in ontology.properties.values():
        if not (link.deprecated or link.domains or ontology.index.objects(link.iri, DOMAIN)):
            yield link.name, "has no domain, so it may start anywhere"


def _missing_ranges(ontology: Ontology) -> _Faults:
    for link in ontology.properties.values():
        if not (link.deprecated or link.ranges or ontology.index.objects(link.iri, RANGE)):
            yield link.name, "has no range, so it may lead anywhere"


def _several_facets(ontology: Ontology) -> _Faults:
    facets = set(ontology.facets)
    for iri, term in ontology.classes.items():
        if len(term.parents) > 1 and (chosen := ontology.facet_of(iri)):
            others = (ontology.ancestors(iri) & facets) - ontology.ancestors(chosen) - {chosen}
            if others:
                names = ", ".join(sorted(map(ontology.name, others)))
                yield term.name, f"counts under {ontology.name(chosen)}, but is also below {names}"


RULES: dict[str, tuple[Severity, Callable[[Ontology], _Faults]]] = {
    "no-classes": ("error", _no_classes),
    "misspelt-vocabulary": ("error", _misspelt_vocabulary),
    "malformed": ("error", _malformed),
    "not-read": ("warning", _not_read),
    "undeclared": ("warning", _undeclared),
    "cycle": ("warning", _cycles),
    "deprecated-parent": ("warning", _deprecated_parents),
    "shared-label": ("warning", _shared_labels),
    "missing-label": ("warning", _missing_labels),
    "missing-definition": ("warning", _missing_definitions),
    "missing-domain": ("warning", _missing_domains),
    "missing-range": ("warning", _missing_ranges),
    "several-facets": ("info", _several_facets),
}
