import numpy as np
import pytest

import pattern_data


@pytest.fixture(scope="session")
def table1():
    return pattern_data.sheet(pattern_data.TABLE1)


@pytest.fixture(scope="session")
def planted():
    """Four patterns in 160 papers: the matrix, each paper's pattern and each pattern's classes."""
    return pattern_data.planted(np.random.default_rng(3), 4)
