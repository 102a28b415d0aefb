"""What an engineer does with a study's ontology."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dileo.analysis.runs.runs import Runs
from dileo.analysis.usage import Usage, count_usage
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange.engineering import plans, previous_ontology
from dileo.exchange.engineering.term_migration import carry
from dileo.model.errors import Problem
from dileo.readers.ontology import read_ontology
from dileo.review.coding_queue import CodingQueue
from dileo.review.codings.accepted import accepted_table
from dileo.review.people import People, model_note
from dileo.review.screening import Screening
from dileo_ontology import Ontology
from dileo_ontology.checks import Checked, check
from dileo_ontology.diff import Difference, compare


@dataclass(frozen=True)
class Impact:
    changes: list[Difference]
    violations: list[Problem]  # of the stored annotations, under the newer ontology
    stale_runs: list[str]


@dataclass(frozen=True)
class Moved:
    old: str
    new: str
    papers: int  # in any of whose codings an annotation moved
    files: list[Path]  # that were edited
    changes: list[Difference]
    violations: list[Problem]  # that the study still has


class Engineering:
    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        screening: Screening,
        queue: CodingQueue,
        runs: Runs,
        write_codebook: Callable[[Ontology, Path, Usage], None],
    ) -> None:
        self._write_codebook = write_codebook
        self._workspace = workspace
        self._papers = papers
        self._screening = screening
        self._queue = queue
        self._runs = runs

    def check(self) -> Checked:
        """The faults and gaps of the study's ontology, the gravest first."""
        return check(self._workspace.ontology)

    def diff(self, candidate: str | os.PathLike[str] | None = None) -> Impact:
        """What the edits since the study was last valid do, or what `candidate` would do.

        Args:
            candidate: An ontology file to try in place of the study's, which stays as it is.
        """
        if candidate is None:
            new = self._workspace.ontology
            changes = previous_ontology.last_changes(self._workspace)
            report = self._workspace.validator.check_study()
        else:
            new = read_ontology(Path(candidate), self._workspace.settings.facets)
            changes = compare(self._workspace.ontology, new)
            report = self._workspace.validator.check_against(new)
        stale = [run.id for run in self._runs.would_be_stale(new)]
        return Impact(changes, report.violations, stale)

    def lost_terms(self) -> list[str]:
        """The terms that codings use and the ontology lacks; `rename` moves their annotations."""
        with self._workspace.session():
            lost = previous_ontology.orphaned_terms(self._workspace)
        return sorted(term.name for term in (*lost.classes.values(), *lost.properties.values()))

    def rename(self, old: str, new: str) -> Moved:
        """Rename a class or property. If the file says `new` already, only annotations move.

        Args:
            old: The term's present name.
            new: Its new name, which is the last part of its IRI.
        """
        return self._move(old, new, merge=False)

    def merge(self, old: str, into: str) -> Moved:
        """Give `into` the annotations and subclasses of `old`, which goes if it has not yet.

        Args:
            old: The class that goes.
            into: The class that stays.
        """
        return self._move(old, into, merge=True)

    def _move(self, old: str, new: str, *, merge: bool) -> Moved:
        with self._workspace.editing(plans.mended_settings(self._workspace, old, new)) as settings:
            before = self._workspace.ontology
            plan = plans.make_plan(self._workspace, old, new, merge=merge)
            summary = f"{'Merge' if merge else 'Rename'} {old} {'into' if merge else 'to'} {new}"
            with self._workspace.editing(plan.files) as edited:
                plans.require_gone(self._workspace, plan)
                papers = carry(self._workspace, plan.old.iri, plan.old.name, plan.new, summary)
        after = self._workspace.ontology
        changes = compare(before, after) if merge else []
        violations = self._workspace.validator.check_study().violations
        name = after.name(plan.new)
        return Moved(plan.old.name, name, papers, settings + edited, changes, violations)

    def write_codebook(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write an HTML codebook, with how many papers use each term, of those that count.

        Args:
            path: The file to write.
            force: Overwrite a file that is not an unedited codebook of this study.
        """
        with self._workspace.session():
            ontology, left_out = self._workspace.ontology, self._screening.excluded()
            coding = accepted_table(self._workspace).without(left_out)
            models = People(self._workspace).model_labelled()
            note = model_note({paper: models[paper] for paper in models.keys() - left_out})
        usage = count_usage(ontology, coding, f"{self._workspace.settings.description} {note}")
        with self._workspace.writing(force):
            self._write_codebook(ontology, Path(path), usage)

    def write_template(self, path: str | os.PathLike[str]) -> None:
        """Write a coding sheet, with a row for each paper that is neither coded nor excluded.

        Args:
            path: The xlsx file to write.
        """
        from dileo.sheets.template import write_template

        with self._workspace.session():
            records = {paper.id: paper for paper in self._papers.list()}
            papers = [records[paper] for paper in self._queue.waiting()]
        write_template(self._workspace.ontology, Path(path), papers)
