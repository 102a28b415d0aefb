"""The columns as a statistician would read them, whatever the layout of the sheet.

A variable is a single choice among several columns, or one column that is marked or not. A paper
that did not answer a variable says nothing about it.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.exclusive import SURPRISE, exclusive_sets, is_single_choice
from dileo_mining.patterns.fisher import Tables, log_choose
from dileo_mining.patterns.result import Integers, Note

SLIPS = 0.02  # the share of papers in which a restatement or a skip rule may have been mistyped
COPIES = 3  # so many restatements of one variable are no accident of layout, but a pattern
COVERED = 0.8  # of the papers that pass a gate, so many must answer what follows it
FEWEST_ASKED = 15  # papers

Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Variables:
    variable: Integers  # of each column: the first column of its variable
    mark: Mask  # of each column: whether it is a variable by itself
    used: Mask  # of each column: false if it is empty, inferred or restates others
    block: Integers  # of each mark: equal for those whose number on a paper is taken as given
    facets: Integers
    gates: dict[int, int] = field(default_factory=dict)  # by mark: the column that it depends on
    partial: set[int] = field(default_factory=set)  # choices among some of a facet's classes
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        X, width = corpus.asserted, corpus.asserted.shape[1]
        used = X.any(axis=0) & ~np.isin(np.arange(width), list(corpus.inferred))
        # Facets of one class are the loose marks of a sheet, and are read together.
        sizes = np.bincount(corpus.facets)
        facets = np.where(sizes[corpus.facets] > 1, corpus.facets, len(sizes))
        found = cls(np.arange(width), np.ones(width, bool), used, facets.copy(), facets)
        for facet in np.unique(facets[used]):
            columns = np.flatnonzero(used & (facets == facet))
            declared = facet < len(sizes) and len(sizes) > 1
            if declared and is_single_choice(X[:, columns]):
                found._join(columns)
            elif corpus.links is None:
                found._join_exclusive(corpus, columns, np.ones(len(X), bool))
                if declared and 2 * len(columns) <= used.sum():
                    found._find_partial(corpus, columns)
        if corpus.links is None:
            found._drop_restated(corpus)
            found._find_gates(corpus)
            found._find_follow_ups(corpus)
        return found

    def known(self, corpus: Corpus) -> Mask:
        """Papers × columns: whether the paper's having or lacking the class is an answer."""
        known = ~corpus.missing
        for mark, gate in self.gates.items():
            known[:, mark] &= corpus.asserted[:, gate] > 0
        for columns in self.choices():
            partial = self.variable[columns[0]] in self.partial
            answers = self.facets == self.facets[columns[0]] if partial else columns
            known[:, columns] = corpus.asserted[:, answers].any(axis=1, keepdims=True)
        return known | (corpus.asserted > 0)

    def choices(self) -> list[Integers]:
        answers = self.used & ~self.mark
        names = np.unique(self.variable[answers])
        return [np.flatnonzero(answers & (self.variable == name)) for name in names]

    def _join(self, columns: Integers) -> None:
        self.variable[columns], self.mark[columns] = columns[0], False

    def _join_exclusive(self, corpus: Corpus, columns: Integers, papers: Mask) -> None:
        for places in exclusive_sets(corpus.asserted[np.ix_(papers, columns)]):
            self._join(columns[places])
            if not corpus.hierarchy.descendants:
                self.notes.append(Note("one choice", tuple(columns[places].tolist())))

    def _find_partial(self, corpus: Corpus, columns: Integers) -> None:
        """A paper with another class of the facet did answer, unless a skip rule spared it."""
        choice = columns[~self.mark[columns]]
        if len(np.unique(self.variable[choice])) == 1:
            others = np.delete(corpus.asserted, choice, axis=1)
            answered = corpus.asserted[:, choice].any(axis=1)
            both = others[answered].sum(axis=0)
            gates = both >= np.maximum((1 - SLIPS) * answered.sum(), COVERED * others.sum(axis=0))
            if not (gates & (2 * others[~answered].sum(axis=0) < (~answered).sum())).any():
                self.partial.add(int(choice[0]))

    def _drop_restated(self, corpus: Corpus) -> None:
        """Leave out each column that a finer variable, or an earlier one as fine, determines."""
        X = corpus.asserted.astype(np.float32)
        known = self.known(corpus).astype(np.float32)
        both, asked = (X.T @ X).astype(np.int64), (X.T @ known).astype(np.int64)
        counts, answers = X.sum(axis=0).astype(np.int64), known.sum(axis=0).astype(np.int64)
        levels = np.bincount(self.variable[self.used], minlength=len(counts))
        sources = np.lexsort((corpus.facets, -levels))[: np.count_nonzero(levels)]
        used, notes = self.used.copy(), []
        for source in sources:
            columns = np.flatnonzero(used & (self.variable == source))
            if counts[columns].sum() < 3:
                continue
            # The last level holds the papers that have none of the source's columns.
            having, of = (
                np.vstack([part[columns], np.maximum(whole - part[columns].sum(axis=0), 0)])
                for part, whole in ((both, counts), (asked, answers))
            )
            restated = self._determined(having, np.maximum(of, having), source, used)
            targets = [
                np.flatnonzero(restated & (self.variable == name))
                for name in np.unique(self.variable[restated])
            ]
            if sum(len(t) == levels[self.variable[t[0]]] for t in targets) < COPIES:
                used &= ~restated
                notes += [Note("restated", (*t.tolist(),), (*columns.tolist(),)) for t in targets]
        if len(notes) < 2 or 2 * used.sum() >= self.used.sum():  # or most of the sheet is a pattern
            self.used, self.notes = used, self.notes + notes

    def _determined(self, having: Integers, of: Integers, source: int, used: Mask) -> Mask:
        """The columns that papers have just when they are at certain levels of the source."""
        fixed = 2 * having > of
        errors = np.where(fixed, of - having, having).sum(axis=0)
        slips = np.bincount(self.variable, errors * used, len(used))[self.variable]
        papers, levels = of.sum(axis=0), len(of) - 1
        nearly = ~self.mark & (slips <= 2 * SLIPS * papers)
        found: Mask = used & (self.variable != source) & ((errors == 0) | nearly)
        if not self.mark[source]:
            # To have a class just when a question is answered, or is not, is a skip rule.
            found &= nearly | (fixed[:-1].any(axis=0) & ((of > 0) & ~fixed)[:-1].any(axis=0))
        if not found.any():
            return found
        evidence = log_choose(papers, having.sum(axis=0)) - log_choose(papers, errors)
        evidence -= log_choose(levels + 1, fixed.sum(axis=0))
        best = np.zeros(len(used))
        np.maximum.at(best, self.variable[found], evidence[found])
        beyond = np.where(nearly, best[self.variable], evidence) > SURPRISE + 2 * np.log(used.sum())
        return np.asarray(found & beyond)

    def _find_gates(self, corpus: Corpus) -> None:
        """Skip logic: several marks, or a whole facet, that only papers with some class have."""
        X, marks = corpus.asserted, self.used & self.mark
        counts = X.sum(axis=0, dtype=np.int64)
        outside = counts[:, None] - X.T.astype(np.float32) @ X.astype(np.float32)
        least = SURPRISE + 2 * np.log(max(self.used.sum(), 1))
        for facet in np.unique(self.facets[marks]):
            own = marks & (self.facets == facet)
            loose = facet > corpus.facets.max() or 2 * own.sum() > marks.sum()
            inside = (
                own[:, None] & (outside <= SLIPS * counts[:, None]) & ~np.eye(len(own), dtype=bool)
            )
            gates = np.flatnonzero(inside.sum(axis=0) >= (2 if loose else own.sum()))
            for gate in gates[np.argsort(counts[gates], kind="stable")]:
                columns = np.flatnonzero(inside[:, gate] & self.mark & own)
                answered, passed = X[:, columns].any(axis=1), X[:, gate] > 0
                sizes = len(X), answered.sum(), passed.sum(), (answered & passed).sum()
                if len(columns) < 2 or sizes[3] < max(COVERED * sizes[2], FEWEST_ASKED):
                    continue
                if -Tables(*np.array(sizes)[:, None]).log_p()[0] > least + len(columns):
                    own[columns] = False
                    self.gates |= dict.fromkeys(columns.tolist(), int(gate))
                    self.block[columns] = self.block.max() + 1
                    self.notes.append(Note("skip logic", tuple(columns.tolist()), (int(gate),)))
                    self._join_exclusive(corpus, columns, passed)

    def _find_follow_ups(self, corpus: Corpus) -> None:
        """A class that opens a whole question is a gate for any lone mark that needs it too."""
        X, gates = corpus.asserted > 0, set(self.gates.values())
        for columns in self.choices():
            answered = X[:, columns].any(axis=1) | corpus.missing[:, columns[0]]
            if min(answered.sum(), (~answered).sum()) >= FEWEST_ASKED:
                slips = np.not_equal(X, answered[:, None]).sum(axis=0)
                gates.update(np.flatnonzero(self.used & (slips <= SLIPS * len(X))).tolist())
        counts, least = X.sum(axis=0), SURPRISE + np.log(max(self.used.sum() * len(gates), 1))
        for gate in sorted(gates, key=lambda gate: (counts[gate], gate)):
            both = X[X[:, gate]].sum(axis=0)
            inside = self.used & self.mark & (counts - both <= SLIPS * counts)
            inside[[gate, *self.gates]] = False
            marks = np.flatnonzero(inside & (counts < counts[gate]))
            sizes = np.broadcast_arrays(len(X), counts[marks], counts[gate], both[marks])
            if len(marks := marks[-Tables(*sizes).log_p() > least]):
                self.gates |= dict.fromkeys(marks.tolist(), gate)
                self.notes.append(Note("skip logic", tuple(marks.tolist()), (gate,)))
