"""Recognising the columns that stand for one class each."""

import re
from collections import Counter

from dileo.sheets import headings
from dileo.sheets.cells import mark
from dileo.sheets.mapping import DEFAULT_FACET, Coded
from dileo.sheets.matching import Matcher
from dileo.sheets.proposal.column import FEW_PAPERS, Column
from dileo.sheets.spelling import key


def mark_columns(columns: list[Column]) -> dict[int, Coded]:
    """The columns that stand for one class each, with the facet and class that they name."""
    splits = {column.index: headings.prefixed(column.heading) for column in columns}
    candidates = [c for c in columns if c.heading and (c.is_marks or c.is_counts or not c.cells)]
    prefixes = Counter(key(split[0]) for c in candidates if (split := splits[c.index]))
    named = {}
    for column in candidates:
        split = splits[column.index]
        shared = split is not None and prefixes[key(split[0])] > 1
        if column.group and not (split and split[2] and shared):
            named[column.index] = Coded(headings.plain(column.group))
        elif split and (split[2] or shared):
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

    def stands_for_a_class(column: Column) -> bool:
        facet = named[column.index].facet
        if column.is_marks or (facet in marked and facet != DEFAULT_FACET):
            return True
        return matrix and column in with_zeros

    return {c.index: named[c.index] for c in candidates if stands_for_a_class(c)}


def as_marks(column: Column, coded: Coded, rows: int, matcher: Matcher | None) -> Coded | str:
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
        if yes > max(FEW_PAPERS, 0.7 * rows, 0.98 * column.cells.total()):
            return "the same in nearly every row"
    return coded
