"""Which papers have which classes and links, with the hierarchy rolled up."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from functools import cached_property, reduce
from operator import and_

import numpy as np

from dileo.analysis.insights.groups import Groups
from dileo.analysis.insights.names import Names
from dileo.analysis.insights.paper_sets import Catalogue, CitedPapers, PaperSet
from dileo.model.records import Paper
from dileo.review.codings.table import CodingTable

Link = tuple[str, str, str]


class CodedPapers:
    """The papers with a class of a facet, and those that were `read` and found to have none.

    Any other would count as having done none of the classes. `papers` describes all of the
    catalogue, and `cite` reads the records of some papers, or with None of all.
    """

    def __init__(
        self,
        names: Names,
        table: CodingTable,
        catalogue: Catalogue,
        cite: Callable[[Collection[str] | None], Mapping[str, Paper]],
        read: Collection[str] = (),
        excluded: Collection[str] = (),
    ) -> None:
        self.names, self.catalogue, self.cite = names, catalogue, cite
        everyone = catalogue.where(np.ones(len(catalogue.ids), bool))
        self.papers = CitedPapers(everyone, lambda: cite(None))
        self.excluded = catalogue.of(excluded)
        self._table, self.shared = table, table.shared
        self._terms = [names.ontology.name(iri) for iri in table.iris]
        rows = catalogue.rows(table.papers)
        coded = {k: catalogue.at(held) for k, held in table.papers_by_class(rows).items()}
        classes = {name for facet in names.facets for name in names.members(facet)}
        begun = (papers for kind, papers in coded.items() if self._terms[kind] in classes)
        self.ids = catalogue.union([read, *begun]) - self.excluded
        self._rows = np.where(np.append(self.ids.mask, False)[rows], rows, -1)
        below = defaultdict(list)
        for kind, papers in coded.items():
            for above in names.lineage(self._terms[kind]):
                below[above].append(papers)
        self._having = {name: catalogue.union(sets) & self.ids for name, sets in below.items()}

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def table(self) -> CodingTable:
        return self._table.without(set(self._table.papers).difference(self.ids))

    @cached_property
    def links(self) -> dict[Link, PaperSet]:
        """As coded, not rolled up."""
        terms = self._terms
        return {
            (terms[s], terms[p], terms[o]): self.catalogue.at(rows)
            for (s, p, o), rows in self._table.papers_by_link(self._rows).items()
        }

    @cached_property
    def _groups(self) -> Groups:
        names, terms = self.names, self._terms
        return Groups(self.catalogue, self._table, self._rows, lambda n: names.lineage(terms[n]))

    def having(self, name: str) -> PaperSet:
        return self._having.get(name, self.catalogue.nobody)

    def groups_having(self, name: str) -> Mapping[str, Set[str]]:
        """In which of its groups each paper with groups has the class."""
        return self._groups.having(name)

    def together(self, *classes: str) -> PaperSet:
        """The papers that have all the classes, and in one group if they have groups."""
        return self.in_one_group(reduce(and_, map(self.having, classes)), classes)

    def in_one_group(self, papers: Set[str], classes: Sequence[str]) -> PaperSet:
        """Of papers that have all the classes, those that do not keep them in different groups."""
        return self._groups.together(self.catalogue.of(papers), classes)

    def by_use(self, facet: str) -> list[str]:
        """A facet's classes, the commonest first. A deprecated one that nobody used is no gap."""
        terms, members = self.names.classes, self.names.members(facet)
        current = [name for name in members if self.having(name) or not terms[name].deprecated]
        return sorted(current or [facet], key=lambda name: -len(self.having(name)))

    @cached_property
    def years(self) -> dict[str, int]:
        ids, coded = self.catalogue.ids, set(self.ids)
        spans = self.catalogue.years.items()
        return {paper: year for year, rows in spans for paper in ids[rows] if paper in coded}

    def dated(self, papers: Collection[str], year: int | None) -> PaperSet:
        """Those of the papers that are of this year, or with None of any."""
        return self.catalogue.of(papers) & self.catalogue.published(year)

    def newest(self, papers: Collection[str], count: int | None = None) -> Sequence[str]:
        return self.catalogue.of(papers).newest(count)
