"""Gaussian mixtures with block-diagonal covariances, and their sufficient statistics.

A diagonal covariance is one with blocks of size 1, so both kinds share all code.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numba import njit

from vtspeaker.arrays import Array
from vtspeaker.models.stack import Stack
from vtspeaker.parallel import slices, stream

BEAM = 7.0  # a component this many nats below a frame's best gets none of the frame
_NO_DEFICITS = np.empty((0, 0), np.uint8)
_FRAMES_PER_PRODUCT = 768
_FRAMES_PER_FLOAT32_SUM = 8 * _FRAMES_PER_PRODUCT


@dataclass(frozen=True)
class Gmm:
    weights: Array  # (n_components,)
    means: Array  # (n_components, n_features)
    covariances: Array  # (n_components, n_blocks, size, size)

    @cached_property
    def density(self) -> Density:
        means = Stack.of_vectors(self.means, self.covariances.shape[1])
        return Density(self.weights, means, Stack.of(self.covariances).whitener())


@dataclass(frozen=True)
class Density:
    """A mixture in the form that scores frames."""

    weights: Array
    means: Stack
    whitener: Stack

    @cached_property
    def precisions(self) -> Stack:
        return self.whitener.gram()

    @cached_property
    def log_determinants(self) -> Array:
        """Of the covariances, shape (n_blocks, n_components)."""
        return -2 * np.log(self.whitener.diagonal()).sum(axis=1)

    @cached_property
    def coefficients(self) -> Array:
        """Weighted log densities are `expanded frames @ coefficients`."""
        blocks, size, _ = self.whitener.shape
        rows, columns = upper_triangle(size)
        linear = (self.precisions @ self.means).vectors()
        distance = (linear * self.means.vectors()).sum(axis=1)
        normaliser = self.log_determinants.sum(axis=0) + blocks * size * np.log(2 * np.pi)
        out = np.empty((1 + blocks * (size + len(rows)), len(self.weights)), np.float32)
        out[0] = np.log(self.weights) - (normaliser + distance) / 2
        out[1 : 1 + blocks * size] = linear.T
        np.multiply(
            self.precisions.entries(rows, columns),
            np.where(rows == columns, -0.5, -1).astype(np.float32)[:, None],
            out=out[1 + blocks * size :].reshape(blocks, len(rows), -1),
        )
        return out


@dataclass(frozen=True)
class Shortlist:
    """Components within `beam` nats of a frame's best, under a mixture like the one to score."""

    deficits: Array  # (n_frames, n_components), uint8: whole nats below the best
    beam: float


@dataclass(frozen=True)
class Moments:
    """Sums over frames, weighted by each component's posterior."""

    log_likelihood: float
    counts: Array  # (n_components,)
    first: Array  # (n_components, n_features)
    packed_second: Array  # (n_components, n_blocks, upper triangle); empty unless asked for

    def centred(self, means: Array) -> Array:
        return self.first - self.counts[:, None] * means

    def scatter(self, means: Array) -> Stack:
        """Second moments about `means`."""
        blocks = self.packed_second.shape[1]
        halfway = Stack.of_vectors(self.centred(means / 2), blocks)
        cross = halfway @ Stack.of_vectors(means, blocks).T
        packed = Stack.of(self.packed_second[..., None]).tiles[:, :, :, 0]
        second = Stack(packed.take(triangle_index(cross.shape[1]), axis=2), len(means))
        return second - cross - cross.T


@cache
def upper_triangle(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size)


@cache
def triangle_index(size: int) -> Array:
    """Where entry (i, j) of a symmetric matrix stands in its packed upper triangle."""
    rows, columns = upper_triangle(size)
    index = np.empty((size, size), np.intp)
    index[rows, columns] = index[columns, rows] = np.arange(len(rows))
    return index


@njit(cache=True, nogil=True, fastmath=True)
def _expand(frames: Array, size: int, out: Array) -> None:
    """Each frame as 1, its features, and their products within blocks."""
    count, width = frames.shape
    for t in range(count):
        frame, row = frames[t], out[t]
        row[0] = 1
        for i in range(width):
            row[1 + i] = frame[i]
        if size == 1:
            squares = row[1 + width :]
            for i in range(width):
                squares[i] = frame[i] * frame[i]
            continue
        at = np.uint64(1 + width)
        for first in range(0, width, size):
            for i in range(first, first + size):
                length, value = np.uint64(first + size - i), frame[i]
                for j in range(length):
                    row[at + j] = value * frame[np.uint64(i) + j]
                at += length


@njit(cache=True, nogil=True, fastmath=True)
def _score_shortlist(expanded: Array, coefficients: Array, deficits: Array, beam: float) -> Array:
    log_densities = np.full(deficits.shape, -1e30, np.float32)
    kept, limit = np.zeros(deficits.shape[1] + 2, np.uint32), np.uint8(min(beam, 255))
    for t in range(len(expanded)):
        frame, count = expanded[t], np.uint64(0)
        for m in range(deficits.shape[1]):
            kept[count] = m
            count += np.uint64(deficits[t, m] <= limit)
        kept[count] = kept[0]  # two at a time share the loads of the frame
        for k in range(0, count, 2):
            first, second = kept[k], kept[k + 1]
            one = other = np.float32(0)
            for j in range(len(frame)):
                one += frame[j] * coefficients[first, j]
                other += frame[j] * coefficients[second, j]
            log_densities[t, first], log_densities[t, second] = one, other
    return log_densities


@njit(cache=True, nogil=True, fastmath=True)
def _add_frames(
    log_densities: Array, expanded: Array, beam: float, sums: Array, deficits: Array
) -> float:
    """Add each expanded frame to the components that share it. Returns the log-likelihood."""
    components = log_densities.shape[1]
    kept, shares = np.empty(components + 1, np.uint32), np.empty(components, np.float32)
    bits = log_densities.view(np.int32)
    best_bits = np.empty(1, np.int32)
    total = 0.0
    for t in range(len(log_densities)):
        row, frame = log_densities[t], expanded[t]
        # An integer maximum vectorises and a float one does not; the XOR puts floats in order.
        highest = np.int32(-(2**31))
        for m in range(components):
            highest = max(highest, np.int32(bits[t, m] ^ ((bits[t, m] >> 31) & 0x7FFFFFFF)))
        best_bits[0] = highest ^ ((highest >> 31) & 0x7FFFFFFF)
        best = best_bits.view(np.float32)[0]
        if len(deficits):
            for m in range(components):
                deficits[t, m] = np.uint8(np.int32(min(best - row[m], np.float32(255))))
        lowest = best - np.float32(beam)
        count = np.uint64(0)
        for m in range(components):
            kept[count] = m
            count += np.uint64(row[m] >= lowest)
        mass = np.float32(0)
        for k in range(count):
            shares[k] = np.exp(row[kept[k]] - best)
            mass += shares[k]
        total += best + np.log(mass)
        for k in range(count):
            share, m = shares[k] / mass, kept[k]
            for j in range(sums.shape[1]):
                sums[m, j] += share * frame[j]
    return total


def accumulate(
    density: Density,
    frames: Array,
    *,
    second_order: bool = False,
    shortlist: Shortlist | None = None,
    deficits: Array = _NO_DEFICITS,
) -> Moments:
    """The E-step over frames (n_frames, n_features). Fills in `deficits` for a later shortlist."""
    blocks, size, _ = density.whitener.shape
    coefficients = density.coefficients
    linear = 1 + blocks * size
    shape = (len(density.weights), len(coefficients) if second_order else linear)
    by_component = coefficients.T if shortlist is None else np.ascontiguousarray(coefficients.T)

    def add_up(part: slice) -> tuple[float, Array]:
        some = np.ascontiguousarray(frames[part], np.float32)
        sums, log_likelihood = np.zeros(shape, np.float32), 0.0
        buffer = np.empty((_FRAMES_PER_PRODUCT, len(coefficients)), np.float32)
        for rows in slices(len(some), _FRAMES_PER_PRODUCT):
            expanded = buffer[: rows.stop - rows.start]
            _expand(some[rows], size, expanded)
            if shortlist is None:
                scores = expanded @ coefficients
            else:
                listed = shortlist.deficits[part][rows]
                scores = _score_shortlist(expanded, by_component, listed, shortlist.beam)
            log_likelihood += _add_frames(scores, expanded, BEAM, sums, deficits[part][rows])
        return log_likelihood, sums

    sums, log_likelihood = np.zeros(shape), 0.0
    for value, part in stream(add_up, slices(len(frames), _FRAMES_PER_FLOAT32_SUM)):
        log_likelihood += value
        sums += part
    second = sums[:, linear:].reshape(shape[0], blocks, -1)
    return Moments(log_likelihood, sums[:, 0], sums[:, 1:linear], second)
