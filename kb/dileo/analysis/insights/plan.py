"""For a study being planned: what similar studies did, and which of them to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dileo.analysis.insights.coded import CodedPapers
from dileo.analysis.insights.paper_sets import PaperSet
from dileo.model.errors import DileoError
from dileo.model.notebook import short_repr
from dileo.model.records import Paper

_READING = 10
_TYPICAL_SHARE = 0.25


@dataclass(frozen=True)
class Choice:
    """A class or link that `support` of the similar papers have."""

    steps: tuple[str, ...]
    support: int
    share: float  # of the similar papers
    overall: float  # the share among all coded papers
    papers: tuple[str, ...]  # the newest few
    inferred: bool = False


@dataclass(frozen=True)
class Plan:
    classes: tuple[str, ...]
    matched: int  # how many of the classes each similar paper has: all, unless no paper does
    similar: int
    facets: dict[str, tuple[Choice, ...]]
    links: tuple[Choice, ...]
    reading: tuple[Paper, ...]  # the similar papers that made most of the common choices

    __repr__ = short_repr


def plan(coded: CodedPapers, classes: Sequence[str]) -> Plan:
    wanted = tuple(dict.fromkeys(classes))
    if not wanted:
        raise DileoError("name at least one class of the study that you are planning")
    matched, similar = _similar(coded, wanted)
    names = coded.names
    implied = {above for name in wanted for above in names.lineage(name)}
    conditions = {each for name in wanted for each in names.conditions.get(name, ())}
    restating = {above for name in conditions for above in names.lineage(name)}
    restating |= {n for n in names.conditions if any(names.follows_from(n, w) for w in wanted)}
    restating -= implied
    given_facets = set(map(names.facet, wanted))
    typical = np.zeros(len(coded.catalogue.ids), np.int32)

    def choice(steps: tuple[str, ...], everyone: PaperSet) -> Choice:
        papers = _choosing(coded, wanted, matched, similar & everyone, steps)
        if len(papers) >= _TYPICAL_SHARE * len(similar):
            np.add(typical, papers.mask, out=typical)
        shares = len(papers) / (len(similar) or 1), len(everyone) / (len(coded) or 1)
        newest = tuple(papers.newest(_READING))
        return Choice(steps, len(papers), *shares, newest, not names.inferred.isdisjoint(steps))

    def is_news(start: str, end: str) -> bool:
        by_definition = names.follows_from(start, end) or names.follows_from(end, start)
        return not by_definition and restating.isdisjoint((start, end))

    facets = {}
    for facet in sorted(names.facets, key=given_facets.__contains__):  # open questions first
        others = (n for n in names.members(facet) if n not in implied and n not in restating)
        if ranked := _ranked([choice((name,), coded.having(name)) for name in others]):
            facets[facet] = ranked
    links = _ranked(
        [choice(link, papers) for link, papers in coded.links.items() if is_news(*link[::2])]
    )
    rows = similar.rows[np.argsort(-typical[similar.rows], kind="stable")[:_READING]]
    reading = [coded.catalogue.ids[row] for row in rows]
    cited = coded.cite(reading)
    to_read = tuple(cited[paper] for paper in reading if paper in cited)
    return Plan(wanted, matched, len(similar), facets, links, to_read)


def papers_behind(coded: CodedPapers, plan: Plan, choice: Choice | None = None) -> PaperSet:
    """All the papers that a choice's `support` counts, or else those that `similar` does."""
    matched, similar = _similar(coded, plan.classes)
    if choice is None:
        return similar
    steps = choice.steps
    everyone = coded.links[steps[0], steps[1], steps[2]] if steps[1:] else coded.having(*steps)
    return _choosing(coded, plan.classes, matched, similar & everyone, steps)


def _choosing(
    coded: CodedPapers, wanted: Sequence[str], matched: int, papers: PaperSet, steps: Sequence[str]
) -> PaperSet:
    return coded.in_one_group(papers, (*wanted, *steps[::2])) if matched == len(wanted) else papers


def _similar(coded: CodedPapers, wanted: tuple[str, ...]) -> tuple[int, PaperSet]:
    if papers := coded.together(*wanted):
        return len(wanted), papers
    counts = np.sum([coded.having(name).mask for name in wanted], axis=0)
    # A paper that has them all, but in different groups, is as near as one that lacks one.
    most = min(int(counts.max(initial=0)), len(wanted) - 1)
    return most, coded.catalogue.where(counts >= max(most, 1))


def _ranked(choices: list[Choice]) -> tuple[Choice, ...]:
    made = (choice for choice in choices if choice.support)
    return tuple(sorted(made, key=lambda choice: (-choice.support, choice.steps)))
