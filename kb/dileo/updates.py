"""SPARQL updates and whole-graph writes, which pass the same validation as any other write."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyoxigraph as ox

from dileo import terms
from dileo.change import Change
from dileo.errors import ForbiddenError, Problem
from dileo.exchange import sifting, statements
from dileo.readers.rdf import to_quads
from dileo.store import offline, updates, workers
from dileo.store.backend import Request
from dileo.store.snapshot import Snapshot
from dileo.terms import DEFAULT, Quad, Term, Triple
from dileo.vocabulary import ONTOLOGY_GRAPH, RUNS, holds_annotations
from dileo_ontology.syntaxes import parse_bytes

if TYPE_CHECKING:
    from dileo.study import Study

_TSV = "text/tab-separated-values"


class Updates:
    """With `coder`, a write may touch that coder's own graph and nothing else."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def run(
        self,
        update: str,
        *,
        using: Sequence[str] = (),
        using_named: Sequence[str] = (),
        coder: str | None = None,
        seconds: float | None = None,
    ) -> list[Problem]:
        """Run a SPARQL update, all of it or none, and return the warnings."""
        study = self._study
        text = study.queries.prologue() + update
        dataset = [f"USING {terms.iri(graph)}" for graph in using]
        dataset += [f"USING NAMED {terms.iri(graph)}" for graph in using_named]
        with offline.explained(text, "update"):
            steps = workers.call(seconds, updates.steps, text, dataset)
            # The first try leaves the store free, so that a runaway update holds nobody up.
            revision = study.db.revision() if any(step.select for step in steps) else None
            change = self._effect(steps, seconds)
        with study.session():
            if revision and study.db.revision() != revision:
                with offline.explained(text, "update"):
                    change = self._effect(steps, seconds)
            return self._commit(self._difference(change), [], coder)

    def write_graph(
        self, graph: Term, *documents: bytes, replace: bool, coder: str | None = None
    ) -> list[Problem]:
        """Add RDF to a graph, or replace the graph's data. The ontology and the runs stay.

        The warnings say what was left out, or will not be mined.
        """
        study, change = self._study, Change()
        self._check_allowed([("", "", "", graph)], coder)
        name = ox.NamedNode(terms.value(graph)) if graph else ox.DefaultGraph()
        quads = []
        for content in documents:
            parsed = (ox.Quad(s, p, o, name) for s, p, o in parse_bytes(content).triples)
            quads += to_quads(parsed, hashlib.sha256(content).hexdigest()[:12])
        with study.session():
            if replace:
                ontology = study.db.ontology_triples()
                change.remove(quad for quad in study.db.quads(graph) if _is_data(quad, ontology))
            data = [quad for quad in quads if not quad[0].startswith(RUNS)]
            _, _, problems = statements.stage(study, data, change, "the request")
            self._commit(change, problems, coder)
        return problems

    def _effect(self, steps: list[updates.Step], seconds: float | None) -> Change:
        study = self._study
        if updates.needs_copy(steps):
            with study.session():
                copy = Snapshot(study.folder, study.db.backend.snapshot)
            return workers.call(seconds, updates.effect_on_copy, steps, copy.path)
        answer = b""
        if select := steps[0].select:
            _, answer = study.queries.answer(Request(select, _TSV, seconds=seconds))
        return workers.call(seconds, updates.effect, steps, answer)

    def _difference(self, change: Change) -> Change:
        """Without adding what is there, or removing what is not."""
        subjects = defaultdict(set)
        for subject, _, _, graph in (*change.added, *change.removed):
            subjects[graph].add(subject)
        held = {q for graph in subjects for q in self._study.db.describe(subjects[graph], graph)}
        return Change(
            {quad: "" for quad in change.added if quad not in held}, change.removed & held
        )

    def _commit(self, change: Change, problems: list[Problem], coder: str | None) -> list[Problem]:
        self._check_allowed((*change.added, *change.removed), coder)
        problems += [sifting.axiom_problem(q, "") for q in change.added if sifting.is_axiom(q)]
        return self._study.commit(change, problems)

    def _check_allowed(self, quads: Sequence[Quad], coder: str | None) -> None:
        subjects = {s for s, _, _, graph in quads if s and graph == DEFAULT}
        ontology = {quad[:3] for quad in self._study.db.describe(subjects, ONTOLOGY_GRAPH)}
        own = self._study.codings.graph(coder)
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
