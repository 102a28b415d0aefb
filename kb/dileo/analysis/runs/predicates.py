"""The predicate under which each field of a run is stored, and how its text is read."""

from collections.abc import Callable
from typing import Any

from dileo.model.terms import Term
from dileo.model.vocabulary import DCTERMS, DS


def _boolean(text: str) -> bool:
    return text in ("true", "1")


Fields = dict[str, tuple[Term, Callable[[str], Any]]]
RUN: Fields = {
    "id": (DCTERMS.identifier, str),
    "input_hash": (DS.inputHash, str),
    "mined": (DS.minedPapers, int),
    "uncoded": (DS.uncodedPapers, int),
    "excluded": (DS.excludedPapers, int),
    "feature_count": (DS.featureCount, int),
    "k": (DS.k, int),
    "weighting": (DS.weighting, str),
    "alpha": (DS.alpha, float),
    "coverage": (DS.coverage, float),
    "dissimilarity": (DS.dissimilarity, float),
    "fi_measure": (DS.fiMeasure, float),
    "p_value": (DS.pValue, float),
    "significant": (DS.significant, _boolean),
    "structure": (DS.structure, str),
}
SETTINGS: Fields = {
    "method": (DS.method, str),
    "features": (DS.featureKind, str),
    "k": (DS.chosenK, int),
    "weighting": (DS.chosenWeighting, str),
    "seed": (DS.seed, int),
    "min_papers": (DS.minPapers, int),
    "query": (DS.matrixQuery, str),
    "bookkeeping": (DS.minesBookkeeping, _boolean),
}
PATTERN: Fields = {
    "number": (DS.number, int),
    "status": (DS.status, str),
    "stability": (DS.stability, float),
}
FEATURE: Fields = {
    "fi": (DS.fi, float),
    "inside": (DS.inside, int),
    "outside": (DS.outside, int),
    "inferred": (DS.inferred, _boolean),
    "stability": (DS.stability, float),
}
ASSOCIATION: Fields = {
    "answered": (DS.answered, int),
    "both": (DS.both, int),
    "odds_ratio": (DS.oddsRatio, float),
    "low": (DS.lowerLimit, float),
    "high": (DS.upperLimit, float),
    "p_value": (DS.adjustedP, float),
}
FIT: Fields = {
    "structure": (DS.structure, str),
    "k": (DS.components, int),
    "gain": (DS.heldOutGain, float),
    "error": (DS.standardError, float),
}
ENDS = (DS.subject, DS.property, DS.object)
