"""Taking the records that were read from sheets and bibliographies into a change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from dileo.bibliography.details import FIELDS
from dileo.change import Change
from dileo.errors import Problem
from dileo.prose import some
from dileo.records import Annotation, AnnotationRow, Batch
from dileo.vocabulary import paper_id

if TYPE_CHECKING:
    from dileo.study import Study


class Staged(NamedTuple):
    papers: set[str]
    annotations: int
    decisions: int
    problems: list[Problem]
    warnings: list[Problem]


def stage(
    study: Study, batch: Batch, change: Change, coder: str | None, *, replace: bool
) -> Staged:
    """The batch is emptied as it goes, to spare memory."""
    problems = list(batch.problems)
    papers, warnings = _stage_papers(study, batch, change, problems)
    if replace:
        _stage_clearing(study, batch, coder, change)
    annotations, decisions = _count(batch.annotations, coder), len(batch.decisions)
    rows = _handed_over(batch.annotations, coder)
    problems += study.codings.stage(rows, change, replace=replace)
    if decisions:
        study.papers.stage_missing((row.paper for row in batch.decisions), change)
        problems += study.screening.stage(batch.decisions, change)
        batch.decisions = []
    return Staged(papers, annotations, decisions, problems, warnings)


def _stage_papers(
    study: Study, batch: Batch, change: Change, problems: list[Problem]
) -> tuple[set[str], list[Problem]]:
    """Give the other rows their papers' ids in the study. Returns all those ids, and warnings."""
    named = {row.annotation.paper for row in batch.annotations}
    named.update(row.paper for row in batch.decisions)
    moved = study.papers.origins.resolve(named)  # by a DOI, or by an id from before a merge
    ids, found = study.papers.stage(batch.papers, change)
    problems += found
    title = FIELDS["title"]  # as staged, since records that share a key get other ids
    titled = {paper_id(quad[0]) for quad in change.added if quad[1] == title}
    batch.papers = []
    moved = {given: stored for given, stored in (moved | ids).items() if given != stored}
    for n, row in enumerate(batch.annotations if moved else ()):
        if stored := moved.get(row.annotation.paper):
            batch.annotations[n] = row._replace(annotation=row.annotation._replace(paper=stored))
    batch.decisions = [
        row._replace(paper=moved.get(row.paper, row.paper)) for row in batch.decisions
    ]
    batch.codeless = [(moved.get(paper, paper), coder) for paper, coder in batch.codeless]
    papers = {*ids.values(), *(moved.get(paper, paper) for paper in named)}
    among_titles = titled or study.db.holds("?paper a ds:Paper ; dcterms:title ?title")
    return papers, _strangers(study, papers - titled) if among_titles else []


def _strangers(study: Study, untitled: set[str]) -> list[Problem]:
    """Where papers have titles, a new one without is often a mistyped id."""
    new = sorted(untitled - study.papers.existing(untitled))
    message = f"new to the study, with no title: {some(new)}; check that no id is mistyped"
    return [Problem("", message, "warning")] if new else []


def _stage_clearing(study: Study, batch: Batch, coder: str | None, change: Change) -> None:
    """A row that says no to every code replaces too, unless another row codes its paper."""
    codeless: dict[str | None, set[str]] = defaultdict(set)
    for paper, whose in batch.codeless:
        codeless[whose or coder].add(paper)
    for row in batch.annotations if codeless else ():
        codeless[row.coder or coder].discard(row.annotation.paper)
    for whose, papers in codeless.items():
        study.codings.stage_replace(dict.fromkeys(study.papers.existing(papers), ()), change, whose)


def _count(rows: list[AnnotationRow], coder: str | None) -> int:
    distinct: dict[str | None, set[Annotation]] = defaultdict(set)
    for row in rows:
        distinct[row.coder or coder].add(row.annotation)
    return sum(map(len, distinct.values()))


def _handed_over(rows: list[AnnotationRow], coder: str | None) -> Iterator[AnnotationRow]:
    """Empty the list, and give `coder` the rows that name no other."""
    rows.reverse()
    while rows:
        row = rows.pop()
        yield row if row.coder or not coder else row._replace(coder=coder)
