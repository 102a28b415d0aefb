"""Sheets of ratings: a column for each rater, or a row for each rating."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.model.identity import name_key
from dileo.model.prose import some
from dileo.readers.headers import column_key, usual_names
from dileo.readers.tables import Table, lacks_a_header

RATER_NAMES = ("rater", "reviewer", "screener", "coder", "annotator", "judge")
RATING_NAMES = ("decision", "rating", "vote", "verdict", "include", "included", "label", "value")
_OTHER_RATING_NAMES = ("score", "class", "code", "category", "grade", "answer")
YES_OR_NO = {
    **dict.fromkeys(["1", "yes", "true", "include"], True),
    **dict.fromkeys(["0", "no", "false", "exclude"], False),
}
_CONSENSUS = re.compile(r"(final|consensus|resolved|agreed|adjudicated)(decision|label|included)?")

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—", "\\n"}
_SAME = {
    **dict.fromkeys(["included", "incl", "inc"], "include"),
    **dict.fromkeys(["excluded", "excl", "exc"], "exclude"),
    "y": "yes",
    "n": "no",
}
_NUMBER = re.compile(r"[+-]?\d{1,12}(?:[.,]\d+)?(?:e[+-]\d\d)?")
_ITEM_NAMES = ("item", "item id", "id", "paper", "paper id", "record id")
_SUMMARY = re.compile(r"(grand)?totals?|sum|mean|average|kappa")
_DESCRIBES = re.compile(
    r"title|abstract|year|doi|authors|url|journal|text|date|(notes?|comments?|remarks?).*|.*(reason|notes).*"
    r"|(dis)?agree(s|d|ment)?|match|conflict|diff(erence)?"
)


@dataclass(frozen=True)
class Ratings:
    raters: list[str]
    rows: list[Sequence[str | None]]  # one an item; several labels are sorted, and joined by "; "
    warnings: list[Problem]

    def values(self) -> list[list[Hashable | None]]:
        """The rows, with a number as a number and several labels as a set."""
        known = {text: _value(text) for row in self.rows for text in row if text}
        return [[known.get(text or "") for text in row] for row in self.rows]

    def scale(self, order: Sequence[str]) -> list[Hashable]:
        """Ratings that someone lists from lowest to highest, as `values` spells them."""
        named = list(filter(None, map(rating, order)))
        used = {text for row in self.rows for text in row if text}
        if order and len(used.intersection(named)) < min(2, len(used)):
            raise DileoError(f"the order names too few of the ratings: {some(sorted(used))}")
        return list(map(_value, named))


def _value(text: str) -> Hashable:
    labels = [float(part) if _NUMBER.fullmatch(part) else part for part in text.split("; ")]
    return frozenset(labels) if len(labels) > 1 else labels[0]


@lru_cache(maxsize=4096)
def rating(cell: str) -> str | None:
    """One spelling for each rating, whatever its case or number format; None if it is missing."""
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")
    if _NUMBER.fullmatch(text):
        return f"{float(text.replace(',', '.')):.15g}"
    return None if text in _MISSING else _SAME.get(text, text)


@lru_cache(maxsize=1024)
def is_consensus(name: str) -> bool:
    """Whether a name stands for the raters' joint result, and not for one of them."""
    return bool(_CONSENSUS.fullmatch(column_key(name)))


def read_ratings(table: Table, raters: Sequence[str] = ()) -> Ratings:
    """The ratings of the named raters, or of everyone. The first column names the item."""
    if layout := _row_layout(table):
        return _by_row(table, *layout, raters)
    stems = {row[0].rstrip("0123456789") for row in (table.header, *table.rows[:1])}
    if not raters and len(stems) == 1 and lacks_a_header(table):
        where = f"{table.name}, row {table.header_number}"
        raise InvalidDataError([Problem(where, "this looks like an item; add a row of headings")])
    item, warnings = table.find(*_ITEM_NAMES) or 0, []
    if _continues_the_header(table, item):
        warnings.append(Problem(table.where(0), "this row of headings is left out", "warning"))
        table = table.only(range(1, len(table.rows)))
    while table.rows and _SUMMARY.fullmatch(column_key(table.rows[-1][item])):
        warnings.append(Problem(table.where(-1), "this summary row is left out", "warning"))
        table = table.only(range(len(table.rows) - 1))
    if raters:
        columns = list(dict.fromkeys(_column(table, name) for name in raters))
    else:
        columns = _rater_columns(table, item, warnings)
    if len(columns) < 2:
        raise DileoError(
            f"{table.name}: agreement needs the item's id in the first column, then a column for "
            f"each of two raters or more; the columns are {', '.join(table.header)}"
        )
    names = [table.header[column] or table.letters[column] for column in columns]
    names = [
        name if names.count(name) == 1 else f"{name} ({table.letters[column]})"
        for name, column in zip(names, columns, strict=True)
    ]
    table.refuse_failed_formulas(columns)
    scale = _scale(cell for column in columns for cell in table.column(column))
    cells = [[scale[cell] for cell in table.column(column)] for column in columns]
    warnings += _own_scales(table, columns, cells)
    return Ratings(names, list(zip(*cells, strict=True)), warnings)


def _continues_the_header(table: Table, item: int) -> bool:
    """Whether the first row names no item, and has only words that no other row has."""
    first, *rest = table.rows or [()]
    if not rest or (first[item] and not usual_names((first[item],))):
        return False
    words = set(map(rating, first)) - {None}
    numbers = any(map(_NUMBER.fullmatch, first))
    return not numbers and words.isdisjoint(map(rating, {cell for row in rest for cell in row}))


def _scale(cells: Iterable[str]) -> dict[str, str | None]:
    """The rating in each cell, which may depend on what the other cells hold."""
    scale = _labels(set(cells))
    if "+" in scale:  # a dash is then a minus, and no missing rating
        scale |= dict.fromkeys(scale.keys() & {"-", "–", "−"}, "-")
    used = set(scale.values()) - {None}
    if len(used) > 2 and used <= YES_OR_NO.keys():
        return {c: value and ("yes" if YES_OR_NO[value] else "no") for c, value in scale.items()}
    return scale


def _labels(cells: set[str]) -> dict[str, str | None]:
    """A comma separates labels if one of them occurs alone too, or they do in another order."""
    listed = {cell: [rating(part) for part in re.split(r"[;|\n]", cell)] for cell in cells}
    texts = {text for found in listed.values() for text in found if text}
    parts = {t: frozenset(filter(None, map(rating, t.split(",")))) for t in texts}
    spellings = Counter(parts.values())
    for text, found in parts.items():
        alone = (found & texts) - YES_OR_NO.keys()
        if len(found) < 2 or not (alone or spellings[found] > 1):
            parts[text] = frozenset({text})
    return {cell: _joined(parts[text] for text in found if text) for cell, found in listed.items()}


def _joined(labels: Iterable[Iterable[str]]) -> str | None:
    return "; ".join(sorted({label for found in labels for label in found})) or None


def _row_layout(table: Table) -> tuple[int, int, int] | None:
    """The columns of the item, the rater and the rating, if the sheet has a row for each rating."""
    who, what = table.find(*RATER_NAMES), table.find(*RATING_NAMES, *_OTHER_RATING_NAMES)
    if who is None or what is None or table.header.count(table.header[who]) > 1:
        return None
    others = [column for column in range(len(table.header)) if column not in (who, what)]
    named = [column for name in _ITEM_NAMES if (column := table.find(name)) is not None]
    # Two raters' columns may be named "annotator" and "label"; then no item has a second row.
    alike = (set(table.column(who)) & set(table.column(what))) - {""}
    candidates = named + (others[:1] if alike else others)
    repeating = (c for c in candidates if len(set(table.column(c))) < len(table.rows))
    item = next(repeating, None if alike or not candidates else candidates[0])
    return None if item is None else (item, who, what)


def _column(table: Table, name: str) -> int:
    return table.header.index(name) if name in table.header else table.require(name)


def _rater_columns(table: Table, item: int, warnings: list[Problem]) -> list[int]:
    """Every column but the item's, a consensus, and those that have no value in common with any."""
    columns_of_cells = [table.column(column) for column in range(len(table.header))]
    labels = _labels({cell for cells in columns_of_cells for cell in cells})
    values = [Counter(filter(None, map(labels.get, cells))) for cells in columns_of_cells]
    candidates = [
        column
        for column, name in enumerate(table.header)
        if column != item and not (_DESCRIBES.fullmatch(column_key(name)) or is_consensus(name))
    ]
    users = Counter(value for column in candidates for value in values[column])
    sharing = [c for c in candidates if any(users[value] > 1 for value in values[c])]
    columns = sharing or candidates
    if len(columns) > 2 and columns[0] < item and max(values[columns[0]].values(), default=0) == 1:
        del columns[0]  # row numbers
    for column in (c for c, own in enumerate(values) if own and c != item and c not in columns):
        message = f"{table.header[column]!r} is not taken for a rater; --raters chooses the columns"
        warnings.append(Problem(table.where_column(column), message, "warning"))
    repeated = [name for name, count in values[item].items() if count > 1]
    if repeated and values[item].keys() <= users.keys():
        raise DileoError(
            f"{table.where_column(item)}: the first column must name the item, but it holds "
            "ratings; add a column of ids, or name the raters with --raters"
        )
    if repeated:
        message = f"{repeated[0]!r} has several rows, and each counts as an item"
        warnings.append(Problem(table.where_column(item), message, "warning"))
    return columns


def _own_scales(table: Table, columns: list[int], cells: list[list[str | None]]) -> list[Problem]:
    """A rating that only one rater ever gives may be a slip, or another word for the same."""
    used = [{text for text in column if text and "; " not in text} for column in cells]
    users = Counter(
        label
        for column in cells
        for label in {label for text in set(column) if text for label in text.split("; ")}
    )
    return [
        Problem(
            table.where(ratings.index(value), column), f"no other rater uses {value!r}", "warning"
        )
        for column, ratings, values in zip(columns, cells, used, strict=True)
        for value in sorted(values)[:20]
        if users[value] == 1 and not _NUMBER.fullmatch(value)
    ]


def _by_row(table: Table, item: int, who: int, what: int, chosen: Sequence[str]) -> Ratings:
    table.refuse_failed_formulas([item, who, what])
    scale = _scale(table.column(what))
    spellings: dict[str, str] = {}
    items: dict[str, dict[str, str]] = {}
    problems = []
    # A sheet of codes has a row for each label; in one of ratings, a second row is a slip.
    several = what == table.find("class", "code", "category", "label") and not (
        set(scale.values()) <= {None, *YES_OR_NO}
        or all(_NUMBER.fullmatch(v or "0") for v in scale.values())
    )
    for index, row in enumerate(table.rows):
        name, value = spellings.setdefault(name_key(row[who]), row[who]), scale[row[what]]
        if value and not (name and row[item]):
            problems.append(Problem(table.where(index), "the item or the rater is missing"))
        elif value and several:
            given = items.setdefault(row[item], {})
            given[name] = (
                _joined(text.split("; ") for text in (given.get(name, value), value)) or value
            )
        elif value and items.setdefault(row[item], {}).setdefault(name, value) != value:
            message = f"an earlier row gives {name}'s rating of {row[item]} differently"
            problems.append(Problem(table.where(index), message))
    if problems:
        raise InvalidDataError(problems)
    for name in chosen:
        if name_key(name) not in spellings:
            present = ", ".join(spellings.values())
            raise DileoError(f"{table.name}: no rater is named {name!r}; the raters are {present}")
    raters = [spellings[name_key(name)] for name in chosen] or [
        name for name in spellings.values() if name and not is_consensus(name)
    ]
    return Ratings(raters, [list(map(given.get, raters)) for given in items.values()], [])
