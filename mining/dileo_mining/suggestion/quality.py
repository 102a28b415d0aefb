"""How well suggestions agree with coders."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dileo_mining.suggestion.blend import Blend
from dileo_mining.suggestion.model import Floats
from dileo_mining.suggestion.signals import Shortlist

_FEWEST, _FOLDS = 10, 5


@dataclass(frozen=True, slots=True)
class Quality:
    """Mean F1 of the `top` classes of a paper, over `papers` coded papers that were held out."""

    papers: int
    top: int
    f1: float
    commonest_f1: float  # of always guessing the commonest classes
    best_possible_f1: float  # below 1 unless every paper has exactly `top` classes


def f1_at(top: int, scores: Floats, truth: Floats) -> float:
    """The mean over rows of F1 for the `top` best columns."""
    return f1_curve(top, scores, truth, truth.sum(axis=1))[-1]


def f1_curve(top: int, scores: Floats, truth: Floats, sizes: Floats) -> list[float]:
    """F1 at 1, 2 and so on. `sizes` counts each row's true classes, which may lack a column."""
    best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    hits = np.take_along_axis(truth, best, axis=1).cumsum(axis=1)
    f1 = 2 * hits / (np.arange(1, best.shape[1] + 1) + sizes[:, None])
    return list(map(float, f1.mean(axis=0)))


def cross_validate(blend: Blend, held_out: Shortlist, labels: sparse.csr_array) -> list[Quality]:
    """The quality at 1, 2 and so on; none if the examples are too few to tell."""
    size, places = held_out.own.shape
    if size < _FEWEST:
        return []
    truth = labels[:size].toarray()
    scores, commonest = np.empty_like(held_out.own), np.empty_like(truth)
    for fold in range(_FOLDS):
        tested = np.arange(size) % _FOLDS == fold
        scores[tested] = blend.refitted(held_out.rows(~tested)).scores(held_out.rows(tested))
        commonest[tested] = labels.sum(axis=0) - truth[tested].sum(axis=0)
    rankings = (scores, held_out.own), (commonest, truth), (truth, truth)
    curves = (f1_curve(places, by, right, truth.sum(axis=1)) for by, right in rankings)
    return [Quality(size, top, *f1) for top, f1 in enumerate(zip(*curves, strict=True), 1)]
