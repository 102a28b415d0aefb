"""From a sheet in any layout to records, with the mapping and the ontology that were used."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from dileo.model.errors import DileoError, Problem, has_errors
from dileo.model.fields import fields_of
from dileo.model.records import Batch
from dileo.readers.comments import unread_comments
from dileo.readers.tables import Table, read_tables
from dileo.sheets import sidecars
from dileo.sheets.cells import NONE
from dileo.sheets.codes import Codes, Label, Question
from dileo.sheets.inferred_reading import record_inferred
from dileo.sheets.mapping import Mapping
from dileo.sheets.mapping_file import read_mapping
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.recording import Naming, record
from dileo.sheets.row_reader import RowReader
from dileo.sheets.spelling import key
from dileo.sheets.worksheets import Plan, plan
from dileo_ontology import DILEO, Ontology, UnknownTermError, load
from dileo_ontology.scheme import SCHEME
from dileo_ontology.vocabulary import TYPE


@dataclass
class Sheet:
    path: Path
    batch: Batch
    mapping: Mapping | None  # None for a tidy sheet
    ontology: Ontology
    turtle: str | None = None  # the ontology, if it was inferred
    fixes: dict[str, str] = field(default_factory=dict)  # likely misspellings, not applied
    guesses: dict[str, str] = field(default_factory=dict)  # by column, those that change a count
    unknown: list[Label] = field(default_factory=list)  # the values that are no class


def read_sheet(
    source: Path | str | list[Table],
    ontology: Ontology | None = None,
    mapping: Path | str | None = None,
) -> Sheet:
    """Read a tidy sheet or a coding sheet. Nothing is written.

    Args:
        source: The sheet's file, or its tables if they have been read.
        ontology: By default DiLEO if the sheet uses its terms, or else one inferred from the sheet.
        mapping: A file that says how to read the columns; by default an edited one beside the
            sheet, or else a proposal.
    """
    tables = source if isinstance(source, list) else read_tables(Path(source))
    sheet = _read(tables, ontology, mapping)
    sheet.batch.problems += unread_comments(sheet.path)
    return sheet


def _read(tables: list[Table], ontology: Ontology | None, mapping: Path | str | None) -> Sheet:
    path = tables[0].path
    mapping = mapping or sidecars.edited_mapping(path)
    given = read_mapping(Path(mapping)) if mapping else None
    if ontology is None:
        chosen = plan(tables, given, None)
        found = _codes(chosen, None)
        ontology = load(DILEO)
        if not _fits(Matcher(ontology), found, given):
            return _inferred(path, chosen.mapping, found)
    elif own := _read_as_inferred(tables, given, ontology):
        return own
    matcher = Matcher(ontology)
    chosen = plan(tables, given, matcher)
    return _matched(path, chosen.mapping, _codes(chosen, matcher), matcher)


def _codes(chosen: Plan, matcher: Matcher | None) -> Codes:
    found = Codes(chosen.tidy)
    if chosen.mapping:
        for table in chosen.tables:
            RowReader(table, chosen.mapping, matcher, found).read()
    return found


def _read_as_inferred(
    tables: list[Table], given: Mapping | None, ontology: Ontology
) -> Sheet | None:
    """Under the ontology that was inferred from it, a sheet reads exactly as it did then."""
    if not ontology.index.objects(SCHEME.removesuffix("#"), TYPE):
        return None
    try:
        chosen = plan(tables, given, None)
    except DileoError:
        return None
    if chosen.mapping is None:
        return None
    sheet = _inferred(tables[0].path, chosen.mapping, _codes(chosen, None))
    labels = [
        {iri: term.label for iri, term in o.classes.items()} for o in (sheet.ontology, ontology)
    ]
    same = labels[0] == labels[1] and fields_of(sheet.ontology) == fields_of(ontology)
    return replace(sheet, ontology=ontology, turtle=None) if same else None


def _fits(matcher: Matcher, found: Codes, given: Mapping | None) -> bool:
    """Whether the sheet is written in this ontology's terms."""
    typed = {code.label.text for code in found.codes}
    terms = {*found.tidy_terms, *(text for text in typed if key(text) != NONE)}
    links = found.tidy_properties
    known = {key(t) for p in matcher.ontology.properties.values() for t in (p.name, p.label, p.iri)}
    if sum(count for link, count in links.items() if key(link) in known) * 2 > links.total():
        return True
    facets = {code.label.facet for code in found.codes} - {""} if given else set()
    if not terms:
        return not (found.fields or found.tidy_values)
    return not links and matcher.covers(terms) and all(map(matcher.facet, facets))


def _matched(path: Path, mapping: Mapping | None, found: Codes, matcher: Matcher) -> Sheet:
    @cache
    def of_class(label: Label) -> str | UnknownTermError:
        try:
            return matcher.resolve(label.text, matcher.facet(label.facet) if label.facet else None)
        except UnknownTermError as error:
            return error

    @cache
    def of_question(question: Question) -> str | None:
        if question.is_field:
            return known.name if (known := matcher.field(question.name)) else None
        return matcher.facet(question.name)

    record(found, Naming(matcher.ontology, of_class, of_question))
    unknown = {code.label for code in found.codes if not isinstance(of_class(code.label), str)}
    near = {
        label.text: matcher.nearly(label.text, matcher.facet(label.facet))
        for label in sorted(unknown)
    }
    if mapping and not mapping.path and has_errors(found.batch.problems):
        hint = "`dileo mapping` shows how the columns were read, and saves that for you to edit"
        found.batch.problems.append(Problem(path.name, hint, "warning"))
    fixes = {old: new for old, new in near.items() if new}
    return Sheet(
        path, found.batch, mapping, matcher.ontology, None, fixes, found.guesses, sorted(unknown)
    )


def _inferred(path: Path, mapping: Mapping | None, found: Codes) -> Sheet:
    ontology, fixes = record_inferred(path, mapping, found)
    return Sheet(path, found.batch, mapping, ontology, ontology.turtle(), fixes, found.guesses)
