"""A copy of the study with inferences written in, for one kind of query to run on."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from dileo.analysis.query_terms import Visible
from dileo.core import inference
from dileo.core.inference import Inferred
from dileo.core.store.backend import Row
from dileo.core.store.snapshot import Snapshot
from dileo.core.validation.facts import Stored
from dileo.core.workspace import Workspace
from dileo.model import terms
from dileo.model.errors import InvalidDataError, Problem
from dileo.model.terms import Term, Triple
from dileo.model.vocabulary import DS, ONTOLOGY_GRAPH, RDFS, TYPE, paper_id, paper_iri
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
        workspace.validator.rules.require_consistent()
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
        return InferredView(self._copy(triples), marked)

    def _everything(self, visible: Visible) -> InferredView:
        ontology = self._workspace.ontology
        self._workspace.validator.rules.require_consistent()
        read: Stored = {}
        found = inference.inferred(self._workspace, read)
        if not found.consistent:
            message = (
                "the coding contradicts the ontology, so anything follows; run `dileo validate`"
            )
            raise InvalidDataError([Problem("", message)])
        triples = list(self._types(found, visible, read))
        if visible.any_class or any(f"<{iri}>" in visible.terms for iri in ontology.classes):
            triples += _of_individuals(ontology)
        if visible.any_property or RDFS.subClassOf in visible.terms:
            pairs = ((iri, up) for iri in ontology.classes for up in ontology.ancestors(iri))
            triples += [(f"<{iri}>", RDFS.subClassOf, f"<{up}>") for iri, up in pairs]
        for iri, link in ontology.properties.items():
            if visible.any_property or f"<{iri}>" in visible.terms:
                sources: list[tuple[Sequence[Row], bool]]
                sources = [(found.pairs.get(f"<{link.canonical}>", []), False)]
                sources += [
                    (self._stored(f"<{other.iri}>", read), other.inverted)
                    for other in ontology.properties.values()
                    if other.canonical == link.canonical and other is not link
                ]
                p = f"<{iri}>"
                for linked, inverted in sources:
                    same_way = inverted == link.inverted
                    triples += [(s, p, o) if same_way else (o, p, s) for s, o in linked]
        return InferredView(self._copy(triples), frozenset())

    def _types(self, found: Inferred, visible: Visible, read: Stored) -> Iterator[Triple]:
        ontology = self._workspace.ontology
        above = defaultdict(list)
        for iri in ontology.classes:
            if visible.any_class or f"<{iri}>" in visible.terms:
                for below in ontology.descendants(iri):
                    above[f"<{below}>"].append(f"<{iri}>")
        members: dict[Term, set[Term]] = defaultdict(set)
        for kind, nodes in found.members.items():
            for up in above.get(kind, []) + [kind] * (visible.any_class or kind in visible.terms):
                members[up].update(nodes)
        if TYPE in read:
            typed: Iterable[Row] = self._stored(TYPE, read)
        else:
            query = "SELECT ?s ?kind { VALUES ?kind { %s } ?s a ?kind }"
            typed = self._workspace.db.select_each(query, above)
        for node, kind in typed:
            for up in above.get(kind, ()):
                members[up].add(node)
        return ((node, TYPE, kind) for kind, nodes in members.items() for node in nodes)

    def _stored(self, p: Term, read: Stored) -> list[Row]:
        """Reading the store is most of the work, so what inference has just read is used again."""
        select = self._workspace.db.select
        if p not in read:
            return select(terms.scan(p))
        return [*read[p], *select(terms.scan(p, ONTOLOGY_GRAPH))]

    def _copy(self, triples: Iterable[Triple]) -> Snapshot:
        def fill(path: Path) -> None:
            self._workspace.db.backend.snapshot(path)
            ox.Store(path).bulk_load(terms.lines(triples), ox.RdfFormat.N_TRIPLES, lenient=True)

        return Snapshot(self._workspace.local, fill)


def _of_individuals(ontology: Ontology) -> list[Triple]:
    """What follows for the ontology's own individuals, even if no paper mentions them."""
    if not ontology.individuals:
        return []
    found = realise(ontology.logic, {})
    triples = [(s, TYPE, kind) for kind in found.module.classes for s in found.facts.members(kind)]
    links = found.module.object_properties
    triples += [(s, p, o) for p in links for s, o in found.facts.pairs(p)]
    return [triple for triple in triples if not any(term.startswith("_:") for term in triple)]
