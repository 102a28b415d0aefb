"""The inner loops, as machine code that is compiled once and loads without importing numba.

Importing numba and loading its own cache takes longer than mining a typical study. So numba only
compiles (see `compiler`); the object code is kept on disk, and llvmlite alone loads it.
A kernel takes integers, floats, C-ordered arrays and tuples of these. It allocates nothing, returns
nothing, and runs without the interpreter lock.
"""

import ctypes
import hashlib
import os
import threading
from array import array
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

_HERE = Path(__file__).parent
_DIGEST_SIZE = hashlib.sha256().digest_size

_loading = threading.Lock()
_loaded: dict[str, tuple[Callable[[int], None], object]] = {}


def call(kernel: str, *arguments: Any) -> None:
    """Run the function `run` of the module `kernel`. Every call must pass the same types."""
    with _loading:
        if kernel not in _loaded:
            _loaded[kernel] = _load(kernel, arguments)
    words = array("q", _words(arguments))
    _loaded[kernel][0](words.buffer_info()[0])


def _words(value: Any) -> list[int]:
    """Flatten arguments to 64-bit words, in the order in which `compiler` reads them."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return [value.ctypes.data, *value.shape]
    if isinstance(value, tuple):
        return [word for part in value for word in _words(part)]
    if isinstance(value, float):
        return [array("q", array("d", [value]).tobytes())[0]]
    return [value]


def _layout(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.ndim
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), [_layout(part) for part in value]
    return isinstance(value, float)


def _load(kernel: str, arguments: tuple[Any, ...]) -> tuple[Callable[[int], None], object]:
    """The kernel as a function, and the engine that must outlive it."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(cpu, features, opt=3, jit=True)
    sources = [path.read_bytes() for path in sorted(_HERE.glob("*.py"))]
    key = (machine.triple, cpu, features, llvm.llvm_version_info, _layout(arguments), sources)
    name = f"{kernel}-{hashlib.sha256(repr(key).encode()).hexdigest()[:20]}.o"
    code = _read_cache(name)
    if code is None:
        from dileo_mining.patterns.kernels.compiler import object_code

        code = object_code(kernel, arguments, machine)
        _write_cache(name, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address(kernel)), engine


def _cache_folders() -> list[Path]:
    user = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return [_HERE / "__pycache__", Path(user, "dileo")]


def _read_cache(name: str) -> bytes | None:
    for folder in _cache_folders():
        with suppress(OSError):
            content = (folder / name).read_bytes()
            digest, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
            if hashlib.sha256(code).digest() == digest:  # damaged code would crash the process
                return code
    return None


def _write_cache(name: str, code: bytes) -> None:
    """Keep the code in the first folder that takes it. If none does, each process compiles."""
    for folder in _cache_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(hashlib.sha256(code).digest() + code)
            return
