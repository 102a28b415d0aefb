"""Three latent models of the papers, fitted by one EM.

Each puts a paper in one of several states, and gives each state a rate for each column. Every array
has a first axis of fits, so that restarts, folds and resamples are all worked out at once.
"""

# mypy: warn-return-any=False

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from dileo_mining.patterns.result import Binary, Integers
from dileo_mining.patterns.variables import Mask

PRIOR = 3.0  # papers' worth of the overall rates in each state
NODES = np.linspace(-3.2, 3.2, 15, dtype=np.float32)  # the places on a gradient
RIDGE = 1.5  # on its slopes; very steep ones would let a gradient pass for two types
TINY = 1e-5

Array = NDArray[Any]  # of float32


class Answers:
    """Papers × columns, with each column's variable."""

    def __init__(
        self, X: Binary, known: Mask, variable: Integers, mark: Mask, overall: Array | None = None
    ) -> None:
        self.X, self.known, self.variable, self.mark = X, known, variable, mark
        self.papers, self.width = X.shape
        self.siblings = ((variable[:, None] == variable) & ~mark).astype(np.float32)
        # Most marks are known for the same papers, so each such set of papers is one column.
        keys = [np.packbits(column).tobytes() for column in known.T & mark[:, None]]
        first = {key: column for column, key in reversed(list(enumerate(keys))) if mark[column]}
        self.asked = np.array([[key == own for own in keys] for key in first], np.float32)
        self.asked = self.asked.reshape(-1, self.width)
        self.design = np.hstack([X, known[:, list(first.values())]], dtype=np.float32)
        if overall is None:
            having, trials = self.tally(np.ones((1, self.papers), np.float32))
            overall = self.normalised((having[0] + 0.5) / (trials[0] + 1))
        self.overall = overall

    def only(self, columns: Mask) -> Self:
        """The same, as if no paper had answered the other columns."""
        X, known = self.X & columns, self.known & columns
        return type(self)(X, known, self.variable, self.mark, self.overall)

    def normalised(self, rates: Array) -> Array:
        if self.mark.all():
            return rates
        return rates / (rates @ self.siblings + self.mark)

    def tally(self, weights: Array) -> tuple[Array, Array]:
        """For each row of weights, the papers that have each column, and those that could."""
        sums = (weights.reshape(-1, self.papers) @ self.design).reshape(*weights.shape[:-1], -1)
        having = sums[..., : self.width]
        trials = sums[..., self.width :] @ self.asked
        return having, trials if self.mark.all() else trials + having @ self.siblings

    def log_likelihoods(self, rates: Array) -> Array:
        """Of each paper under each row of rates."""
        rates = np.clip(rates, TINY, 1 - TINY)
        lacking = np.log(1 - rates * self.mark)
        having = np.log(rates) - lacking
        terms = np.concatenate([having, lacking @ self.asked.T], axis=-1)
        flat = terms.reshape(-1, terms.shape[-1]) @ self.design.T
        return flat.reshape(*rates.shape[:-1], self.papers)


@dataclass(frozen=True, eq=False)
class Model:
    def rates(self, answers: Answers) -> Array:
        """Fits × states × columns."""
        raise NotImplementedError

    def log_shares(self) -> Array:
        """Fits × states."""
        raise NotImplementedError

    def improved(self, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        """The M-step, from each state's tally and its number of papers."""
        raise NotImplementedError

    def profiles(self) -> Array:
        """Patterns × states: how far each state belongs to each pattern."""
        raise NotImplementedError

    def members(self, scores: Array) -> Mask:
        """Fits × patterns × papers, from how far each paper belongs to each pattern."""
        return scores > 0.5

    def take(self, fits: Any) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[fits] for f in fields(self)})

    def joined(self, other: Self) -> Self:
        names = (f.name for f in fields(self))
        return replace(
            self, **{n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in names}
        )

    def posterior(self, answers: Answers) -> tuple[Array, Array]:
        """Each paper's chance of being in each state, and its log-likelihood."""
        return softmax(answers.log_likelihoods(self.rates(answers)) + self.log_shares()[..., None])


Fitted = TypeVar("Fitted", bound=Model)


def softmax(joint: Array) -> tuple[Array, Array]:
    """Normalise along the states, in place; also return the log of the sum."""
    peak = joint.max(axis=1, keepdims=True)
    joint -= peak
    np.exp(np.maximum(joint, -25, out=joint), out=joint)
    totals = joint.sum(axis=1, keepdims=True)
    joint /= totals
    return joint, (peak + np.log(totals))[:, 0]


def fit(
    model: Fitted, answers: Answers, steps: int, weights: Array | None = None
) -> tuple[Fitted, Array]:
    """EM, until no fit gains. `weights` is fits × papers. Also returns each paper's likelihood."""
    before = np.float32(-np.inf)
    for _ in range(steps):
        states, likelihoods = model.posterior(answers)
        total = (likelihoods if weights is None else likelihoods * weights).mean(axis=1)
        if np.all(np.abs(total - before) < 2e-4):
            return model, likelihoods
        before = total
        states = states if weights is None else states * weights[:, None]
        model = model.improved(answers, *answers.tally(states), states.sum(axis=2))
    return model, model.posterior(answers)[1]


@dataclass(frozen=True, eq=False)
class Types(Model):
    """Latent classes: each paper is of one type, within which the variables are independent."""

    type_rates: Array
    sizes: Array

    @classmethod
    def of(cls, answers: Answers, weights: Array) -> Self:
        return cls.improved(answers, *answers.tally(weights), weights.sum(axis=2))

    def rates(self, answers: Answers) -> Array:
        return self.type_rates

    def log_shares(self) -> Array:
        return np.log(self.sizes / self.sizes.sum(axis=1, keepdims=True))

    @classmethod
    def improved(cls, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        return cls((having + PRIOR * answers.overall) / (trials + PRIOR), sizes + 0.5)

    def profiles(self) -> Array:
        return np.eye(self.sizes.shape[1], dtype=np.float32)

    def members(self, scores: Array) -> Mask:
        return np.equal(scores.argmax(axis=1)[:, None], np.arange(scores.shape[1])[:, None])


@dataclass(frozen=True, eq=False)
class Gradient(Model):
    """One normal trait, along which each column's log-odds rise or fall."""

    levels: Array  # fits × 1 × columns
    slopes: Array

    @classmethod
    def of(cls, answers: Answers, slopes: Array) -> Self:
        levels = np.log(answers.overall / (1 - answers.overall * answers.mark))
        return cls(levels[None, None].astype(np.float32), slopes[None, None].astype(np.float32))

    def rates(self, answers: Answers) -> Array:
        odds = np.exp(np.clip(self.levels + NODES[:, None] * self.slopes, -20, 20))
        return answers.normalised(odds / (1 + odds * answers.mark))

    def log_shares(self) -> Array:
        log_shares = -(NODES**2) / 2 - np.log(np.exp(-(NODES**2) / 2).sum())
        return log_shares[None]

    def improved(self, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        """One Newton step for each column, shortened where a choice's columns all move at once."""
        prior = np.exp(self.log_shares())[..., None]  # one paper's worth, spread over the trait
        having, trials = having + prior * answers.overall, trials + prior
        rates = self.rates(answers)
        errors = having - trials * rates
        curves = trials * rates * (1 - rates * answers.mark) + TINY
        size, moment, square = (NODES**power @ curves for power in range(3))
        level_error = errors.sum(axis=1)
        slope_error = NODES @ errors - moment / size * level_error
        step = self._slope_step(answers, slope_error, square - moment**2 / size)
        levels = self.levels + np.clip((level_error - moment * step) / size, -1, 1)[:, None]
        return replace(self, levels=levels, slopes=self.slopes + step[:, None])

    def _slope_step(self, answers: Answers, errors: Array, curves: Array) -> Array:
        return np.clip((errors - RIDGE * self.slopes[:, 0]) / (curves + RIDGE), -1, 1)

    def profiles(self) -> Array:
        return np.array([-NODES, NODES])

    def members(self, scores: Array) -> Mask:
        """The third of the papers at each end."""
        return scores >= np.sort(scores)[..., [2 * scores.shape[2] // 3]]


class Thoroughness(Gradient):
    """A trait that raises every mark alike: some papers are simply given more classes."""

    def _slope_step(self, answers: Answers, errors: Array, curves: Array) -> Array:
        shared = (errors @ answers.mark) / (curves @ answers.mark + 1)
        return np.clip(shared, -1, 1)[:, None] * answers.mark


class FixedSlopes(Gradient):
    def _slope_step(self, answers: Answers, errors: Array, curves: Array) -> Array:
        return np.zeros_like(errors)


@dataclass(frozen=True, eq=False)
class Practices(Model):
    """Noisy-OR: a paper follows any of the practices, and each of those may give it a mark.

    In a choice, the practices' strengths add up to the odds of each answer.
    """

    strengths: Array  # fits × (the background, then each practice) × columns
    shares: Array  # fits × practices

    def _causes(self) -> Array:
        return _combinations(self.shares.shape[1])

    def rates(self, answers: Answers) -> Array:
        return answers.normalised(self._totals(answers))

    def _totals(self, answers: Answers) -> Array:
        marked = 1 - np.exp(self._causes() @ np.log(1 - self.strengths * answers.mark))
        if answers.mark.all():
            return marked
        return np.where(answers.mark, marked, self._causes() @ self.strengths)

    def log_shares(self) -> Array:
        following = self.profiles()
        return np.log(self.shares) @ following + np.log(1 - self.shares) @ (1 - following)

    def improved(self, answers: Answers, having: Array, trials: Array, sizes: Array) -> Self:
        totals = self._totals(answers) + TINY
        if not answers.mark.all():
            trials = trials / (totals @ answers.siblings + answers.mark)
        caused = self.strengths * (self._causes().T @ (having / totals))
        caused[:, 0] += answers.overall
        caused[:, 1:] += 0.1 * answers.overall
        strengths = caused / (self._causes().T @ trials + 1)
        shares = (sizes @ self.profiles().T + 0.5) / (sizes.sum(axis=1, keepdims=True) + 1)
        return type(self)(np.where(answers.mark, np.minimum(strengths, 0.995), strengths), shares)

    def profiles(self) -> Array:
        return self._causes()[:, 1:].T


@cache
def _combinations(count: int) -> Array:
    """States × causes: the background, and each combination of `count` practices."""
    bits = np.arange(2**count)[:, None] >> np.arange(count) & 1
    return np.hstack([np.ones((2**count, 1)), bits], dtype=np.float32)
