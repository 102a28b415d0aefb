"""The best fit of each model: its starts, and its number of types or practices."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from dileo_mining.patterns.models import (
    Answers,
    Array,
    Fitted,
    Gradient,
    Model,
    Practices,
    Types,
    fit,
    softmax,
)
from dileo_mining.patterns.sparsity import occam_cost
from dileo_mining.patterns.uneven import Uneven, base_of, coded_like

MOST_TYPES = 10
MOST_PRACTICES = 8
STARTS = 6  # fresh ones for each number of types, beside a split of each type so far
ROUNDS = 8
PATIENCE = 3  # rounds without a higher peak
# The log-likelihood that each parameter of a type must gain. In a small study the prior takes up
# some of their freedom; in a large one the search finds more to fit in noise.
TYPE_COST, LARGE_TYPE_COST, LARGE = 0.95, 1.1, 500
TYPE_ODDS = 1.0  # makes up for the bound on the marginal likelihood, which loosens with each type
UNEVEN_COST = 4.0  # the log-likelihood that uneven coding must gain
MERGES = 3  # pairs of types that are tried as one

Scores = list[tuple[int, float]]


def best_types(answers: Answers, random: np.random.Generator) -> tuple[Model, Scores]:
    """The number of types, from two, with the best penalised likelihood; and each one's score."""
    fits: dict[int, Types] = {}
    scores: dict[int, float] = {}
    charges: dict[int, float] = {}
    cost = TYPE_COST if answers.papers <= LARGE else LARGE_TYPE_COST

    def keep(k: int, model: Types) -> None:
        # AIC expects types to differ a little everywhere, and the other in a few columns.
        costs = cost * k * parameters(answers), occam_cost(model, answers) - TYPE_ODDS * k
        fits[k], charges[k] = model, sum(costs) / 2
        scores[k] = _penalised(model, answers, charges[k])

    for k, model in enumerate(grown_types(answers, random), start=1):
        keep(k, model)
        if k - max(scores, key=scores.__getitem__) == 2:
            break
    # The likelihood has many peaks, so the closest rivals get a longer search.
    for k in sorted(list(scores)[1:], key=lambda k: -scores[k])[:4]:
        if scores[k] > max(scores.values()) - parameters(answers) / 2:
            keep(k, _polished(fits[k], answers, random))
    best = max(list(scores)[1:], key=scores.__getitem__)
    found: dict[int, Model] = {best: fits[best]}
    for k, uneven in _uneven_types(fits, best, answers) if answers.mark.sum() > 2 else ():
        if (score := _penalised(uneven, answers, charges[k] + UNEVEN_COST)) > scores[k]:
            found[k], scores[k] = uneven, score
        if k < best and (k not in found or scores[k] < scores[k + 1] - parameters(answers)):
            break
    return found[max(found, key=scores.__getitem__)], list(scores.items())


def _uneven_types(
    fits: dict[int, Types], most: int, answers: Answers
) -> Iterator[tuple[int, Uneven]]:
    """Ever fewer types, by merging those that differ least but for their thoroughness."""
    starts = fits[most]
    for k in range(most, 1, -1):
        model = _best(*fit(_best(*fit(Uneven.of(starts, answers), answers, 8)), answers, 25))
        yield k, model
        states = model.profiles() @ model.posterior(answers)[0][0]
        rates = np.clip(model.base.rates(answers)[0], 0.02, 0.98)
        shapes = np.log(rates / (1 - rates * answers.mark))
        shapes -= (shapes @ answers.mark / answers.mark.sum())[:, None] * answers.mark
        a, b = np.triu_indices(k, 1)
        closest = np.argsort(((shapes[a] - shapes[b]) ** 2).sum(axis=1), kind="stable")[:MERGES]
        merged = [
            np.vstack([np.delete(states, pair, axis=0), states[list(pair)].sum(axis=0)])
            for pair in zip(a[closest], b[closest], strict=True)
        ]
        starts = fits[k - 1].joined(Types.of(answers, np.array(merged)))


def _polished(model: Types, answers: Answers, random: np.random.Generator) -> Types:
    """Move some or all papers to fresh types, and climb, while that finds a higher peak."""
    k, peaks = model.sizes.shape[1], [-np.inf] * PATIENCE
    for _ in range(ROUNDS):
        states, likelihoods = model.posterior(answers)
        if likelihoods.sum() < peaks[-PATIENCE] + 0.05:
            break
        peaks.append(likelihoods.sum())
        fresh = seeded_types(answers, k, 3 * STARTS, random).posterior(answers)[0]
        blur = np.linspace(0.3, 1, len(fresh))[:, None, None] > random.random(
            (len(fresh), 1, answers.papers)
        )
        starts = model.joined(Types.of(answers, np.where(blur, fresh, states)))
        model = _best(*fit(_best(*fit(starts, answers, 15), 4), answers, 60))
    return model


def grown_types(answers: Answers, random: np.random.Generator) -> Iterator[Types]:
    """The best fit of one type, of two, and so on."""
    model = Types.of(answers, np.ones((1, 1, answers.papers), np.float32))
    yield model
    for k in range(2, MOST_TYPES + 1):
        starts = _splits(model, answers, random).joined(seeded_types(answers, k, STARTS, random))
        model = _best(*fit(_best(*fit(starts, answers, 8), 3), answers, 40))
        yield model


def seeded_types(answers: Answers, k: int, count: int, random: np.random.Generator) -> Types:
    """Starts whose types gather round papers that lie far apart, as in k-means++."""
    X = answers.design[:, : answers.width]
    sizes, distances = X.sum(axis=1), []
    nearest = np.ones((count, answers.papers), np.float32)
    for number in range(k):
        odds = np.cumsum(nearest**3 + 1e-6, axis=1)
        seeds = (odds < odds[:, -1:] * random.random((count, 1))).sum(axis=1)
        distances.append(sizes[seeds, None] + sizes - 2 * X[seeds] @ X.T)
        nearest = np.minimum(nearest, distances[-1]) if number else distances[-1]
    return Types.of(answers, softmax(-np.stack(distances, axis=1))[0])


def _splits(model: Types, answers: Answers, random: np.random.Generator) -> Types:
    """A start for each type, in which it is cut across its longest axis."""
    states = model.posterior(answers)[0][0]
    k = len(states)
    moved = states * (_principal_scores(answers, states, random) > 0)
    weights = np.concatenate([np.repeat(states[None], k, axis=0), moved[:, None]], axis=1)
    weights[np.arange(k), np.arange(k)] -= moved
    return Types.of(answers, weights)


def _principal_scores(
    answers: Answers, groups: Array, random: np.random.Generator, level: bool = False
) -> Array:
    """Groups × papers: the places on each group's first principal component, by power steps.

    With `level`, what each paper's number of marks explains is taken out first.
    """
    X = (answers.X + answers.overall * ~answers.known).astype(np.float32)
    if level:
        counts = X @ answers.mark - (X @ answers.mark).mean()
        X -= np.outer(counts, counts @ X / (counts @ counts + 1e-6))
    sizes = groups.sum(axis=1, keepdims=True) + 1e-6
    scores = random.standard_normal(groups.shape, np.float32)
    for _ in range(8):
        scores = (scores * groups) @ X @ X.T
        scores -= (scores * groups).sum(axis=1, keepdims=True) / sizes
        scores /= np.sqrt((scores**2 * groups).sum(axis=1, keepdims=True) / sizes) + 1e-6
    return scores


def best_gradient(answers: Answers, random: np.random.Generator, uneven: bool = False) -> Model:
    """Started from the first principal component, and turned so that most marks rise along it."""
    everyone = np.ones((2, answers.papers), np.float32)
    scores = _principal_scores(answers, everyone, random, level=uneven)
    slopes = (
        scores
        @ answers.X
        / answers.papers
        / np.sqrt(answers.overall * (1 - answers.overall) + 1e-6)
    )
    starts = Gradient.of(answers, 2 * slopes[0]).joined(Gradient.of(answers, 2 * slopes[1]))
    model = _best(*fit(Uneven.of(starts, answers) if uneven else starts, answers, 30))
    base = cast(Gradient, base_of(model))
    lean = base.slopes[0, 0] @ answers.mark or base.slopes[0, 0, np.abs(base.slopes).argmax()]
    turned = Gradient(base.levels, base.slopes * np.float32(np.sign(lean) or 1))
    return coded_like(model, turned, answers)


def best_practices(answers: Answers, random: np.random.Generator) -> tuple[Practices, Scores]:
    """Add practices for as long as each pays for its parameters."""
    fits, scores = [], []
    for k in range(2, MOST_PRACTICES + 1):
        model, likelihoods = fit(seeded_practices(answers, k, 2, random), answers, 10)
        fits.append(fit(_best(model, likelihoods), answers, 20)[0])
        scores.append((k, _practice_score(fits[-1], answers)))
        if k - max(scores, key=lambda score: score[1])[0] == 2:
            break
    return fits[max(scores, key=lambda score: score[1])[0] - 2], scores


def without_thoroughness(model: Practices, answers: Answers) -> Practices:
    """Drop the faintest practice for as long as uneven coding explains as much.

    Only this choice is made with seven times the states; all else would take too long.
    """
    kept = fit(Uneven.of(model, answers), answers, 12)[0]
    while (k := model.shares.shape[1]) > 2:
        base = cast(Practices, kept.base)
        others = np.delete(np.arange(k), (base.strengths[0, 1:] ** 2).sum(axis=1).argmin())
        fewer = Practices(base.strengths[:, np.r_[0, 1 + others]], base.shares[:, others])
        rival = fit(coded_like(kept, fewer, answers), answers, 12)[0]
        if _practice_score(rival, answers) < _practice_score(kept, answers):
            break
        kept, model = cast(Uneven, rival), fit(fewer, answers, 5)[0]
    return model


def _practice_score(model: Model, answers: Answers) -> float:
    """Most of a practice's strengths stay at zero. The others were picked, so count double."""
    base = cast(Practices, base_of(model))
    caused = base.strengths[0, 1:] * base.shares.T * answers.papers
    return _penalised(model, answers, 2 * (len(caused) + (caused >= 1).sum()))


def seeded_practices(
    answers: Answers, k: int, count: int, random: np.random.Generator
) -> Practices:
    """Starts from non-negative matrix factorisation, by coordinate descent, over a background."""
    X = answers.design[:, : answers.width] - answers.overall / 2 * answers.known
    papers = random.random((count, k, answers.papers), np.float32)
    columns = random.random((count, k, answers.width), np.float32) / k
    for _ in range(12):
        for own, other, data in (columns, papers, X), (papers, columns, X.T):
            targets, overlaps = other @ data, other @ other.transpose(0, 2, 1)
            for n in range(k):
                step = targets[:, n] - (overlaps[:, n, None] @ own)[:, 0]
                own[:, n] = np.maximum(own[:, n] + step / overlaps[:, n, n, None], 1e-4)
    typical = (papers**2).sum(axis=2, keepdims=True) / papers.sum(axis=2, keepdims=True)
    shares = np.clip((papers > typical / 2).mean(axis=2, dtype=np.float32), 0.02, 0.9)
    background = np.broadcast_to(answers.overall / 2, (count, 1, answers.width))
    strengths = np.concatenate([background, np.clip(columns * typical, 0.01, 0.9)], axis=1)
    return Practices(strengths * np.where(answers.mark, 1, 3).astype(np.float32), shares)


def _best(model: Fitted, likelihoods: Array, count: int = 1) -> Fitted:
    totals = likelihoods.sum(axis=1, dtype=np.float64).round(2)
    return model.take(np.argsort(-totals, kind="stable")[:count])


def _penalised(model: Model, answers: Answers, cost: float) -> float:
    total = model.posterior(answers)[1].sum(dtype=np.float64)
    return round(float(total - cost), 1)


def parameters(answers: Answers) -> float:
    """The parameters of one type. That of a rare column counts for less."""
    counts = answers.X.sum(axis=0)
    return float(np.minimum(counts / 8, 1).sum() + 1)
