"""StepMix's latent class models for each K, on the folds that benchmarks/latent_classes.py saved.

It prints, for each K, the held-out log-likelihood and the CPU seconds.
"""

import json
import sys
import time
import warnings

import numpy as np
from stepmix import StepMix

warnings.simplefilter("ignore")
saved = np.load(sys.argv[1])
X, folds, starts = saved["X"].astype(float), saved["folds"], int(sys.argv[2])
results = []
for k in range(1, 11):
    start, total, floored = time.process_time(), 0.0, 0.0
    for fold in np.unique(folds):
        train, test = X[folds != fold], X[folds == fold]
        model = StepMix(k, measurement="binary", n_init=starts, random_state=0, progress_bar=0)
        total += model.fit(train).score(test) * len(test)
        # Its rates reach 0, so one unseen class costs 35 nats. This is its score with a floor.
        parameters = model.get_parameters()
        rates = parameters["measurement"]["pis"]
        parameters["measurement"]["pis"] = np.clip(rates, 1 / len(train), 1 - 1 / len(train))
        model.set_parameters(parameters)
        floored += model.score(test) * len(test)
    results.append((total / len(X), floored / len(X), time.process_time() - start))
print(json.dumps(results))
