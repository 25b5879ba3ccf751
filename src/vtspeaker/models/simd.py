"""A vector register of float32 as a numba type, for kernels that the compiler cannot vectorise."""

import math
import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from vtspeaker.arrays import Array

_TARGET = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else ""
LANES = 16 if "+avx512f" in (config.CPU_FEATURES or _TARGET) else 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def rounded_up(size: int, unit: int = LANES) -> int:
    return -(-size // unit) * unit


def aligned(shape: tuple[int, ...], fill: float | None = None) -> Array:
    """Aligned to cache lines, since a load that straddles two takes twice as long."""
    size = math.prod(shape)
    buffer = np.empty(size + 16, np.float32)
    if fill is not None:
        buffer.fill(fill)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + size].reshape(shape)


def kernel(*signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """numba's cache looks only at a function's own file, so this one's digest goes in its name."""

    def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
        function.__qualname__ += f"_{zlib.crc32(Path(__file__).read_bytes())}"
        return njit(*signature, cache=True, nogil=True, fastmath=True)(function)

    return compiled


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the element at an index tuple. The last index is 0 if it is left out."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    ]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, fastmath=["fast"] if name.endswith("f32") else [])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, index, value), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """The index may lie outside the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        hints = [ir.IntType(32)(hint) for hint in (0, 2, 1)]  # to read, in the L2 cache, as data
        _call(builder, "prefetch.p0", ir.VoidType(), address, *hints)

    return types.void(array, index), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _VECTOR(None)
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, arguments[0], ir.IntType(32)(lane))
        return lanes

    return _lanes(types.float32), generate


@intrinsic
def inverse_root(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fdiv(
            _VECTOR([1.0] * LANES), _call(builder, f"sqrt.v{LANES}f32", _VECTOR, *arguments)
        )

    return _lanes(value), generate


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"maxnum.v{LANES}f32", _VECTOR, *arguments)

    return _lanes(left, right), generate


@intrinsic
def largest(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"vector.reduce.fmax.v{LANES}f32", ir.FloatType(), *arguments)

    return types.float32(value), generate


@intrinsic
def at_least(_: Any, left: Any, right: Any) -> Any:
    """A bit for each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *arguments), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(left, right), generate


@intrinsic
def transposed(_: Any, array: Any, rows: Any, first: Any, column: Any) -> Any:
    """The columns of the square `array[rows[first : first + LANES], column : column + LANES]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, numbers = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip((array, rows), arguments[:2], strict=True)
        )
        vectors = []
        for lane in range(LANES):
            place = builder.add(arguments[2], arguments[2].type(lane))
            row = builder.load(builder.gep(numbers.data, [place]))
            index = [context.cast(builder, row, rows.dtype, types.intp), arguments[3]]
            pointer = cgutils.get_item_pointer(context, builder, array, data, index)
            vectors.append(builder.load(builder.bitcast(pointer, _VECTOR.as_pointer()), align=4))
        mask = ir.VectorType(ir.IntType(32), LANES)
        for bit in (1 << power for power in range(LANES.bit_length() - 1)):
            # Swap one bit of the row number with the same bit of the column number.
            low = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
            masks = mask(low), mask([lane + bit for lane in low])
            vectors = [
                builder.shuffle_vector(vectors[n & ~bit], vectors[n | bit], masks[bool(n & bit)])
                for n in range(LANES)
            ]
        return context.make_tuple(builder, signature.return_type, vectors)

    return types.UniTuple(_lanes, LANES)(array, rows, types.intp, types.intp), generate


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

Four = tuple[Any, Any, Any, Any]


@njit(inline="always")
def four_from(first: int, stop: int) -> Four:
    """Past `stop`, the last index is repeated."""
    return first, min(first + 1, stop - 1), min(first + 2, stop - 1), min(first + 3, stop - 1)


@njit(inline="always")
def plus(sums: Four, x: Any, row: Four) -> Four:
    return sums[0] + x * row[0], sums[1] + x * row[1], sums[2] + x * row[2], sums[3] + x * row[3]
