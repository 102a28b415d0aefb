"""On PYTHONPATH, this gives Python the traits of Windows that dileo could trip over.

There are no links, a file that this process has open cannot be replaced or deleted, a name cannot
hold certain characters, and text has no UTF-8 default.
"""

import contextlib
import errno
import os
import re
import signal
import sys
import warnings


def _open_files():
    for descriptor in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            yield os.fstat(int(descriptor))


def _refuse_open(path, folder):
    try:
        stat = os.lstat(path, dir_fd=None if folder == -1 else folder)
    except OSError:
        return
    if any(os.path.samestat(stat, held) for held in _open_files()):
        raise PermissionError(errno.EACCES, "another process is using the file", path)


def _as_windows(event, details):
    if event in ("os.link", "os.symlink"):
        raise OSError(errno.EPERM, "this file system has no links")
    if event == "os.rename":
        _refuse_open(details[0], details[2])
        _refuse_open(details[1], details[3])
    elif event == "os.remove":
        _refuse_open(*details)
    elif event in ("open", "os.mkdir") and isinstance(details[0], str | os.PathLike):
        writes = event == "os.mkdir" or details[2] & os.O_CREAT
        if writes and re.search(r'[<>:"|?*]', os.path.basename(details[0])):
            raise OSError(errno.EINVAL, "the name is not allowed", details[0])


sys.addaudithook(_as_windows)
del signal.alarm
warnings.filterwarnings("error", category=EncodingWarning, module="dileo")
