"""Kernels of the E-step for block covariances, where a component meets only some frames.

A shortlist has a row for each component, and there a bit for each frame. As pairs, it is the frame
numbers of all components end to end, with the place where each component's begin. Rows of frames
are whole vectors long, with a spare one.
"""

from typing import Any

import numpy as np
from numba import njit

from vtspeaker.arrays import Array
from vtspeaker.models.alignment import WORD, list_members
from vtspeaker.models.simd import (
    LANES,
    Four,
    at_least,
    four_from,
    kernel,
    load,
    maximum,
    plus,
    splat,
    store,
    transposed,
)

_u = np.uint64  # an unsigned index needs no check for counting from the end


@kernel()
def mark_near(scores: Array, beam: float, shortlist: Array) -> None:
    """List each frame, a column of `scores`, under the components within `beam` of its best."""
    best = scores[0].copy()
    for m in range(1, len(scores)):
        for t in range(0, len(best), LANES):
            store(best, (t,), maximum(load(best, (t,)), load(scores, (m, t))))
    best -= np.float32(beam)
    for m in range(len(shortlist)):
        for word in range(shortlist.shape[1]):
            bits = _u(0)
            for k in range(0, WORD, LANES):
                t = word * WORD + k
                bits |= at_least(load(scores, (m, t)), load(best, (t,))) << _u(k)
            shortlist[m, word] = bits


@kernel()
def list_pairs(shortlist: Array, frames: Array, starts: Array) -> None:
    count = starts[0] = _u(0)
    for m in range(len(shortlist)):
        for word in range(shortlist.shape[1]):
            count = list_members(shortlist[m, word], word * WORD, frames, count)
        starts[m + 1] = count


@njit(inline="always")
def _numbers(flat: Array, places: Four, offset: int) -> Four:
    return (
        splat(flat[_u(places[0] + offset)]),
        splat(flat[_u(places[1] + offset)]),
        splat(flat[_u(places[2] + offset)]),
        splat(flat[_u(places[3] + offset)]),
    )


@njit(inline="always")
def _scaled(indices: Four, factor: int) -> Four:
    return indices[0] * factor, indices[1] * factor, indices[2] * factor, indices[3] * factor


@njit(inline="always")
def _plus_squares(sums: Any, values: Any, count: int) -> Any:
    for n in range(4):
        if n < count:
            sums = sums + values[n] * values[n]
    return sums


@kernel()
def score(
    frames: Array,
    listed: Array,
    starts: Array,
    whiteners: Array,
    centres: Array,
    features: Array,
    out: Array,
) -> None:
    """Each pair's squared distance, |whitener @ frame - centre|, with a frame in each lane.

    `whiteners` and `centres` are stacks' tiles, and `features` is room for two vectors of each.
    `listed` and `out` need two spare vectors.
    """
    _, blocks, size, _, _ = whiteners.shape
    entries, shifts = whiteners.ravel(), -centres.ravel()
    for m in range(len(starts) - 1):
        tile, lane = m // LANES, m % LANES
        for p in range(starts[m], starts[m + 1], 2 * LANES):
            for half in range(2):
                for j in range(0, blocks * size, LANES):
                    columns = transposed(frames, listed, p + half * LANES, j)
                    for n in range(LANES):
                        store(features, (j + n, half), columns[n])
            early = late = splat(0)
            for b in range(blocks):
                block = (tile * blocks + b) * size
                for i in range(0, size, 4):
                    rows = four_from(block + i, block + size)
                    one = other = _numbers(shifts, _scaled(rows, LANES), lane)
                    places = _scaled(rows, size * LANES)
                    for k in range(min(i + 4, size)):
                        column = _numbers(entries, places, k * LANES + lane)
                        one = plus(one, load(features, (b * size + k, 0)), column)
                        other = plus(other, load(features, (b * size + k, 1)), column)
                    early = _plus_squares(early, one, size - i)
                    late = _plus_squares(late, other, size - i)
            store(out, (p,), early)
            store(out, (p + LANES,), late)


@kernel()
def share(
    listed: Array,
    starts: Array,
    values: Array,
    peaks: Array,
    beams: tuple[float, float],
    count: int,
    shortlist: Array,
) -> float:
    """Turn the pairs' distances into posteriors, and return the log-likelihood of `count` frames.

    Pairs beyond the first beam are taken out. Those within the second go on the new shortlist.
    """
    best, mass = np.full(count, -1e30, np.float32), np.zeros(count, np.float32)
    for m in range(len(peaks)):
        for p in range(_u(starts[m]), _u(starts[m + 1])):
            values[p] = peaks[m] - values[p] / np.float32(2)
            best[listed[p]] = max(best[listed[p]], values[p])
    kept = first = _u(0)
    for m in range(len(peaks)):
        for p in range(first, _u(starts[m + 1])):
            t = _u(listed[p])
            gap = best[t] - values[p]
            shortlist[m, t // _u(WORD)] |= _u(gap <= beams[1]) << (t % _u(WORD))
            listed[kept], values[kept] = t, gap
            kept += _u(gap <= beams[0])
        first, starts[m + 1] = _u(starts[m + 1]), kept
    for p in range(kept):
        values[p] = np.exp(-values[p])
        mass[listed[p]] += values[p]
    for p in range(kept):
        values[p] /= mass[listed[p]]
    return (best + np.log(mass)).astype(np.float64).sum()


@kernel()
def add_first(frames: Array, listed: Array, starts: Array, shares: Array, out: Array) -> None:
    for m in range(len(starts) - 1):
        for p in range(_u(starts[m]), _u(starts[m + 1])):
            weight, t = splat(shares[p]), listed[p]
            for j in range(0, out.shape[1], LANES):
                store(out, (m, j), load(out, (m, j)) + weight * load(frames, (t, j)))


@kernel()
def add_scatter(
    frames: Array, listed: Array, starts: Array, shares: Array, means: Array, out: Array
) -> None:
    """About `means`, whose rows are like the frames'. Those of `out` are whole vectors long."""
    components, blocks, size, _ = out.shape
    offsets, zero = np.empty((np.diff(starts).max(), frames.shape[1]), np.float32), splat(0)
    flat, width = offsets.ravel(), frames.shape[1]
    for m in range(components):
        first, count = starts[m], starts[m + 1] - starts[m]
        for k in range(count):
            weight, t = splat(np.sqrt(shares[first + k])), listed[first + k]
            for j in range(0, width, LANES):
                store(offsets, (k, j), weight * (load(frames, (t, j)) - load(means, (m, j))))
        for b in range(blocks):
            for i in range(0, size, 8):
                some, others = four_from(i, size), four_from(min(i + 4, size - 1), size)
                for j in range(0, size, LANES):
                    upper = lower = (zero, zero, zero, zero)
                    for k in range(count):
                        row = load(offsets, (k, b * size + j))
                        upper = plus(upper, row, _numbers(flat, some, k * width + b * size))
                        lower = plus(lower, row, _numbers(flat, others, k * width + b * size))
                    for n in range(4):
                        store(out, (m, b, some[n], j), upper[n])
                        store(out, (m, b, others[n], j), lower[n])
