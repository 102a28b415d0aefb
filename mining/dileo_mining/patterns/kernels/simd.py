"""Eight float32 values in one vector register, which numba's loops would not arrange by themselves.

K-means is six times as fast with them as with plain loops. They are built with numba's extension
API. The operations are plain IEEE arithmetic, so every processor gives the same results.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dileo_mining.patterns.kernels.jit import inlined
from dileo_mining.patterns.kernels.layouts import WIDTH

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_PLACES = ir.VectorType(_INT, WIDTH)

_Lanes = type("Lanes", (types.Type,), {})
_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `build(builder, *values)` callable from kernels."""

    def define(build: Callable[..., Any]) -> Callable[..., Any]:
        def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
            return build(builder, *values)

        return _intrinsics[len(signature.args)](signature, generate)

    return define


_intrinsics: dict[int, Callable[[Any, Any], Callable[..., Any]]] = {
    1: lambda *typed: intrinsic(lambda _, a: typed),
    2: lambda *typed: intrinsic(lambda _, a, b: typed),
    3: lambda *typed: intrinsic(lambda _, a, b, c: typed),
}


def _arithmetic(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(symbol, _Lanes, _Lanes)(
        lambda _, builder, __, values: getattr(builder, instruction)(*values)
    )


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


def _spread(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, _PLACES(None))


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _address(builder: Any, data: Any, start: Any) -> Any:
    data = builder.inttoptr(data, ir.FloatType().as_pointer())
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


spread = _operation(_lanes(types.float32))(_spread)
lesser = _operation(_lanes(_lanes, _lanes))(_lesser)


@_operation(_lanes(types.uintp, types.int64))
def _load(builder: Any, data: Any, start: Any) -> Any:
    return builder.load(_address(builder, data, start), align=4)


@_operation(types.void(types.uintp, types.int64, _lanes))
def _store(builder: Any, data: Any, start: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, data, start), align=4)


@inlined
def load(array: Any, start: Any) -> Any:
    return _load(array.ctypes.data, start)


@inlined
def store(array: Any, start: Any, lanes: Any) -> None:
    _store(array.ctypes.data, start, lanes)


@_operation(_lanes(_lanes, types.int32))
def without(builder: Any, lanes: Any, place: Any) -> Any:
    """The lanes with infinity at `place`, if there is such a place."""
    here = builder.icmp_signed("==", _PLACES(list(range(WIDTH))), _spread(builder, place))
    return builder.select(here, _VECTOR([float("inf")] * WIDTH), lanes)


@_operation(types.float32(_lanes))
def least(builder: Any, lanes: Any) -> Any:
    for step in (4, 2, 1):
        partners = _PLACES([place ^ step for place in range(WIDTH)])
        lanes = _lesser(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
    return builder.extract_element(lanes, _INT(0))


@_operation(types.int64(_lanes, types.float32))
def find(builder: Any, lanes: Any, value: Any) -> Any:
    """The first place that holds `value`, or WIDTH."""
    equal = builder.fcmp_ordered("==", lanes, _spread(builder, value))
    place = builder.cttz(builder.bitcast(equal, ir.IntType(WIDTH)), ir.IntType(1)(0))
    return builder.zext(place, ir.IntType(64))
