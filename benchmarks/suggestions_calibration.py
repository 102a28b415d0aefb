"""Whether a suggestion's score is the chance that a coder picks the class, by size of study."""

import numpy as np

from dileo_mining.suggestion import Suggester
from measure import table
from suggestions import SETS, TOP

SIZES, DRAWS, TESTED = (0, 3, 10, 30, 100), 4, 100
EDGES = (0.2, 0.4, 0.6, 0.8)


def outcomes(task, coded):
    """The scores of the best classes of uncoded papers, and whether each was right."""
    found = []
    for seed in range(DRAWS):
        papers = np.random.default_rng(100 + seed).permutation(len(task.texts))[: coded + TESTED]
        texts, labels = [task.texts[paper] for paper in papers], task.truth[papers]
        labels[coded:] = 0
        ranked = Suggester(task.concepts, texts, labels).suggest(texts[coded:], TOP)
        for paper, best in zip(papers[coded:], ranked, strict=True):
            found += [(each.score, task.truth[paper, each.concept]) for each in best]
    return np.array(found).T


def reliability(tasks, coded):
    sets = [outcomes(task, coded) for task in tasks if len(task.texts) > coded]
    scores, right = np.concatenate(sets, axis=1)
    bands = np.digitize(scores, EDGES)
    shares = (right[bands == band].mean() for band in range(len(EDGES) + 1))
    excess = [np.mean(own_scores - own_right) for own_scores, own_right in sets]
    figures = (f"{value:.2f}" for value in (*shares, right.mean()))
    brier = f"{np.mean((scores - right) ** 2):.3f}"
    return coded, *figures, brier, f"{min(excess):+.2f} to {max(excess):+.2f}"


if __name__ == "__main__":
    tasks = [make() for make in SETS.values()]
    bands = ("0–0.2", "0.2–0.4", "0.4–0.6", "0.6–0.8", "0.8–1")
    header = ("Coded papers", *bands, "All", "Brier", "Score less share right, by set")
    table(header, (reliability(tasks, coded) for coded in SIZES))
