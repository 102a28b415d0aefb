"""Predictions for every paper, made in the same way whether or not it is in the sample."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from dileo.analysis.insights.names import Names
from dileo.assistance.language_models import LanguageModels
from dileo.assistance.language_models.answers import Answer
from dileo.assistance.suggestions.fit import concepts_of
from dileo.assistance.texts import TextReader
from dileo.core.workspace import Workspace
from dileo.model.errors import DileoError
from dileo.review.codings import Codings
from dileo_mining.estimation import Floats, Rows
from dileo_mining.suggestion import Concept, Suggester, Text

_FOLDS = 5
_MOST_SCORES = 64  # for each paper; the other classes score 0
_NEARLY_ALL = 0.98
_UNLIKELY = 0.0005


class Predictor:
    def __init__(
        self, workspace: Workspace, texts: TextReader, codings: Codings, models: LanguageModels
    ) -> None:
        self._workspace = workspace
        self._texts = texts
        self._codings = codings
        self._models = models

    def predict(
        self,
        model: str | None,
        classes: Sequence[str],
        papers: Sequence[str],
        sample: Sequence[str],
        known: Sequence[str],
        labels: Floats,
    ) -> tuple[str, Floats]:
        """Who predicted, and the scores of `papers`. `labels` are the sample's, then `known`'s."""
        if model is not None:
            return self._of_model(self._models.find(model), classes, papers, sample)
        ontology, texts = self._workspace.ontology, self._texts.read([*papers, *known])
        concepts = concepts_of(ontology, [ontology.class_named[name] for name in classes])
        row_of = {paper: row for row, paper in enumerate((*papers, *known))}
        coded = np.array([row_of[paper] for paper in (*sample, *known)], np.intp)
        everyone = [texts.get(paper, Text()) for paper in row_of]
        return "the suggester", cross_fitted(concepts, everyone, coded, labels)[: len(papers)]

    def _of_model(
        self, model: str, classes: Sequence[str], papers: Sequence[str], sample: Sequence[str]
    ) -> tuple[str, Floats]:
        with self._workspace.session():
            answers = {answer.paper: answer for answer in self._models.answers("coding", model)}
            codings, names = self._codings.all(model), Names(self._workspace.ontology)
        _check_read_alike(model, answers, papers, sample)
        scores = np.zeros((len(papers), len(classes)))
        for row, paper in enumerate(papers):
            has = {name for code in codings.get(paper, ()) for name in names.lineage(code.subject)}
            scores[row] = [name in has for name in classes]
        read = np.array([paper in answers for paper in papers])
        scores[~read] = scores[read].mean(axis=0)
        return model, scores


def cross_fitted(
    concepts: Sequence[Concept], texts: Sequence[Text], coded: Rows, labels: Floats
) -> Floats:
    """The suggester's scores. Each paper is in one fold, and scored by what the others taught.

    Args:
        concepts: The classes.
        texts: Of every paper.
        coded: The rows of those to learn from.
        labels: Their classes, of shape (len(coded), len(concepts)).
    """
    # Full texts tend to be fetched for the sample alone, which would make its scores different.
    if sum(bool(text.document) for text in texts) < _NEARLY_ALL * len(texts):
        texts = [replace(text, document="", lang=None) for text in texts]
    random = np.random.default_rng(0)
    folds = random.permutation(len(texts)) % _FOLDS
    folds[coded] = random.permutation(len(coded)) % _FOLDS
    scores = np.zeros((len(texts), len(concepts)))
    for fold in np.unique(folds):
        rows, taught = np.flatnonzero(folds == fold), folds[coded] != fold
        examples = [texts[row] for row in coded[taught]]
        suggester = Suggester(concepts, examples, labels[taught].astype(np.float32))
        ranked = suggester.suggest(
            [texts[row] for row in rows.tolist()], min(_MOST_SCORES, len(concepts))
        )
        for row, scored in zip(rows, ranked, strict=True):
            scores[row, [each.concept for each in scored]] = [each.score for each in scored]
        # A fold's level mirrors the other folds' codes, and so runs against its own.
        scores[rows] -= scores[rows].mean(axis=0)
    return scores


def _check_read_alike(
    model: str, answers: Mapping[str, Answer], papers: Sequence[str], sample: Sequence[str]
) -> None:
    """The model's errors on the sample must tell of its errors on the rest."""
    unread = sum(paper not in answers for paper in papers)
    if unread > (1 - _NEARLY_ALL) * len(papers):
        raise DileoError(
            f"{model} has not read {unread:,} of {len(papers):,} papers; let it code them all, "
            "the sample too, with `dileo model code`"
        )
    how = {paper: (answer.prompt, answer.read) for paper, answer in answers.items()}
    sampled = Counter(map(how.get, sample))
    for way, count in Counter(map(how.get, papers)).items():
        share, size = count / len(papers), len(sample)
        if (
            min(bdtr(sampled[way], size, share), bdtr(size - sampled[way], size, 1 - share))
            < _UNLIKELY
        ):
            raise DileoError(
                f"{model} read the sample otherwise than the rest, from full texts or under "
                "another prompt; let it read all alike, with `dileo model code --abstracts`"
            )
