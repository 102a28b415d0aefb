"""Recognising the columns whose cells name classes, as against free text and numbers."""

import re
from collections import Counter, defaultdict

from dileo.readers.tables import Table
from dileo.sheets import headings
from dileo.sheets.cells import NUMBER, is_blank
from dileo.sheets.field_values import SERIAL, readable
from dileo.sheets.mapping import Coded
from dileo.sheets.multivalued_cells import Splitter, detail_of
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.proposal.column import FEW_PAPERS, Column
from dileo.sheets.spelling import key

MOST_NUMBERED_CLASSES = 12
_ROWS_SAMPLED = 5000
_DESCRIBING = ("year", "authors", "venue", "coder", "title", "keywords")
_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|\d{1,2}:\d\d.*"
    r"|\d\d?[ -]\w{3,9}[ -]\d{4}|\w{3,9} \d\d?, \d{4}"
)
_PADDED = re.compile(r"0\d+")
_ADDRESS = re.compile(r"(https?://|www\.|10\.\d{4,}/)\S+|\S+@\S+\.\w+|.*\.pdf")
_DATABASE = re.compile(
    r"(scopus|web ?of ?science|wos|ieee|acm|pubmed|medline|embase|google ?scholar|springer"
    r"|science ?direct|snowball).*",
    re.IGNORECASE | re.DOTALL,
)
_RUNNING_NUMBERS = r"^\d+\w?[:.)] | #\d+$"
_LIST_NUMBERS = r"(?:^|(?<=[\n;]))\s?\d{1,2}[.)] "
_KIND = re.compile(r"type|method|design|category|approach|level|class|code|kind|phase|stage", re.I)


def facet_and_value(
    table: Table, columns: list[Column], papers: list[str]
) -> tuple[Column, Column] | None:
    """The two columns of a sheet that has a row for each code."""
    facet = next((column for column in columns if headings.names_facets(column.heading)), None)
    value = next((column for column in columns if headings.names_values(column.heading)), None)
    if not facet or not value:
        return None
    if (key(facet.heading), key(value.heading)) == ("property", "value"):
        return facet, value
    if len(set(papers)) * 1.3 > len(papers):
        return None
    pairs = {(key(row[facet.index]), key(row[value.index])) for row in table.rows}
    nested = len(pairs) <= 1.5 * len(value.cells)
    return (
        (facet, value) if nested or key(value.heading) in ("value", "answer", "response") else None
    )


def value_facets(columns: list[Column]) -> dict[int, str]:
    """A facet's name for each column; "Method 1" and "Method 2" get the same."""
    stems = {
        c.index: headings.unranked(c.heading) or headings.plain(c.group or c.name) for c in columns
    }
    families = defaultdict(list)
    for column in columns:
        families[key(stems[column.index]).removesuffix("s")].append(column)
    shared = {
        column.index: name[:1].upper() + name[1:]
        for members in filter(_continue_a_list, families.values())
        for name in [min((stems[member.index] for member in reversed(members)), key=len)]
        for column in members
        if {"yes", "no"}.isdisjoint(map(key, column.cells))  # these need their own question
    }
    plain = Counter(key(headings.plain(column.heading)) for column in columns)
    headed = Counter(key(column.heading) for column in columns)
    facets: dict[int, str] = {}
    for column in columns:
        if not column.heading and column.index - 1 in facets and _shares_values(column, columns):
            facets[column.index] = facets[column.index - 1]
        elif column.group and headed[key(column.heading)] > 1 and headings.unranked(column.heading):
            facets[column.index] = f"{headings.plain(column.group)} {stems[column.index]}"
        elif headings.numbers_a_question(column.heading) and (
            plain[key(headings.plain(column.heading))] > headed[key(column.heading)]
        ):
            facets[column.index] = column.heading  # "RQ1 answer" beside "RQ2 answer"
        else:
            own = headings.plain(column.heading or column.name)
            facets[column.index] = shared.get(column.index, own)
    return facets


def _continue_a_list(columns: list[Column]) -> bool:
    """Several full columns that share a few values, as five domains share "low" and "high", are
    separate questions: as one list they would repeat a value in nearly every row."""
    values = {key(cell) for column in columns for cell in column.cells}
    filled = sorted(column.cells.total() for column in columns)
    scale = len(columns) >= max(3, len(values)) and filled[0] > 0.8 * filled[-1]
    return len(columns) > 1 and not scale


def _shares_values(column: Column, columns: list[Column]) -> bool:
    before = next(other for other in columns if other.index == column.index - 1)
    return not set(map(key, column.cells)).isdisjoint(map(key, before.cells))


def papers_per_value(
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


def is_bookkeeping(column: Column) -> bool:
    """Whether a column is about the review or the publication: who read it, where it was found."""
    searched = column.share(_DATABASE) > 0.7 and re.search(
        "source|database|library", key(column.heading)
    )
    describes = headings.role(column.heading) in _DESCRIBING
    return bool(describes or searched or headings.is_bookkeeping(column.heading))


def _has_numbered_days(column: Column) -> bool:
    return headings.names_a_date(column.heading) and column.share(SERIAL) > 0


def as_field(column: Column) -> Coded:
    """Numbers if most cells are, dates if all are, and otherwise text."""
    if _has_numbered_days(column):
        return Coded(type="date")
    digits = [cell for cell in column.cells if not cell[0].isalpha()]
    numbers = sum(column.cells[cell] for cell in readable(digits, "number"))
    codes = headings.names_an_id(column.heading) or column.share(_PADDED) > 0
    if numbers * 2 > column.cells.total() and not codes:
        return Coded(type="number")
    dated = column.share(_DATE) == 1 and readable(column.cells, "date") == set(column.cells)
    return Coded(type="date" if dated else "text")


def as_values(
    column: Column, facet: str, uses: Counter[str], papers: int, has_words: bool
) -> Coded | None:
    """None for a column that is a field, since its values are numbers or seldom recur."""
    dated = column.share(_DATE) > 0.5 or _has_numbered_days(column)
    if is_bookkeeping(column) or dated or column.share(_ADDRESS) > 0.5:
        return None
    numbers = sum(count for value, count in uses.items() if NUMBER.fullmatch(value))
    if numbers > 0.5 * uses.total():
        bands = sum(count for value, count in uses.items() if value[0] in "<>") * 4 > numbers
        is_code = len(uses) <= MOST_NUMBERED_CLASSES and (
            bands or not has_words or _KIND.search(column.heading)
        )
        is_code = is_code and not headings.names_a_total(column.heading)
        return Coded(facet) if is_code and uses.total() >= 2 * len(uses) else None
    if sum(n for cell, n in column.cells.items() if detail_of(cell)) > 0.8 * column.cells.total():
        return None
    if len({re.sub(_LIST_NUMBERS, "", value) for value in uses}) < 0.8 * len(uses):
        return Coded(facet, strip=_LIST_NUMBERS)
    if _recurs(uses, papers):
        return Coded("" if _name_their_facets(uses) else facet)
    unnumbered = Counter(re.sub(_RUNNING_NUMBERS, "", cell) for cell in column.cells.elements())
    if len(unnumbered) * 4 < len(column.cells) and _recurs(unnumbered, papers):
        return Coded(facet, split="", strip=_RUNNING_NUMBERS)
    return None


def _name_their_facets(uses: Counter[str]) -> bool:
    """Whether the values are tags such as "method: survey" and "setting: lab"."""
    splits = filter(None, map(headings.prefixed, uses))
    facets = Counter(key(facet) for facet, _, certain in splits if certain)
    return len(facets) > 1 and sum(n for n in facets.values() if n > 1) > 0.8 * len(uses)


def _recurs(uses: Counter[str], papers: int) -> bool:
    recurring = sum(count for count in uses.values() if count > 1) / (uses.total() or 1)
    length = sum(len(value.split()) * count for value, count in uses.items()) / (uses.total() or 1)
    if papers < FEW_PAPERS and length <= 3:
        return recurring > 0.2 or papers < 6
    varied = len(uses) > 0.7 * papers >= 0.7 * FEW_PAPERS
    return recurring >= (0.8 if varied else 0.5 if length <= 4 else 0.7)


def names_classes(column: Column, matcher: Matcher) -> bool:
    """Whether a column holds a facet's classes, even if they are called "yes" or "1"."""
    facet = _facet_named(column, matcher)
    return facet is not None and all(matcher.find(cell, facet) for cell in column.cells)


def _facet_named(column: Column, matcher: Matcher) -> str | None:
    return matcher.facet(column.heading) or matcher.facet(re.sub(r" \d+$", "", column.heading))


def as_values_of_the_ontology(
    column: Column, name: str, uses: Counter[str], matcher: Matcher
) -> Coded | None:
    facet = _facet_named(column, matcher) or matcher.facet(name)
    if facet:
        for strip in (_LIST_NUMBERS, _RUNNING_NUMBERS):
            stripped = {re.sub(strip, "", value): value for value in uses}
            better = sum(
                t != value and bool(matcher.find(t, facet)) for t, value in stripped.items()
            )
            if better > sum(bool(matcher.find(value, facet)) for value in uses):
                return Coded(facet, strip=strip)
        matched = any(matcher.find(value, facet) for value in uses)
        if not uses or matched or any(map(matcher.nearly, list(uses)[:50])):
            return Coded(facet)
    homes = Counter(home for value in uses for home in matcher.facets_with(value))
    known = [value for value in uses if matcher.facets_with(value)]
    if _name_their_facets(uses) and any(
        matcher.facet(split[0]) for split in map(headings.prefixed, uses) if split
    ):
        return Coded()
    if sum(uses[value] for value in known) * 2 <= uses.total():
        return None
    home, count = homes.most_common(1)[0]
    return Coded(home if count == len(known) else "")
