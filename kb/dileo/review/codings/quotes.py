"""Quotes and notes as Web Annotations, kept in the graph of the coding that they support."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dileo.core.paper_index import select_of
from dileo.core.store.database import Database
from dileo.model import fields, terms
from dileo.model.records import (
    NOT_REPORTED,
    NOTHING_APPLIES,
    Annotation,
    NoAnswer,
    Quote,
    Reason,
    Statement,
    Value,
)
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import (
    DCTERMS,
    DS,
    OA,
    RDF,
    TYPE,
    last_part,
    paper_id,
    paper_iri,
    person_iri,
)
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from collections.abc import Mapping

    from dileo.review.codings.anchoring import Anchor

NO_ANSWERS: dict[Reason, Term] = {NOTHING_APPLIES: DS.nothingApplies, NOT_REPORTED: DS.notReported}
_PARTS = ("note", "target", "quote", "position")  # a quote's other nodes, each under its IRI

Quotes = dict[Quote, list[Triple]]


def read(
    db: Database, ontology: Ontology, graph: Term, papers: Iterable[str] | None
) -> dict[str, Quotes]:
    """Each paper's quotes, with the triples that state them."""
    if not db.has_match("?s a oa:Annotation", graph):
        return {}
    pattern = terms.in_graph(graph, "%s ?s ds:paper ?paper ; a oa:Annotation")
    rows = select_of(db, f"SELECT ?paper ?s {{ {pattern} }}", papers)
    owners = {node: s for _, s in rows for node in (s, *(_part(s, part) for part in _PARTS))}
    stated: dict[Term, list[Triple]] = defaultdict(list)
    for s, p, o, _ in db.describe(owners, graph):
        stated[owners[s]].append((s, p, o))
    found: dict[str, Quotes] = defaultdict(dict)
    for paper, s in sorted(rows):
        if quote := _quote(ontology, paper_id(paper) or "", s, stated[s]):
            found[quote.paper].setdefault(quote, []).extend(stated[s])
    return found


def _part(node: Term, part: str) -> Term:
    return f"{node[:-1]}/{part}>"


def read_about(ontology: Ontology, paper: str, own: Mapping[Term, Term]) -> Statement | None:
    """Undo `describe_about`."""
    subject, link, end = (
        ontology.name(terms.value(own[p])) if p in own else None
        for p in (DS.subject, DS.property, DS.object)
    )
    group = terms.value(own[DS.group]) if DS.group in own else None
    if link and (value := own.get(DS.value) or own.get(RDF.value)):
        return Value(paper, subject, link, fields.content(value), group)
    if not subject:
        return None
    if reason := next((r for r in NO_ANSWERS if terms.text(r) == own.get(DS.reason)), None):
        return NoAnswer(paper, subject, reason)
    return Annotation(paper, subject, link, end, group)


def _quote(ontology: Ontology, paper: str, node: Term, stated: list[Triple]) -> Quote | None:
    own = {p: o for s, p, o in stated if s == node}
    parts = {p: terms.value(o) for s, p, o in stated if s != node}
    if not (about := read_about(ontology, paper, own)):
        return None  # someone's own Web Annotation
    page = int(parts[DS.page]) if parts.get(DS.page, "").isdecimal() else None
    by = last_part(own[DCTERMS.creator]) if DCTERMS.creator in own else None
    note = terms.value(own[OA.bodyValue]) if OA.bodyValue in own else parts.get(RDF.value)
    return Quote(about, parts.get(OA.exact), note, page, by)


def as_triples(
    quote: Quote, ontology: Ontology, names: Mapping[str, Term], anchor: Anchor | None
) -> Iterator[Triple]:
    """Terms are named by IRI, so that a quote follows a class that is renamed or merged."""
    digest = hashlib.sha256(repr((quote.about[1:], *quote[1:])).encode()).hexdigest()[:16]
    node, paper = paper_iri(quote.paper, "quote", digest, "annotation"), paper_iri(quote.paper)
    target, exact, position = (_part(node, part) for part in _PARTS[1:])
    yield from ((node, p, o) for p, o in describe_about(quote.about, ontology, names))
    yield from ((node, TYPE, OA.Annotation), (node, DS.paper, paper), (node, OA.hasTarget, target))
    yield from ((target, TYPE, OA.SpecificResource), (target, OA.hasSource, paper))
    yield node, OA.motivatedBy, OA.classifying if quote.text else OA.commenting
    if quote.by:
        yield node, DCTERMS.creator, person_iri(quote.by)
    if quote.note:
        # A TextualBody needs rdf:value, which OWL 2 DL forbids. This form allows no other body.
        yield node, OA.bodyValue, terms.text(quote.note)
    elif not isinstance(quote.about, NoAnswer) and quote.about.subject:
        yield node, OA.hasBody, names[quote.about.subject]
    if page := quote.page or (anchor and anchor.page):
        yield target, DS.page, terms.literal(page)
    if quote.text:
        yield from ((target, OA.hasSelector, exact), (exact, TYPE, OA.TextQuoteSelector))
        yield exact, OA.exact, terms.text(quote.text)
    if anchor:
        yield from ((target, OA.hasSelector, position), (position, TYPE, OA.TextPositionSelector))
        yield position, OA.start, terms.literal(anchor.start)
        yield position, OA.end, terms.literal(anchor.end)
        yield exact, OA.prefix, terms.text(anchor.prefix)
        yield exact, OA.suffix, terms.text(anchor.suffix)


def describe_about(
    about: Statement, ontology: Ontology, names: Mapping[str, Term]
) -> Iterator[tuple[Term, Term]]:
    """The properties with which a node says which statement it is about."""
    if isinstance(about, NoAnswer):
        yield from ((DS.subject, names[about.question]), (DS.reason, terms.text(about.reason)))
        return
    if about.subject:
        yield DS.subject, names[about.subject]
    if about.property:
        yield DS.property, names[about.property]
    if about.group:
        yield DS.group, terms.text(about.group)
    if isinstance(about, Value):
        yield DS.value, fields.fields_of(ontology)[about.property].term(about.value)
    elif about.object:
        yield DS.object, names[about.object]
