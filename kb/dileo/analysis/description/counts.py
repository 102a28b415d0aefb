"""Counts that keep their papers, so that every number can lead to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Literal

from dileo.analysis.insights.names import INFERRED, capitalised
from dileo.analysis.insights.paper_sets import PaperSet
from dileo.analysis.insights.trends import wilson
from dileo.model.records import NOT_REPORTED, NOTHING_APPLIES

NO_ENTRY = "no entry"
_LEADING_NUMBER = re.compile(r"\s*([<>≤≥]?)=?\s*(\d+(?:\.\d+)?)(?![^\W\d])")

Places = tuple[Collection[str], str | None]  # papers, and a group of each
Kind = Literal["facet", "year", "venue", "number", "date", "text"]


@dataclass(frozen=True)
class Count:
    """The `papers`, out of `of`, that have one class or value."""

    name: str
    label: str
    papers: Set[str] = field(repr=False)
    of: int
    depth: int = 0  # how far below the facet's own subclasses a class is
    parent: str | None = None  # the label of the class that it is listed under
    # For a paper that has it in only some of its groups, those groups.
    groups: Mapping[str, Set[str]] = field(default_factory=dict, repr=False)
    inferred: bool = False

    @classmethod
    def at(cls, label: str, places: Collection[Places], of: int) -> "Count":
        whole = set[str]().union(*(papers for papers, group in places if not group))
        groups: dict[str, set[str]] = defaultdict(set)
        for papers, group in places:
            if group:
                for paper in filterfalse(whole.__contains__, papers):
                    groups[paper].add(group)
        whole.update(groups)
        return cls(label, label, whole, of, groups=groups)

    def __len__(self) -> int:
        return len(self.papers)

    @property
    def title(self) -> str:
        return capitalised(self.label) + INFERRED * self.inferred

    @property
    def share(self) -> float:
        return len(self) / (self.of or 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the share: Wilson's, at 95%."""
        return wilson(len(self), self.of)


@dataclass(frozen=True)
class Distribution:
    """How `of` papers fall over a facet's classes, or over a field's values."""

    name: str
    label: str
    kind: Kind
    of: int
    counts: tuple[Count, ...] = field(repr=False)
    answered: PaperSet = field(repr=False)  # the papers of all the counts
    # The papers that have no class or value, by the reason why.
    missing: Mapping[str, Count] = field(repr=False)
    summary: Mapping[str, float | str] = field(default_factory=dict, repr=False)
    bookkeeping: bool = False  # of a field that is about the review, such as who read the paper

    @property
    def title(self) -> str:
        return capitalised(self.label)

    @property
    def used(self) -> list[Count]:
        return [count for count in self.counts if count.papers]

    @property
    def everyone(self) -> set[str]:
        """The papers that `of` counts."""
        return self.answered.union(*(count.papers for count in self.missing.values()))

    def commonest(self, most: int) -> list[Count]:
        """At most so many of the counts in use, in their order.

        None is kept of those that tie for the last places, if enough others remain.
        """
        used = self.used
        ranked = sorted(range(len(used)), key=lambda at: (-len(used[at]), used[at].depth))
        first_out = len(used[ranked[most]]) if ranked[most:] else 0
        clear = [at for at in ranked if len(used[at]) > first_out]
        kept = clear if 3 * len(clear) >= most or (clear and first_out == 1) else ranked[:most]
        return [used[at] for at in sorted(kept)]


def told_apart(counts: Sequence[Count]) -> list[str]:
    """The titles, with the parent before one that several classes share, such as "Other"."""
    uses = Counter(count.title for count in counts)
    return [
        f"{capitalised(c.parent)}: {c.label}" if c.parent and uses[c.title] > 1 else c.title
        for c in counts
    ]


def missing_counts(
    everyone: PaperSet, answered: Set[str], reasons: Mapping[str, Set[str]]
) -> dict[str, Count]:
    """Share out the papers without an answer. Those that give no reason have no entry."""
    rest, found = everyone - answered, {}
    for reason in (NOT_REPORTED, NOTHING_APPLIES, NO_ENTRY):
        papers = rest if reason == NO_ENTRY else rest & reasons.get(reason, set())
        found[reason], rest = Count(reason, reason, papers, len(everyone)), rest - papers
    return found


def text_counts(pairs: Iterable[tuple[Places, str]], of: int) -> list[Count]:
    """Papers by text. Texts that differ only in case or spacing are one, as most often spelled."""
    places: dict[str, list[Places]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for place, text in pairs:
        spelled = " ".join(text.split())
        places[spelled.casefold()].append(place)
        spellings[spelled.casefold()][spelled] += len(place[0])
    labels = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in spellings.items()}
    return in_order(Count.at(label, places[key], of) for key, label in labels.items())


def in_order(counts: Iterable[Count]) -> list[Count]:
    """The commonest first, unless the labels are a scale such as "<10", "10–99" and ">99"."""
    ranked = sorted(counts, key=lambda count: (-len(count), count.label.casefold()))
    steps = {c.name: m for c in ranked if (m := _LEADING_NUMBER.match(c.label))}
    if len(steps) < len(ranked):
        return ranked
    side = {"<": -1, "≤": -1, "": 0, ">": 1, "≥": 1}
    return sorted(ranked, key=lambda c: (float(steps[c.name][2]), side[steps[c.name][1]]))
