"""What the papers support: their associations, and the structure that fits best."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dileo_mining.details import Fit, Structure
from dileo_mining.patterns import structure
from dileo_mining.patterns.associations import FEWEST_PAPERS, LEVEL, PairTests, pair_tests
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.describe import ALPHA
from dileo_mining.patterns.fisher import Family
from dileo_mining.patterns.frequency import Descriptions, increase_in, reaches
from dileo_mining.patterns.result import Progress
from dileo_mining.patterns.sample import Sample
from dileo_mining.patterns.structure import Candidate, Forest
from dileo_mining.patterns.variables import Mask

FEWEST_VARIABLES = 3  # with a confirmed feature, for a structure to be more than a pair


@dataclass(frozen=True, eq=False)
class Chosen:
    """A gradient, types or practices."""

    candidate: Candidate
    corpus: Corpus  # all papers, in the columns that the model reads
    sample: Sample  # of those
    members: Mask  # groups × the sample's papers
    confirmed: Descriptions  # in the columns that are mined


Weighed = tuple[list[Fit], Chosen | None]


@dataclass(frozen=True, eq=False)
class Evidence:
    sample: Sample
    pairs: PairTests
    fits: list[Fit]
    chosen: Chosen | None

    @classmethod
    def of(cls, corpus: Corpus, seed: int, progress: Progress) -> Self:
        sample = Sample.of(corpus, seed)
        pairs = pair_tests(sample.corpus, sample.variables, seed, progress)
        weigh = _weighed if corpus.links is None else _weighed_links
        fits, chosen = weigh(corpus, sample, pairs, progress)
        return cls(sample, pairs, fits if chosen or pairs.found else [], chosen)

    @property
    def structure(self) -> Structure:
        if self.chosen:
            return self.chosen.candidate.structure
        return "associations" if self.pairs.found else "none"

    @property
    def p_value(self) -> float:
        """The diffuse test counts only where a structure bears it out."""
        return min(self.pairs.p_value, self.pairs.diffuse_p if self.chosen else 1)


def _weighed(corpus: Corpus, sample: Sample, pairs: PairTests, progress: Progress) -> Weighed:
    diffuse = pairs.diffuse_p <= LEVEL
    if not (pairs.found or diffuse) or not len(sample.columns):
        return [], None
    forest = Forest.of(pairs, sample.features, sample.variables)
    columns = [*pairs.leaning, *(column for pair in pairs.found for column in pair[:2])]
    names = sample.variables.variable[sample.features.sources[columns].any(axis=0)]
    linked = np.isin(sample.answers.variable, names) | (not forest.linked and diffuse)
    larger = forest.linked or diffuse
    found = structure.candidates(
        sample.corpus, sample.answers, sample.folds, forest, linked, larger, sample.seed, progress
    )
    running = list(found)
    while (chosen := structure.choose(running)).structure != "associations":
        running.remove(chosen)  # unless something can be said of it
        members = chosen.model.members(sample.scores(chosen.model, sample.corpus)[None])[0]
        if chosen.structure == "practices" and not _combine(members):
            continue
        refits = structure.without_each_fold(chosen.model, sample.answers, sample.folds)[0]
        confirmed = sample.confirmed(members, refits, alpha_of(chosen.structure))
        sources = sample.features.sources[confirmed.any(axis=0)].any(axis=0)
        if len(np.unique(sample.variables.variable[sources])) >= FEWEST_VARIABLES:
            fits = structure.comparison(found, chosen)
            return fits, Chosen(chosen, corpus, sample, members, confirmed)
    return structure.comparison(found, chosen), None


def _weighed_links(corpus: Corpus, sample: Sample, pairs: PairTests, progress: Progress) -> Weighed:
    """Links that share a class would pull papers into one type, so no model is given them whole.

    Papers differ in the classes that they link or, failing that, in how they link the same classes.
    """
    if not pairs.found and pairs.diffuse_p > LEVEL:
        return [], None
    classes = sample.reading(corpus.ends)
    tests = pair_tests(classes.corpus, classes.variables, sample.seed, progress)
    fits, chosen = _weighed(corpus.ends, classes, tests, progress)
    if chosen:
        increase = increase_in(sample.features.X, chosen.members)
        links = chosen.confirmed[:, corpus.link_ends].any(axis=2) & sample.features.usable
        links &= reaches(increase, alpha_of(chosen.candidate.structure))
        if links.any():
            return fits, replace(chosen, confirmed=links)
    wiring = _weighed_wiring(corpus, sample, pairs, progress)
    return wiring if wiring[0] else (fits * (not chosen), None)


def _weighed_wiring(
    corpus: Corpus, sample: Sample, pairs: PairTests, progress: Progress
) -> Weighed:
    """A link is a question only for the papers that have both of its classes."""
    possible = corpus.ends.asserted[:, corpus.link_ends].all(axis=2)
    corpus = replace(corpus, missing=corpus.missing | ~possible)
    sample = replace(sample, corpus=corpus.take(sample.papers))
    if len(pairs.found) < 2:
        return [], None
    a, b = np.array([pair[:2] for pair in pairs.found]).T
    features = sample.features._replace(known=~sample.corpus.missing)
    tables = features.tables(a, b)
    log_p = tables.turned(~tables.positive).log_p()
    wired = np.flatnonzero(Family.of(tables).adjusted(log_p) <= LEVEL)
    used = np.isin(np.arange(len(features.usable)), [a[wired], b[wired]]) & sample.variables.mark
    sample = replace(sample, variables=replace(sample.variables, used=used))
    found = [pairs.found[n] for n in wired if used[a[n]] and used[b[n]]]
    pairs = pairs._replace(found=found, diffuse_p=1.0, leaning=np.flatnonzero(used))
    return _weighed(corpus, sample, pairs, progress)


def _combine(members: Mask) -> bool:
    """Practices that occur in no more combinations than there are practices are really types."""
    papers = np.unique(members, axis=1, return_counts=True)[1]
    return bool((papers >= FEWEST_PAPERS).sum() > len(members))


def alpha_of(structure: Structure) -> float:
    """The end of a gradient is a third of the papers, and differs from the rest only by degree."""
    return 0.0 if structure == "gradient" else ALPHA
