"""`study.sheets`: how a sheet would be read, before anything of it is stored."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.exchange.importing import Imported, Importer
from dileo.exchange.scheme_replacement import has_default_ontology, is_uncoded, replaced
from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.records import Batch
from dileo.readers.bibliographies import read_bibliography
from dileo.readers.bibliographies.sheets import unknown_columns
from dileo.readers.tables import SUFFIXES, Table, read_tables
from dileo.review.codings import Codings
from dileo.sheets import Mapping, Sheet, read_records, read_sheet, sidecars
from dileo.sheets.mapping import column_names
from dileo.sheets.mapping_file import read_mapping
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.proposal import propose
from dileo.sheets.worksheets import plan
from dileo_ontology import DILEO, Ontology

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Preview:
    batch: Batch  # what an import would store, and its problems
    sheet: Sheet | None  # None if it is read as references or decisions, or cannot be read
    mapping: Mapping | None  # None for those too, and for a tidy sheet
    tables: list[Table]  # those that the mapping is for, with a paper a row
    worksheets: list[str]  # all, if the file has several
    new_scheme: bool  # whether it is read under a scheme that is made from it
    may_make_scheme: bool  # whether it could be, which needs a study in which nothing is coded


class Sheets:
    def __init__(self, workspace: Workspace, codings: Codings, importer: Importer) -> None:
        self._workspace = workspace
        self._codings = codings
        self._importer = importer

    def preview(
        self, path: StrPath, mapping: StrPath | None = None, *, new_scheme: bool | None = None
    ) -> Preview | None:
        """Read a sheet as an import would, and store nothing. None if nothing has to be guessed.

        Args:
            path: Any file that a study takes.
            mapping: A file that says how to read its columns; by default they are guessed.
            new_scheme: Whether to make the scheme from the sheet. By default that is done if the
                study still has DiLEO and no coding, and the sheet has codes of its own.
        """
        path, given = Path(path), Path(mapping) if mapping else None
        if path.suffix.lower() not in SUFFIXES or read_bibliography(path) is not None:
            return None
        tables, ontology = read_tables(path), self._workspace.ontology
        batch, sheet = _attempt(path, ontology, given)
        uncoded = is_uncoded(self._codings)
        inferred = _inferred(tables, given) if uncoded else None
        own = inferred is not None and _has_own_codes(inferred, tables, batch)
        own = own and not (inferred and _is_mostly_in(ontology, inferred))
        unread = not sheet and not batch.papers and not batch.decisions
        if not (own or given or unread or (sheet and sheet.mapping)):
            return None
        if new_scheme is None:
            new_scheme = own and has_default_ontology(self._workspace)
        if new_scheme and inferred:
            batch, sheet = _attempt(path, inferred.ontology, given)
        chosen = sheet.mapping if sheet else read_mapping(given) if given else None
        if not (sheet or batch.papers or batch.decisions):
            chosen = chosen or Mapping()
        return Preview(
            batch,
            sheet,
            chosen,
            _shaped(tables, chosen) if chosen else [],
            [table.worksheet for table in tables if table.worksheet],
            new_scheme and uncoded,
            inferred is not None or (new_scheme and uncoded),
        )

    def propose(
        self, path: StrPath, worksheets: list[str], *, transposed: bool, new_scheme: bool
    ) -> Mapping:
        """Guess the columns again, for another choice of worksheets or layout.

        Args:
            path: The sheet.
            worksheets: Those to read; the columns are guessed from the first.
            transposed: Whether the sheet has a column per paper.
            new_scheme: Whether the scheme is to be made from the sheet.
        """
        layout = Mapping(worksheets=worksheets, transposed=transposed)
        tables = _shaped(read_tables(Path(path)), layout)
        matcher = None if new_scheme else Matcher(self._workspace.ontology)
        found = propose(tables[0], matcher) if tables else layout
        return replace(found, worksheets=worksheets, transposed=transposed)

    def kept_mapping(self, path: StrPath) -> Path | None:
        """The corrected mapping with which a sheet of this name was last imported.

        Args:
            path: The sheet.
        """
        name = sidecars.mapping_path(Path(path)).name
        kept = [
            file
            for file in (self._workspace.folder / "mappings").glob("*")
            if name in (file.name, file.name.lstrip("0123456789")[1:])
        ]
        return max(kept, key=lambda file: file.stat().st_mtime_ns, default=None)

    def import_with_scheme(
        self,
        path: StrPath,
        coder: str | None = None,
        mapping: StrPath | None = None,
        *,
        same_papers: bool = False,
    ) -> Imported:
        """Give a study with no coding the scheme that a sheet implies, and import the sheet.

        Both are one change. An ontology file other than the default one is kept, and not used.

        Args:
            path: The sheet.
            coder: Keep the annotations as this coder's own.
            mapping: A file that says how to read its columns.
            same_papers: Take a known id as that paper, however its title differs.
        """
        path, given = Path(path), Path(mapping) if mapping else None
        turtle = read_sheet(path, None, given).turtle
        content = turtle.encode() if turtle else DILEO.read_bytes()
        with replaced(self._workspace, self._codings, content):
            return self._importer.import_files(
                [path], coder=coder, mapping=given, same_papers=same_papers
            )


def _attempt(path: Path, ontology: Ontology, mapping: Path | None) -> tuple[Batch, Sheet | None]:
    try:
        return read_records(path, ontology, mapping)
    except InvalidDataError as error:
        return Batch(problems=error.problems), None
    except DileoError as error:
        return Batch(problems=[Problem("", str(error))]), None


def _inferred(tables: list[Table], mapping: Path | None) -> Sheet | None:
    try:
        sheet = read_sheet(tables, None, mapping)
    except DileoError:
        return None
    return sheet if sheet.turtle else None


def _has_own_codes(inferred: Sheet, tables: list[Table], read: Batch) -> bool:
    """Other than in the columns that databases write, or that were `read` as decisions."""
    if not (mapping := inferred.mapping) or mapping.transposed or mapping.path:
        return bool(inferred.batch.annotations)
    screening = tables[0] if read.decisions else None
    added = {
        column_names(table)[at]
        for table in tables
        for at in unknown_columns(table)
        if table is not screening or table.unread(at) in read.problems
    }
    return not added.isdisjoint(mapping.values | mapping.marks)


def _is_mostly_in(ontology: Ontology, inferred: Sheet) -> bool:
    """Then the rest are slips or additions, and no reason for another scheme."""
    matcher, terms = Matcher(ontology), inferred.ontology.classes
    labels = [term.label for iri, term in terms.items() if iri not in inferred.ontology.facets]
    return 2 * sum(map(matcher.knows, labels)) > len(labels)


def _shaped(tables: list[Table], mapping: Mapping) -> list[Table]:
    try:
        return plan(tables, mapping, None).tables
    except DileoError:  # it names a column or a worksheet that the sheet lacks
        return plan(tables, Mapping(transposed=mapping.transposed), None).tables
