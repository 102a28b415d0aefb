"""Recognising the columns that stand for one class each."""

import re
from collections import Counter

from dileo.readers.headers import column_key
from dileo.sheets import headings
from dileo.sheets.mapping import DEFAULT_FACET, Coded
from dileo.sheets.ontology_matching import Matcher
from dileo.sheets.proposal.column import Column
from dileo.sheets.spelling import key

_ZERO = re.compile(r"0([.,]0+)?")
_FEW = re.compile(r"\d")
_VENUE = re.compile(
    r"(journal|conference|workshop|symposium|magazine|book|bookchapter|chapter|thesis|preprint"
    r"|tech(nical)?report)(papers?|articles?|proceedings|s)?"
)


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
    # A workshop may be a method, but not in a list that also has journals and conferences.
    venues = {
        column.index: kind[1]
        for column in candidates
        if named[column.index].facet == DEFAULT_FACET
        and (kind := _VENUE.fullmatch(column_key(column.heading)))
    }
    if {"journal", "conference"} <= set(venues.values()):
        named |= dict.fromkeys(venues, Coded("Venue type"))
    # Counts of coded passages are marks too, in a sheet or a facet of little else. Unlike
    # scores and measurements, they are often 0.
    with_zeros = [c for c in candidates if c.is_counts and "0" in map(key, c.cells)]
    counted = [c for c in with_zeros if not c.is_marks]
    worded = any(c.cells and not (c.is_marks or c.is_counts) for c in columns)
    counted = [c for c in counted if not worded or named[c.index].facet != DEFAULT_FACET]
    zeros = sum(c.share(_ZERO) for c in counted)
    matrix = len(counted) >= max(3, len(columns) / 2) and zeros >= 0.4 * len(counted)
    marked = {
        named[c.index].facet for c in (with_zeros if matrix else candidates) if c.is_marks or matrix
    }

    def stands_for_a_class(column: Column) -> bool:
        if column.is_marks or (matrix and column in counted):
            return True
        facet = named[column.index].facet
        siblings = [c for c in candidates if named[c.index].facet == facet]
        if facet not in marked or facet == DEFAULT_FACET:
            return False
        return not column.cells or (
            all(c.is_counts or not c.cells for c in siblings) and column.share(_FEW) > 0.9
        )

    return {c.index: named[c.index] for c in candidates if stands_for_a_class(c)}


def as_marks(column: Column, coded: Coded, matcher: Matcher | None) -> Coded | None:
    """None for a column of totals, of the review's progress, or of no class of the ontology."""
    label = coded.label or headings.plain(column.heading)
    if matcher:
        facet = matcher.facet(coded.facet)
        term = matcher.find(label, facet) or matcher.find(column.heading, facet)
        if term is None:
            meant = facet is not None or matcher.nearly(label)
            return Coded(facet or "", coded.label) if meant else None
        return Coded(
            matcher.facet_above(term), None if matcher.find(column.heading) == term else term
        )
    progress = coded.facet == DEFAULT_FACET and headings.is_workflow(column.heading)
    return None if progress or headings.names_a_total(label) else coded
