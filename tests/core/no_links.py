"""Importing this makes Linux refuse hard and symbolic links to this process and its children."""

import ctypes
import errno
import platform
import struct

_CALLS = {"x86_64": (86, 88, 265, 266), "aarch64": (36, 37)}[platform.machine()]
_LOAD, _IF_EQUAL, _RETURN, _ALLOW, _FAIL = 0x20, 0x15, 0x06, 0x7FFF0000, 0x50000
_NO_NEW_PRIVILEGES, _SECCOMP, _FILTER = 38, 22, 2

_steps = [(_LOAD, 0, 0, 0)]
for _call in _CALLS:
    _steps += [(_IF_EQUAL, 0, 1, _call), (_RETURN, 0, 0, _FAIL | errno.EPERM)]
_steps.append((_RETURN, 0, 0, _ALLOW))
_code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _steps))
_prctl = ctypes.CDLL(None).prctl
assert _prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert _prctl(_SECCOMP, _FILTER, struct.pack("HP", len(_steps), ctypes.addressof(_code))) == 0
