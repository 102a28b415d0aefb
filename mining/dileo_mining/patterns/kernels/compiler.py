"""Turns a numba function into object code that needs no symbol of numba's or Python's."""

from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import count
from typing import Any, cast

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# No reference counts and no exceptions: either would call into numba's runtime.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "boundscheck": False, "no_cpython_wrapper": True}


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function as part of a kernel."""
    jit = numba.njit(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(Callable[..., Any], jit(function))


def object_code(kernel: str, arguments: tuple[Any, ...], machine: Any) -> bytes:
    """Compile a C function named `kernel`, which takes a pointer to the arguments' words."""
    run = import_module(f"{__package__}.{kernel}").run
    argument_types = numba.typeof(arguments)

    def read(context: Any, builder: Any, _: Any, values: Any) -> Any:
        words = (builder.load(builder.gep(values[0], [ir.IntType(64)(i)])) for i in count())
        return _value(context, builder, argument_types, words)

    unpack = intrinsic(lambda _, words: (argument_types(words), read))
    entry = numba.cfunc(types.void(types.CPointer(types.int64)), **_OPTIONS)(
        lambda words: run(*unpack(words))
    )
    module = llvm.parse_assembly(entry.inspect_llvm())
    _keep_only(module, entry.native_name, machine)
    module.get_function(entry.native_name).name = kernel
    return cast(bytes, machine.emit_object(module))


def _value(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_value(context, builder, k, words) for k in kind])
    if not isinstance(kind, types.Array):
        return builder.bitcast(next(words), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape = [next(words) for _ in range(kind.ndim)]
    strides = [ir.IntType(64)(kind.dtype.bitwidth // 8)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _keep_only(module: Any, entry: str, machine: Any) -> None:
    """Drop all that the entry point does not reach, such as the code that reports exceptions."""
    for value in [*module.functions, *module.global_variables]:
        if not value.is_declaration and value.name != entry:
            value.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    outside = [f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."]
    assert not outside, f"a kernel may not call {outside}"
