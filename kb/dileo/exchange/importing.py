"""Reading any files that a study takes, and storing them as one batch."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core import writing
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.exchange import study_files
from dileo.exchange.id_collisions import UnnamedRows, collisions
from dileo.exchange.rdf_import import RdfImport
from dileo.exchange.record_import import RecordImport
from dileo.model import limits, progress
from dileo.model.change import Change
from dileo.model.errors import DileoError, InvalidDataError, Problem, has_errors
from dileo.model.prose import some
from dileo.model.records import Batch
from dileo.model.terms import Quad
from dileo.model.vocabulary import FILES_GRAPH
from dileo.readers import rdf
from dileo.readers.bibliographies.xml import is_xml_bibliography
from dileo.review.codings import Codings
from dileo.review.screening import Screening

if TYPE_CHECKING:
    from dileo.sheets import Sheet

_NO_PAPER = (
    "it names no paper; join each individual to its paper with ds:hasAnnotation, "
    "or export references as RIS or BibTeX"
)


@dataclass(frozen=True)
class Imported:
    """The counts are of what the files hold, whether or not the study had it."""

    papers: int
    annotations: int
    decisions: int
    changed: bool
    problems: list[Problem]  # what was not read, or was read with a doubt
    warnings: list[Problem]  # from validation, such as a facet that a paper lacks
    added: int = 0  # statements
    removed: int = 0
    sheets: list[Sheet] = dataclasses.field(default_factory=list, repr=False)
    titles: int = 0  # the rows and records that give one, and so may bring a duplicate
    ids: frozenset[str] = dataclasses.field(default=frozenset(), repr=False)  # of the papers
    new: frozenset[str] = dataclasses.field(default=frozenset(), repr=False)  # of those it added


class Importer:
    def __init__(
        self, workspace: Workspace, papers: Papers, codings: Codings, screening: Screening
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._records = RecordImport(workspace, papers, codings, screening)
        self._rdf = RdfImport(workspace, papers, codings)

    def import_files(
        self,
        paths: Sequence[Path],
        *,
        coder: str | None = None,
        mapping: Path | None = None,
        replace: bool = False,
        same_papers: bool = False,
    ) -> Imported:
        for path in paths:
            limits.check_file(path)
        named_as_rdf = (path for path in paths if path.suffix.lower() in rdf.SUFFIXES)
        graphs = {p: rdf.read_quads(p) for p in named_as_rdf if not is_xml_bibliography(p)}
        if replace and len(graphs) == len(paths):
            raise DileoError("only a sheet can replace annotations; RDF adds to them")
        batch, sheets = Batch(), []
        change = Change(summary=f"Import {some([path.name for path in paths])}", who=coder or "")
        unnamed = UnnamedRows(self._workspace.db, self._papers, change)
        exports, as_it_was = _take_study_files(graphs), False
        with contextlib.ExitStack() as stack:
            if exports and not self._papers.count():  # any other study takes only the data
                source, carried = next(iter(exports.items()))
                stack.enter_context(study_files.restored(self._workspace, carried, str(source)))
                as_it_was = len(paths) == 1 and study_files.AWAITS_REPAIR in carried
            advance = stack.enter_context(progress.stage("Importing", len(paths) + 1))
            for done, path in enumerate(paths, 1):
                if path not in graphs:
                    found, sheet = self._read(path, mapping)
                    if found == Batch(problems=found.problems) and not has_errors(found.problems):
                        found.problems.append(_no_papers(path, sheet))
                    unnamed.rename(found, path)
                    batch.extend(found)
                    sheets += [dataclasses.replace(sheet, batch=Batch())] if sheet else []
                    del found, sheet
                advance(done)
            stack.enter_context(self._workspace.session())
            strays = (path for path in self._rdf.unrelated(graphs) if path not in exports)
            batch.problems += (Problem(str(path), _NO_PAPER) for path in strays)
            if not same_papers and (found_twice := collisions(self._papers, batch.papers)):
                raise InvalidDataError([*batch.problems, *found_twice])
            imported = self.store(
                batch, graphs, coder=coder, replace=replace, invalid=as_it_was, change=change
            )
        for sheet in sheets:
            from dileo.sheets import sidecars

            if sheet.mapping and (used := mapping or sidecars.edited_mapping(sheet.path)):
                study_files.keep_mapping(self._workspace, used)
        return dataclasses.replace(imported, sheets=sheets)

    def store(
        self,
        batch: Batch,
        graphs: dict[Path, list[Quad]] | None = None,
        *,
        coder: str | None = None,
        replace: bool = False,
        invalid: bool = False,
        change: Change | None = None,
    ) -> Imported:
        """Commit records and RDF as one change. Both are emptied, to spare memory.

        `invalid` is for the backup of a study that was invalid, which is restored as it was.
        """
        change = Change() if change is None else change
        titles = sum(bool(row.paper.title) for row in batch.papers)
        with self._workspace.session():
            before = self._workspace.journal.heads()
            papers, annotations, decided, problems, doubts = self._records.stage(
                batch, change, coder, replace=replace
            )
            while graphs:
                path, quads = graphs.popitem()
                named, count, found = self._rdf.stage(quads, change, str(path), coder)
                papers, annotations = papers | named, annotations + count
                problems += found
                del quads
            new = frozenset(papers - self._papers.existing(papers))
            if invalid:
                warnings = self._restore_invalid(change, problems)
            else:
                warnings = self._workspace.commit(change, problems)
            changed = self._workspace.journal.heads() != before
            last = self._workspace.journal.written[-1][1] if changed else None
        counts = len(papers), annotations, decided
        stored = (last.added, last.removed) if last else (0, 0)
        done = Imported(*counts, changed, problems, doubts + warnings, *stored, titles=titles)
        return dataclasses.replace(done, ids=frozenset(papers), new=new)

    def _restore_invalid(self, change: Change, problems: list[Problem]) -> list[Problem]:
        """It stays invalid, and mining refuses it."""
        if has_errors(problems):
            raise InvalidDataError(problems)
        patch = writing.effect(self._workspace.db, change)
        self._workspace.record(patch, change.summary, checked=False)
        return [Problem("", "the study was invalid when exported; see `dileo validate`", "warning")]

    def _read(self, path: Path, mapping: Path | None) -> tuple[Batch, Sheet | None]:
        from dileo.readers import documents
        from dileo.sheets import read_records

        if path.suffix.lower() in documents.SUFFIXES:
            raise DileoError(f"{path}: this is a document; give it to a paper with `dileo attach`")
        return read_records(path, self._workspace.ontology, mapping)


def _no_papers(path: Path, sheet: Sheet | None) -> Problem:
    """A coding sheet that is still blank is the right file; any other is likely a wrong one."""
    blank = sheet and sheet.mapping and sheet.mapping.values
    return Problem(path.name, "it gives no papers", "warning" if blank else "error")


def _take_study_files(graphs: dict[Path, list[Quad]]) -> dict[Path, list[Quad]]:
    """Take out of each export the statements that carry its ontology and settings."""
    exports = {}
    for path, quads in graphs.items():
        if carried := [quad for quad in quads if quad[3] == FILES_GRAPH]:
            exports[path] = carried
            graphs[path] = [quad for quad in quads if quad[3] != FILES_GRAPH]
    return exports
