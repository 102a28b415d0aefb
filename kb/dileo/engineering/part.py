"""What an engineer does with a study's ontology."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.engineering import history, plans
from dileo.engineering.carrying import carry
from dileo.engineering.edits import applied
from dileo.errors import Problem
from dileo.readers.ontology import read_ontology
from dileo_ontology.checks import Checked, check
from dileo_ontology.diff import Difference, compare

if TYPE_CHECKING:
    from dileo.study import Study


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
    def __init__(self, study: Study) -> None:
        self._study = study

    def check(self) -> Checked:
        return check(self._study.ontology)

    def diff(self, candidate: str | os.PathLike[str] | None = None) -> Impact:
        """What the edits since the study was last valid do, or what `candidate` would do."""
        study = self._study
        if candidate is None:
            new = study.ontology
            changes = history.last_changes(study)
            report = study.validate()
        else:
            new = read_ontology(Path(candidate), study.settings.facets)
            changes = compare(study.ontology, new)
            report = study.validator.check_against(new)
        stale = [run.id for run in study.runs.would_be_stale(new)]
        return Impact(changes, report.violations, stale)

    def rename(self, old: str, new: str) -> Moved:
        """Rename a class or property. If the file says `new` already, only annotations move."""
        return self._move(old, new, merge=False)

    def merge(self, old: str, into: str) -> Moved:
        """Give `into` the annotations and subclasses of `old`, which goes if it has not yet."""
        return self._move(old, into, merge=True)

    def _move(self, old: str, new: str, *, merge: bool) -> Moved:
        study = self._study
        with applied(plans.mended_settings(study, old, new)) as settings:
            before = study.ontology
            plan = plans.make_plan(study, old, new, merge=merge)
            with applied(plan.files) as edited:
                plans.require_gone(study, plan)
                papers = carry(study, plan.old.iri, plan.new)
        after = study.ontology
        changes = compare(before, after) if merge else []
        violations = study.validate().violations
        name = after.name(plan.new)
        return Moved(plan.old.name, name, papers, settings + edited, changes, violations)

    def write_codebook(self, path: str | os.PathLike[str]) -> None:
        """Write an HTML codebook, with the number of papers that use each term."""
        from dileo.codings.accepted import accepted_table
        from dileo.engineering.codebook import write_codebook
        from dileo.engineering.usage import count_usage

        study = self._study
        with study.session():
            ontology, coding = study.ontology, accepted_table(study)
        usage = count_usage(ontology, coding, study.settings.description)
        write_codebook(ontology, Path(path), usage)

    def write_template(self, path: str | os.PathLike[str]) -> None:
        """Write a coding sheet, with a row for each paper that is neither coded nor excluded."""
        from dileo.sheets.template import write_template

        study = self._study
        with study.session():
            done = study.codings.coded() | study.screening.excluded()
            papers = [paper for paper in study.papers.list() if paper.id not in done]
        write_template(study.ontology, Path(path), papers)
