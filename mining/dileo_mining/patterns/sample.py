"""The papers that tests and fits use, read as variables."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dileo_mining.patterns import confirmation, structure
from dileo_mining.patterns.associations import LEVEL, Features
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.fisher import Family, Tables
from dileo_mining.patterns.frequency import Descriptions, increase_in, reaches
from dileo_mining.patterns.models import Answers, Array, Model
from dileo_mining.patterns.repeats import repeated
from dileo_mining.patterns.result import Integers, Note
from dileo_mining.patterns.rows import Vectors
from dileo_mining.patterns.seeds import stream
from dileo_mining.patterns.stability import SAMPLE
from dileo_mining.patterns.variables import Mask, Variables

CHUNK = 10_000  # papers that are placed at once


@dataclass(frozen=True, eq=False)
class Sample:
    """At most SAMPLE papers, and each repeated paper once."""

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
        # Papers with the same classes tend to have the same links, however many those are.
        judged = sample if corpus.links is None else sample.reading(corpus.ends)
        blocks = judged.variables.block[judged.columns]
        if not len(blocks) or not (repeats := repeated(judged.answers, blocks, row_of, seed)):
            return sample
        once = np.delete(papers, np.concatenate([same[1:] for same in repeats]))
        drawn = corpus.take(once)
        return cls(once, drawn, Variables.of(drawn), [papers[same] for same in repeats], seed)

    def reading(self, corpus: Corpus) -> Self:
        """The same papers, in other columns."""
        drawn = corpus.take(self.papers)
        return replace(self, corpus=drawn, variables=Variables.of(drawn))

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
