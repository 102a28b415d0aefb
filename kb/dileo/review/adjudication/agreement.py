"""How far the codings of the same papers agree, by class and by facet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from dileo.model.answers import is_bookkeeping
from dileo.model.fields import Content, fields_of
from dileo.model.notebook import short_repr
from dileo.model.records import Annotation, NoAnswer, Statement, Value
from dileo.review.adjudication.comparison import ByCoder
from dileo_mining.agreement import Agreement, agreement, agreement_of_codes
from dileo_mining.agreement.coefficients import Codes
from dileo_ontology import Ontology


@dataclass(frozen=True, slots=True)
class ClassAgreement:
    name: str
    facet: str | None
    definition: str | None
    papers: int  # in which some coder found the class
    disagreements: int  # those of them in which another did not
    confused_with: str | None  # what was chosen instead in half of the disputes or more
    agreement: Agreement
    disputed: list[str]  # the papers of those disagreements


@dataclass(frozen=True, slots=True)
class CodingAgreement:
    coders: list[str]
    papers: int
    overall: Agreement
    facets: dict[str, Agreement]
    classes: list[ClassAgreement]  # the most disputed first
    fields: dict[str, Agreement]
    compared: list[str]  # the papers
    field_papers: dict[str, list[str]]  # those in which two coders filled in each field

    __repr__ = short_repr


def coding_agreement(
    papers: Sequence[ByCoder], ontology: Ontology, ids: Sequence[str] = ()
) -> CodingAgreement:
    """An item is a paper and a class that somebody used; a coder rates it present or absent.

    With the papers' `ids`, the result also names the papers that it counts.
    """

    def named(rows: Iterable[int]) -> list[str]:
        return [ids[row] for row in rows] if ids else []

    chosen = [
        {
            coder: {a.subject for a in coding if isinstance(a, Annotation) and not a.object}
            for coder, coding in codings.items()
            if any(_is_of_classes(each, ontology) for each in coding)
        }
        for codings in papers
    ]
    grid = _Grid(chosen)
    terms = ontology.class_named
    used = sorted(grid.names & terms.keys())
    facets = {name: ontology.facet_of(terms[name].iri) for name in used}
    facet_of = {name: ontology.classes[iri].name if iri else None for name, iri in facets.items()}
    families = {
        name: {name, *map(ontology.name, ontology.descendants(terms[name].iri))} for name in used
    }
    confusions, classes = _confusions(chosen, facet_of), []
    for name in used:
        found, rows, result = grid.of_class(families[name])
        disputed = len(rows)
        instead = min(confusions[name], key=lambda n: (-confusions[name][n], n), default=None)
        usual = instead is not None and 2 * confusions[name][instead] >= disputed > 0
        details = (name, facet_of[name], terms[name].definition, found, disputed)
        classes.append(ClassAgreement(*details, instead if usual else None, result, named(rows)))
    classes.sort(key=lambda found: (-found.disagreements, found.papers, found.name))
    by_facet = {}
    for facet in (facet for facet in ontology.facets if facet in facets.values()):
        own = {name: families[name] for name in used if facets[name] == facet}
        sets = grid.sets(own)
        by_facet[ontology.name(facet)] = replace(
            grid.pooled(own.values()), alpha_jaccard=sets.alpha_jaccard, alpha_masi=sets.alpha_masi
        )
    coders = sorted({coder for codings in papers for coder in codings})
    overall, ratings = grid.pooled(families.values()), _field_ratings(papers, coders, ontology)
    fields = {name: r for name, rows in ratings.items() if (r := agreement(rows, coders)).items}
    filled = {
        name: named(n for n, row in enumerate(ratings[name]) if len(row) - row.count(None) > 1)
        for name in fields
    }
    return CodingAgreement(coders, len(papers), overall, by_facet, classes, fields, [*ids], filled)


def _is_of_classes(statement: Statement, ontology: Ontology) -> bool:
    """A coder who has only filled in fields has not yet said which classes are absent."""
    if isinstance(statement, NoAnswer):
        return statement.question in ontology.class_named
    return isinstance(statement, Annotation)


def _field_ratings(
    papers: Sequence[ByCoder], coders: list[str], ontology: Ontology
) -> dict[str, list[list[frozenset[Content] | None]]]:
    """An item is a paper; a coder who has not yet filled in the field gives no rating."""
    given: dict[str, dict[tuple[int, str], set[Content]]] = defaultdict(lambda: defaultdict(set))
    for row, codings in enumerate(papers):
        for coder, coding in codings.items():
            for each in coding:
                if isinstance(each, Value):
                    given[each.property][row, coder].add(each.value)
                elif isinstance(each, NoAnswer):
                    given[each.question][row, coder].add(each.reason)
    found = {}
    for name, field in fields_of(ontology).items():
        if name in given and not is_bookkeeping(ontology, field.iri):
            ratings = {place: frozenset(values) for place, values in given[name].items()}
            rows = [[ratings.get((row, coder)) for coder in coders] for row in range(len(papers))]
            found[name] = rows
    return found


class _Grid:
    """Papers by coders, for any class."""

    def __init__(self, chosen: Sequence[Mapping[str, set[str]]]) -> None:
        self._chosen = chosen
        self.coders = sorted({coder for paper in chosen for coder in paper})
        self._blank = np.full((len(chosen), len(self.coders)), -1, np.intp)
        self._cells: defaultdict[str, list[int]] = defaultdict(list)
        for row, paper in enumerate(chosen):
            for coder, names in paper.items():
                cell = row * len(self.coders) + self.coders.index(coder)
                self._blank.flat[cell] = 0
                for name in names:
                    self._cells[name].append(cell)
        self.names = set(self._cells)

    def _codes(self, names: Iterable[str]) -> Codes:
        codes = self._blank.copy()
        codes.flat[[cell for name in names for cell in self._cells.get(name, ())]] = 1
        return codes

    def of_class(self, names: Iterable[str]) -> tuple[int, list[int], Agreement]:
        """The papers with any of `names`, the rows of the disputed ones, and the agreement."""
        codes = self._codes(names)
        found, missed = (codes == 1).any(axis=1), (codes == 0).any(axis=1)
        disputed = np.flatnonzero(found & missed).tolist()
        return int(found.sum()), disputed, agreement_of_codes(codes, self.coders)

    def pooled(self, families: Iterable[set[str]]) -> Agreement:
        codes = np.concatenate([self._blank[:0], *map(self._codes, families)])
        papers = np.arange(len(codes)) % max(len(self._blank), 1)
        return agreement_of_codes(codes, self.coders, papers)

    def sets(self, families: Mapping[str, set[str]]) -> Agreement:
        """With a paper as the item, and as its rating the set of these classes that it has."""

        def rating(names: set[str] | None) -> frozenset[str] | None:
            found = (
                name for name, family in families.items() if not family.isdisjoint(names or ())
            )
            return None if names is None else frozenset(found)

        rows = [[rating(paper.get(coder)) for coder in self.coders] for paper in self._chosen]
        return agreement(rows, self.coders)


def _confusions(
    chosen: Iterable[Mapping[str, set[str]]], facet_of: Mapping[str, str | None]
) -> defaultdict[str, Counter[str]]:
    """In how many papers one coder chose a class, and another a second one of the same facet."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for paper in chosen:
        swaps = {
            (name, instead)
            for mine, theirs in permutations(paper.values(), 2)
            for name, instead in product(mine - theirs, theirs - mine)
            if facet_of.get(name) == facet_of.get(instead)
        }
        for name, instead in swaps:
            counts[name][instead] += 1
    return counts
