"""Two facets as a grid: what has been done, and what the ontology allows but nobody has done."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import product

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.paper_sets import PaperSet
from dileo.model.notebook import short_repr
from dileo.model.terms import Triple
from dileo.review.screening.flow import Tally

Pair = tuple[str, str]
Directed = tuple[str, bool]  # a property, and whether it is coded from the rows to the columns


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    papers: Set[str]
    both: Set[str]  # the papers with both classes, even unlinked or in different groups
    expected: float  # papers that would have both if the two were unrelated
    allowed: bool
    tied: bool = False  # whether one is inferred from the other's facet

    @property
    def co_occurring(self) -> int:
        return len(self.both)

    @property
    def gap(self) -> bool:
        return self.allowed and not (self.papers or self.tied)


@dataclass(frozen=True)
class GapMap:
    row_facet: str
    column_facet: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[Cell, ...], ...]
    # The properties whose coded links the cells count. A paper with no such link, as when only its
    # classes were coded, counts wherever it has both classes.
    properties: tuple[str, ...]
    unlinked: Tally  # such papers
    grouped: bool  # whether some paper has both of a pair only in different groups
    left_out: int  # the rarest classes, when the grid's size was limited

    __repr__ = short_repr

    @property
    def gaps(self) -> list[Cell]:
        """The empty cells, the most surprising first."""
        mirrored = self.row_facet == self.column_facet  # then each pair has two cells
        rows = (row[at + 1 :] if mirrored else row for at, row in enumerate(self.cells))
        empty = (cell for row in rows for cell in row if cell.gap)
        return sorted(empty, key=lambda cell: -cell.expected)

    @property
    def largest(self) -> int:
        return max(len(cell.papers) for row in self.cells for cell in row)


def gap_map(
    coded: CodedPapers, row_facet: str, column_facet: str, most: int | None = None
) -> GapMap:
    """The grid of each facet's `most` commonest classes, or of all."""
    every_row, every_column = coded.by_use(row_facet), coded.by_use(column_facet)
    rows, columns = tuple(every_row[:most]), tuple(every_column[:most])
    directed, linked = _links_between(coded, row_facet, column_facet)
    union = coded.catalogue.union
    linking = union(papers for links in linked.values() for papers in links)

    unlinked_pairs = (pair for pair in product(rows, columns) if pair not in linked)
    linkable = _allowed(coded.names, unlinked_pairs, directed)
    apart: list[bool] = []

    def cell(row: str, column: str) -> Cell:
        both = coded.having(row) & coded.having(column)
        together = coded.in_one_group(both, (row, column))
        apart.append(len(together) < len(both))
        expected = len(coded.having(row)) * len(coded.having(column)) / (len(coded) or 1)
        papers = union(linked.get((row, column), ()))
        if allowed := bool(papers) or (row, column) in linkable:
            papers = union([papers, together - linking]) if linking else together
        return Cell(row, column, papers, both, expected, allowed, coded.names.tied(row, column))

    cells = tuple(tuple(cell(row, column) for column in columns) for row in rows)
    left_out = len({*every_row, *every_column} - {*rows, *columns})
    unlinked = Tally.of(coded.together(row_facet, column_facet) - linking)
    basis = tuple(sorted({link for link, _ in directed})), unlinked, any(apart)
    return GapMap(row_facet, column_facet, rows, columns, cells, *basis, left_out)


def allowed_pair(coded: CodedPapers, one: str, other: str) -> bool:
    """Whether the ontology allows two classes the links that are coded between their facets."""
    facets = coded.names.facet(one) or one, coded.names.facet(other) or other
    return bool(_allowed(coded.names, [(one, other)], _links_between(coded, *facets)[0]))


def _links_between(
    coded: CodedPapers, row_facet: str, column_facet: str
) -> tuple[set[Directed], dict[Pair, list[PaperSet]]]:
    names = coded.names
    directed = set()
    linked: dict[Pair, list[PaperSet]] = defaultdict(list)
    for (subject, link, target), papers in coded.links.items():
        for row, column, forwards in ((subject, target, True), (target, subject, False)):
            if (names.facet(row), names.facet(column)) == (row_facet, column_facet):
                directed.add((link, forwards))
                for pair in product(names.lineage(row), names.lineage(column)):
                    linked[pair].append(papers)
    return directed, linked


def _allowed(names: Names, pairs: Iterable[Pair], directed: Set[Directed]) -> set[Pair]:
    """Any two classes may share a paper; a link must fit its domain and range, and the axioms."""
    links = [(names.properties[p].iri, way) for p, way in directed if p in names.properties]
    if not links:
        return set(pairs)
    from dileo_ontology.reasoning.realisation import ruled_out

    fitting: dict[Triple, list[Pair]] = defaultdict(list)
    for pair in pairs:
        ends = [names.classes[name].iri for name in pair]
        for link, forwards in links:
            s, o = ends if forwards else ends[::-1]
            if names.ontology.allows(s, link, o):
                fitting[f"<{s}>", f"<{link}>", f"<{o}>"].append(pair)
    possible = fitting.keys() - ruled_out(names.ontology.logic, fitting)
    return {pair for link in possible for pair in fitting[link]}
