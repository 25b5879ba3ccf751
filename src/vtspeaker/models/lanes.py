"""Kernels that work on many small matrices at once, one in each SIMD lane.

VTS multiplies and factorises thousands of 20 x 20 matrices for every pass over a segment, which is
several times faster this way than through BLAS and LAPACK. Arrays are float32, of shape
(tiles, blocks, rows, columns, LANES), with any strides but a contiguous last axis. Entries are
taken four at a time, so that no sum waits for another; past the edge, the last one is repeated.
"""

from typing import Any

import numpy as np
from numba import njit, types

from vtspeaker.arrays import Array
from vtspeaker.models.simd import LANES, inverse_root, kernel, load, prefetch, splat, store

_Input = types.Array(types.float32, 5, "A", readonly=True)
_Output = types.Array(types.float32, 5, "C")
Four = tuple[Any, Any, Any, Any]


@njit(inline="always")
def _four_from(first: int, stop: int) -> Four:
    return first, min(first + 1, stop - 1), min(first + 2, stop - 1), min(first + 3, stop - 1)


@njit(inline="always")
def _row(array: Array, at: tuple[int, ...], js: Four) -> Four:
    return (
        load(array, (*at, js[0])),
        load(array, (*at, js[1])),
        load(array, (*at, js[2])),
        load(array, (*at, js[3])),
    )


@njit(inline="always")
def _plus(sums: Four, x: Any, row: Four) -> Four:
    return sums[0] + x * row[0], sums[1] + x * row[1], sums[2] + x * row[2], sums[3] + x * row[3]


@njit(inline="always")
def _place(array: Array, t: int, b: int) -> tuple[int, int]:
    return min(t, array.shape[0] - 1), min(b, array.shape[1] - 1)


@njit(inline="always")
def _fetch_row(array: Array, at: tuple[int, int], i: int) -> None:
    """The processor does not foresee these reads, and would wait for each."""
    t, b = _place(array, at[0], at[1])
    for j in range(array.shape[3]):
        prefetch(array, (t, b, i, j))


@kernel(types.void(_Input, _Input, _Output, types.boolean))
def multiply(left: Array, right: Array, out: Array, symmetric: bool) -> None:
    """out = left @ right, with broadcasting; only half is computed if it is symmetric."""
    tiles, blocks, rows, columns, _ = out.shape
    zero = splat(0)
    for t in range(tiles):
        for b in range(blocks):
            at_left, at_right = _place(left, t, b), _place(right, t, b)
            following = (t, b + 1) if b + 1 < blocks else (t + 1, 0)
            for i in range(0, rows, 2):
                i2 = min(i + 1, rows - 1)
                for n in (i, i2):
                    _fetch_row(left, following, n)
                    _fetch_row(right, following, n)
                    _fetch_row(out, following, n)
                for j in range(0, i2 + 1 if symmetric else columns, 4):
                    js = _four_from(j, columns)
                    upper = lower = (zero, zero, zero, zero)
                    for k in range(left.shape[3]):
                        row = _row(right, (*at_right, k), js)
                        upper = _plus(upper, load(left, (*at_left, i, k)), row)
                        lower = _plus(lower, load(left, (*at_left, i2, k)), row)
                    for n in range(4):
                        store(out, (t, b, i, js[n]), upper[n])
                        store(out, (t, b, i2, js[n]), lower[n])
            if symmetric:
                for i in range(rows):
                    for j in range(i):
                        store(out, (t, b, j, i), load(out, (t, b, i, j)))


@kernel(types.void(_Input, _Output))
def invert_cholesky(matrices: Array, out: Array) -> None:
    """out = the inverse of the lower Cholesky factor."""
    tiles, blocks, size, _, _ = out.shape
    factor, zero = np.empty((size, size, LANES), np.float32), splat(0)  # upper triangular
    for t in range(tiles):
        for b in range(blocks):
            following = (t, b + 1) if b + 1 < blocks else (t + 1, 0)
            for i in range(size):
                _fetch_row(matrices, following, i)
                _fetch_row(out, following, i)
                pivot = zero
                for j in range(i, size, 4):
                    js = _four_from(j, size)
                    sums = (zero, zero, zero, zero)
                    for k in range(i):
                        sums = _plus(sums, load(factor, (k, i)), _row(factor, (k,), js))
                    if j == i:
                        pivot = inverse_root(load(matrices, (t, b, i, i)) - sums[0])
                    for n in range(4):
                        rest = load(matrices, (t, b, i, js[n])) - sums[n]
                        store(factor, (i, js[n]), rest * pivot)
                for j in range(0, i, 4):  # forward substitution
                    js = _four_from(j, i)
                    sums = (zero, zero, zero, zero)
                    for k in range(j, i):
                        sums = _plus(sums, load(factor, (k, i)), _row(out, (t, b, k), js))
                    for n in range(4):
                        store(out, (t, b, i, js[n]), zero - sums[n] * pivot)
                store(out, (t, b, i, i), pivot)
                for j in range(i + 1, size):
                    store(out, (t, b, i, j), zero)
