"""A copy of the study with inferences written in, for one kind of query to run on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from dileo.analysis.query_terms import Visible
from dileo.core import inference
from dileo.core.store.snapshot import Snapshot
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import DS, RDFS, TYPE, paper_id, paper_iri
from dileo.review.codings.accepted import accepted_table
from dileo_ontology import Ontology
from dileo_ontology.reasoning.realisation import realise

_VIEWS_KEPT = 4


class InferredView(NamedTuple):
    copy: Snapshot
    terms: frozenset[Term]  # the classes and properties that are marked as inferred


class InferredViews:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._views: dict[tuple[str, object], InferredView | None] = {}
        self._lock = threading.Lock()

    def of_everything(self, visible: Visible) -> InferredView | None:
        """With every type, link and subclass that follows and that the query can see."""
        return self._view(("everything", visible), lambda: self._everything(visible))

    def of_annotations(self, visible: Visible) -> InferredView | None:
        """As if a coder had added each inferred class and link. None if there are none."""
        workspace = self._workspace
        asked = visible.terms & set(map(terms.iri, workspace.ontology.paper_classes))
        if not (asked or inference.can_infer_annotations(workspace)):
            return None
        return self._view(("annotations", asked), lambda: self._annotations(asked))

    def _view(self, key: object, make: Callable[[], InferredView | None]) -> InferredView | None:
        with self._workspace.session(), self._lock:
            revision = self._workspace.db.revision()
            current = [each for each in self._views.items() if each[0][0] == revision]
            self._views = dict(current[-_VIEWS_KEPT:])
            if (revision, key) not in self._views:
                self._views[revision, key] = make()
            return self._views[revision, key]

    def _annotations(self, paper_classes: frozenset[Term]) -> InferredView | None:
        found, classes = inference.inferred(self._workspace), self._workspace.ontology.classes
        kinds = {kind for kind in found.members if kind[1:-1] in classes or kind in paper_classes}
        triples = [(s, p, o) for p, pairs in found.pairs.items() for s, o in pairs]
        for kind in kinds:
            for node in found.members[kind]:
                if (paper := paper_id(node)) and node == paper_iri(paper):
                    triples.append((node, DS.hasAnnotation, whole := paper_iri(paper, "")))
                    node = whole
                triples.append((node, TYPE, kind))
        if not triples:
            return None
        marked = paper_classes.union(map(terms.iri, accepted_table(self._workspace).inferred))
        return InferredView(self._copy(triples, []), marked)

    def _everything(self, visible: Visible) -> InferredView:
        ontology = self._workspace.ontology
        self._workspace.validator.rules.require_consistent()
        found = inference.inferred(self._workspace)
        if not found.consistent:
            message = (
                "the coding contradicts the ontology, so anything follows; run `dileo validate`"
            )
            raise InvalidDataError([Problem("", message)])
        classes = [
            iri for iri in ontology.classes if visible.any_class or f"<{iri}>" in visible.terms
        ]
        above = {kind: _lineage(ontology, kind) for kind in found.members}
        triples = [
            (node, TYPE, up)
            for kind, nodes in found.members.items()
            for up in above[kind]
            if visible.any_class or up in visible.terms
            for node in nodes
        ]
        triples += _of_individuals(ontology) if classes else ()
        if visible.any_property or RDFS.subClassOf in visible.terms:
            pairs = ((iri, up) for iri in ontology.classes for up in ontology.ancestors(iri))
            triples += [(f"<{iri}>", RDFS.subClassOf, f"<{up}>") for iri, up in pairs]
        rules = list(_hierarchy_rules(ontology, classes))
        for iri, link in ontology.properties.items():
            if visible.any_property or f"<{iri}>" in visible.terms:
                new = found.pairs.get(f"<{link.canonical}>", ())
                triples += [
                    (o, f"<{iri}>", s) if link.inverted else (s, f"<{iri}>", o) for s, o in new
                ]
                rules += _synonym_rules(ontology, iri)
        return InferredView(self._copy(triples, rules), frozenset())

    def _copy(self, triples: Iterable[Triple], rules: Iterable[str]) -> Snapshot:
        """`rules` are CONSTRUCT queries over the stored statements."""

        def fill(path: Path) -> None:
            self._workspace.db.backend.snapshot(path)
            store = ox.Store(path)
            built = (store.query(rule) for rule in rules)
            text = terms.lines(triples).encode() + b"".join(
                result.serialize(format=ox.RdfFormat.N_TRIPLES) or b""
                for result in built
                if isinstance(result, ox.QueryTriples)
            )
            store.bulk_load(text, ox.RdfFormat.N_TRIPLES, lenient=True)

        return Snapshot(self._workspace.local, fill)


def _lineage(ontology: Ontology, kind: Term) -> set[Term]:
    return {kind, *(f"<{up}>" for up in ontology.ancestors(kind[1:-1]))}


def _hierarchy_rules(ontology: Ontology, classes: list[str]) -> Iterator[str]:
    """Inferred superclasses are among the inferences already, but do no harm here."""
    for iri in classes:
        if below := " ".join(f"<{each}>" for each in ontology.descendants(iri)):
            yield f"CONSTRUCT {{ ?s a <{iri}> }} {{ VALUES ?kind {{ {below} }} ?s a ?kind }}"


def _synonym_rules(ontology: Ontology, iri: str) -> Iterator[str]:
    link = ontology.properties[iri]
    for other in ontology.properties.values():
        if other.canonical == link.canonical and other is not link:
            pattern = "?s <%s> ?o" if other.inverted == link.inverted else "?o <%s> ?s"
            yield f"CONSTRUCT {{ ?s <{iri}> ?o }} {{ {pattern % other.iri} }}"


def _of_individuals(ontology: Ontology) -> list[Triple]:
    """What follows for the ontology's own individuals, even if no paper mentions them."""
    if not ontology.individuals:
        return []
    found = realise(ontology.logic, {})
    triples = [(s, TYPE, kind) for kind in found.module.classes for s in found.facts.members(kind)]
    links = found.module.object_properties
    triples += [(s, p, o) for p in links for s, o in found.facts.pairs(p)]
    return [triple for triple in triples if not any(term.startswith("_:") for term in triple)]
