"""Proposing a mapping from a table's headings and cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dileo.model.answers import NO_ANSWER_WORDS, no_answer_reason
from dileo.model.provenance import ACCEPTED_FROM
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES
from dileo.readers.bibliographies.sheets import is_export, known_columns
from dileo.readers.headers import column_key
from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cells import DECISION, NONE, NUMBER, is_blank, mark
from dileo.sheets.mapping import Coded, Mapping, column_names
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.paper_ids import id_columns, paper_ids
from dileo.sheets.proposal.blocks import numbered_blocks
from dileo.sheets.proposal.column import Column
from dileo.sheets.proposal.evidence import attach_evidence, evidence_part
from dileo.sheets.proposal.follow_ups import follow_ups
from dileo.sheets.proposal.marks import as_marks, mark_columns
from dileo.sheets.proposal.values import (
    MOST_NUMBERED_CLASSES,
    as_field,
    as_values,
    as_values_of_the_ontology,
    facet_and_value,
    is_bookkeeping,
    names_classes,
    papers_per_value,
    value_facets,
)
from dileo.sheets.spelling import key

_DECIDES = re.compile(
    r"(final|screening|fulltext)?(decision|status|screening|selection|includeexclude)(status)?"
)
_LEFT_OUT = re.compile(r"(excluded?|duplicated?)(\s*[^\w\s].*)?", re.IGNORECASE)
_ANSWERS = ("0", "1", "include", "included", "exclude", "excluded")
_YEAR = re.compile(r"(19|20)\d\d")
_ADDRESS_LIKE = re.compile(r".*\w[./].*", re.DOTALL)
_OWN_WORDS = ("tags", "manualtags", "type", "label")  # what people fill in, within an export
_SENTENCE = re.compile(r"(\S+\s+){4}.*", re.DOTALL)
_TYPES = {"number": "number", "any": "number", "date": "date"}
_UNKNOWN = Coded()  # a field that the ontology lacks, which may yet be a code's evidence
_NAME = ("name", "papername", "articlename", "studyname")


def propose(table: Table, matcher: Matcher | None, ids: Sequence[int] = ()) -> Mapping:
    """Give every column a use, or a reason to ignore it. `matcher` knows the ontology, if any."""
    columns = [_column(table, index, name) for index, name in enumerate(column_names(table))]
    roles = _roles(columns)
    answers = {column.index for column in columns if column.is_marks}
    if matcher and columns and matcher.facet(columns[0].heading):
        # In a short sheet, a facet's classes may all differ, as ids do.
        answers |= {0} if any(map(matcher.knows, table.column(0))) else set()
    ids = ids or id_columns(table, roles, answers)
    papers, _ = paper_ids(table, ids, None, [True] * len(table.rows))
    mapping = Mapping(id=[columns[index].name for index in ids])
    if "coder" in roles and not _has_own_codings(papers, table.column(roles["coder"])):
        del roles["coder"]
    if "group" in roles and (
        len(set(papers)) == len(papers) or not _numbered(columns[roles["group"]])
    ):
        del roles["group"]
    mapping.roles = {role: columns[index].name for role, index in roles.items()}
    taken = {*mapping.columns(), *mapping.ignore}
    rest = [column for column in columns if column.name not in taken]
    if pair := facet_and_value(table, rest, papers):
        mapping.values[pair[1].name] = Coded(facet_column=pair[0].name)
        rest = [column for column in rest if column not in pair]
    mapping.ignore |= dict.fromkeys(_overruled(rest), "a rater's own; the agreed column is read")
    if is_export(table):
        known = known_columns(table)
        own = (c for c in rest if c.index in known and key(c.heading) not in _OWN_WORDS)
        mapping.ignore |= {column.name: "the database's own" for column in own}
    _assign(mapping, table, [c for c in rest if c.name not in mapping.ignore], papers, matcher)
    if not (mapping.values or mapping.marks or matcher) and "keywords" in mapping.roles:
        mapping.values[mapping.roles.pop("keywords")] = Coded("Keywords")
    attach_evidence(mapping, columns, len(set(papers)) * 1.3 <= len(papers))
    for name in [name for name, coded in mapping.fields.items() if coded == _UNKNOWN]:
        del mapping.fields[name]
        mapping.ignore[name] = "no class or field of the ontology"
    for column in columns:
        aside = is_bookkeeping(column) or headings.names_an_id(column.heading)
        if column.name in mapping.fields and aside:
            mapping.bookkeeping.append(column.name)
        elif column.name in mapping.values and headings.names_a_venue_type(column.heading):
            mapping.bookkeeping.append(mapping.values[column.name].facet)
    marked = dict.fromkeys(coded.facet for coded in mapping.marks.values())
    mapping.bookkeeping += filter(headings.names_a_venue_type, marked)
    coded = mapping.values | mapping.marks | mapping.fields
    _list_blanks(mapping, table, [column.index for column in columns if column.name in coded])
    return mapping


def _column(table: Table, index: int, name: str) -> Column:
    counts = Counter(table.column(index))
    said = Counter({cell: count for cell, count in counts.items() if not is_blank(cell)})
    gaps = any(map(no_answer_reason, counts.keys() - said.keys()))
    return Column(index, name, table.header[index], table.groups[index], said, gaps)


def _list_blanks(mapping: Mapping, table: Table, columns: list[int]) -> None:
    """Show which words of this sheet stand for no answer, so that each can be taken out."""
    cells = {cell for column in columns for cell in set(table.column(column))}
    parts = {part.strip(" []") for cell in cells for part in (cell, *re.split(r"[;,|\n\]]", cell))}
    blanks = {key(part): part for part in sorted(parts) if part and is_blank(part)}
    reasons = {key(word): reason for reason, words in NO_ANSWER_WORDS.items() for word in words}
    mapping.blank, mapping.not_reported, mapping.nothing_applies = (
        [part for name, part in blanks.items() if name != NONE and reasons.get(name) == reason]
        for reason in (None, NOT_REPORTED, NOTHING_APPLIES)
    )


def _roles(columns: list[Column]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for column in columns:
        role = headings.role(column.heading)
        name = column_key(column.heading)
        if _DECIDES.fullmatch(name):
            role, fits = "include", column.share(DECISION) > 0.8 or column.share(_LEFT_OUT) > 0
        elif name == "date":
            role, fits = "year", column.share(_YEAR) > 0.9
        elif role in ("include", "exclude"):
            answers = (n for cell, n in column.cells.items() if _is_an_answer(cell))
            fits = sum(answers) > 0.6 * column.cells.total() and not column.group
        elif role == "authors":  # one name throughout is the coder's
            fits = not column.is_marks and (len(column.cells) != 1 or column.cells.total() < 10)
        elif role == "url":  # "Link" may also be a facet, with "direct" and "indirect"
            fits = not column.cells or column.share(_ADDRESS_LIKE) > 0
        elif role == "label":
            fits = len(column.cells) >= 0.9 * column.cells.total()
        else:
            fits = not column.is_marks or role in ("group", "coder")
        if role and role != "id" and fits:
            roles.setdefault(role, column.index)
    for column in columns:
        named = headings.role(column.heading) == "id" or key(column.heading) in _NAME
        wordy = sum(len(cell.split()) for cell in column.cells) >= 5 * len(column.cells) > 0
        if named and wordy and column.index not in roles.values():
            roles.setdefault("title", column.index)
    return roles


def _is_an_answer(cell: str) -> bool:
    return key(cell) in _ANSWERS or (mark(cell) is not None and not key(cell).isdigit())


def _numbered(column: Column) -> bool:
    return column.share(re.compile(r"\D{0,12}\d+|\w")) > 0.9


def _has_own_codings(papers: list[str], coders: list[str]) -> bool:
    """Whether the coders' names bear on the coding, and do not just say who read which paper."""
    if any(coder.startswith(ACCEPTED_FROM) for coder in coders):
        return True
    pairs = {(paper, key(coder)) for paper, coder in zip(papers, coders, strict=True) if coder}
    return len(pairs) > 1.05 * len({paper for paper, _ in pairs})


def _overruled(columns: list[Column]) -> list[str]:
    """Columns such as "Method (coder 1)", where there is also a "Method (final)"."""
    agreed = {
        key(headings.plain(c.heading)) for c in columns if not headings.is_of_a_rater(c.heading)
    }
    return [
        column.name
        for column in columns
        if headings.is_of_a_rater(column.heading) and key(headings.plain(column.heading)) in agreed
    ]


def _has_a_row_per_passage(table: Table, papers: list[str]) -> bool:
    """As MAXQDA and ATLAS.ti export coded passages, among columns that never vary."""
    parts = (evidence_part(name) for name in table.header)
    quoted = any(part == ("quote", "") for part in parts)
    return (
        quoted and len(set(papers)) < len(papers) and any(map(headings.names_values, table.header))
    )


def _assign(
    mapping: Mapping,
    table: Table,
    columns: list[Column],
    papers: list[str],
    matcher: Matcher | None,
) -> None:
    """A column is marks if it says yes or no, classes if its words recur, and otherwise a field."""
    for column in columns if matcher else ():
        if matcher and (field := matcher.field(column.name)) and not names_classes(column, matcher):
            label = None if key(field.label) == key(column.name) else field.name
            mapping.fields[column.name] = Coded(type=_TYPES.get(field.kind, "text"), label=label)
    columns = [column for column in columns if column.name not in mapping.fields]
    if not matcher and _has_a_row_per_passage(table, papers):
        constant = [column for column in columns if len(column.cells) == 1]
        mapping.fields |= {
            c.name: as_field(c) for c in constant if not headings.names_values(c.heading)
        }
        columns = [column for column in columns if column.name not in mapping.fields]
    for column in () if matcher else follow_ups(table, columns):
        column.follows_up = True
    marks = mark_columns(
        [c for c in columns if not (names_classes(c, matcher) if matcher else c.is_a_question)]
    )
    worded = [column for column in columns if column.index not in marks]
    blocks = numbered_blocks(worded)
    facets = value_facets(worded) | {index: facet for index, (_, facet) in blocks.items()}
    siblings = defaultdict(list)
    for index, facet in facets.items():
        siblings[facet].append(index)
    # A sheet of nothing but small numbers is coded in numbers.
    has_words = (
        len(marks) > 2
        or bool(mapping.values)
        or any(
            c.cells
            and (c.share(NUMBER) < 0.5 or len(c.cells) > MOST_NUMBERED_CLASSES)
            and not is_bookkeeping(c)
            for c in columns
        )
    )
    uses_of = cache(lambda facet: papers_per_value(table, siblings[facet], papers, matcher))
    for column in columns:
        if column.index in marks:
            coded = as_marks(column, marks[column.index], matcher)
        elif matcher:
            facet = facets[column.index]
            coded = as_values_of_the_ontology(column, facet, uses_of(facet), matcher)
        else:
            facet = facets[column.index]
            coded = as_values(column, facet, uses_of(facet), len(set(papers)), has_words)
            quotes = evidence_part(column.heading) and (
                column.share(_SENTENCE) > 0.5 or len(column.cells) == column.cells.total()
            )
            coded = coded if column.cells and not quotes else None
        if coded and column.index in blocks:
            coded = replace(coded, group=blocks[column.index][0])
        if coded:
            (mapping.marks if column.index in marks else mapping.values)[column.name] = coded
        elif not any(table.column(column.index)):
            mapping.ignore[column.name] = "empty"
        else:
            mapping.fields[column.name] = _UNKNOWN if matcher else as_field(column)
