"""Mining a study, and keeping its runs."""

from __future__ import annotations

import builtins
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dileo.analysis import queries
from dileo.analysis.insights.paper_sets import Catalogue
from dileo.analysis.queries import Queries
from dileo.analysis.run_ids import run_iri, run_iris
from dileo.analysis.runs import from_triples, matrix, to_triples
from dileo.analysis.runs.matrix import Matrix
from dileo.analysis.runs.model import Presenter, Run, Settings
from dileo.analysis.runs.run_input import RunInput
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.failures import FAILURES
from dileo.model.notebook import Listing, data_frame
from dileo.model.progress import Listener, listening
from dileo.model.prose import some
from dileo.model.records import NOT_REPORTED
from dileo.model.terms import Term
from dileo.model.vocabulary import paper_id
from dileo.review.codings import Codings
from dileo.review.codings.accepted import accepted_table
from dileo.review.codings.table import CodingTable
from dileo.review.screening import Screening
from dileo_ontology import Ontology

if TYPE_CHECKING:
    from pandas import DataFrame


class Runs(Listing[Run]):
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        codings: Codings,
        screening: Screening,
        queries: Queries,
        presenter: Callable[[], Presenter],
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._screening = screening
        self._queries = queries
        self._presenter = presenter
        self._db = workspace.db

    def __iter__(self) -> Iterator[Run]:
        return iter(self.list())

    def __len__(self) -> int:
        return len(run_iris(self._db))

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
        bookkeeping: bool = False,
        progress: Listener | None = None,
    ) -> Run:
        """Find what structure the accepted annotations have, and store the run.

        Args:
            method: "stable" tests every finding; "paper" adds the 2012 study's table.
            features: Compare papers by their "classes", or by their whole "links".
            k: Make so many clusters by k-means, in place of the groups that the data supports.
            weighting: Make the clusters by k-means on "binary" or "tfidf" vectors.
            seed: The same seed and input give the same result.
            min_papers: Roll a class with fewer papers up to its parent, or leave it out.
            query: A query, or its file, that gives the ?paper and ?class pairs to mine.
            clusters: A grouping of your own to describe, from paper id to cluster.
            bookkeeping: Also mine the facets that record the venue, the database or the coder.
            progress: Is called with a stage's name, its steps done, and all its steps.
        """
        from dileo.analysis.runs import mining

        text = queries.find(query).text if query else None
        given = None if clusters is None else {paper: str(c) for paper, c in clusters.items()}
        settings = Settings(
            method, features, k, weighting, seed, min_papers, text, given, bookkeeping
        )
        with self._workspace.session():
            self._workspace.require_sound()
            ontology, table = self._workspace.ontology, accepted_table(self._workspace)
            excluded = self._screening.excluded()
            cells = self._matrix(ontology, table, settings, excluded)
            if not cells.papers:
                raise DileoError(self._why_empty(table, settings, cells))
            if unknown := sorted(set(given or ()) - self._papers.existing(given or ())):
                message = "the study has no such paper"
                raise InvalidDataError([Problem("the grouping", message, paper=p) for p in unknown])
            coded = set(table.papers) - excluded if text else cells.papers
            uncoded = self._papers.count() - len(excluded) - len(coded)
        with listening(progress):
            run = mining.mine(
                ontology, table, cells, settings, uncoded=uncoded, excluded=len(excluded)
            )
        change = Change()
        for triple in to_triples.write(run, ontology):
            change.add(*triple)
        with self._workspace.session():
            self._workspace.commit(change)
            return self._read(terms.iri(run.iri)).presented_by(self._presenter)

    def list(self) -> builtins.list[Run]:
        """Every run, newest first."""
        with self._db.session():
            return self._marked(
                [self._read(run) for run in run_iris(self._db)], self._workspace.ontology
            )

    def get(self, id: str = "latest") -> Run:
        """One run.

        Args:
            id: Its id or IRI, or "latest".
        """
        with self._db.session():
            return self._marked([self._read(run_iri(self._db, id))], self._workspace.ontology)[0]

    def delete(self, id: str) -> None:
        """Delete a run with all its findings.

        Args:
            id: Its id or IRI, or "latest".
        """
        change = Change()
        with self._db.session():
            change.remove(from_triples.stored(self._db, run := run_iri(self._db, id)))
            self._workspace.commit(change)
            from_triples.forget(self._workspace, run)

    def matrix(
        self, features: Literal["classes", "links"] = "classes", min_papers: int = 1
    ) -> DataFrame:
        """What `mine` would be given, as a pandas frame with a row a paper and a column a feature.

        A cell is 1 where the paper has the feature or one below it, and NA where it does not say.

        Args:
            features: Papers' "classes", or their whole "links".
            min_papers: Roll a class with fewer papers up to its parent, or leave it out.
        """
        settings = Settings(features=features, min_papers=min_papers)
        with self._workspace.session():
            self._workspace.require_sound()
            ontology, table = self._workspace.ontology, accepted_table(self._workspace)
            found = self._matrix(ontology, table, settings, self._screening.excluded())
        cells = found.cells.copy()
        for column, above in enumerate(found.ancestors):
            cells[:, above] |= found.cells[:, [column]]
        names = [" ".join(map(ontology.name, steps)) for steps in found.features]
        frame = data_frame(names, cells.tolist()).set_axis(found.papers).rename_axis("paper")
        return frame if found.missing is None else frame.mask(found.missing.astype(bool))

    def input(self, run: Run) -> RunInput | None:
        """The papers behind a run's counts; None if it is stale, since it keeps only the counts.

        Args:
            run: One of the study's runs.
        """
        if run.stale:
            return None
        with self._workspace.session():
            table, excluded = accepted_table(self._workspace), self._screening.excluded()
            found = self._matrix(self._workspace.ontology, table, run.settings, excluded)
            coded = table.papers if run.settings.query else found.papers
            catalogue = Catalogue(self._papers.by_year())
        uncoded = set(catalogue.ids).difference(coded, excluded)
        given = RunInput(self._workspace.ontology, table, found, catalogue, uncoded, excluded)
        return given if found.digest == run.input_hash else None

    def would_be_stale(self, ontology: Ontology) -> builtins.list[Run]:
        """The runs whose input would differ under another ontology."""
        with self._db.session():
            runs = self._marked([self._read(run) for run in run_iris(self._db)], ontology)
        return [run for run in runs if run.stale]

    def _read(self, run: Term) -> Run:
        return from_triples.cached(self._workspace, run)

    def _marked(self, runs: builtins.list[Run], ontology: Ontology) -> builtins.list[Run]:
        """A run is stale when its settings would now give the miner another input."""
        if not runs:
            return []
        table, excluded = accepted_table(self._workspace), self._screening.excluded()
        digests: dict[object, str | None] = {}
        marked = []
        for run in runs:
            key = attrgetter("features", "min_papers", "query", "bookkeeping")(run.settings)
            if key not in digests:
                try:
                    digests[key] = self._matrix(ontology, table, run.settings, excluded).digest
                except FAILURES:  # its query names what is no longer there
                    digests[key] = None
            marked.append(dataclasses.replace(run, stale=digests[key] != run.input_hash))
        return [run.presented_by(self._presenter) for run in marked]

    def _matrix(
        self, ontology: Ontology, table: CodingTable, settings: Settings, excluded: set[str]
    ) -> Matrix:
        chosen = self._chosen_cells(settings.query, table) if settings.query else None
        named = ontology.class_named
        unreported = (
            (paper, named[question].iri)
            for (question, reason), papers in self._codings.papers_by_no_answer().items()
            if reason == NOT_REPORTED and question in named
            for paper in papers
        )
        return matrix.build(ontology, table, settings, excluded, chosen, unreported)

    def _chosen_cells(self, query: str, table: CodingTable) -> builtins.list[tuple[str, str]]:
        answer = self._queries.run(query)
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

    def _why_empty(self, table: CodingTable, settings: Settings, cells: Matrix) -> str:
        if cells.bookkeeping:
            return "nothing to mine: only bookkeeping is coded; --bookkeeping mines that too"
        if table.papers and settings.query:
            return "nothing to mine: the query gives no included paper with a class of a facet"
        if table.papers:
            rare = f" that {settings.min_papers} papers share" if settings.min_papers > 1 else ""
            return f"nothing to mine: no included paper has a class below a facet{rare}"
        if coders := self._codings.coders():
            return (
                f"nothing to mine: the work of {', '.join(coders)} is not accepted yet; "
                "see `dileo coders accept` and `dileo coders adjudicate`"
            )
        return "nothing to mine: no paper is annotated; add annotations with `dileo import`"
