"""From a sheet in any layout to records, with the mapping and the ontology that were used."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dileo.model.errors import Problem, has_errors
from dileo.model.records import Annotation, AnnotationRow, Batch
from dileo.readers.tables import Table, read_tables
from dileo.sheets import companions
from dileo.sheets.cells import NONE
from dileo.sheets.codes import Codes, Reader, Value
from dileo.sheets.inference import Inference, tidy_facets
from dileo.sheets.mapping import Mapping
from dileo.sheets.mapping_file import read_mapping
from dileo.sheets.matching import Matcher
from dileo.sheets.spelling import key, misspellings
from dileo.sheets.worksheets import Plan, plan
from dileo_ontology import DILEO, Ontology, UnknownTermError, load


@dataclass
class Sheet:
    path: Path
    batch: Batch
    mapping: Mapping | None  # None for a tidy sheet
    ontology: Ontology
    turtle: str | None = None  # the ontology, if it was inferred
    fixes: dict[str, str] = field(default_factory=dict)  # likely misspellings, not applied


def read_sheet(
    source: Path | list[Table],
    ontology: Ontology | None = None,
    mapping: Path | None = None,
) -> Sheet:
    """Read a tidy sheet or a coding sheet. Nothing is written.

    The mapping is the one given, or an edited one beside the sheet, or a proposal. The ontology
    is the one given, or DiLEO if the sheet uses its terms, or one inferred from the sheet.
    """
    tables = source if isinstance(source, list) else read_tables(source)
    path = tables[0].path
    mapping = mapping or companions.edited_mapping(path)
    given = read_mapping(mapping) if mapping else None
    if ontology is None:
        chosen = plan(tables, given, None)
        found = _codes(chosen, None)
        ontology = load(DILEO)
        if not _fits(Matcher(ontology), found, given):
            return _inferred(path, chosen.mapping, found)
    matcher = Matcher(ontology)
    chosen = plan(tables, given, matcher)
    return _matched(path, chosen.mapping, _codes(chosen, matcher), matcher)


def _codes(chosen: Plan, matcher: Matcher | None) -> Codes:
    found = Codes(chosen.tidy)
    if chosen.mapping:
        for table in chosen.tables:
            Reader(table, chosen.mapping, matcher, found).read()
    return found


def _fits(matcher: Matcher, found: Codes, given: Mapping | None) -> bool:
    """Whether the sheet is written in this ontology's terms."""
    typed = {code.value.text for code in found.codes}
    terms = {*found.tidy_terms, *(text for text in typed if key(text) != NONE)}
    links = found.tidy_properties
    known = {key(t) for p in matcher.ontology.properties.values() for t in (p.name, p.label, p.iri)}
    if sum(count for link, count in links.items() if key(link) in known) * 2 > links.total():
        return True
    facets = {code.value.facet for code in found.codes} - {""} if given else set()
    return not terms or (not links and matcher.covers(terms) and all(map(matcher.facet, facets)))


def _matched(path: Path, mapping: Mapping | None, found: Codes, matcher: Matcher) -> Sheet:
    @cache
    def resolved(value: Value) -> str | UnknownTermError:
        try:
            return matcher.resolve(value.text, matcher.facet(value.facet) if value.facet else None)
        except UnknownTermError as error:
            return error

    batch = found.batch
    fixes = {}
    for value, paper, group, coder, where in found.codes:
        name = resolved(value)
        if isinstance(name, str):
            batch.annotations.append(
                AnnotationRow(Annotation(paper, name, None, None, group), where, coder)
            )
        else:
            batch.problems.append(Problem(where, str(name), paper=paper))
            if value.text not in fixes:
                fixes[value.text] = matcher.nearly(value.text, matcher.facet(value.facet))
    if mapping and not mapping.path and has_errors(batch.problems):
        hint = "`dileo mapping` shows how the columns were read, and saves that for you to edit"
        batch.problems.append(Problem(path.name, hint, "warning"))
    return Sheet(
        path, batch, mapping, matcher.ontology, fixes={k: v for k, v in fixes.items() if v}
    )


def _inferred(path: Path, mapping: Mapping | None, found: Codes) -> Sheet:
    batch = found.batch
    counts = Counter(code.value for code in found.codes)
    counts.update(dict.fromkeys(found.unused, 0))
    homes = {key(value.text): value.facet for value in counts}
    facets = tidy_facets(found.tidy_statements)
    values = {text: Value(homes.get(key(text), facet), text) for text, facet in facets.items()}
    counts.update({values[text]: count for text, count in found.tidy_terms.items()})
    inference = Inference(counts, keep_names=mapping is None or not found.codes)
    links = {key(link): link for link, _ in reversed(found.tidy_properties.most_common())}
    fixes = {
        old: new for family in inference.siblings() for old, new in misspellings(family).items()
    }
    for heading in found.unused:
        fixes.pop(heading.text, None)
    batch.problems += _slips(fixes, found, path if mapping else None)
    names = {text: inference.names[value] for text, value in values.items()}
    if any(text != name for text, name in names.items()) or len(links) < len(found.tidy_properties):
        batch.annotations = [_renamed(row, names, links) for row in batch.annotations]
    batch.annotations += [
        AnnotationRow(Annotation(paper, inference.names[value], None, None, group), where, coder)
        for value, paper, group, coder, where in found.codes
    ]
    ontology = inference.ontology(sorted(links.values()))
    return Sheet(path, batch, mapping, ontology, ontology.turtle(), fixes)


def _renamed(row: AnnotationRow, names: dict[str, str], links: dict[str, str]) -> AnnotationRow:
    paper, subject, link, target, group = row.annotation
    annotation = Annotation(
        paper, names[subject], link and links[key(link)], target and names[target], group
    )
    return row._replace(annotation=annotation)


def _slips(fixes: dict[str, str], found: Codes, mapped: Path | None) -> list[Problem]:
    """A warning at each cell that holds a likely misspelling."""
    if not fixes:
        return []
    meant = {key(old): new for old, new in fixes.items()}
    typed = [(code.value.text, code.where) for code in found.codes]
    typed += [
        (text, row.where)
        for row in found.batch.annotations
        for text in row.annotation[1:4:2]
        if text
    ]
    remedy = f"; `dileo mapping {mapped.name} --accept` merges them" if mapped else ""
    return [
        Problem(where, f"{text!r} may be a slip for {meant[key(text)]!r}{remedy}", "warning")
        for text, where in typed
        if key(text) in meant
    ]
