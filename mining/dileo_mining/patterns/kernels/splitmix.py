"""Random numbers for kernels (SplitMix64). The state is an array of one uint64."""

from typing import Any

import numpy as np

from dileo_mining.patterns.kernels.jit import inlined


@inlined
def uniform(state: Any) -> float:
    """A number from 0 up to, but not including, 1."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(32))) * 2.0**-32


@inlined
def below(state: Any, limit: int) -> int:
    return int(uniform(state) * limit)
