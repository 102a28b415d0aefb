"""The two numba decorators that kernels use."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the interpreter lock.

    numba caches beside the package or, where that is read-only, in the user's cache folder.
    """
    jit = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        return cast(Function, jit(cache=True))
    except RuntimeError:  # neither folder can be written, so each process compiles
        return cast(Function, jit())


def inlined(function: Function) -> Callable[..., Any]:
    """Compile a part of a kernel. numba converts between the number types of its arguments."""
    return cast(Callable[..., Any], numba.njit(forceinline=True, error_model="numpy")(function))
