"""This computer's own folder for a study: the store, the caches and the lock.

It is outside the study, so that no sync, clone or copy brings a stale or half-written one.
"""

import atexit
import contextlib
import os
import shutil
import time
from pathlib import Path

from dileo.core.settings import FILE_NAME
from dileo.model import files

_OWNER = "study-path"
_SWEEP_EVERY_NS = 3600 * 10**9  # not each time: a study may be on a slow drive


def local_folder(study: Path) -> Path:
    folder = files.study_cache(study)
    noted = files.stat_signature(folder / _OWNER)
    if noted is None or time.time_ns() - noted[1] > _SWEEP_EVERY_NS:
        for other in folder.parent.glob("*"):
            _remove_if_orphaned(other)
        folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):
            folder.chmod(0o700)
        files.write_bytes(folder / _OWNER, os.fsencode(study.resolve()))
        atexit.register(_remove_if_orphaned, folder)  # as a temporary study is by then
    return folder


def _remove_if_orphaned(folder: Path) -> None:
    with contextlib.suppress(OSError):
        if not Path(os.fsdecode((folder / _OWNER).read_bytes()), FILE_NAME).exists():
            shutil.rmtree(folder)
