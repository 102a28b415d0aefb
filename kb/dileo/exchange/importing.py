"""Reading any files that a study takes, and storing them as one batch."""

from __future__ import annotations

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dileo import limits, writing
from dileo.change import Change
from dileo.errors import DileoError, Problem
from dileo.exchange import statements, study_files
from dileo.readers import rdf
from dileo.records import Annotation, AnnotationRow, Batch
from dileo.terms import Quad
from dileo.vocabulary import FILES_GRAPH

if TYPE_CHECKING:
    from dileo.sheets import Sheet
    from dileo.study import Study

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Imported:
    """The counts are of what the files hold, whether or not the study had it."""

    papers: int
    annotations: int
    decisions: int
    changed: bool
    problems: list[Problem]  # what was not read, or was read with a doubt
    warnings: list[Problem]  # from validation, such as a facet that a paper lacks
    sheets: list[Sheet] = dataclasses.field(default_factory=list, repr=False)


def import_files(
    study: Study,
    paths: Sequence[Path],
    *,
    coder: str | None = None,
    mapping: Path | None = None,
    replace: bool = False,
    progress: Progress | None = None,
) -> Imported:
    report = progress or (lambda stage, done, total: None)
    for path in paths:
        limits.check_file(path)
    graphs = {path: rdf.read_quads(path) for path in paths if path.suffix.lower() in rdf.SUFFIXES}
    batch, sheets = Batch(), []
    exports, as_it_was = _take_study_files(graphs), False
    with contextlib.ExitStack() as stack:
        if exports and not study.papers.count():  # any other study takes only the data
            source, carried = next(iter(exports.items()))
            stack.enter_context(study_files.restored(study, carried, str(source)))
            as_it_was = len(paths) == 1 and study_files.AWAITS_REPAIR in carried
        for done, path in enumerate(paths):
            report("Importing", done, len(paths) + 1)
            if path not in graphs:
                found, sheet = _read(study, path, mapping)
                batch.extend(found)
                sheets += [dataclasses.replace(sheet, batch=Batch())] if sheet else []
                del found, sheet
        report("Importing", len(paths), len(paths) + 1)
        imported = store(study, batch, graphs, coder=coder, replace=replace, invalid=as_it_was)
    return dataclasses.replace(imported, sheets=sheets)


def store(
    study: Study,
    batch: Batch,
    graphs: dict[Path, list[Quad]] | None = None,
    *,
    coder: str | None = None,
    replace: bool = False,
    invalid: bool = False,
) -> Imported:
    """Commit records and RDF as one change. Both are emptied, to spare memory.

    `invalid` is for the backup of a study that was invalid, which is restored as it was.
    """
    change, problems = Change(), list(batch.problems)
    with study.session():
        before = study.db.revision()
        papers = _stage_papers(study, batch, change, problems)
        annotations = _count(batch.annotations, coder)
        problems += study.codings.stage(
            _handed_over(batch.annotations, coder), change, replace=replace
        )
        if decided := len(batch.decisions):
            study.papers.stage_missing((row.paper for row in batch.decisions), change)
            problems += study.screening.stage(batch.decisions, change)
            batch.decisions = []
        while graphs:
            path, quads = graphs.popitem()
            named, count, found = statements.stage(study, quads, change, str(path), coder)
            papers, annotations = papers | named, annotations + count
            problems += found
            del quads
        warnings = (writing.restore_invalid if invalid else writing.commit)(study, change, problems)
        changed = study.db.revision() != before
    return Imported(len(papers), annotations, decided, changed, problems, warnings)


def _stage_papers(study: Study, batch: Batch, change: Change, problems: list[Problem]) -> set[str]:
    """Give the other rows their papers' ids in the study, and return all those ids."""
    named = {row.annotation.paper for row in batch.annotations}
    named.update(row.paper for row in batch.decisions)
    moved = study.papers.origins.resolve(named)  # by a DOI, or by an id from before a merge
    ids, found = study.papers.stage(batch.papers, change)
    problems += found
    batch.papers = []
    moved = {given: stored for given, stored in (moved | ids).items() if given != stored}
    for n, row in enumerate(batch.annotations if moved else ()):
        if stored := moved.get(row.annotation.paper):
            batch.annotations[n] = row._replace(annotation=row.annotation._replace(paper=stored))
    batch.decisions = [
        row._replace(paper=moved.get(row.paper, row.paper)) for row in batch.decisions
    ]
    return {*ids.values(), *(moved.get(paper, paper) for paper in named)}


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


def _take_study_files(graphs: dict[Path, list[Quad]]) -> dict[Path, list[Quad]]:
    """Take out of each export the statements that carry its ontology and settings."""
    exports = {}
    for path, quads in graphs.items():
        if carried := [quad for quad in quads if quad[3] == FILES_GRAPH]:
            exports[path] = carried
            graphs[path] = [quad for quad in quads if quad[3] != FILES_GRAPH]
    return exports


def _read(study: Study, path: Path, mapping: Path | None) -> tuple[Batch, Sheet | None]:
    from dileo.sheets import read_records

    if path.suffix.lower() in (".pdf", ".docx", ".html", ".htm", ".md", ".jsonl"):
        raise DileoError(f"{path}: this is a document; give it to a paper with `dileo attach`")
    return read_records(path, study.ontology, mapping)
