"""Proposing a mapping from a table's headings and cells."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cells import NUMBER, Splitter, is_blank, mark
from dileo.sheets.identity import id_columns, paper_ids
from dileo.sheets.mapping import Coded, Mapping, column_names
from dileo.sheets.matching import Matcher
from dileo.sheets.spelling import key

DEFAULT_FACET = "Codes"
_ROWS_SAMPLED = 5000
_FEW_PAPERS = 25  # among so few, even a true class may occur only once
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{1,2}:\d\d.*")
_ADDRESS = re.compile(r"(https?://|www\.|10\.\d{4,}/)\S+|\S+@\S+\.\w+|.*\.pdf")
_DATABASE = re.compile(
    r"scopus|webofscience|wos|ieee|acm|pubmed|googlescholar|springer|sciencedirect|snowball"
)
_NAME = ("name", "papername", "articlename", "studyname")
_RUNNING_NUMBERS = r"^\d+\w?[:.)] | #\d+$"
_KIND = re.compile(r"type|method|design|category|approach|level|class|code|kind|phase|stage", re.I)


@dataclass
class _Column:
    index: int
    name: str  # as a mapping names it
    heading: str
    group: str
    cells: Counter[str]  # those that say something

    def share(self, pattern: re.Pattern[str]) -> float:
        matching = sum(count for cell, count in self.cells.items() if pattern.fullmatch(cell))
        return matching / (self.cells.total() or 1)

    @cached_property
    def is_marks(self) -> bool:
        """Whether nearly every cell is a yes or a no."""
        label = key(found[1] if (found := headings.prefixed(self.heading)) else self.heading)
        marks = {
            cell: count
            for cell, count in self.cells.items()
            if (
                key(cell) in ("0", "1", label)
                or (mark(cell) is not None and not key(cell).isdigit())
            )
        }
        # Letters such as F, T and V are marks only beside their opposites.
        letters = {key(cell) for cell in marks} & set("ftvojn")
        coded = len(letters) > 2 or (letters == {"f"} and len(self.cells) > 1)
        numbers = {key(cell) for cell in self.cells if key(cell).isdigit()} - {"0", "1"}
        if coded or len(numbers) > 1 or (numbers and "0" not in map(key, marks)):
            return False
        return bool(marks) and sum(marks.values()) >= 0.85 * self.cells.total()

    @cached_property
    def is_counts(self) -> bool:
        return bool(self.cells) and all(re.fullmatch(r"\d{1,3}", key(cell)) for cell in self.cells)


def propose(table: Table, matcher: Matcher | None) -> Mapping:
    """Give every column a use, or a reason to ignore it. `matcher` knows the ontology, if any."""
    columns = [
        _Column(index, name, table.header[index], table.groups[index], _said(table, index))
        for index, name in enumerate(column_names(table))
    ]
    roles = _roles(columns)
    ids = id_columns(table, roles, {column.index for column in columns if column.is_marks})
    papers, _ = paper_ids(table, ids, None, [True] * len(table.rows))
    mapping = Mapping(id=[columns[index].name for index in ids])
    if "coder" in roles and not _double_coded(papers, table.column(roles["coder"])):
        mapping.ignore[columns[roles.pop("coder")].name] = "bookkeeping"
    if "group" in roles and (
        len(set(papers)) == len(papers) or not _numbered(columns[roles["group"]])
    ):
        del roles["group"]
    mapping.roles = {role: columns[index].name for role, index in roles.items()}
    taken = {*mapping.columns(), *mapping.ignore}
    rest = [column for column in columns if column.name not in taken]
    if pair := _facet_and_value(table, rest, papers):
        mapping.values[pair[1].name] = Coded(facet_column=pair[0].name)
        rest = [column for column in rest if column not in pair]
    _assign(mapping, table, rest, papers, matcher)
    used = [
        columns[i].index for i, c in enumerate(columns) if c.name in mapping.values | mapping.marks
    ]
    mapping.blank = _blanks(table, used)
    return mapping


def _said(table: Table, column: int) -> Counter[str]:
    counts = Counter(table.column(column))
    return Counter({cell: count for cell, count in counts.items() if not is_blank(cell)})


def _blanks(table: Table, columns: list[int]) -> list[str]:
    cells = {cell for column in columns for cell in set(table.column(column))}
    parts = {part.strip(" []") for cell in cells for part in (cell, *re.split(r"[;,|\n\]]", cell))}
    return list({key(part): part for part in sorted(parts) if part and is_blank(part)}.values())


def _roles(columns: list[_Column]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for column in columns:
        role = headings.role(column.heading)
        if role in ("include", "exclude"):
            fits = column.is_marks and not column.group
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


def _numbered(column: _Column) -> bool:
    return column.share(re.compile(r"\D{0,12}\d+|\w")) > 0.9


def _double_coded(papers: list[str], coders: list[str]) -> bool:
    pairs = {(paper, key(coder)) for paper, coder in zip(papers, coders, strict=True) if coder}
    return len(pairs) > 1.05 * len({paper for paper, _ in pairs})


def _facet_and_value(
    table: Table, columns: list[_Column], papers: list[str]
) -> tuple[_Column, _Column] | None:
    """The two columns of a sheet that has a row for each code."""
    facet = next((column for column in columns if headings.names_facets(column.heading)), None)
    value = next((column for column in columns if headings.names_values(column.heading)), None)
    if not facet or not value or len(set(papers)) * 1.3 > len(papers):
        return None
    pairs = {(key(row[facet.index]), key(row[value.index])) for row in table.rows}
    nested = len(pairs) <= 1.5 * len(value.cells)
    return (
        (facet, value) if nested or key(value.heading) in ("value", "answer", "response") else None
    )


def _assign(
    mapping: Mapping,
    table: Table,
    columns: list[_Column],
    papers: list[str],
    matcher: Matcher | None,
) -> None:
    marks = _mark_columns([c for c in columns if not (matcher and _names_classes(c, matcher))])
    facets = _value_facets([column for column in columns if column.index not in marks])
    siblings = defaultdict(list)
    for index, facet in facets.items():
        siblings[facet].append(index)
    has_words = any(
        c.cells and c.share(NUMBER) < 0.5 and not headings.is_bookkeeping(c.heading)
        for c in columns
    )
    for column in columns:
        outcome: Coded | str
        if column.index in marks:
            outcome = _as_marks(column, marks[column.index], len(table.rows), matcher)
        else:
            facet = facets[column.index]
            uses = _uses(table, siblings[facet], papers, matcher)
            outcome = _as_values(column, facet, uses, len(set(papers)), has_words, matcher)
        if isinstance(outcome, str):
            mapping.ignore[column.name] = outcome
        else:
            (mapping.marks if column.index in marks else mapping.values)[column.name] = outcome


def _names_classes(column: _Column, matcher: Matcher) -> bool:
    """Whether a column holds a facet's classes, even if they are called "yes" or "1"."""
    facet = _facet_named(column, matcher)
    return facet is not None and all(matcher.find(cell, facet) for cell in column.cells)


def _mark_columns(columns: list[_Column]) -> dict[int, Coded]:
    """The columns that stand for one class each, with the facet and class that they name."""
    splits = {column.index: headings.prefixed(column.heading) for column in columns}
    candidates = [c for c in columns if c.heading and (c.is_marks or c.is_counts or not c.cells)]
    prefixes = Counter(key(split[0]) for c in candidates if (split := splits[c.index]))
    named = {}
    for column in candidates:
        split = splits[column.index]
        if column.group:
            named[column.index] = Coded(headings.plain(column.group))
        elif split and (split[2] or prefixes[key(split[0])] > 1):
            named[column.index] = Coded(split[0], headings.plain(split[1]))
        else:
            named[column.index] = Coded(DEFAULT_FACET)
    # Counts of coded passages are marks too, among marks or in a sheet of nothing else.
    marked = {named[c.index].facet for c in candidates if c.is_marks}
    counted = [c for c in candidates if c.is_counts and not c.is_marks]
    with_zeros = [c for c in counted if "0" in map(key, c.cells)]
    matrix = len(with_zeros) >= max(3, len(columns) / 2)
    if matrix:
        marked |= {named[column.index].facet for column in with_zeros}

    def stands_for_a_class(column: _Column) -> bool:
        facet = named[column.index].facet
        if column.is_marks or (facet in marked and facet != DEFAULT_FACET):
            return True
        return matrix and column in with_zeros

    return {c.index: named[c.index] for c in candidates if stands_for_a_class(c)}


def _as_marks(column: _Column, coded: Coded, rows: int, matcher: Matcher | None) -> Coded | str:
    label = coded.label or headings.plain(column.heading)
    if matcher:
        facet = matcher.facet(coded.facet)
        term = matcher.find(label, facet) or matcher.find(column.heading, facet)
        if term is None:
            meant = facet is not None or matcher.nearly(label)
            return Coded(facet or "", coded.label) if meant else "no class of the ontology"
        return Coded(
            matcher.facet_above(term), None if matcher.find(column.heading) == term else term
        )
    if re.fullmatch(r"totals?|sum|count", key(label)):
        return "numbers"
    if coded.facet == DEFAULT_FACET:
        if headings.is_workflow(column.heading):
            return "bookkeeping"
        yes = sum(count for cell, count in column.cells.items() if mark(cell))
        if yes > max(_FEW_PAPERS, 0.7 * rows, 0.98 * column.cells.total()):
            return "the same in nearly every row"
    return coded


def _value_facets(columns: list[_Column]) -> dict[int, str]:
    """A facet's name for each column; "Method 1" and "Method 2" get the same."""
    stems = {
        c.index: headings.unranked(c.heading) or headings.plain(c.group or c.name) for c in columns
    }
    uses = Counter(key(stem).removesuffix("s") for stem in stems.values())
    headed = Counter(key(column.heading) for column in columns)
    facets: dict[int, str] = {}
    first: dict[str, str] = {}
    for column in columns:
        stem = stems[column.index]
        family = key(stem).removesuffix("s")
        if not column.heading and column.index - 1 in facets and _shares_values(column, columns):
            facets[column.index] = facets[column.index - 1]
        elif column.group and headed[key(column.heading)] > 1 and headings.unranked(column.heading):
            facets[column.index] = f"{headings.plain(column.group)} {stem}"
        elif uses[family] > 1:
            facets[column.index] = first.setdefault(family, stem[:1].upper() + stem[1:])
        else:
            facets[column.index] = headings.plain(column.heading or column.name)
    return facets


def _shares_values(column: _Column, columns: list[_Column]) -> bool:
    before = next(other for other in columns if other.index == column.index - 1)
    return not set(map(key, column.cells)).isdisjoint(map(key, before.cells))


def _uses(
    table: Table, columns: list[int], papers: list[str], matcher: Matcher | None
) -> Counter[str]:
    """In how many papers each value of some columns occurs."""
    step = len(table.rows) // _ROWS_SAMPLED + 1
    rows = zip(papers[::step], table.rows[::step], strict=True)
    said = {(paper, row[c]) for paper, row in rows for c in columns if not is_blank(row[c])}
    cells = Counter(cell for _, cell in said)
    splitter = Splitter(cells, matcher.knows) if matcher else Splitter(cells)
    values = {cell: splitter.split(cell) for cell in cells}
    spellings = {key(value): value for listed in values.values() for value in listed}
    used = {(paper, key(value)) for paper, cell in said for value in values[cell]}
    return Counter(spellings[name] for _, name in used if not is_blank(name))


def _as_values(
    column: _Column,
    facet: str,
    uses: Counter[str],
    papers: int,
    has_words: bool,
    matcher: Matcher | None,
) -> Coded | str:
    if matcher:
        return _as_values_of_the_ontology(column, facet, uses, matcher)
    if not column.cells:
        return "empty"
    databases = sum(n for value, n in uses.items() if _DATABASE.match(key(value)))
    searched = databases > 0.7 * uses.total() and re.search("source|database|library", key(facet))
    if headings.is_bookkeeping(column.heading) or searched:
        return "bookkeeping"
    if headings.role(column.heading) in ("year", "authors", "venue", "coder", "title", "keywords"):
        return "bookkeeping"
    if column.share(_DATE) > 0.5 or column.share(_ADDRESS) > 0.5:
        return "dates and addresses"
    numbers = sum(count for value, count in uses.items() if NUMBER.fullmatch(value))
    if numbers > 0.5 * uses.total():
        is_code = len(uses) <= 12 and (not has_words or _KIND.search(column.heading))
        return Coded(facet) if is_code and uses.total() >= 2 * len(uses) else "numbers"
    if _recurs(uses, papers):
        return Coded(facet)
    unnumbered = Counter(re.sub(_RUNNING_NUMBERS, "", cell) for cell in column.cells.elements())
    if len(unnumbered) * 4 < len(column.cells) and _recurs(unnumbered, papers):
        return Coded(facet, split="", strip=_RUNNING_NUMBERS)
    return "free text: few values recur"


def _recurs(uses: Counter[str], papers: int) -> bool:
    recurring = sum(count for count in uses.values() if count > 1) / (uses.total() or 1)
    length = sum(len(value.split()) * count for value, count in uses.items()) / (uses.total() or 1)
    if papers < _FEW_PAPERS and length <= 3:
        return recurring > 0 or papers < 6
    varied = len(uses) > 0.7 * papers >= 0.7 * _FEW_PAPERS
    return recurring >= (0.8 if varied else 0.5 if length <= 4 else 0.7)


def _facet_named(column: _Column, matcher: Matcher) -> str | None:
    return matcher.facet(column.heading) or matcher.facet(re.sub(r" \d+$", "", column.heading))


def _as_values_of_the_ontology(
    column: _Column, name: str, uses: Counter[str], matcher: Matcher
) -> Coded | str:
    facet = _facet_named(column, matcher) or matcher.facet(name)
    found = {value: matcher.find(value, facet) for value in uses}
    matched = sum(uses[value] for value, term in found.items() if term)
    if facet and (not uses or matched or any(map(matcher.nearly, list(uses)[:50]))):
        return Coded(facet)
    if not column.cells:
        return "empty"
    homes = Counter(home for value in uses for home in matcher.facets_with(value))
    known = [value for value in uses if matcher.facets_with(value)]
    if sum(uses[value] for value in known) * 2 < uses.total() or not known:
        return "no classes of the ontology"
    home, count = homes.most_common(1)[0]
    return Coded(home if count == len(known) else "")
