"""Whether a class belongs to a pattern even when its own facet has no say in who follows it."""

import numpy as np

from dileo_mining.patterns.associations import LEVEL, Features, related
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.fisher import Tables
from dileo_mining.patterns.models import TINY, Answers, Model, softmax
from dileo_mining.patterns.result import Integers
from dileo_mining.patterns.variables import Mask, Variables


def confirmed(
    proposed: Mask,
    sizes: Integers,
    fits: Model,
    folds: Integers,
    answers: Answers,
    silenced: Mask,
    features: Features,
) -> Mask:
    """Of patterns × columns, the `proposed` that the pattern's likeliest papers have beyond chance.

    Each paper is judged by the fit that left its fold out, without the columns `silenced` for the
    class in question. A pattern takes as many papers as it has in `sizes`.
    """
    rates, papers = np.clip(fits.rates(answers), TINY, 1 - TINY), np.arange(answers.papers)
    lacking = np.log(1 - rates * answers.mark)
    having = np.log(rates) - lacking
    whole = (answers.log_likelihoods(rates) + fits.log_shares()[..., None])[folds, :, papers]
    likeliest: dict[bytes, Mask] = {}
    for column in np.flatnonzero(proposed.any(axis=0)):
        if (key := silenced[column].tobytes()) not in likeliest:
            joint = whole.copy()
            for own in np.flatnonzero(silenced[column]):
                joint -= having[folds, :, own] * answers.X[:, own, None]
                joint -= lacking[folds, :, own] * answers.known[:, own, None]
            scores = (fits.profiles() @ softmax(joint.T[None])[0][0]).round(5)
            least = np.sort(scores)[np.arange(len(sizes)), -np.maximum(sizes, 1)]
            likeliest[key] = scores >= least[:, None]
    found = np.zeros_like(proposed)
    tests = len(sizes) * max(1, (features.X.sum(axis=0) > 2).sum())
    # A class of two patterns may stand out in the smaller only once the larger is set aside.
    for _ in range(2):
        places, counts = np.argwhere(proposed & ~found), []
        for pattern, column in places:
            groups = likeliest[silenced[column].tobytes()]
            known = features.known[:, column] & ~groups[found[:, column]].any(axis=0)
            inside, has = groups[pattern, known], features.X[known, column] > 0
            counts.append((known.sum(), inside.sum(), has.sum(), (inside & has).sum()))
        if counts:
            found[tuple(places.T)] = Tables(*np.array(counts).T).log_p() <= np.log(LEVEL / tests)
    return found


def silenced(corpus: Corpus, variables: Variables, features: Features, columns: Integers) -> Mask:
    """For each class, those of the model's `columns` that may not vouch for it.

    That is its whole facet. But loose marks have no facet, and one that holds most of the
    variables would leave too little to judge by: there it is the class's own variable.
    """
    every = np.arange(len(variables.used))
    own = related(features, variables, every, corpus)[:, columns]
    if corpus.links is not None:
        return own
    facets = corpus.facets[columns]
    sizes = np.bincount(corpus.facets[np.unique(variables.variable[columns])])
    shared = features.sources.astype(np.float32) @ (corpus.facets[:, None] == facets) > 0
    return np.asarray(own | (shared & (2 * sizes[facets] <= sizes.sum())))
