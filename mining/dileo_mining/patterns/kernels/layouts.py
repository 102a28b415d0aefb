"""The arrays that kernels are given."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dileo_mining.patterns.result import Floats, Integers

WIDTH = 8  # clusters against which a row is priced at once

Labels = NDArray[np.int32]
Columns = NDArray[np.uint32]


class Rows(NamedTuple):
    """Sparse weighted rows in single precision, scaled so that no value exceeds 1."""

    starts: NDArray[np.uint64]  # row r has the entries from starts[r] to starts[r + 1]
    columns: Columns
    values: NDArray[np.float32]
    weights: NDArray[np.float32]
    norms: NDArray[np.float32]  # squared lengths
    tickets: Integers  # each row once for each copy, to draw from
    total: float  # the weighted sum of the norms
    width: int


class Clusters(NamedTuple):
    """The state of k-means. Most arrays have a place for each cluster, padded to WIDTH."""

    labels: Labels
    random: NDArray[np.uint64]
    squares: Floats  # squared length of the cluster's sum
    sums: NDArray[np.float32]  # columns × clusters, flat
    sizes: NDArray[np.float32]
    scales: NDArray[np.float32]  # 2 / size
    centres: NDArray[np.float32]  # squared length of the cluster's mean
    dots: NDArray[np.float32]  # of the row last priced
    prices: NDArray[np.float32]
