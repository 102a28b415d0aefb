"""The derived shapes, checked on one example of each kind of statement.

No derived shape looks further than one link and the types at its ends, or counts beyond two. So
statements of one kind share a verdict, and a study has about a hundred kinds whatever its size.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dileo.core.validation import messages
from dileo.core.validation.facts import NO_ANSWERS, Facts, Pair
from dileo.core.validation.rules import Rules
from dileo.core.validation.verdict_cache import VerdictCache
from dileo.core.validation.violation import Violation
from dileo.model import terms
from dileo.model.terms import XSD, Term, Triple
from dileo.model.vocabulary import DCTERMS, DS, TYPE
from dileo_ontology import shapes

_NO_TYPES: frozenset[Term] = frozenset()
_WELL_FORMED = {
    "integer": (re.compile(r"-?[0-9]+"), "1"),
    "decimal": (re.compile(r"-?[0-9]+(\.[0-9]+)?"), "1.5"),
    "double": (re.compile(r"-?[0-9]+(\.[0-9]+)?([eE]-?[0-9]+)?"), "1.5"),
    "date": (re.compile(r"[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])"), "2001-01-01"),
}
_PAPER_IRI = re.compile(shapes.PAPER_IRI)
_CHECKS = {"domain": "link", "range": "link", "deprecated": "class"}  # that share examples
_BY_TERM = ("link", "single", "sole", "facet")
_REMEMBERED_KINDS = 20_000


class Kind(NamedTuple):
    check: str  # "link" stands for both domain and range
    predicate: Term = ""
    subject: tuple[Term, ...] = ()  # its types
    object: tuple[Term, ...] = ()  # its types; for the facet check, the facet that is lacking
    literal: Term = ""  # in place of an object
    annotation: bool = False  # whether the subject is one, where that matters


class Finding(NamedTuple):
    shape: Term
    component: Term
    path: Term
    value: Term  # "focus" or "object" for the statement's own ends
    severity: Term


def check(rules: Rules, facts: Facts, cache: VerdictCache) -> list[Violation]:
    kinds = {json.dumps(kind): (kind, pairs) for kind, pairs in _kinds(rules, facts)}
    known = cache.load() or {}
    if new := {key: kind for key, (kind, _) in kinds.items() if key not in known}:
        known.update(zip(new, _findings(rules, list(new.values())), strict=True))
        if len(known) <= _REMEMBERED_KINDS:
            cache.save(known)
    return [
        violation
        for key, (kind, pairs) in kinds.items()
        for finding in known[key]
        for violation in _violations(rules, facts, kind, Finding(*finding), pairs)
    ]


def _kinds(rules: Rules, facts: Facts) -> Iterator[tuple[Kind, list[Pair]]]:
    """Each kind, with the (subject, object) of every statement of that kind."""
    annotations = facts.pairs[DS.hasAnnotation]
    instances = {instance for _, instance in annotations}
    single, sole = rules.constrained_by("single"), rules.constrained_by("sole")
    for p, pairs in facts.pairs.items():
        parts = {False: pairs}
        if p in rules.bibliographic:  # the ontology governs it only on annotations
            parts = {on: [x for x in pairs if (x[0] in instances) == on] for on in (False, True)}
        for annotation, part in parts.items():
            kinds = [*_link_kinds(facts, p, part)] if p in rules.checked else []
            kinds += _repeated(facts, "single", p, part) if p in single else ()
            yield from ((kind._replace(annotation=annotation), found) for kind, found in kinds)
        if p not in rules.logical and (found := [pair for pair in pairs if pair[0] in instances]):
            yield Kind("property", p), found
        if p in sole:
            yield from _repeated(facts, "sole", p, [(o, s) for s, o in pairs])
    by_types: dict[frozenset[Term], list[Pair]] = defaultdict(list)
    for instance in instances:
        by_types[facts.types.get(instance, _NO_TYPES)].append((instance, ""))
    for types, pairs in by_types.items():
        yield Kind("class", TYPE, tuple(sorted(types))), pairs
    yield from _facet_kinds(rules, facts, set(by_types))
    if not facts.graph:
        yield from _paper_kinds(facts)


def _link_kinds(facts: Facts, p: Term, pairs: list[Pair]) -> Iterator[tuple[Kind, list[Pair]]]:
    types = facts.types.get
    groups: dict[tuple[frozenset[Term], frozenset[Term] | Term], list[Pair]] = defaultdict(list)
    for pair in pairs:
        s, o = pair
        groups[types(s, _NO_TYPES), types(o) or _like(o)].append(pair)
    for (subject, end), found in groups.items():
        if isinstance(end, str):
            yield Kind("link", p, tuple(sorted(subject)), literal=end), found
        else:
            yield Kind("link", p, tuple(sorted(subject)), tuple(sorted(end))), found


def _like(term: Term) -> Term | frozenset[Term]:
    """A stand-in for an object with no type. A literal that may be ill-formed stands for itself."""
    if not terms.is_literal(term):
        return _NO_TYPES
    if not terms.suffix(term).startswith("^"):
        return f'"text"{terms.suffix(term)}'
    text, datatype = terms.value(term), terms.suffix(term)[3:-1]
    form, example = _WELL_FORMED.get(datatype.removeprefix(XSD), (None, ""))
    return terms.text(example, datatype=datatype) if form and form.fullmatch(text) else term


def _repeated(
    facts: Facts, check: str, p: Term, pairs: list[Pair]
) -> Iterator[tuple[Kind, list[Pair]]]:
    distinct = dict.fromkeys(pairs)
    counts = Counter(s for s, _ in distinct)
    groups: dict[frozenset[Term], list[Pair]] = defaultdict(list)
    for s, o in distinct:
        if counts[s] > 1:
            groups[facts.types.get(s, _NO_TYPES)].append((s, o))
    for types, found in groups.items():
        yield Kind(check, p, tuple(sorted(types))), found


def _facet_kinds(
    rules: Rules, facts: Facts, type_sets: set[frozenset[Term]]
) -> Iterator[tuple[Kind, list[Pair]]]:
    """One kind for each facet that some paper lacks, so that a wide scheme costs only its width."""
    ontology, facets = rules.ontology, set(rules.ontology.facets)
    under = {
        types: {
            terms.iri(facet)
            for iri in map(terms.value, types)
            for facet in facets & (ontology.ancestors(iri) | {iri})
        }
        for types in type_sets
    }
    having: dict[Term, set[Term]] = defaultdict(set)
    for paper, instance in facts.pairs[DS.hasAnnotation]:
        for facet in under[facts.types.get(instance, _NO_TYPES)]:
            having[facet].add(paper)
    for paper, facet in (pair for p in NO_ANSWERS for pair in facts.pairs.get(p, ())):
        having[facet].add(paper)
    papers = {paper for paper, _ in facts.pairs[DS.hasAnnotation]}
    for facet in map(terms.iri, ontology.facets):
        if lacking := papers - having[facet]:
            yield Kind("facet", DS.hasAnnotation, object=(facet,)), [(p, "") for p in lacking]


def _paper_kinds(facts: Facts) -> Iterator[tuple[Kind, list[Pair]]]:
    paper = DS.Paper
    papers = [node for node, types in facts.types.items() if paper in types]
    identified = {s for s, _ in facts.pairs[DCTERMS.identifier]}
    if found := [(node, "") for node in papers if node not in identified]:
        yield Kind("required", DCTERMS.identifier, (paper,)), found
    if found := [(node, "") for node in papers if not _PAPER_IRI.match(terms.value(node))]:
        yield Kind("name", TYPE, (paper,)), found


def _example(kind: Kind, s: Term, o: Term) -> Iterator[Triple]:
    yield from ((s, TYPE, term) for term in kind.subject)
    if kind.check == "link":
        yield s, kind.predicate, o
        yield from ((o, TYPE, term) for term in kind.object)
    elif kind.check == "single":
        yield from ((s, kind.predicate, terms.literal(n)) for n in (1, 2))
    elif kind.check == "sole":
        yield from ((f"{s[:-1]}-{n}>", kind.predicate, s) for n in (1, 2))
    elif kind.check == "facet":
        yield s, DS.hasAnnotation, o
    elif kind.check == "property":
        yield s, kind.predicate, o
    if kind.annotation or kind.check in ("class", "property"):
        yield "<urn:example:paper>", DS.hasAnnotation, s


def _findings(rules: Rules, kinds: list[Kind]) -> list[list[Finding]]:
    """An example is whole only for the check that it was made for, so each runs on its own."""
    import rdflib

    from dileo.core.validation import engine

    by_check: dict[tuple[str, Term], list[shapes.Shape]] = defaultdict(list)
    for shape in _shapes_for(rules, kinds):
        name = _CHECKS.get(shape.check, shape.check)
        by_check[name, terms.iri(shape.about) if name in _BY_TERM else ""].append(shape)
    numbers = defaultdict(list)
    for n, kind in enumerate(kinds):
        about = kind.object[0] if kind.check == "facet" else kind.predicate
        numbers[kind.check, about if kind.check in _BY_TERM else ""].append(n)
    findings: list[list[Finding]] = [[] for _ in kinds]
    for check in numbers.keys() & by_check.keys():
        focus = {f"<urn:example:subject{n}>": n for n in numbers[check]}
        ends = {n: kinds[n].literal or f"<urn:example:object{n}>" for n in numbers[check]}
        data = [triple for s, n in focus.items() for triple in _example(kinds[n], s, ends[n])]
        if check[0] == "link":
            data += rules.hierarchy({o for _, p, o in data if p == TYPE})
        graph = rdflib.Graph(bind_namespaces="none").parse(data=shapes.turtle(by_check[check]))
        for result in engine.run(data, graph):
            if (n := focus.get(result.focus, -1)) >= 0:
                value = {result.focus: "focus", ends[n]: "object"}.get(result.value, result.value)
                findings[n].append(
                    Finding(result.shape, result.component, result.path, value, result.severity)
                )
    return findings


def _shapes_for(rules: Rules, kinds: list[Kind]) -> Iterator[shapes.Shape]:
    """A list of every class is slow to parse, and the verdict needs only those of the examples."""
    known = rules.ontology.classes
    met = sorted({terms.value(term) for kind in kinds for term in kind.subject} & known.keys())
    for shape in rules.shapes.values():
        if shape.check == "class":
            yield shapes.class_shape(met)
        elif shape.check != "deprecated":
            yield shape
    if deprecated := [iri for iri in met if known[iri].deprecated]:
        yield shapes.deprecated_shape(deprecated)


def _violations(
    rules: Rules, facts: Facts, kind: Kind, finding: Finding, pairs: list[Pair]
) -> Iterator[Violation]:
    for s, o in sorted(set(pairs)):
        value = {"focus": s, "object": o}.get(finding.value, finding.value)
        cause = (o, kind.predicate, s) if kind.check == "sole" else (s, kind.predicate, o or value)
        yield Violation(
            facts.graph,
            s,
            finding.shape,
            finding.component,
            finding.path,
            value,
            finding.severity,
            causes=(cause,),
            message=messages.remedy(
                rules.ontology, rules.shapes[finding.shape], cause, facts.types
            ),
            paper=facts.paper_of(s) or facts.paper_of(o),
        )
