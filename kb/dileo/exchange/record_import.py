"""Taking the records that were read from sheets and bibliographies into a change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from dileo.core.workspace import Workspace
from dileo.corpus.details import FIELDS
from dileo.corpus.papers import Papers
from dileo.exchange import model_labels
from dileo.model.change import Change
from dileo.model.errors import Problem
from dileo.model.prose import some
from dileo.model.records import Annotation, AnnotationRow, Batch, ExtractedRow
from dileo.model.vocabulary import paper_id
from dileo.review.codings import Codings
from dileo.review.screening import Screening


class Staged(NamedTuple):
    papers: set[str]
    annotations: int
    decisions: int
    problems: list[Problem]
    warnings: list[Problem]


class RecordImport:
    def __init__(
        self, workspace: Workspace, papers: Papers, codings: Codings, screening: Screening
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._screening = screening

    def stage(self, batch: Batch, change: Change, coder: str | None, *, replace: bool) -> Staged:
        """The batch is emptied as it goes, to spare memory."""
        problems = list(batch.problems)
        papers, warnings = self._stage_papers(batch, change, problems)
        models = model_labels.from_batch(batch, accepted=not coder)
        model_labels.stage(self._workspace, models, change)
        annotations, decisions = _count(batch.annotations, coder), len(batch.decisions)
        rows = chain(_handed_over(batch.annotations, coder), _handed_over(batch.extracted, coder))
        answered = (row._replace(coder=row.coder or coder) for row in batch.answered)
        problems += self._codings.stage(rows, change, answered=answered, replace=replace)
        if decisions:
            self._papers.stage_missing((row.paper for row in batch.decisions), change)
            problems += self._screening.stage(batch.decisions, change)
            batch.decisions = []
        return Staged(papers, annotations, decisions, problems, warnings)

    def _stage_papers(
        self, batch: Batch, change: Change, problems: list[Problem]
    ) -> tuple[set[str], list[Problem]]:
        """Give the other rows their papers' ids in the study. Returns those ids, and warnings."""
        named = batch.coded_papers()
        named.update(row.paper for row in batch.decisions)
        moved = self._papers.origins.resolve(named)  # by a DOI, or by an id from before a merge
        ids, found = self._papers.stage(batch.papers, change)
        problems += found
        title = FIELDS["title"]  # as staged, since records that share a key get other ids
        titled = {paper_id(quad[0]) for quad in change.added if quad[1] == title}
        batch.papers = []
        moved = {given: stored for given, stored in (moved | ids).items() if given != stored}
        batch.rename_coded_papers(moved)
        batch.decisions = [
            row._replace(paper=ids.get(row.record) or moved.get(row.paper, row.paper))
            for row in batch.decisions
        ]
        named = batch.coded_papers().union(row.paper for row in batch.decisions)
        papers = {*ids.values(), *named}
        among_titles = titled or self._workspace.db.has_match(
            "?paper a ds:Paper ; dcterms:title ?title"
        )
        return papers, self._warn_of_untitled_papers(papers - titled) if among_titles else []

    def _warn_of_untitled_papers(self, untitled: set[str]) -> list[Problem]:
        """Where papers have titles, a new one without is often a mistyped id."""
        new = sorted(untitled - self._papers.existing(untitled))
        message = f"new to the study, with no title: {some(new)}; check that no id is mistyped"
        return [Problem("", message, "warning")] if new else []


def _count(rows: list[AnnotationRow], coder: str | None) -> int:
    distinct: dict[str | None, set[Annotation]] = defaultdict(set)
    for row in rows:
        distinct[row.coder or coder].add(row.annotation)
    return sum(map(len, distinct.values()))


def _handed_over(
    rows: list[AnnotationRow] | list[ExtractedRow], coder: str | None
) -> Iterator[AnnotationRow | ExtractedRow]:
    """Empty the list, and give `coder` the rows that name no other."""
    rows.reverse()
    while rows:
        row = rows.pop()
        yield row if row.coder or not coder else row._replace(coder=coder)
