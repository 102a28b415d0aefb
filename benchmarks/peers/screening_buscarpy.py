"""buscarpy's p-value after every decision. Runs in the peer's own environment.

Usage: screening_buscarpy.py DECISIONS, all of a review's in order, such as 10100
"""

import json
import sys

import numpy as np
from buscarpy import calculate_h0

labels = np.array(list(sys.argv[1]), int)
print(json.dumps([calculate_h0(labels[:read], len(labels)) for read in range(1, len(labels) + 1)]))
