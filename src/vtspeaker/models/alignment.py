"""Kernels of the E-step, which share each frame among the few components that fit it.

A set of components is a bit for each, in words of 64. Rows of floats are whole vectors long.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from vtspeaker.arrays import Array
from vtspeaker.models.simd import (
    LANES,
    at_least,
    kernel,
    largest,
    load,
    maximum,
    splat,
    store,
    total,
)

WORD = 64


@kernel()
def expand(frames: Array, size: int, out: Array) -> None:
    """Each frame as 1, its features, and their products within blocks.

    Whole vectors are stored, and run over into the next row: `out` needs a spare one.
    """
    count, width = frames.shape
    frame = np.zeros(width + LANES, np.float32)
    for t in range(count):
        for i in range(width):
            frame[i] = frames[t, i]
        out[t, 0], at = 1, 1 + width
        for i in range(0, width, LANES):
            store(out, (t, 1 + i), load(frame, (i,)))
        if size == 1:
            for i in range(0, width, LANES):
                store(out, (t, at + i), load(frame, (i,)) * load(frame, (i,)))
            continue
        for stop in range(size, width + 1, size):
            for i in range(stop - size, stop):
                for j in range(i, stop, LANES):
                    store(out, (t, at + j - i), splat(frame[i]) * load(frame, (j,)))
                at += stop - i


@kernel()
def quadratic_terms(precisions: Array, start: int, out: Array) -> None:
    """Each component's coefficients of those products, from a stack's tiles, in a row of `out`."""
    tiles, blocks, size, _, _ = precisions.shape
    for t in range(tiles):
        at = np.uint64(start)
        for b in range(blocks):
            for i in range(np.uint64(size)):
                for j in range(i, np.uint64(size)):
                    factor = np.float32(-0.5 if i == j else -1)
                    for lane in range(np.uint64(LANES)):
                        out[np.uint64(t * LANES) + lane, at] = factor * precisions[t, b, i, j, lane]
                    at += np.uint64(1)


@njit(inline="always")
def _best(scores: Array, t: int) -> float:
    best = load(scores, (t, 0))
    for m in range(LANES, scores.shape[1], LANES):
        best = maximum(best, load(scores, (t, m)))
    return largest(best)


@njit(inline="always")
def _mark(scores: Array, t: int, lowest: float, sets: Array, row: int) -> None:
    for word in range(sets.shape[1]):
        bits = np.uint64(0)
        for m in range(0, WORD, LANES):
            bits |= at_least(load(scores, (t, word * WORD + m)), splat(lowest)) << np.uint64(m)
        sets[row, word] = bits


@njit(inline="always")
def _members(sets: Array, row: int, out: Array) -> np.int64:
    count = np.uint64(0)
    for word in range(sets.shape[1]):
        bits = sets[row, word]
        while bits:
            out[count] = word * WORD + np.int64(trailing_zeros(bits))
            bits &= bits - np.uint64(1)
            count += np.uint64(1)
    return np.int64(count)


@kernel()
def mark_near(scores: Array, beam: float, sets: Array) -> None:
    """For each frame, the components within `beam` of its best."""
    for t in range(len(scores)):
        _mark(scores, t, _best(scores, t) - beam, sets, t)


@kernel()
def score_listed(expanded: Array, coefficients: Array, sets: Array, scores: Array) -> None:
    """`expanded @ coefficients.T`, but only for the components in each frame's set."""
    listed = np.empty(scores.shape[1] + 3, np.uint32)
    for t in range(len(scores)):
        for m in range(0, scores.shape[1], LANES):
            store(scores, (t, m), splat(-1e30))
        count = _members(sets, t, listed)
        listed[count : count + 3] = 0 if count == 0 else listed[0]
        for k in range(0, count, 4):
            m0, m1, m2, m3 = listed[k], listed[k + 1], listed[k + 2], listed[k + 3]
            s0 = s1 = s2 = s3 = splat(0)
            for j in range(0, expanded.shape[1], LANES):
                x = load(expanded, (t, j))
                s0, s1 = s0 + x * load(coefficients, (m0, j)), s1 + x * load(coefficients, (m1, j))
                s2, s3 = s2 + x * load(coefficients, (m2, j)), s3 + x * load(coefficients, (m3, j))
            scores[t, m0], scores[t, m1] = total(s0), total(s1)
            scores[t, m2], scores[t, m3] = total(s2), total(s3)


@kernel()
def add_frames(scores: Array, expanded: Array, beam: float, sums: Array) -> float:
    """Add each expanded frame to the components that share it. Returns the log-likelihood."""
    listed, shares = np.empty(scores.shape[1], np.uint32), np.empty(scores.shape[1], np.float32)
    near, log_likelihood = np.empty((1, scores.shape[1] // WORD), np.uint64), 0.0
    for t in range(len(scores)):
        best = _best(scores, t)
        _mark(scores, t, best - beam, near, 0)
        count, mass = _members(near, 0, listed), np.float32(0)
        for k in range(count):
            shares[k] = np.exp(scores[t, listed[k]] - best)
            mass += shares[k]
        log_likelihood += best + np.log(mass)
        for k in range(count):
            share, m = splat(shares[k] / mass), listed[k]
            for j in range(0, sums.shape[1], LANES):
                store(sums, (m, j), load(sums, (m, j)) + share * load(expanded, (t, j)))
    return log_likelihood
