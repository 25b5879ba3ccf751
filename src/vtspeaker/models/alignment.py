"""Kernels of the E-step for diagonal covariances, where one product scores every component.

Rows of floats are whole vectors long.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from vtspeaker.arrays import Array
from vtspeaker.models.simd import LANES, at_least, kernel, largest, load, maximum, splat, store

WORD = 64  # members of a set that one integer holds, a bit for each


@kernel()
def expand(frames: Array, out: Array) -> None:
    """Each frame as 1, its features, and their squares."""
    count, width = frames.shape
    for t in range(count):
        frame, linear, squares = frames[t], out[t, 1:], out[t, 1 + width :]
        out[t, 0] = 1
        for i in range(width):
            linear[i] = frame[i]
        for i in range(width):
            squares[i] = frame[i] * frame[i]


@njit(inline="always")
def list_members(bits: np.uint64, first: int, out: Array, count: np.uint64) -> np.uint64:
    """Append one word's members to the `count` that `out` holds. Returns the new count."""
    while bits:
        out[count] = first + np.int64(trailing_zeros(bits))
        bits &= bits - np.uint64(1)
        count += np.uint64(1)
    return count


@kernel()
def add_frames(scores: Array, expanded: Array, beam: float, sums: Array) -> float:
    """Add each expanded frame to the components that share it. Returns the log-likelihood."""
    listed, shares = np.empty(scores.shape[1], np.uint32), np.empty(scores.shape[1], np.float32)
    log_likelihood = 0.0
    for t in range(len(scores)):
        highest = load(scores, (t, 0))
        for m in range(LANES, scores.shape[1], LANES):
            highest = maximum(highest, load(scores, (t, m)))
        best, count, mass = largest(highest), np.uint64(0), np.float32(0)
        for first in range(0, scores.shape[1], WORD):
            bits = np.uint64(0)
            for m in range(0, WORD, LANES):
                bits |= at_least(load(scores, (t, first + m)), splat(best - beam)) << np.uint64(m)
            count = list_members(bits, first, listed, count)
        for k in range(count):
            shares[k] = np.exp(scores[t, listed[k]] - best)
            mass += shares[k]
        log_likelihood += best + np.log(mass)
        for k in range(count):
            share, m = splat(shares[k] / mass), listed[k]
            for j in range(0, sums.shape[1], LANES):
                store(sums, (m, j), load(sums, (m, j)) + share * load(expanded, (t, j)))
    return log_likelihood
