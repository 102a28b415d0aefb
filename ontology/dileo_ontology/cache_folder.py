"""Where this computer keeps what can be worked out again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    usual = os.environ.get("DILEO_CACHE") or platformdirs.user_cache_dir("dileo", appauthor=False)
    return Path(os.path.abspath(usual))
