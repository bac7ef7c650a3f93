"""Sixteen floats as one Numba value.

Rows of attention scores are too short for LLVM to vectorise by itself, and Numba has neither bfloat16 nor
a vector `exp`. LLVM lowers these operations to whatever the processor has: AVX-512, AVX2 or NEON.
A `uint16` array stands for bfloat16.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16

# Kernels call an intrinsic without its first argument, which type checkers cannot follow.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_HALVES = ir.VectorType(ir.IntType(16), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _floats(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * LANES)


def _integers(value: int) -> Any:
    return ir.Constant(_INTEGERS, [value] * LANES)


def _broadcast(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _integers(0))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = _HALVES if signature.args[0].dtype == types.uint16 else _FLOATS
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right, flags=["contract"])


def _subtract(builder: Any, left: Any, right: Any) -> Any:
    return builder.fsub(left, right, flags=["contract"])


def _multiply(builder: Any, left: Any, right: Any) -> Any:
    return builder.fmul(left, right, flags=["contract"])


def _divide(builder: Any, left: Any, right: Any) -> Any:
    return builder.fdiv(left, right)


def _elementwise(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _, builder, __, arguments: emit(builder, *arguments)

    return apply


def _reduction(emit: Callable[..., Any]) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        value = arguments[0]
        for distance in (8, 4, 2, 1):
            partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
            value = emit(builder, value, builder.shuffle_vector(value, value, partners))
        return builder.extract_element(value, ir.IntType(32)(0))

    @intrinsic
    def apply(_: Any, value: Any) -> Any:
        return types.float32(_lanes), generate

    return apply


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    apply = _elementwise(emit)

    @overload(symbol, strict=False)
    def implementation(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define_operator(operator.add, _add)
_define_operator(operator.sub, _subtract)
_define_operator(operator.mul, _multiply)
_define_operator(operator.truediv, _divide)
maximum = _elementwise(_larger)
total = _reduction(_add)
largest = _reduction(_larger)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _lanes(types.float32), lambda _, builder, __, arguments: _broadcast(builder, arguments[0])


@intrinsic
def repeat(_: Any, array: Any, index: Any) -> Any:
    """`splat(array[index])` for a float32 array, without Numba's test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return _broadcast(builder, builder.load(builder.gep(data, [arguments[1]])))

    return _lanes(array, types.intp), generate


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments), align=2)
        if value.type == _HALVES:
            value = builder.bitcast(builder.shl(builder.zext(value, _INTEGERS), _integers(16)), _FLOATS)
        return value

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[2]
        if array.dtype == types.uint16:
            rounded = builder.add(builder.bitcast(value, _INTEGERS), _integers(0x8000))
            value = builder.trunc(builder.lshr(rounded, _integers(16)), _HALVES)
        builder.store(value, _address(context, builder, signature, arguments), align=2)
        return context.get_dummy_value()

    return types.none(array, types.intp, _lanes), generate


@intrinsic
def swap_neighbours(_: Any, value: Any) -> Any:
    """(a, b, c, d...) becomes (b, a, d, c...)."""
    order = ir.Constant(_INTEGERS, [lane ^ 1 for lane in range(LANES)])
    return _lanes(_lanes), lambda _, builder, __, values: builder.shuffle_vector(values[0], values[0], order)


@intrinsic
def first(_: Any, count: Any, value: Any, otherwise: Any) -> Any:
    """`value` in the first `count` lanes and `otherwise` in the rest."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        lanes = ir.Constant(_INTEGERS, list(range(LANES)))
        inside = builder.icmp_signed("<", lanes, _broadcast(builder, arguments[0]))
        return builder.select(inside, arguments[1], arguments[2])

    return _lanes(types.int32, _lanes, _lanes), generate


@intrinsic
def exp(_: Any, value: Any) -> Any:
    """exp(x) for x < 88, to a few parts in a million. It bottoms out at 2**-60: denormal floats are slow."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        power = _larger(builder, _floats(-60.0), builder.fmul(arguments[0], _floats(1 / math.log(2))))
        floor = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.floor.v{LANES}f32"
        )
        whole = builder.call(floor, [builder.fadd(power, _floats(0.5))])
        fraction = builder.fsub(power, whole)
        series = _floats(0.0)
        for degree in range(5, -1, -1):
            term = _floats(math.log(2) ** degree / math.factorial(degree))
            series = _add(builder, _multiply(builder, series, fraction), term)
        exponent = builder.shl(builder.add(builder.fptosi(whole, _INTEGERS), _integers(127)), _integers(23))
        return builder.fmul(series, builder.bitcast(exponent, _FLOATS))

    return _lanes(_lanes), generate


@intrinsic
def dropout_mask(_: Any, counter: Any, rate: Any) -> Any:
    """0 with probability `rate`, else 1 / (1 - rate).

    A hash of `counter + lane`, so the backward pass draws the same mask again and none is stored.
    """

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        bits = builder.add(_broadcast(builder, arguments[0]), ir.Constant(_INTEGERS, list(range(LANES))))
        for shift, multiplier in ((16, 0x21F0AAAD), (15, 0x735A2D97)):  # Wellons's low-bias integer hash
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, _integers(shift))), _integers(multiplier))
        uniform = builder.fmul(builder.sitofp(builder.lshr(bits, _integers(8)), _FLOATS), _floats(2.0**-24))
        one = ir.FloatType()(1)
        scale = _broadcast(builder, builder.fdiv(one, builder.fsub(one, arguments[1])))
        kept = builder.fcmp_ordered(">=", uniform, _broadcast(builder, arguments[1]))
        return builder.select(kept, scale, _floats(0.0))

    return _lanes(types.int32, types.float32), generate
