"""`study.estimates`: what all included papers are like, though people coded only a sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from dileo.analysis.insights import Insights
from dileo.analysis.insights.coded import CodedPapers
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.change import Change
from dileo.model.errors import DileoError
from dileo.model.prose import counted, some
from dileo.review.codings import Codings
from dileo.review.people import People
from dileo.review.sampling import Draw, population, read_draw, stage_draw
from dileo.review.screening import Screening
from dileo.review.screening.flow import Tally
from dileo_mining.estimation import FEWEST, Floats, Interval, Population, Rows, Sample

if TYPE_CHECKING:
    from dileo.assistance.estimates.predictions import Predictor


@dataclass(frozen=True, slots=True)
class Estimate:
    """`low` and `high` bound the share of all included papers, with 95% confidence."""

    name: str
    label: str
    facet: str | None
    share: float
    low: float
    high: float
    trend: Interval | None  # the change in the share each year, along a straight line
    more: int  # the papers still to code for the wanted precision


@dataclass(frozen=True, slots=True)
class Estimation:
    classes: list[Estimate]
    papers: Tally  # included
    counted: Tally  # coded before the sample was drawn, or all if every paper is coded
    sampled: Tally
    waiting: list[str]  # drawn, and not yet coded
    predictor: str | None
    assumed_random: bool
    unused: Tally  # drawn and coded, but after one that waits
    unscreened: Tally  # not among the included, since screening has not settled them


class Estimates:
    """Only people's codes count as true. A model's are predictions, even once accepted."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        codings: Codings,
        screening: Screening,
        insights: Insights,
        predictor: Callable[[], Predictor],
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._codings = codings
        self._screening = screening
        self._insights = insights
        self._predictor = predictor

    def population(self) -> set[str]:
        """The included papers; or, while screening has included none, all that it has not left out.

        Other counts then take only the coded papers, which here would turn a sample into a census.
        """
        with self._workspace.session():
            return population(self._papers, self._screening)

    def draw(self, size: int, seed: int | None = None) -> list[str]:
        """Draw and record a random sample of the uncoded papers, in the order to code them in.

        Args:
            size: Of the whole sample. A larger one contains the one drawn before.
            seed: Of the first draw, by default 0. It cannot be changed later.
        """
        with self._workspace.session():
            included, coded = self.population(), self._coded()
            draw = read_draw(self._workspace.db) or Draw(seed or 0, [], coded)
            if seed not in (None, draw.seed):
                raise DileoError(f"the sample has the seed {draw.seed}; another draw is not random")
            frame = draw.order(included - (draw.coded_before & coded))
            if not frame:
                raise DileoError("no included paper is left to code")
            least = max(len(draw.members(included, coded)), min(FEWEST, len(frame)))
            if not least <= size <= len(frame):
                raise DileoError(f"the sample can have {least:,} to {len(frame):,} papers")
            if size > len(draw.members(included, coded)):
                change = Change(summary=f"Draw a sample of {size:,} papers for estimates")
                stage_draw(draw, frame[:size], change)
                self._workspace.commit(change)
        return frame[:size]

    def waiting(self) -> list[str]:
        """The drawn papers that no person's accepted coding covers yet, in the order drawn."""
        with self._workspace.session():
            draw, coded = read_draw(self._workspace.db), self._coded()
            members = draw.members(self.population(), coded) if draw else []
        return [paper for paper in members if paper not in coded]

    def estimate(
        self, *, assume_random: bool = False, model: str | None = None, precision: float = 0.05
    ) -> Estimation:
        """Each class's share of the included papers, and its trend.

        Args:
            assume_random: Take the coded papers for a random sample, drawn elsewhere.
            model: Use this language model's codes as the predictions, not the suggester's.
            precision: The wanted half-width of an interval, for each class's `more`.
        """
        if not 0 < precision < 0.5:
            raise DileoError("the precision must be between 0 and 0.5, such as 0.05 for ±5 points")
        with self._workspace.session():
            coding, included = self._insights.coded(), self.population()
            known, sample, unused = self._design(included, assume_random)
            rest = sorted(included.difference(known))
            years = {paper.id: paper.year for paper in self._papers.list(["year"])}
            waiting = [] if assume_random or not rest else self.waiting()
            settled = {p for p, status in self._screening.status().items() if status == "excluded"}
            unscreened = years.keys() - included - settled - self._screening.further_reports()
        classes = _classes(coding)
        true, labels = (_marks(coding, classes, papers) for papers in (known, sample))
        predictor, predictions = None, np.zeros((0, len(classes)))
        if rest and classes:
            predictor, predictions = self._predictor().predict(
                model, classes, rest, sample, known, np.vstack([labels, true])
            )
        row_of = {paper: row for row, paper in enumerate(rest)}
        rows: Rows = np.array([row_of[paper] for paper in sample], np.intp)
        field = Population(true, Sample(predictions, rows, labels) if predictor else None)
        trends = field.trends([years.get(paper) for paper in (*known, *rest)])
        label, facet = coding.names.label, coding.names.facet
        estimates = [
            Estimate(name, label(name), facet(name), s.value, s.low, s.high, trend, more)
            for name, s, trend, more in zip(
                classes, field.shares(), trends, field.more(precision), strict=True
            )
        ]
        assumed = assume_random and bool(rest)
        return Estimation(
            estimates,
            Tally.of(included),
            Tally.of(known),
            Tally.of(sample),
            waiting,
            predictor,
            assumed,
            Tally.of(unused),
            Tally.of(unscreened),
        )

    def _coded(self) -> set[str]:
        return self._codings.coded() - self._people.model_labelled().keys()

    def _design(self, included: Set[str], assume_random: bool) -> tuple[list[str], ...]:
        """The papers that count for themselves, the sample for the others, and its unused end."""
        coded = self._coded() & included
        if not included:
            raise DileoError("no paper is included yet")
        if coded == included:
            return sorted(coded), [], []
        if assume_random:
            if len(coded) < FEWEST:
                raise DileoError(f"people have coded {len(coded)} papers; {FEWEST} are needed")
            return [], sorted(coded), []
        if (draw := read_draw(self._workspace.db)) is None:
            raise DileoError(
                f"people have coded {len(coded):,} of {counted(len(included), 'included paper')}, "
                "and no random sample is recorded. Draw one with `dileo estimate --draw 100`, or "
                "give --assume-random if these were drawn at random"
            )
        members = draw.members(included, coded)
        sample = list(takewhile(coded.__contains__, members))
        waiting = [paper for paper in members if paper not in coded]
        # Papers that a coder skipped, as the hard ones, are not missing at random.
        unused = [paper for paper in members[len(sample) :] if paper in coded]
        if len(sample) < FEWEST or (unused and draw.number(waiting[0]) <= min(draw.limits)):
            advice = f"code {some(waiting)}" if waiting else "draw more with --draw"
            if not self._people.model_labelled().keys().isdisjoint(waiting):
                advice += (
                    ". A model's accepted coding does not count, even once edited: code such a "
                    "paper under your name, and accept that in its place"
                )
            raise DileoError(
                f"of the sample's {counted(len(members), 'paper')}, only the first "
                f"{len(sample):,} are coded without a gap; {advice}"
            )
        return sorted(draw.coded_before & coded), sample, unused


def _classes(coding: CodedPapers) -> list[str]:
    """The facets' classes, and any other that is in use."""
    names = coding.names
    members = [name for facet in names.facets for name in coding.by_use(facet)]
    others = (name for name in names.classes if coding.having(name) and name not in names.facets)
    return list(dict.fromkeys([*members, *others]))


def _marks(coding: CodedPapers, classes: Sequence[str], papers: Sequence[str]) -> Floats:
    having = list(map(coding.having, classes))
    marks = [[paper in members for members in having] for paper in papers]
    return np.array(marks, float).reshape(len(papers), len(classes))
