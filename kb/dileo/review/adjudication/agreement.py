"""How far the codings of the same papers agree, by class and by facet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from dileo.model.records import Annotation
from dileo.review.adjudication.comparison import ByCoder
from dileo_mining.agreement import Agreement, agreement_of_codes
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


@dataclass(frozen=True, slots=True)
class CodingAgreement:
    coders: list[str]
    papers: int
    overall: Agreement
    facets: dict[str, Agreement]
    classes: list[ClassAgreement]  # the most disputed first


def coding_agreement(papers: Sequence[ByCoder], ontology: Ontology) -> CodingAgreement:
    """An item is a paper and a class that somebody used; a coder rates it present or absent."""
    chosen = [
        {
            coder: {a.subject for a in coding if isinstance(a, Annotation) and not a.object}
            for coder, coding in codings.items()
        }
        for codings in papers
    ]
    grid = _Grid(chosen)
    terms = ontology.class_named
    used = sorted(grid.names & terms.keys())
    facets = {name: ontology.facet_of(terms[name].iri) for name in used}
    facet_of = {name: ontology.classes[iri].name if iri else None for name, iri in facets.items()}
    confusions, classes = _confusions(chosen, facet_of), []
    for name in used:
        below = (ontology.classes[iri].name for iri in ontology.descendants(terms[name].iri))
        found, disputed, result = grid.of_class({name, *below})
        instead = min(confusions[name], key=lambda n: (-confusions[name][n], n), default=None)
        usual = instead is not None and 2 * confusions[name][instead] >= disputed > 0
        details = (name, facet_of[name], terms[name].definition, found, disputed)
        classes.append(ClassAgreement(*details, instead if usual else None, result))
    classes.sort(key=lambda found: (-found.disagreements, found.papers, found.name))
    by_facet = {
        ontology.classes[facet].name: grid.pooled([name for name in used if facets[name] == facet])
        for facet in ontology.facets
        if facet in facets.values()
    }
    return CodingAgreement(grid.coders, len(papers), grid.pooled(used), by_facet, classes)


class _Grid:
    """Papers by coders, for any class."""

    def __init__(self, chosen: Sequence[Mapping[str, set[str]]]) -> None:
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

    def of_class(self, names: Iterable[str]) -> tuple[int, int, Agreement]:
        """The papers with any of `names`, those of them that are disputed, and the agreement."""
        codes = self._codes(names)
        found, missed = (codes == 1).any(axis=1), (codes == 0).any(axis=1)
        return int(found.sum()), int((found & missed).sum()), agreement_of_codes(codes, self.coders)

    def pooled(self, names: Sequence[str]) -> Agreement:
        codes = np.concatenate([self._blank[:0], *(self._codes([name]) for name in names)])
        return agreement_of_codes(codes, self.coders)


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
