"""Suggestions as Web Annotations, in a named graph that is never mined."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dileo.assistance.suggestions.model import Evidence, PaperSuggestions, Suggestion
from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.records import Annotation
from dileo.model.terms import Quad, Term, Triple
from dileo.model.vocabulary import (
    DS,
    OA,
    PAPERS,
    RDF,
    SUGGESTIONS_GRAPH,
    TYPE,
    paper_id,
    paper_iri,
)
from dileo_ontology import Ontology

GRAPH = SUGGESTIONS_GRAPH
_PARTS = (OA.hasBody, OA.hasTarget, OA.hasSelector)
_NO = terms.literal(False)
_STORED = f"""
SELECT ?s ?verdict ?body ?subject ?property ?object {{ GRAPH {GRAPH} {{
    VALUES ?paper {{ %s }}
    ?s ds:paper ?paper . CONDITION ?s oa:hasBody ?body
    OPTIONAL {{ ?s ds:accepted ?verdict }}
    OPTIONAL {{ ?body rdf:subject ?subject ; rdf:predicate ?property ; rdf:object ?object }}
}} }}
"""


class _Stored(NamedTuple):
    annotation: Annotation
    node: Term
    verdict: Term  # "" until someone decides


class Annotations:
    def __init__(self, db: Database, ontology: Ontology) -> None:
        self._db = db
        self._ontology = ontology

    def rejected(self, papers: Iterable[str]) -> dict[str, set[Annotation]]:
        found = defaultdict(set)
        for stored in self._about(papers, f"?s ds:accepted {_NO} ."):
            found[stored.annotation.paper].add(stored.annotation)
        return found

    def stage_proposals(self, proposals: Sequence[PaperSuggestions], change: Change) -> None:
        """Replace these papers' suggestions, but for those that a person has judged."""
        stored = self._about(found.paper for found in proposals)
        judged = {each.annotation: each.node for each in stored if each.verdict}
        old = set(self._with_parts(each.node for each in stored if not each.verdict))
        new = {
            (*triple, GRAPH)
            for found in proposals
            for suggestion in (*found.classes, *found.links)
            if suggestion.annotation not in judged
            for triple in self._suggestion(suggestion)
        }
        change.remove(old.difference(new, self._with_parts(judged.values())))
        for quad in new - old:
            change.add(*quad)

    def stage_verdict(
        self, annotations: Sequence[Annotation], accepted: bool, change: Change
    ) -> None:
        nodes = defaultdict(list)
        for stored in self._about({annotation.paper for annotation in annotations}):
            nodes[stored.annotation].append(stored.node)
        for annotation in {given._replace(group=None) for given in annotations}:
            if annotation not in nodes:
                for triple in self._annotation(annotation, paper_iri(annotation.paper)):
                    change.add(*triple, GRAPH)
            for node in nodes.get(annotation) or [_node(annotation)]:
                change.remove([(node, DS.accepted, terms.literal(not accepted), GRAPH)])
                change.add(node, DS.accepted, terms.literal(accepted), GRAPH)

    def _about(self, papers: Iterable[str], condition: str = "") -> list[_Stored]:
        """What a suggestion says is read from its body, which follows a class that is renamed."""
        found = []
        query = _STORED.replace("CONDITION", condition)
        for node, verdict, body, *link in self._db.select_each(query, map(paper_iri, papers)):
            names = [
                self._ontology.name(terms.value(term)) for term in (link if link[0] else [body])
            ]
            found.append(_Stored(Annotation(paper_id(node) or "", *names), node, verdict))
        return found

    def _with_parts(self, nodes: Iterable[Term]) -> Iterator[Quad]:
        while quads := self._db.describe(nodes, GRAPH):
            yield from quads
            nodes = {o for _, p, o, _ in quads if p in _PARTS and o.startswith(PAPERS)}

    def _suggestion(self, suggestion: Suggestion) -> Iterator[Triple]:
        annotation, evidence = suggestion.annotation, suggestion.evidence
        target = paper_iri(annotation.paper)
        if evidence:
            passage = list(_passage(annotation.paper, evidence))
            target = passage[0][0]
            yield from passage
        yield from self._annotation(annotation, target)
        yield _node(annotation), DS.score, terms.literal(suggestion.score)

    def _annotation(self, annotation: Annotation, target: Term) -> Iterator[Triple]:
        paper, subject, property, object, _ = annotation
        node = _node(annotation)
        body = start = terms.iri(self._ontology.find_class(subject).iri)
        if property and object:
            body = f"{node[:-1]}/link>"
            yield body, TYPE, RDF.Statement
            yield body, RDF.subject, start
            yield body, RDF.predicate, terms.iri(self._ontology.find_property(property).iri)
            yield body, RDF.object, terms.iri(self._ontology.find_class(object).iri)
        yield node, TYPE, OA.Annotation
        yield node, OA.motivatedBy, OA.classifying
        yield node, OA.hasBody, body
        yield node, OA.hasTarget, target
        yield node, DS.paper, paper_iri(paper)


def _node(annotation: Annotation) -> Term:
    return paper_iri(annotation.paper, "suggestion", *filter(None, annotation[1:4]))


def _passage(paper: str, evidence: Evidence) -> Iterator[Triple]:
    """A checksum in the IRI lets a judged suggestion keep its quote when the text changes."""
    checksum = zlib.crc32(evidence.quote.encode())
    target = paper_iri(paper, "passage", f"{evidence.source}-{evidence.start}-{checksum:x}")
    quote, position = f"{target[:-1]}/quote>", f"{target[:-1]}/position>"
    yield target, TYPE, OA.SpecificResource
    yield target, OA.hasSource, paper_iri(paper)
    yield target, DS.inField, terms.text(evidence.source)
    yield target, OA.hasSelector, quote
    yield target, OA.hasSelector, position
    yield quote, TYPE, OA.TextQuoteSelector
    yield quote, OA.exact, terms.text(evidence.quote)
    yield position, TYPE, OA.TextPositionSelector
    yield position, OA.start, terms.literal(evidence.start)
    yield position, OA.end, terms.literal(evidence.end)
