"""The classes in each group of the papers that have groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property

import numpy as np

from dileo.analysis.insights.paper_sets import Catalogue, Mask, PaperSet, Rows
from dileo.review.codings.table import CodingTable, grouped_by


class Groups:
    """A class coded outside any group is about the whole paper, so it holds in each."""

    def __init__(
        self,
        catalogue: Catalogue,
        table: CodingTable,
        rows: Rows,
        lineage: Callable[[int], Iterable[str]],
    ) -> None:
        """`rows` gives each paper of the table its row, or -1 if it does not count."""
        self._catalogue, self._names = catalogue, table.groups
        self._held: dict[str, list[Rows]] = defaultdict(list)
        self._masks: dict[str, Mask] = {}
        papers, groups = table.individuals.T
        papers = rows[papers[groups > 0]]
        grouped = np.zeros(len(catalogue.ids) + 1, bool)
        grouped[papers], grouped[-1] = True, False
        self.papers = catalogue.where(grouped[:-1])
        if not self.papers:
            return
        # A place is a group of a paper, or the rest of that paper.
        papers = rows[table.individuals[:, 0]]
        keys = np.where(grouped[papers], papers.astype(np.int64) * len(table.groups) + groups, -1)
        keys, place = np.unique(keys, return_inverse=True)
        self._paper, self._group = np.divmod(keys, len(table.groups))
        self._is_group = (self._group > 0) & (keys >= 0)
        across = table.links[place[table.links[:, 0]] != place[table.links[:, 2]]]
        linked = table.class_links(across)  # a link's object counts where its subject is
        holders = np.concatenate([table.types[:, 0], linked[0]])
        kinds = np.concatenate([table.types[:, 1], linked[3]])
        for kind, places in grouped_by(kinds, place[holders]).items():
            for name in lineage(kind):
                self._held[name].append(places)

    def together(self, papers: PaperSet, classes: Sequence[str]) -> PaperSet:
        """Of papers that have all the classes, those that do not keep them in different groups."""
        if not papers & self.papers:
            return papers
        apart = self.papers.mask.copy()
        apart[self._paper[np.logical_and.reduce(list(map(self._having, classes)))]] = False
        return papers - self._catalogue.where(apart)

    def having(self, name: str) -> Mapping[str, Set[str]]:
        """In which of its groups each paper with groups has the class."""

        def read() -> dict[str, set[str]]:
            found, places = defaultdict(set), self._having(name)
            for row, group in zip(self._paper[places], self._group[places], strict=True):
                found[self._catalogue.ids[row]].add(self._names[group])
            return dict(found)

        return _WhenAsked(read) if self.papers else {}

    def _having(self, name: str) -> Mask:
        if name not in self._masks:
            coded = np.zeros(len(self._paper), bool)
            for places in self._held.get(name, ()):
                coded[places] = True
            everywhere = np.zeros(len(self._catalogue.ids) + 1, bool)
            everywhere[self._paper[coded & ~self._is_group]] = True
            self._masks[name] = (coded | everywhere[self._paper]) & self._is_group
        return self._masks[name]


class _WhenAsked(Mapping[str, Set[str]]):
    def __init__(self, read: Callable[[], Mapping[str, Set[str]]]) -> None:
        self._read = read

    @cached_property
    def _found(self) -> Mapping[str, Set[str]]:
        return self._read()

    def __getitem__(self, paper: str) -> Set[str]:
        return self._found[paper]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)
