import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dileo_mining

DOUBLING = """
from dileo_mining.patterns.kernels.jit import kernel
@kernel
def double(x): return 2 * x
"""
CACHE_HITS = "from doubling import double; print(double(4), len(double.stats.cache_hits))"


def python(program, **env):
    command = [sys.executable, "-c", program]
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | env
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_importing_the_package_imports_nothing():
    assert python("import sys, dileo_mining; print('numpy' in sys.modules)") == "False\n"


def test_the_default_method_imports_no_heavy_library():
    rows = [[1] * 4 + [0] * 4, [0] * 4 + [1] * 4] * 20
    mining = f"from dileo_mining.patterns import mine; assert mine({rows}).structure == 'types'"
    heavy = "import sys; print({'numba', 'scipy', 'sklearn', 'joblib'} & set(sys.modules))"
    assert python(f"{mining}; {heavy}") == "set()\n"


@pytest.mark.slow
def test_a_read_only_install_caches_for_the_user_or_else_compiles_each_time(tmp_path):
    (tmp_path / "doubling.py").write_text(DOUBLING, encoding="utf-8")
    # A file in a folder's place stops root too, which permissions would not.
    (tmp_path / "__pycache__").touch()
    path = os.pathsep.join([str(tmp_path), str(Path(dileo_mining.__file__).parents[1])])
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))

    assert python(CACHE_HITS, PYTHONPATH=path, **home) == "8 0\n"
    assert python(CACHE_HITS, PYTHONPATH=path, **home) == "8 1\n"
    shutil.rmtree(tmp_path / "home")
    (tmp_path / "home").touch()
    assert python(CACHE_HITS, PYTHONPATH=path, **home) == "8 0\n"
