"""Deciding what each table of a file is: tidy, coded under a mapping, or not read."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.records import Batch
from dileo.readers.headers import usual_names
from dileo.readers.tables import Table, lacks_a_header
from dileo.readers.tidy import ID_NAMES, PAPER_FIELDS, QUOTE_NAMES, holds_links, read_tidy
from dileo.sheets.headings import role
from dileo.sheets.layouts import (
    filled_down,
    has_a_column_per_paper,
    paper_list_column,
    transposed,
    with_a_paper_a_row,
    without_asides,
)
from dileo.sheets.mapping import Mapping, column_index, column_names
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.proposal import propose
from dileo.sheets.spelling import key

CODEBOOK = "Codebook"  # the template's worksheet of definitions
_TIDY_NAMES = (*ID_NAMES, "class", "subject", "property", "object", "coder", "group", "value")
_EITHER_WAY = (
    "the papers may be down this column, or along the headings. If they are down it, run `dileo "
    "mapping` and pass the file that it saves with --mapping; if not, head this column 'Class'"
)


@dataclass
class Plan:
    mapping: Mapping | None
    tables: list[Table] = field(default_factory=list)  # those that the mapping applies to
    tidy: Batch = field(default_factory=Batch)  # the records of the others, and all problems


def plan(tables: list[Table], mapping: Mapping | None, matcher: Matcher | None) -> Plan:
    """Choose the tables that `mapping` applies to, or propose a mapping for the likeliest."""
    result = Plan(mapping)
    tables = [table for table in tables if table.worksheet != CODEBOOK] or tables
    if mapping and all(
        _is_tidy(t) and not _coded(mapping) & column_index(t).keys() for t in tables
    ):
        mapping = None  # it is meant for another of the files that are read together
    if mapping is None:
        result.mapping, chosen = _proposed(tables, matcher)
    else:
        chosen = _named(tables, mapping)
    for table in tables:
        if result.mapping and any(table is each for each in chosen):
            shaped, problems = _shaped(table, result.mapping)
            result.tables.append(shaped)
            result.tidy.problems += problems
        else:
            result.tidy.extend(_read_beside(table, strictly=bool(chosen) or table is not tables[0]))
    if mapping is not None:
        result.tidy.problems += _check_columns(result.tables, mapping)
    elif result.mapping is not None:
        result.tidy.problems += _ignored(chosen[0], result.mapping, matcher)
        if has_a_column_per_paper(chosen[0], matcher) is None:
            result.tidy.problems.append(Problem(chosen[0].where_column(0), _EITHER_WAY))
    return result


def _shaped(table: Table, mapping: Mapping) -> tuple[Table, list[Problem]]:
    table, problems = without_asides(transposed(table) if mapping.transposed else table)
    table = filled_down(table)
    if mapping.paper_lists and mapping.id:
        column = column_index(table).get(key(mapping.id[0]))
        table = table if column is None else with_a_paper_a_row(table, column)
    return table, problems


def _ignored(table: Table, proposal: Mapping, matcher: Matcher | None) -> list[Problem]:
    names = defaultdict(list)
    for name, reason in proposal.ignore.items():
        if reason != "empty":
            names[reason].append(repr(name))
    listed = (f"{', '.join(found)} ({reason})" for reason, found in names.items())
    message = f"the proposed mapping ignores {'; '.join(listed)}"
    if matcher and not _coded(proposal) and not proposal.fields:
        message += "; no column has the ontology's classes, so nothing is coded"
    return [Problem(table.name, message, "warning")] if names else []


def _read_beside(table: Table, strictly: bool) -> Batch:
    """A table outside the mapping is read if it is tidy, and is otherwise named."""
    shaped, problems = without_asides(table)
    batch = read_tidy(shaped) if not strictly or _is_tidy(table) else None
    if batch is None:
        message = "this worksheet is not read; to read it, list it under `worksheets` in a mapping"
        return Batch(problems=[Problem(table.name, message, "warning")] if table.rows else [])
    batch.problems += problems
    return batch


def _is_tidy(table: Table) -> bool:
    if table.find(*ID_NAMES) is None:
        return False
    if holds_links(table):
        return True
    classes = table.find("class")
    if classes is None:
        known = {table.find(name) for name in ("id", *PAPER_FIELDS)} - {None}
        return table.find("id") is not None and len(known) == len(table.header)
    if any(";" in cell or "][" in cell for cell in set(table.column(classes))):
        return False
    others = set(range(len(table.header))) - {table.find(name) for name in _TIDY_NAMES}
    others -= {table.find(*names) for names in QUOTE_NAMES}
    if not others:
        return True
    # Beside a class a row, other columns are remarks, unless they give the facet or the paper.
    proposal = propose(table, None)
    faceted = any(coded.facet_column for coded in proposal.values.values())
    described = not proposal.roles.keys().isdisjoint(PAPER_FIELDS)
    repeats = len(set(table.column(table.find(*ID_NAMES) or 0))) < len(table.rows)
    alone = len(proposal.values) + len(proposal.marks) <= 1
    return (
        not faceted and not described and (alone or (repeats and table.find("paper") is not None))
    )


def _proposed(tables: list[Table], matcher: Matcher | None) -> tuple[Mapping | None, list[Table]]:
    proposals = [(t, *_proposal_and_ids(t, matcher)) for t in tables if not _is_tidy(t)]
    if not proposals:
        return None, []
    first, mapping, ids = max(proposals, key=lambda each: _coding_sheet_score(*each))
    if not _coded(mapping) and not (mapping.fields and (matcher or len(tables) == 1)):
        beside_tidy_ones = len(proposals) < len(tables) and (first.aside or not mapping.roles)
        if beside_tidy_ones or (
            len(tables) == 1 and first.find("id") is not None and read_tidy(first)
        ):
            return None, []
    if not mapping.transposed and lacks_a_header(first):
        where = f"{first.name}, row {first.header_number}"
        raise InvalidDataError([Problem(where, "this looks like a paper; add a row of headings")])
    if not _coded(mapping) and not mapping.roles and not any(map(role, mapping.id)):
        message = (
            "this is no bibliography, and no column names papers or holds codes. "
            "Export references as RIS or BibTeX; a coding sheet may need a --mapping; "
            "a full text goes to `dileo attach`"
        )
        raise InvalidDataError([Problem(first.name, message)])
    chosen = [first]
    for table, other, other_ids in proposals:
        if table is not first and _joins(mapping, ids, other, other_ids, table, first):
            chosen.append(table)
            ids = ids | other_ids
            mapping.roles = other.roles | mapping.roles
            mapping.values |= other.values
            mapping.marks |= other.marks
            fields = (other.fields | mapping.fields).items()
            mapping.fields = {n: coded for n, coded in fields if key(n) not in _coded(mapping)}
            for name in ("blank", "not_reported", "nothing_applies", "bookkeeping"):
                both = getattr(mapping, name) + getattr(other, name)
                setattr(mapping, name, list(dict.fromkeys(both)))
            ignored = (other.ignore | mapping.ignore).items()
            mapping.ignore = {name: why for name, why in ignored if name not in mapping.columns()}
    mapping.worksheets = [table.worksheet for table in chosen if table.worksheet]
    return mapping, chosen


def _coding_sheet_score(table: Table, mapping: Mapping, ids: set[str]) -> tuple[int, ...]:
    """A workbook often keeps every stage of a review; the coding has the most coded columns."""
    coded = len(_coded(mapping))
    return bool(ids), bool(coded), not table.aside, bool(usual_names(table.header)), coded


def _proposal_and_ids(table: Table, matcher: Matcher | None) -> tuple[Mapping, set[str]]:
    layout = Mapping(transposed=bool(has_a_column_per_paper(table, matcher)))
    if not layout.transposed and (listing := paper_list_column(table)) is not None:
        layout = Mapping(id=[column_names(table)[listing]], paper_lists=True)
    shaped, _ = _shaped(table, layout)
    index = column_index(shaped)
    proposal = propose(shaped, matcher, [index[key(name)] for name in layout.id])
    columns = [shaped.column(index[key(name)]) for name in proposal.id]
    ids = {" ".join(cells) for cells in zip(*columns, strict=True) if any(cells)}
    return replace(proposal, transposed=layout.transposed, paper_lists=layout.paper_lists), ids


def _coded(mapping: Mapping) -> set[str]:
    return set(map(key, mapping.values | mapping.marks))


def _joins(
    mapping: Mapping, ids: set[str], other: Mapping, other_ids: set[str], table: Table, first: Table
) -> bool:
    """Whether a worksheet has more papers in the same columns, or more columns for the papers."""
    if list(map(key, other.id)) != list(map(key, mapping.id)) or not other_ids:
        return False
    if other.transposed != mapping.transposed or "exclu" in key(str(table.worksheet)):
        return False
    if set(map(key, table.header)) == set(map(key, first.header)):
        return ids.isdisjoint(other_ids)
    return _coded(other).isdisjoint(_coded(mapping)) and len(ids & other_ids) * 2 > len(other_ids)


def _named(tables: list[Table], mapping: Mapping) -> list[Table]:
    if not mapping.worksheets or tables[0].worksheet is None:
        wanted = set(map(key, mapping.columns()))
        return [max(tables, key=lambda table: len(wanted & column_index(table).keys()))]
    by_name = {key(str(table.worksheet)): table for table in tables}
    for name in mapping.worksheets:
        if key(name) not in by_name:
            present = ", ".join(str(table.worksheet) for table in tables)
            raise DileoError(f"{mapping.path}: no worksheet is named {name!r}; there are {present}")
    return [by_name[key(name)] for name in mapping.worksheets]


def _check_columns(tables: list[Table], mapping: Mapping) -> list[Problem]:
    """Refuse a mapping that names a missing column, and warn of columns that it does not name."""
    indexes = [column_index(table) for table in tables]
    for name in mapping.columns():
        present = [key(name) in index for index in indexes]
        if not (all(present) if name in mapping.id else any(present)):
            table = tables[present.index(False)]
            names = column_names(table)
            close = get_close_matches(name, names, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else f"it has {', '.join(names)}"
            raise DileoError(f"{mapping.path}: {table.name} has no column {name!r}; {remedy}")
    problems = []
    for table, index in zip(tables, indexes, strict=True):
        named = {index.get(key(name)) for name in (*mapping.columns(), *mapping.ignore)}
        problems += [
            Problem(
                table.where_column(c), f"{name!r} is not in the mapping, and is not read", "warning"
            )
            for c, name in enumerate(column_names(table))
            if c not in named and any(table.column(c))
        ]
    return problems
