import os
import shutil
import subprocess
import sys
from pathlib import Path

import dileo_mining
from dileo_mining.patterns import kernels, mine

HEAVY = "print(sorted({'numba', 'scipy', 'sklearn', 'joblib'} & set(sys.modules)))"
SHUFFLE = f"""
import sys, numpy as np
from dileo_mining.patterns.corpus import Corpus, Hierarchy
from dileo_mining.patterns.shuffle import Deck
corpus = Corpus(np.eye(9, dtype=np.uint8), np.zeros(9, int), Hierarchy({{}}))
assert Deck.of(corpus).deal(np.random.default_rng(0)).trace() < 9
{HEAVY}
"""


def python(program, **env):
    command, env = [sys.executable, "-c", program], {**os.environ, **env}
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_importing_the_package_imports_nothing():
    assert python("import sys, dileo_mining; print('numpy' in sys.modules)") == "False\n"


def test_mining_imports_no_heavy_library_once_compiled():
    mine([[1, 0], [0, 1], [1, 1]], facets="aa")
    program = "from dileo_mining.patterns import mine; mine([[1,0], [0,1], [1,1]], facets='aa')"
    assert python(f"import sys; {program}; {HEAVY}") == "[]\n"


def test_an_unwritable_install_caches_for_the_user_and_damaged_code_is_replaced(tmp_path):
    package = Path(dileo_mining.__file__).parent
    copy = tmp_path / "site" / package.name
    shutil.copytree(package, copy, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the folder's place stops root too, which permissions would not.
    (copy / Path(kernels.__file__).relative_to(package).with_name("__pycache__")).touch()
    env = {"PYTHONPATH": str(copy.parent), "XDG_CACHE_HOME": str(tmp_path / "cache")}

    assert "numba" in python(SHUFFLE, **env)
    [cached] = (tmp_path / "cache/dileo").iterdir()
    cached.write_bytes(cached.read_bytes()[:-100])
    assert "numba" in python(SHUFFLE, **env)
    assert python(SHUFFLE, **env) == "[]\n"
