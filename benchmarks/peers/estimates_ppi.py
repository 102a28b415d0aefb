"""95% intervals by ppi-python, with its tuned weight. Runs in the peer's own environment.

Usage: estimates_ppi.py TRIALS.npz INTERVALS.npy
"""

import sys
import time

import numpy as np
from ppi_py import ppi_mean_ci

trials = np.load(sys.argv[1])
truth, every_score, every_sample = trials["truth"], trials["scores"], trials["sampled"]
start, found = time.process_time(), []
for scores, rows in zip(every_score, every_sample, strict=True):
    columns = zip(truth[rows].T, scores[rows].T, scores[~rows].T, strict=True)
    found.append([np.ravel(ppi_mean_ci(*column, alpha=0.05)) for column in columns])
np.save(sys.argv[2], found)
print(time.process_time() - start)
