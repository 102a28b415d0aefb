"""SPARQL updates and whole-graph writes, which pass the same validation as any other write."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

import pyoxigraph as ox

from dileo.analysis.queries import Queries
from dileo.core.store import offline, updates, workers
from dileo.core.store.snapshot import Snapshot
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import rdf_filter
from dileo.exchange.rdf_import import RdfImport
from dileo.model import terms
from dileo.model.arguments import several
from dileo.model.change import Change
from dileo.model.errors import ForbiddenError, Problem
from dileo.model.request import Request
from dileo.model.terms import DEFAULT, Quad, Term, Triple
from dileo.model.vocabulary import ONTOLOGY_GRAPH, RUNS, holds_annotations
from dileo.readers.rdf import to_quads
from dileo.review.codings import Codings
from dileo_ontology.syntaxes import parse_bytes

_TSV = "text/tab-separated-values"


class Updates:
    """With `coder`, a write may touch that coder's own graph and nothing else."""

    def __init__(
        self, workspace: Workspace, papers: Papers, codings: Codings, queries: Queries
    ) -> None:
        self._workspace = workspace
        self._rdf = RdfImport(workspace, papers, codings)
        self._codings = codings
        self._queries = queries

    def run(
        self,
        update: str,
        *,
        using: Sequence[str] = (),
        using_named: Sequence[str] = (),
        coder: str | None = None,
        seconds: float | None = None,
    ) -> list[Problem]:
        """Run a SPARQL update, all of it or none, and return the warnings.

        Args:
            update: Its text. The prefixes that queries have need no declaration.
            using: The IRIs of the graphs that WHERE reads, as with `USING`.
            using_named: The IRIs of those that it may name, as with `USING NAMED`.
            coder: Refuse any write outside this coder's own graph.
            seconds: The time limit of each step; by default there is none.
        """
        text = self._queries.prologue() + update
        dataset = [f"USING {terms.iri(graph)}" for graph in several(using)]
        dataset += [f"USING NAMED {terms.iri(graph)}" for graph in several(using_named)]
        with offline.explained(text, "update"):
            steps = workers.call(seconds, updates.steps, text, dataset)
            if coder:  # by what it names, so that the answer says nothing of what is there
                quads = (q for step in steps for q in (*step.delete.quads, *step.insert.quads))
                self._check_allowed([("", "", "", q[3]) for q in quads if q[3][:1] != "?"], coder)
            # The first try leaves the store free, so that a runaway update holds nobody up.
            revision = self._workspace.db.revision() if any(step.select for step in steps) else None
            change = self._effect(steps, seconds)
        with self._workspace.session():
            if revision and self._workspace.db.revision() != revision:
                with offline.explained(text, "update"):
                    change = self._effect(steps, seconds)
            return self._commit(self._difference(change), [], coder)

    def write_graph(
        self, graph: Term, *documents: bytes, replace: bool, coder: str | None = None
    ) -> list[Problem]:
        """Add RDF to a graph, or replace the graph's data. The ontology and the runs stay.

        The warnings say what was left out, or will not be mined.
        """
        change = Change(summary="Replace a graph" if replace else "Add to a graph")
        self._check_allowed([("", "", "", graph)], coder)
        name = ox.NamedNode(terms.value(graph)) if graph else ox.DefaultGraph()
        quads = []
        for content in documents:
            parsed = (ox.Quad(s, p, o, name) for s, p, o in parse_bytes(content).triples)
            quads += to_quads(parsed, hashlib.sha256(content).hexdigest()[:12])
        with self._workspace.session():
            if replace:
                ontology = self._workspace.db.ontology_triples()
                change.remove(
                    quad for quad in self._workspace.db.quads(graph) if _is_data(quad, ontology)
                )
            data = [quad for quad in quads if not quad[0].startswith(RUNS)]
            _, _, problems = self._rdf.stage(data, change, "the request")
            self._commit(change, problems, coder)
        return problems

    def _effect(self, steps: list[updates.Step], seconds: float | None) -> Change:
        if updates.needs_copy(steps):
            with self._workspace.session():
                copy = Snapshot(self._workspace.local, self._workspace.db.backend.snapshot)
            return workers.call(seconds, updates.effect_on_copy, steps, copy.path)
        answer = b""
        if select := steps[0].select:
            _, answer = self._queries.answer(Request(select, _TSV, seconds=seconds))
        return workers.call(seconds, updates.effect, steps, answer)

    def _difference(self, change: Change) -> Change:
        """Without adding what is there, or removing what is not."""
        held = self._workspace.db.held((q[0], q[3]) for q in (*change.added, *change.removed))
        return Change(
            {quad: "" for quad in change.added if quad not in held}, change.removed & held
        )

    def _commit(self, change: Change, problems: list[Problem], coder: str | None) -> list[Problem]:
        self._check_allowed((*change.added, *change.removed), coder)
        problems += [
            rdf_filter.axiom_problem(q, "") for q in change.added if rdf_filter.is_axiom(q)
        ]
        change.summary = change.summary or "SPARQL update"
        return self._workspace.commit(change, problems)

    def _check_allowed(self, quads: Sequence[Quad], coder: str | None) -> None:
        subjects = {s for s, _, _, graph in quads if s and graph == DEFAULT}
        ontology = {quad[:3] for quad in self._workspace.db.describe(subjects, ONTOLOGY_GRAPH)}
        own = self._codings.graph(coder)
        for quad in quads:
            if coder and quad[3] != own:
                raise ForbiddenError(f"{coder} may write only to the graph {own}")
            if not holds_annotations(quad[3]):
                raise ForbiddenError(f"the graph {quad[3]} is the study's own record")
            if not _is_data(quad, ontology):
                raise ForbiddenError(
                    f"{quad[0]} belongs to the ontology or to a run; "
                    "edit the ontology's file, or use `dileo runs delete`"
                )


def _is_data(quad: Quad, ontology: set[Triple]) -> bool:
    return not quad[0].startswith(RUNS) and (quad[3] != DEFAULT or quad[:3] not in ontology)
