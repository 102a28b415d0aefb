"""What the papers support: their layout, their associations, and the structure that fits best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dileo_mining.details import Fit, Structure
from dileo_mining.patterns import confirmation, structure
from dileo_mining.patterns.associations import FEWEST_PAPERS, LEVEL, Features, PairTests, pair_tests
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.describe import ALPHA
from dileo_mining.patterns.fisher import Family, Tables
from dileo_mining.patterns.frequency import Descriptions, increase_in, reaches
from dileo_mining.patterns.models import Answers, Array, Model
from dileo_mining.patterns.repeats import repeated
from dileo_mining.patterns.result import Integers, Note, Progress
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.stability import SAMPLE
from dileo_mining.patterns.structure import Candidate, Forest
from dileo_mining.patterns.variables import Mask, Variables

FEWEST_VARIABLES = 3  # with a confirmed feature, for a structure to be more than a pair
CHUNK = 10_000  # papers that are placed at once


@dataclass(frozen=True, eq=False)
class Sample:
    """The papers that tests and fits use: at most SAMPLE, and each repeated paper once."""

    papers: Integers
    corpus: Corpus
    variables: Variables
    repeats: list[Integers]
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, seed: int) -> Self:
        papers = np.sort(stream(seed, "sample").permutation(len(corpus.asserted))[:SAMPLE])
        drawn = corpus.take(papers)
        sample = cls(papers, drawn, Variables.of(drawn), [], seed)
        row_of = Vectors.of_features(drawn.asserted).row_of
        blocks = sample.variables.block[sample.columns]
        if not len(blocks) or not (repeats := repeated(sample.answers, blocks, row_of, seed)):
            return sample
        once = np.delete(papers, np.concatenate([same[1:] for same in repeats]))
        drawn = corpus.take(once)
        return cls(once, drawn, Variables.of(drawn), [papers[same] for same in repeats], seed)

    @cached_property
    def features(self) -> Features:
        return Features.of(self.corpus, self.variables)

    @cached_property
    def columns(self) -> Integers:
        return structure.model_columns(self.corpus, self.variables)

    @cached_property
    def answers(self) -> Answers:
        return structure.answers_of(self.corpus, self.variables, self.columns)

    @cached_property
    def folds(self) -> Integers:
        return structure.folds_of(len(self.papers), self.seed)

    def scores(self, model: Model, corpus: Corpus) -> Array:
        """Patterns × papers: how far each paper of a whole corpus belongs to each pattern."""
        count, parts = len(corpus.asserted), []
        for papers in np.array_split(np.arange(count), -(-count // CHUNK)):
            answers = structure.answers_of(
                corpus.take(papers), self.variables, self.columns, self.answers.overall
            )
            parts.append(model.profiles() @ model.posterior(answers)[0][0])
        return np.hstack(parts)

    def confirmed(self, members: Mask, fits: Model, alpha: float) -> Descriptions:
        """The features that reach an FI of `alpha` in these patterns, and hold up without help."""
        features = self.features
        proposed = reaches(increase_in(features.X, members), alpha) & features.usable
        silenced = confirmation.silenced(self.corpus, self.variables, features, self.columns)
        return confirmation.confirmed(
            proposed, members.sum(axis=1), fits, self.folds, self.answers, silenced, features
        )

    def notes(self, rows: Integers) -> list[Note]:
        """`rows` gives each paper's row in the caller's matrix."""
        repeats = (tuple(sorted(rows[same].tolist())) for same in self.repeats)
        return [
            *self.variables.notes,
            *self._missing_together(),
            *(Note("repeated", rows=same) for same in sorted(repeats)),
        ]

    def _missing_together(self) -> list[Note]:
        """Facets whose answers the same papers leave out, each named by its first column."""
        columns = np.unique(self.corpus.facets, return_index=True)[1]
        columns = columns[self.corpus.missing[:, columns].any(axis=0)]
        if len(columns) < 2:
            return []
        missing = self.corpus.missing[:, columns].astype(np.int64)
        (a, b), counts = np.triu_indices(len(columns), 1), missing.sum(axis=0)
        papers = np.full(len(a), len(missing))
        tables = Tables(papers, counts[a], counts[b], (missing.T @ missing)[a, b])
        together = Family.of(tables).adjusted(tables.log_p()) <= LEVEL
        group = np.arange(len(columns))
        for one, other in zip(a[together], b[together], strict=True):
            group[group == group[other]] = group[one]
        sets = (columns[group == name] for name in np.unique(group))
        return [Note("missing together", tuple(own.tolist())) for own in sets if len(own) > 1]


@dataclass(frozen=True, eq=False)
class Evidence:
    sample: Sample
    pairs: PairTests
    structure: Structure
    fits: list[Fit]
    chosen: Candidate | None = None  # the gradient, types or practices
    confirmed: Descriptions | None = None  # their features

    @classmethod
    def of(cls, corpus: Corpus, seed: int, progress: Progress) -> Self:
        sample = Sample.of(corpus, seed)
        pairs = pair_tests(sample.corpus, sample.variables, seed, progress)
        plain: Structure = "associations" if pairs.found else "none"
        diffuse = pairs.diffuse_p <= LEVEL
        if not (pairs.found or diffuse) or not len(sample.columns):
            return cls(sample, pairs, plain, [])
        forest = Forest.of(pairs, sample.features, sample.variables)
        columns = [*pairs.leaning, *(column for pair in pairs.found for column in pair[:2])]
        names = sample.variables.variable[sample.features.sources[columns].any(axis=0)]
        linked = np.isin(sample.answers.variable, names) | (not forest.linked and diffuse)
        # Links also join up through the classes that they share, which no pair shows.
        joined = forest.linked or (corpus.links is not None and len(pairs.found) > 1)
        found = structure.candidates(
            sample.corpus,
            sample.answers,
            sample.folds,
            forest,
            linked,
            joined or diffuse,
            seed,
            progress,
        )
        running = list(found)
        while (chosen := structure.choose(running)).structure != "associations":
            members = chosen.model.members(sample.scores(chosen.model, sample.corpus)[None])[0]
            if chosen.structure == "practices" and not _combine(members):
                running.remove(chosen)
                continue
            refits = structure.without_each_fold(chosen.model, sample.answers, sample.folds)[0]
            confirmed = sample.confirmed(members, refits, alpha_of(chosen.structure))
            sources = sample.features.sources[confirmed.any(axis=0)].any(axis=0)
            if len(np.unique(sample.variables.variable[sources])) >= FEWEST_VARIABLES:
                fits = structure.comparison(found, chosen)
                return cls(sample, pairs, chosen.structure, fits, chosen, confirmed)
            running.remove(chosen)  # it predicts well, but nothing can be said of it
        return cls(sample, pairs, plain, structure.comparison(found, chosen) if pairs.found else [])

    @property
    def p_value(self) -> float:
        """The diffuse test counts only where a structure bears it out."""
        return min(self.pairs.p_value, self.pairs.diffuse_p if self.chosen else 1)


def _combine(members: Mask) -> bool:
    """Practices that occur in no more combinations than there are practices are really types."""
    papers = np.unique(members, axis=1, return_counts=True)[1]
    return bool((papers >= FEWEST_PAPERS).sum() > len(members))


def alpha_of(structure: Structure) -> float:
    """The end of a gradient is a third of the papers, and differs from the rest only by degree."""
    return 0.0 if structure == "gradient" else ALPHA
