"""Kernels that work on 16 small matrices at once, one in each SIMD lane.

VTS multiplies and factorises thousands of 20 x 20 matrices for every pass over a segment, which is
several times faster this way than through BLAS and LAPACK. Arrays are float32, of shape
(tiles, blocks, rows, columns, LANES), with any strides but a contiguous last axis.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from vtspeaker.arrays import Array

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    ]
    index.append(context.get_constant(types.intp, 0))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, index), generate


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, index, value), generate


@intrinsic
def _zero(_: Any) -> Any:
    return _lanes(), lambda *_: ir.Constant(_VECTOR, [0.0] * LANES)


@intrinsic
def _inverse_root(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        return builder.fdiv(ir.Constant(_VECTOR, [1.0] * LANES), builder.call(root, arguments))

    return _lanes(value), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(left, right), generate

    @overload(operation)
    def select(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # numba compares this signature with the lambda's, annotations included.
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")

_Input = types.Array(types.float32, 5, "A", readonly=True)
_Output = types.Array(types.float32, 5, "C")


@njit(types.void(_Input, _Input, _Output, types.boolean), cache=True, nogil=True)
def multiply(left: Array, right: Array, out: Array, symmetric: bool) -> None:
    """out = left @ right, 2 x 2 entries at a time; only half is computed if it is symmetric."""
    tiles, blocks, rows, columns, _ = out.shape
    for t in range(tiles):
        for b in range(blocks):
            for i in range(0, rows, 2):
                i2 = min(i + 1, rows - 1)
                for j in range(0, i + 1 if symmetric else columns, 2):
                    j2 = min(j + 1, columns - 1)
                    s11 = s12 = s21 = s22 = _zero()
                    for k in range(left.shape[3]):
                        l1, l2 = _load(left, (t, b, i, k)), _load(left, (t, b, i2, k))
                        r1, r2 = _load(right, (t, b, k, j)), _load(right, (t, b, k, j2))
                        s11, s12 = s11 + l1 * r1, s12 + l1 * r2
                        s21, s22 = s21 + l2 * r1, s22 + l2 * r2
                    _store(out, (t, b, i, j), s11)
                    _store(out, (t, b, i, j2), s12)
                    _store(out, (t, b, i2, j), s21)
                    _store(out, (t, b, i2, j2), s22)
                    if symmetric:
                        _store(out, (t, b, j, i), s11)
                        _store(out, (t, b, j2, i), s12)
                        _store(out, (t, b, j, i2), s21)
                        _store(out, (t, b, j2, i2), s22)


@njit(types.void(_Input, _Output), cache=True, nogil=True)
def invert_cholesky(matrices: Array, out: Array) -> None:
    """out = the inverse of the lower Cholesky factor."""
    tiles, blocks, size, _, _ = out.shape
    for t in range(tiles):
        for b in range(blocks):
            for j in range(size):  # the factor, with its diagonal inverted
                pivot = _zero()
                for i in range(j, size):
                    total = _load(matrices, (t, b, i, j))
                    for k in range(j):
                        total = total - _load(out, (t, b, i, k)) * _load(out, (t, b, j, k))
                    if i == j:
                        pivot = _inverse_root(total)
                    _store(out, (t, b, i, j), pivot if i == j else total * pivot)
            for i in range(size):  # forward substitution, in place
                for j in range(i):
                    total = _zero()
                    for k in range(j, i):
                        total = total - _load(out, (t, b, i, k)) * _load(out, (t, b, k, j))
                    _store(out, (t, b, i, j), total * _load(out, (t, b, i, i)))
                    _store(out, (t, b, j, i), _zero())
