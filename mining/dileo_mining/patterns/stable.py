"""Our method: the types, practices or ends of a gradient that the evidence supports."""

import numpy as np

from dileo_mining.patterns import describe, stability, structure
from dileo_mining.patterns.corpus import Corpus
from dileo_mining.patterns.describe import ALPHA, SURVIVES, Groups
from dileo_mining.patterns.evidence import Chosen, Evidence, alpha_of
from dileo_mining.patterns.fisher import Tables
from dileo_mining.patterns.frequency import Descriptions, increase_in, reaches, tally
from dileo_mining.patterns.models import Array, Types
from dileo_mining.patterns.result import Progress
from dileo_mining.patterns.stability import Stability
from dileo_mining.patterns.variables import Mask


def found_groups(corpus: Corpus, found: Chosen, progress: Progress) -> tuple[Groups, Array]:
    """The chosen model's groups, largest first, and how far each paper belongs to each."""
    sample, chosen = found.sample, found.candidate
    scores = sample.scores(chosen.model, found.corpus)
    members = chosen.model.members(scores[None])[0]
    stable = stability.of_model(
        chosen.model,
        sample.answers,
        corpus.features[sample.papers],
        alpha_of(chosen.structure),
        sample.seed,
        progress,
    )
    described = found.confirmed & (stable.features >= SURVIVES)
    described = describe.strongest(corpus, members, described)
    order = np.arange(len(members))
    if chosen.structure != "gradient":
        kept = members.any(axis=1) & (described.any(axis=1) | (chosen.structure == "types"))
        order = np.lexsort((-members.sum(axis=1), ~described.any(axis=1)))
        order = order[kept[order]]
    stable = Stability(stable.clusters[order], stable.features[order], stable.resamples)
    return Groups(members[order], described[order], stable), scores[order]


def with_the_rest(groups: Groups) -> Groups:
    """Add a group without features for the papers that are in no other."""
    members, described, stable = groups
    if members.any(axis=0).all():
        return groups
    nothing = np.zeros((1, described.shape[1]))
    return Groups(
        np.vstack([members, ~members.any(axis=0)]),
        np.vstack([described, nothing > 0]),
        Stability(np.r_[stable.clusters, 0], np.r_[stable.features, nothing], stable.resamples),
    )


def of_kmeans(corpus: Corpus, evidence: Evidence, members: Mask, stable: Stability) -> Descriptions:
    """The features of clusters that were fitted to the data, and so need confirming."""
    sample = evidence.sample
    if evidence.structure == "none" or not len(sample.columns):
        return np.zeros(stable.features.shape, bool)
    drawn = members[:, sample.papers]
    kept = structure.training_weights(sample.folds)
    confirmed = sample.confirmed(drawn, Types.of(sample.answers, kept[:, None] * drawn), ALPHA)
    return describe.strongest(corpus, members, confirmed & (stable.features >= SURVIVES))


def of_supplied(
    corpus: Corpus, evidence: Evidence, members: Mask, stable: Stability
) -> Descriptions:
    """The features that the user's groups have beyond chance."""
    X, known, _, usable = evidence.sample.features
    drawn = members[:, evidence.sample.papers]
    counts = known.sum(axis=0), tally(known.view(np.uint8), drawn), X.sum(axis=0), tally(X, drawn)
    tables = Tables(*np.reshape(np.broadcast_arrays(*counts), (4, -1)).astype(np.int64))
    beyond = tables.log_p().reshape(len(members), -1) <= np.log(0.05 / len(tables.both))
    strong = reaches(increase_in(corpus.features, members), ALPHA) & (stable.features >= SURVIVES)
    return describe.strongest(corpus, members, beyond & strong & usable)
