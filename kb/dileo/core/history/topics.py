"""Which thing a statement is about, for telling whether two copies changed the same one."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dileo.core.history.summary import is_bookkeeping, short_name
from dileo.model import terms
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import (
    CODER_GRAPHS,
    DS,
    OA,
    OWL,
    PAPERS,
    PROV,
    RUNS,
    SKOS,
    SUGGESTIONS_GRAPH,
    TYPE,
    holds_annotations,
    last_part,
    paper_id,
    paper_iri,
)
from dileo_ontology import Ontology

STAYS, ID = "whether the paper stays", "which of two papers has this id"  # of a whole paper


class Thing(NamedTuple):
    subject: Term
    aspect: str  # a facet, a property, STAYS, ID, or "" for a whole record
    graph: Term = ""
    coded: bool = False

    def key(self) -> str:
        return hashlib.sha256(" ".join(self[:3]).encode()).hexdigest()[:8]

    def __str__(self) -> str:
        subject, aspect, graph, coded = self
        if aspect in (STAYS, ID):
            return aspect
        if coded:
            whose = f"{last_part(graph)}'s" if graph.startswith(CODER_GRAPHS) else "the accepted"
            return f"{whose} coding" + (f" of {short_name(aspect)}" if aspect else "")
        if paper_id(subject) is None:
            return f"{subject} {aspect}".strip()
        parts = subject[:-1].split("/")[1:]
        return " ".join(short_name(f"{part}>") for part in parts) or f"its {short_name(aspect)}"


class Topics:
    """In a coding, each facet and each property is a thing. `quads` are all that were changed."""

    def __init__(self, ontology: Ontology, quads: Iterable[Quad]) -> None:
        self._ontology = ontology
        self._facets: dict[Term, set[Term]] = defaultdict(set)  # of each individual
        self._quoted: dict[str, set[Term]] = defaultdict(set)  # the questions of each quote
        for s, p, o, graph in quads:
            if not holds_annotations(graph) or not _is_part(s):
                continue
            if quote := _quote(s):
                if p in (DS.subject, DS.property, DS.object):
                    self._quoted[quote].add(self._question(o))
            elif p == TYPE and not any(o in space for space in (DS, OA, OWL, SKOS)):
                self._facets[s].add(self._question(o))

    def of(self, quad: Quad) -> list[Thing]:
        """A quote is about none: two people's quotes stand side by side."""
        s, p, o, graph = quad
        if is_bookkeeping(quad) or s.startswith(RUNS) or p == PROV.generatedAtTime:
            return []
        is_paper = paper_id(s) is not None and not _is_part(s)
        if not holds_annotations(graph):
            return [] if is_paper or graph == SUGGESTIONS_GRAPH else [Thing(s, "", graph)]
        if paper_id(s) is None:
            return [Thing(s, p, graph)]
        if _quote(s):
            return []
        if p == DS.hasAnnotation:
            return _coded(quad, self._facets.get(o, [""]))
        if p in (TYPE, DS.group) and s in self._facets:
            return _coded(quad, self._facets[s])
        if p in (DS.notReported, DS.nothingApplies):
            return _coded(quad, [self._question(o)])
        if terms.value(p) in self._ontology.properties:
            return _coded(quad, [p])
        record = o if is_paper and _is_part(o) else s  # such as a keyword
        return [Thing(record, "" if _is_part(record) else p, graph)]

    def carrying(self, quad: Quad) -> list[Thing]:
        """The things with which a link, a value or a quote must come and go."""
        s, p, o, graph = quad
        if not holds_annotations(graph) or paper_id(s) is None or s.startswith(RUNS):
            return []
        if quote := _quote(s):
            return _coded(quad, self._quoted.get(quote, ()))
        ends = () if p in (TYPE, DS.group, DS.hasAnnotation) else (s, o)
        return _coded(quad, (facet for end in ends for facet in self._facets.get(end, ())))

    def _question(self, term: Term) -> Term:
        """A property itself, or a class's facet; "" if it has none."""
        if terms.value(term) in self._ontology.properties:
            return term
        facet = self._ontology.facet_of(terms.value(term))
        return terms.iri(facet) if facet else ""


def is_detail(quad: Quad) -> bool:
    s, p, _, graph = quad
    return not graph and s.startswith(PAPERS) and "/" not in s and p != DS.hasAnnotation


def _coded(quad: Quad, questions: Iterable[Term]) -> list[Thing]:
    paper, asked = paper_iri(paper_id(quad[0]) or ""), set(questions)
    return [Thing(paper, each, quad[3], coded=True) for each in asked - {""} or asked]


def _is_part(term: Term) -> bool:
    return "/" in term and paper_id(term) is not None


def _quote(node: Term) -> str:
    """What the names of a quote's nodes begin with."""
    parts = node[:-1].split("/")
    return "/".join(parts[:3]) if len(parts) > 3 and parts[1] == "quote" else ""
