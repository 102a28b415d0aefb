"""The search for types beside StepMix's latent class models: held-out likelihood and CPU time.

OMP_NUM_THREADS=1 python benchmarks/latent_classes.py PYTHON_WITH_STEPMIX

Both get the same 0/1 columns and three folds, and try each K up to 10. dileo picks K on the
training papers, while StepMix is given the K that turns out best on the held-out ones.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from dileo import Study
from dileo_mining.patterns import search
from dileo_mining.patterns.models import Answers
from measure import cpu_seconds, data_folder, process, table
from pattern_data import matrix, study

STARTS = 3  # of StepMix, for each K; dileo makes seven or more
MOST_PAPERS = 500


def matrices(folder):
    for path in sorted(data_folder().glob("studies/*")):
        yield path.name, study(path).X
    for path in sorted(data_folder().glob("sheets/*")):
        read = Study.from_sheet(Path(shutil.copy(path, folder)), folder / path.stem)[0]
        codings = read.codings.all().items()
        yield path.stem, matrix([(paper, a.subject) for paper, own in codings for a in own])[0]


def answers(X, overall=None):
    return Answers(X, X >= 0, np.arange(X.shape[1]), np.ones(X.shape[1], bool), overall)


def held_out(X, folds):
    total = 0.0
    for fold in np.unique(folds):
        train = answers(X[folds != fold])
        model = search.best_types(train, np.random.default_rng(0))[0]
        total += model.posterior(answers(X[folds == fold], train.overall))[1].sum()
    return total / len(X)


def every_k(X, folds):
    """The same search as StepMix's, without stopping early."""
    for fold in np.unique(folds):
        list(search.grown_types(answers(X[folds != fold]), np.random.default_rng(0)))


def compare(name, X, folder):
    X = X[np.random.default_rng(0).permutation(len(X))[:MOST_PAPERS]]
    X, folds = np.ascontiguousarray(X[:, X.sum(axis=0) >= 3]), np.arange(len(X)) % 3
    np.savez(folder / "folds.npz", X=X, folds=folds)
    script = Path(__file__).parent / "peers/stepmix_search.py"
    peer = np.array(json.loads(process(sys.argv[1], script, folder / "folds.npz", STARTS).stdout))
    seconds, theirs = cpu_seconds(lambda: every_k(X, folds))[0], peer[:, 2].sum()
    fits = (f"{nats / np.log(2):.2f}" for nats in (held_out(X, folds), *peer[:, :2].max(axis=0)))
    times = f"{seconds:.2f} s", f"{theirs:.1f} s, {theirs / seconds:.1f}×"
    return name, "{:,} × {}".format(*X.shape), *fits, *times


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        header = ["Study", "Size", "dileo", "StepMix", "With a floor", "dileo", "StepMix"]
        table(header, (compare(*each, folder) for each in matrices(folder)))
