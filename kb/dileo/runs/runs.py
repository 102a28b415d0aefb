"""Mining a study, and keeping its runs."""

from __future__ import annotations

import builtins
import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dileo import queries, terms
from dileo.change import Change
from dileo.codings.accepted import accepted_table
from dileo.codings.table import CodingTable
from dileo.errors import DileoError, InvalidDataError, Problem
from dileo.failures import FAILURES
from dileo.prose import some
from dileo.runs import matrix, triples
from dileo.runs.model import Run, Settings
from dileo.terms import Term
from dileo.vocabulary import RUNS, last_part, paper_id
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from dileo.study import Study


class Runs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._db = study.db

    def mine(
        self,
        *,
        method: Literal["stable", "paper"] = "stable",
        features: Literal["classes", "links"] = "classes",
        k: int | None = None,
        weighting: Literal["binary", "tfidf"] | None = None,
        seed: int = 0,
        min_papers: int = 1,
        query: str | Path | None = None,
        clusters: Mapping[str, str] | None = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Run:
        """Find patterns in the accepted annotations, and store the run.

        `query` gives the ?paper and ?class pairs to mine. `clusters` is a grouping to describe.
        """
        from dileo.runs import mining

        study = self._study
        if features not in ("classes", "links") or min_papers < 1:
            raise DileoError('features is "classes" or "links", and min_papers is at least 1')
        text = queries.find(query).text if query else None
        given = None if clusters is None else {paper: str(c) for paper, c in clusters.items()}
        settings = Settings(method, features, k, weighting, seed, min_papers, text, given)
        with study.session():
            study.validator.require_valid()
            ontology, table = study.ontology, accepted_table(study)
            excluded = study.screening.excluded()
            cells = self._matrix(ontology, table, settings, excluded)
            if not cells.papers:
                raise DileoError(self._why_empty(table, settings))
            if unknown := sorted(set(given or ()) - study.papers.existing(given or ())):
                message = "the study has no such paper"
                raise InvalidDataError([Problem("the grouping", message, paper=p) for p in unknown])
            coded = set(table.papers) - excluded if text else cells.papers
            uncoded = study.papers.count() - len(excluded) - len(coded)
        run = mining.mine(
            ontology,
            table,
            cells,
            settings,
            uncoded=uncoded,
            excluded=len(excluded),
            progress=progress,
        )
        change = Change()
        for triple in triples.write(run, ontology):
            change.add(*triple)
        with study.session():
            study.commit(change)
            return self._read(terms.iri(run.iri))

    def list(self) -> builtins.list[Run]:
        """Every run, newest first."""
        with self._db.session():
            return self._marked([self._read(run) for run in self._iris()], self._study.ontology)

    def get(self, id: str = "latest") -> Run:
        with self._db.session():
            return self._marked([self._read(self.iri(id))], self._study.ontology)[0]

    def delete(self, id: str) -> None:
        change = Change()
        with self._db.session():
            change.remove(triples.stored(self._db, self.iri(id)))
            self._study.commit(change)

    def would_be_stale(self, ontology: Ontology) -> builtins.list[Run]:
        """The runs whose input would differ under another ontology."""
        with self._db.session():
            runs = self._marked([self._read(run) for run in self._iris()], ontology)
        return [run for run in runs if run.stale]

    def iri(self, id: str) -> Term:
        """The run with this id or IRI, or the "latest"."""
        runs = self._iris()
        if not runs:
            raise DileoError("the study has no run yet; make one with `dileo mine`")
        for run in runs:
            if id in ("latest", last_part(run), terms.value(run)):
                return run
        raise DileoError(f"the study has no run {id!r}; `dileo runs` lists them")

    def _iris(self) -> builtins.list[Term]:
        query = "SELECT ?run { ?run a ds:Run ; prov:endedAtTime ?time } ORDER BY DESC(?time)"
        return [run for (run,) in self._db.select(query) if run.startswith(RUNS)]

    def _read(self, run: Term) -> Run:
        return triples.read(run, triples.stored(self._db, run), self._study.ontology)

    def _marked(self, runs: builtins.list[Run], ontology: Ontology) -> builtins.list[Run]:
        """A run is stale when its settings would now give the miner another input."""
        if not runs:
            return []
        table, excluded = accepted_table(self._study), self._study.screening.excluded()
        digests: dict[object, str | None] = {}
        marked = []
        for run in runs:
            key = run.settings.features, run.settings.min_papers, run.settings.query
            if key not in digests:
                try:
                    digests[key] = self._matrix(ontology, table, run.settings, excluded).digest
                except FAILURES:  # its query names what is no longer there
                    digests[key] = None
            marked.append(dataclasses.replace(run, stale=digests[key] != run.input_hash))
        return marked

    def _matrix(
        self, ontology: Ontology, table: CodingTable, settings: Settings, excluded: set[str]
    ) -> matrix.Matrix:
        chosen = self._chosen_cells(settings.query, table) if settings.query else None
        return matrix.build(ontology, table, settings, excluded, chosen)

    def _chosen_cells(self, query: str, table: CodingTable) -> builtins.list[tuple[str, str]]:
        answer = self._study.query(query)
        if not {"paper", "class"} <= set(answer.variables):
            raise DileoError("a matrix query must select ?paper and ?class")
        paper, kind = map(answer.variables.index, ("paper", "class"))
        rows = [
            (str(row[paper]), str(row[kind])) for row in answer.rows if row[paper] and row[kind]
        ]
        cells = [(paper_id(f"<{given}>") or given, iri) for given, iri in rows]
        named = {given for given, _ in cells}
        if unknown := sorted(named.difference(table.papers)):  # paths come from the accepted links
            raise DileoError(
                f"the query's ?paper is no paper with accepted annotations: {some(unknown)}"
            )
        return cells

    def _why_empty(self, table: CodingTable, settings: Settings) -> str:
        if table.papers and settings.query:
            return "nothing to mine: the query gives no included paper with a class of a facet"
        if table.papers:
            rare = f" that {settings.min_papers} papers share" if settings.min_papers > 1 else ""
            return f"nothing to mine: no included paper has a class below a facet{rare}"
        if coders := self._study.codings.coders():
            return (
                f"nothing to mine: the work of {', '.join(coders)} is not accepted yet; "
                "see `dileo coders accept` and `dileo coders adjudicate`"
            )
        return "nothing to mine: no paper is annotated; add annotations with `dileo import`"
