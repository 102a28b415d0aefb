"""How well suggestions agree with coders."""

from dataclasses import dataclass

import numpy as np

from dileo_mining.suggestion.model import Floats


@dataclass(frozen=True, slots=True)
class Quality:
    """Mean F1 of the `top` classes of a paper, over `papers` coded papers that were held out."""

    papers: int
    top: int
    f1: float
    commonest_f1: float  # of always guessing the commonest classes
    best_possible_f1: float  # below 1 unless every paper has exactly `top` classes


def f1_at(top: int, scores: Floats, truth: Floats, sizes: Floats | None = None) -> float:
    """The mean over rows of F1 for the `top` best columns.

    `sizes` gives each row's number of true classes, where the columns do not show them all.
    """
    best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    hits = np.take_along_axis(truth, best, axis=1).sum(axis=1)
    return float(
        np.mean(2 * hits / (best.shape[1] + (truth.sum(axis=1) if sizes is None else sizes)))
    )
