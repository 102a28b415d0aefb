"""Random streams that depend on what they are for, and never on who draws them or when."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, *numbers: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, zlib.crc32(purpose.encode()), *numbers])
