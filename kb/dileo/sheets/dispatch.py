"""Telling a bibliography, a screening sheet and a coding sheet apart, and reading each."""

from pathlib import Path

from dileo.model.errors import InvalidDataError, Problem
from dileo.model.records import Batch
from dileo.model.statements import DIFFERENCE_COLUMNS
from dileo.readers.bibliographies import read_bibliography
from dileo.readers.bibliographies.sheets import (
    is_export,
    is_screened,
    is_tools,
    read_bibliography_table,
    unknown_columns,
)
from dileo.readers.comments import unread_comments
from dileo.readers.decisions import read_decisions
from dileo.readers.tables import Table, read_tables
from dileo.sheets import sidecars
from dileo.sheets.headings import unranked
from dileo.sheets.mapping import column_names
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.proposal import propose
from dileo.sheets.reading import Sheet, read_sheet
from dileo.sheets.row_owners import LEFT_OUT
from dileo_ontology import Ontology

_ROWS_TO_RECOGNISE = 500


def read_records(
    path: Path, ontology: Ontology, mapping: Path | None = None
) -> tuple[Batch, Sheet | None]:
    """The records of a file, and how it was read if it is a tidy sheet or a coding sheet."""
    if (batch := read_bibliography(path)) is not None:
        return batch, None
    tables = read_tables(path)
    if len(set(DIFFERENCE_COLUMNS).intersection(tables[0].header)) > 3:
        advice = (
            "this lists differences between coders; give it to `dileo coders adjudicate --sheet`"
        )
        raise InvalidDataError([Problem(tables[0].name, advice)])
    mapping = mapping or sidecars.edited_mapping(path)
    batch = None if mapping else _without_codes(tables)
    # People code in columns, or in a worksheet, that they add to a database's export.
    coded = [] if batch is None else [holds_codes(table, ontology) for table in tables]
    if batch is not None and not any(coded):
        batch.problems += unread_comments(path)
        return batch, None
    if batch is not None and not coded[0] and (screening := read_decisions(tables[0])):
        sheet = read_sheet(tables[1:], ontology)
        screening.extend(sheet.batch)
        return screening, sheet
    sheet = read_sheet(tables, ontology, mapping)
    if sheet.mapping and (is_export(tables[0]) or is_screened(tables[0])):
        _add_screening(sheet.batch, batch or _without_codes(tables[:1]) or Batch())
    return sheet.batch, sheet


def _add_screening(coded: Batch, screened: Batch) -> None:
    """Give an export's coding its decisions too, with the papers whose rows it left out."""
    ids = {row.where: row.paper.id for row in coded.papers}
    decided = {row.record for row in screened.decisions}
    coded.papers = [row._replace(screened=row.where in decided) for row in coded.papers]
    left_out = decided - ids.keys()
    coded.papers += (r._replace(proposed_id=False) for r in screened.papers if r.where in left_out)
    coded.decisions += (
        row._replace(paper=ids.get(row.record, row.paper)) for row in screened.decisions
    )
    if decided:
        coded.problems = [problem for problem in coded.problems if LEFT_OUT not in problem.message]


def _without_codes(tables: list[Table]) -> Batch | None:
    """The first table's decisions or references, and the references of the other worksheets."""
    batch = read_decisions(tables[0]) or read_bibliography_table(tables[0])
    if batch is None:
        return None
    for table in tables[1:]:
        more = None if table.aside or batch.decisions else read_bibliography_table(table)
        unread = Problem(table.name, "this worksheet is not read", "warning")
        batch.extend(more or Batch(problems=[unread] if table.rows else []))
    return batch


def holds_codes(table: Table, ontology: Ontology) -> bool:
    """Whether a table has the ontology's classes, in more than a database's own columns."""
    matcher = Matcher(ontology)
    start = table.only(range(len(table.rows))[:_ROWS_TO_RECOGNISE])
    proposal, names = propose(start, matcher), column_names(table)
    added = {names[column] for column in unknown_columns(start)}
    listing = {name for name, heading in zip(names, table.header, strict=True) if is_tools(heading)}
    return bool(proposal.marks.keys() - listing or added & proposal.fields.keys()) or any(
        name in added or matcher.facet(unranked(name)) for name in proposal.values
    )
