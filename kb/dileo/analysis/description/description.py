"""Everything that describes a study, and finding a part of it by name."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from dileo.analysis.description.counts import Distribution
from dileo.analysis.description.cross import (
    LEGIBLE_COLUMNS,
    LEGIBLE_ROWS,
    CrossTable,
    cross_table,
    most_varied,
)
from dileo.analysis.description.facets import facet_distribution
from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.paper_sets import CitedPapers
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo_ontology import UnknownTermError


@dataclass(frozen=True)
class Description:
    """Years and venues are those of all `papers`; facets and fields, of the `coded` ones."""

    papers: CitedPapers = field(repr=False)
    coded: CodedPapers = field(repr=False)
    facets: Sequence[Distribution]
    fields: Sequence[Distribution]
    years: Distribution
    venues: Distribution
    model_labelled: Mapping[str, str] = field(repr=False)  # the model that coded each such paper

    @property
    def uncoded(self) -> Set[str]:
        return self.papers.ids - self.coded.ids

    def axis(self, text: str) -> Distribution:
        """A facet, a field, "year", "venue", or a class for those below it, in any letter case."""
        axes = (*self.facets, *self.fields, self.years, self.venues)
        for matches in (
            [axis for axis in axes if text == axis.name],
            [axis for axis in axes if name_key(text) in map(name_key, (axis.name, axis.label))],
        ):
            if matches:
                return matches[0]
        try:
            name = self.coded.names.find(text)
        except UnknownTermError:
            known = ", ".join(axis.label for axis in axes)
            raise DileoError(f"{text!r} is no facet or field; there are {known}") from None
        known_facet = next((facet for facet in self.facets if facet.name == name), None)
        return known_facet or facet_distribution(self.coded, name)

    def cross(self, rows: str, columns: str) -> CrossTable:
        """A cross-table of two things that `axis` finds."""
        return cross_table(self.axis(rows), self.axis(columns))

    def crosses(self, pairs: Sequence[tuple[str, str]] = ()) -> list[CrossTable]:
        """Of these pairs; by default, of the most varied facet against the next and the year."""
        if pairs:
            return [self.cross(rows, columns) for rows, columns in pairs]
        facets = [f for f in self.facets if f.name in self.coded.names.research_facets]
        if not (first := most_varied(facets, LEGIBLE_ROWS)):
            return []
        second = most_varied([f for f in facets if f is not first], LEGIBLE_COLUMNS)
        against = (second, self.years if self.years.used[1:] else None)
        return [cross_table(first, axis) for axis in against if axis]
