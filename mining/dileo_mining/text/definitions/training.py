"""Fitting the filter, and the model of usefulness. Only this module needs scikit-learn."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from dileo_mining.text.definitions.candidates import Candidate
from dileo_mining.text.definitions.features import features
from dileo_mining.text.definitions.filter import BIAS, Filter

_FEWEST_SENTENCES = 3
_INVERSE_PENALTY = 0.011
_SMOOTHING = 2
_SMALLEST_WEIGHT = 0.008
_INVERSE_PENALTY_OF_USEFULNESS = 0.3


class Example(NamedTuple):
    candidate: Candidate
    is_definition: bool
    weight: float = 1.0


def train(examples: Sequence[Example]) -> Filter:
    """Logistic regression in which a feature that is lopsided on its own is penalised less."""
    rows = [features(example.candidate) for example in examples]
    counts = Counter(name for row in rows for name in row)
    common = {name for name, count in counts.items() if count >= _FEWEST_SENTENCES}
    encoder = MultiLabelBinarizer(sparse_output=True)
    matrix = encoder.fit_transform([row & common for row in rows])
    labels = np.array([example.is_definition for example in examples])
    weights = np.array([example.weight for example in examples])
    inside, outside = (matrix.T @ (weights * side) + _SMOOTHING for side in (labels, ~labels))
    scale = 1 + np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) / 4
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    model.fit(matrix @ sparse.diags(scale), labels, weights)
    learnt = zip(
        [BIAS, *encoder.classes_], [*model.intercept_, *model.coef_[0] * scale], strict=True
    )
    return Filter({k: round(float(w), 3) for k, w in learnt if abs(w) >= _SMALLEST_WEIGHT})


def train_usefulness(evidence: Sequence[Mapping[str, float]], usable: Sequence[bool]) -> Filter:
    encoder = DictVectorizer()
    model = LogisticRegression(C=_INVERSE_PENALTY_OF_USEFULNESS, max_iter=1000)
    model.fit(encoder.fit_transform(evidence), usable)
    weights = dict(zip(encoder.feature_names_, model.coef_[0], strict=True))
    weights[BIAS] += model.intercept_[0]
    return Filter({name: round(float(weight), 3) for name, weight in weights.items()})
