"""buscarpy's p-value after some numbers of decisions. Runs in the peer's own environment.

Usage: screening_buscarpy.py DECISIONS READ..., where DECISIONS are all of a review's, such as 10100
"""

import json
import sys

import numpy as np
from buscarpy import calculate_h0

labels = np.array(list(sys.argv[1]), int)
print(json.dumps([calculate_h0(labels[:read], len(labels)) for read in map(int, sys.argv[2:])]))
