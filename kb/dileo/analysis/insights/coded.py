"""Which papers have which classes and links, with the hierarchy rolled up."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import islice

from dileo.analysis.insights.names import Names
from dileo.model.records import Annotation, Paper
from dileo.review.codings.table import CodingTable, Integers

Link = tuple[str, str, str]


class CodedPapers:
    """The papers of `table`, and the `classless` ones, which were read and found to have none.

    `papers` describes them, and may describe others too.
    """

    def __init__(
        self,
        names: Names,
        table: CodingTable,
        papers: Mapping[str, Paper],
        classless: Iterable[str] = (),
    ) -> None:
        self.names = names
        self.table = table
        self.ids = list(dict.fromkeys([*table.papers, *classless]))
        self.papers = papers
        terms = [names.ontology.name(iri) for iri in table.iris]
        self.links: dict[Link, set[str]] = {  # as coded, not rolled up
            (terms[s], terms[p], terms[o]): self._named(rows)
            for (s, p, o), rows in table.papers_by_link().items()
        }
        self._having: dict[str, set[str]] = defaultdict(set)
        for kind, rows in table.papers_by_class().items():
            having = self._named(rows)
            for above in names.lineage(terms[kind]):
                self._having[above] |= having
        grouped = self._named(table.individuals[table.individuals[:, 1] > 0, 0])
        codings = table.without(set(self.ids) - grouped).annotations(names.ontology)
        self._groups = {paper: self._classes_by_group(held) for paper, held in codings.items()}

    def __len__(self) -> int:
        return len(self.ids)

    def _named(self, rows: Integers) -> set[str]:
        return set(map(self.ids.__getitem__, rows.tolist()))

    def _classes_by_group(self, annotations: Iterable[Annotation]) -> dict[str, set[str]]:
        """A class coded outside any group is about the whole paper, so it holds in each."""
        groups: dict[str | None, set[str]] = defaultdict(set)
        for annotation in annotations:
            for name in filter(None, (annotation.subject, annotation.object)):
                groups[annotation.group].update(self.names.lineage(name))
        everywhere = groups.pop(None, set())
        return {group: classes | everywhere for group, classes in groups.items() if group}

    def having(self, name: str) -> Set[str]:
        return self._having.get(name, frozenset())

    def groups_having(self, name: str) -> Mapping[str, Set[str]]:
        """In which of its groups each paper with groups has the class."""
        return self._groups_by_class.get(name, {})

    @cached_property
    def _groups_by_class(self) -> dict[str, dict[str, set[str]]]:
        found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for paper, groups in self._groups.items():
            for group, classes in groups.items():
                for name in classes:
                    found[name][paper].add(group)
        return found

    def together(self, *classes: str) -> set[str]:
        """The papers that have all the classes, and in one group if they have groups."""
        rarest, *others = sorted(map(self.having, classes), key=len)
        return self.in_one_group(set(rarest).intersection(*others), classes)

    def in_one_group(self, papers: set[str], classes: Sequence[str]) -> set[str]:
        """Of papers that have all the classes, those that do not keep them in different groups."""
        apart = [
            paper
            for paper in self._groups.keys() & papers
            if not any(group.issuperset(classes) for group in self._groups[paper].values())
        ]
        return papers.difference(apart) if apart else papers

    def by_use(self, facet: str) -> list[str]:
        """A facet's classes, the commonest first. A deprecated one that nobody used is no gap."""
        terms, members = self.names.classes, self.names.members(facet)
        current = [name for name in members if self.having(name) or not terms[name].deprecated]
        return sorted(current or [facet], key=lambda name: -len(self.having(name)))

    @cached_property
    def years(self) -> dict[str, int]:
        return {paper: year for paper in self.ids if (year := self.papers[paper].year)}

    def dated(self, name: str, year: int | None) -> set[str]:
        """The papers with a class that are of this year, or with None of any."""
        papers = self.having(name) & self.years.keys()
        return {paper for paper in papers if year in (None, self.years[paper])}

    @cached_property
    def _rank(self) -> dict[str, int]:
        in_order = sorted(sorted(self.ids), key=lambda paper: -self.years.get(paper, 0))
        return {paper: rank for rank, paper in enumerate(in_order)}

    def newest(self, papers: Set[str], count: int | None = None) -> Sequence[str]:
        if len(papers) ** 2 > len(self) * (count or len(papers) // 10):  # they soon turn up
            return list(islice(filter(papers.__contains__, self._rank), count))
        return heapq.nsmallest(count or len(papers), papers, key=self._rank.__getitem__)
