"""Kernels that work on many small matrices at once, one in each SIMD lane.

VTS multiplies and factorises thousands of 20 x 20 matrices for every pass over a segment, which is
several times faster this way than through BLAS and LAPACK. Arrays are float32, of shape
(tiles, blocks, rows, columns, LANES), with any strides but a contiguous last axis. Entries are
taken several at a time, so that no sum waits for another; past the edge, the last one is repeated.
"""

from typing import Any

import numpy as np
from numba import njit, types

from vtspeaker.arrays import Array
from vtspeaker.models.simd import (
    LANES,
    Four,
    four_from,
    inverse_root,
    kernel,
    load,
    plus,
    prefetch,
    splat,
    store,
)

LOWER, FULL, UPPER = 1, 0, -1  # where a matrix may have entries that are not 0

_Input = types.Array(types.float32, 5, "A", readonly=True)
_Output = types.Array(types.float32, 5, "C")
Three = tuple[Any, Any, Any]


@njit(inline="always")
def _row(array: Array, at: tuple[int, ...], js: Four) -> Four:
    return (
        load(array, (*at, js[0])),
        load(array, (*at, js[1])),
        load(array, (*at, js[2])),
        load(array, (*at, js[3])),
    )


@njit(inline="always")
def _place(array: Array, t: int, b: int) -> tuple[int, int]:
    return min(t, array.shape[0] - 1), min(b, array.shape[1] - 1)


@njit(inline="always")
def _fetch_row(array: Array, at: tuple[int, int], i: int) -> None:
    """The processor does not foresee these reads, and would wait for each."""
    t, b = _place(array, at[0], at[1])
    for j in range(0, array.shape[3], 16 // LANES):
        prefetch(array, (t, b, i, j))


@njit(inline="always")
def _column(array: Array, at: tuple[int, int], rows: Three, j: int) -> Three:
    return (
        load(array, (*at, rows[0], j)),
        load(array, (*at, rows[1], j)),
        load(array, (*at, rows[2], j)),
    )


@njit(inline="always")
def _plus(sums: Three, column: Three, x: Any) -> Three:
    return sums[0] + column[0] * x, sums[1] + column[1] * x, sums[2] + column[2] * x


@njit(inline="always")
def _put(out: Array, at: tuple[int, int], rows: Three, j: int, sums: Any, mirror: bool) -> None:
    for n in range(3):
        store(out, (*at, rows[n], j), sums[n])
    if mirror:
        for n in range(3):
            store(out, (*at, j, rows[n]), sums[n])


@kernel(types.void(_Input, _Input, _Input, _Output, types.intp, types.intp, types.boolean))
def multiply(
    left: Array,
    right: Array,
    start: Array,
    out: Array,
    left_part: int,
    right_part: int,
    symmetric: bool,
) -> None:
    """out = start + left @ right, with broadcasting. An empty `start` is 0."""
    tiles, blocks, rows, columns, _ = out.shape
    depth, zero = left.shape[3], splat(0)
    for t in range(tiles):
        for b in range(blocks):
            at_left, at_right = _place(left, t, b), _place(right, t, b)
            for i in range(0, rows, 3):
                at, three = (t, b), (i, min(i + 1, rows - 1), min(i + 2, rows - 1))
                following = (t, b + 1) if b + 1 < blocks else (t + 1, 0)
                for n in range(i, i + 3):
                    _fetch_row(left, following, n)
                    _fetch_row(right, following, n)
                    _fetch_row(out, following, n)
                for j in range(0, three[2] + 1 if symmetric else columns, 4):
                    j0, j1, j2, j3 = four_from(j, columns)
                    s0 = s1 = s2 = s3 = (zero, zero, zero)
                    if len(start):
                        s0, s1 = _column(start, at, three, j0), _column(start, at, three, j1)
                        s2, s3 = _column(start, at, three, j2), _column(start, at, three, j3)
                    first = max(i if left_part == UPPER else 0, j if right_part == LOWER else 0)
                    last = three[2] if left_part == LOWER else depth - 1
                    for k in range(first, 1 + (min(last, j3) if right_part == UPPER else last)):
                        column = _column(left, at_left, three, k)
                        s0 = _plus(s0, column, load(right, (*at_right, k, j0)))
                        s1 = _plus(s1, column, load(right, (*at_right, k, j1)))
                        s2 = _plus(s2, column, load(right, (*at_right, k, j2)))
                        s3 = _plus(s3, column, load(right, (*at_right, k, j3)))
                    _put(out, at, three, j0, s0, symmetric)
                    _put(out, at, three, j1, s1, symmetric)
                    _put(out, at, three, j2, s2, symmetric)
                    _put(out, at, three, j3, s3, symmetric)


@kernel(types.void(_Input, _Output, types.boolean))
def factorise(matrices: Array, out: Array, invert: bool) -> None:
    """out = the lower Cholesky factor, or its inverse."""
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
                    js = four_from(j, size)
                    sums = (zero, zero, zero, zero)
                    for k in range(i):
                        sums = plus(sums, load(factor, (k, i)), _row(factor, (k,), js))
                    if j == i:
                        pivot = inverse_root(load(matrices, (t, b, i, i)) - sums[0])
                    for n in range(4):
                        rest = load(matrices, (t, b, i, js[n])) - sums[n]
                        store(factor, (i, js[n]), rest * pivot)
                for j in range(i + 1, size):
                    store(out, (t, b, i, j), zero)
                if not invert:
                    for j in range(i + 1):
                        store(out, (t, b, i, j), load(factor, (j, i)))
                    continue
                for j in range(0, i, 4):  # forward substitution
                    js = four_from(j, i)
                    sums = (zero, zero, zero, zero)
                    for k in range(j, i):
                        sums = plus(sums, load(factor, (k, i)), _row(out, (t, b, k), js))
                    for n in range(4):
                        store(out, (t, b, i, js[n]), zero - sums[n] * pivot)
                store(out, (t, b, i, i), pivot)


@kernel(types.void(_Input, _Input, _Output))
def inner(left: Array, right: Array, out: Array) -> None:
    """out = the sum of the products of corresponding entries, with broadcasting."""
    for t in range(out.shape[0]):
        for b in range(out.shape[1]):
            at_left, at_right, total = _place(left, t, b), _place(right, t, b), splat(0)
            for i in range(left.shape[2]):
                row = splat(0)
                for j in range(left.shape[3]):
                    row = row + load(left, (*at_left, i, j)) * load(right, (*at_right, i, j))
                total = total + row
            store(out, (t, b), total)


@kernel(types.void(_Input, _Input, _Output))
def add_tiles(matrices: Array, weights: Array, out: Array) -> None:
    """out[n] += each tile of `matrices` times entry n of a row of `weights`."""
    tiles, blocks, rows, columns, _ = matrices.shape
    for b in range(blocks):
        for t in range(tiles):
            for n in range(len(out)):
                weight = load(weights, (*_place(weights, t, b), n))
                for i in range(rows):
                    for j in range(columns):
                        term = weight * load(matrices, (t, b, i, j))
                        store(out, (n, b, i, j), load(out, (n, b, i, j)) + term)


@kernel()
def pick(tiles: Array, index: Array, out: Array) -> None:
    """Lane n of `out` is lane index[n] of `tiles`. Here arrays are (tiles, entries, LANES)."""
    for n in range(len(index)):
        source = tiles[index[n] // LANES, :, index[n] % LANES]
        target = out[n // LANES, :, n % LANES]
        for entry in range(len(source)):
            target[entry] = source[entry]
